import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import ellipk

from lipidlab.estimate import Estimate
from lipidlab.lattice import Chains, Model, sample


def random_model(rng):
    return Model(rng.uniform(1.5, 4), rng.uniform(0, 5), rng.uniform(-0.5, 0.5), rng.uniform(-1, 2), rng.uniform(-1, 3))


def observables(model, spins):
    return model.energy(spins), spins.mean((1, 2)), (spins == 0).mean((1, 2))


def assert_close(samples, exact):
    estimate = Estimate.of_mean(samples)
    assert abs(estimate.value - exact) < 4 * estimate.error + 1e-9


@pytest.mark.parametrize(("size", "free"), [(3, 9), (3, 7), (4, 9), (5, 9)])
def test_means_agree_with_enumeration(enumerate_states, size, free):
    rng = np.random.default_rng([size, free])
    pinned = (rng.permutation(size**2) >= free).reshape(size, size)
    pinned_to = rng.integers(-1, 2, (size, size))
    models = [random_model(rng) for _ in range(3)]
    replicas = 20_001  # odd, so that vectors hold a mix of couplings
    spins = sample(models, size, replicas, 300, seed=size, pinned=pinned, pinned_to=pinned_to)
    assert (spins[:, pinned] == pinned_to[pinned]).all()
    for model, own in zip(models, np.split(spins, 3), strict=True):
        states, probability = enumerate_states(model, pinned, pinned_to)
        for sampled, exact in zip(observables(model, own), observables(model, states), strict=True):
            assert_close(sampled, probability @ exact)


def test_the_mirror_move_keeps_the_distribution(enumerate_states):
    model, pinned = Model(1.0, 1.0, H=0.1), np.eye(3, dtype=bool) * [True, False, False]
    chains = Chains(model, 3, 20_000, pinned=pinned, start="black")
    for _ in range(60):
        chains.run(5).mirror()
    states, probability = enumerate_states(model, pinned)
    assert_close(chains.spins.mean((1, 2)), probability @ states.mean((1, 2)))


def test_rare_moves_have_the_right_rate():
    """An isolated flip at 12 kT probes the far tail of the kernel's logarithm."""
    chains = Chains(Model(T=1, delta=12), 30, 128, start="gray").run(50)
    assert_close(chains.average(400, 5, lambda s: (s != 0).mean((1, 2))), 2 * np.exp(-12))


@pytest.mark.parametrize(("T", "size"), [(2.0, 33), (3.0, 33), (3.0, 101)])
def test_ising_energy_agrees_with_onsager(T, size):
    b = 2 / T
    exact = -(1 + 2 / np.pi * (2 * np.tanh(b) ** 2 - 1) * ellipk((2 * np.tanh(b) / np.cosh(b)) ** 2)) / np.tanh(b)
    model = Model.ising(T)
    assert_close(Chains(model, size, 64, start="white").run(500).average(30, 20, model.energy) / size**2, exact)


def test_replicas_are_uncorrelated():
    model = Model(3.0, 1.0, 0.1, 1, 1)
    series = Chains(model, 6, 128, start="white").run(100).observe(model.energy, 4000, 10)
    correlation = np.corrcoef(series)
    pairs = correlation[np.triu_indices(128, 1)] * 4000**0.5
    assert abs(pairs.mean()) < 0.05 and pairs.std() < 1.15 and abs(pairs).max() < 5.5
    sharing_a_word = [correlation[i, i + 2] for i in range(128) if i % 4 < 2]
    assert_close(sharing_a_word, 0)


@pytest.mark.parametrize("replicas", [1, 7, 70, 200])
def test_the_number_of_threads_changes_nothing(monkeypatch, replicas):
    results = []
    for threads in ("1", "2", "7", "64"):
        monkeypatch.setenv("LIPIDLAB_THREADS", threads)
        chains = Chains(Model(1.35, 4.85, 0.1, 2, 3), 7, replicas, seed=5).run(20)
        chains.mirror()
        results.append(chains.average(3, 5))
    assert all(np.array_equal(results[0], other) for other in results)


def test_seeds_differ_and_a_run_can_be_split():
    model = Model(2, 1)
    assert np.array_equal(Chains(model, 9, 3).run(4).run(6).spins, sample(model, 9, 3, 10))
    assert not np.array_equal(sample(model, 9, 3, 10, seed=1), sample(model, 9, 3, 10))


def test_the_average_is_the_mean_of_the_frames():
    first, second = (Chains(Model(2, 1), 5, 3) for _ in range(2))
    assert first.average(7, 2) == pytest.approx(second.observe(np.asarray, 7, 2).mean(axis=1))


def test_starting_states():
    assert sample(Model(1), 3, 4, 0, start=["white", "gray", "black"]).mean((1, 2)).tolist() == [1, 0, -1, 1]
    assert (sample(Model(1), 3, 2, 0, start=np.eye(3)) == np.eye(3)).all()
    assert (sample(Model.ising(1e5), 9, 8, 30) != 0).all()


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"size": 2}, "size must be"),
        ({"size": 3.5}, "size must be"),
        ({"size": 10**6}, "past the limit"),
        ({"replicas": 10**9}, "past the limit"),
        ({"replicas": 0}, "replicas must be"),
        ({"sweeps": -1}, "sweeps must be"),
        ({"seed": -1}, "seed must be"),
        ({"start": "grey"}, "start must be"),
        ({"start": np.ones((4, 4))}, "must have shape"),
        ({"pinned": -np.ones((30, 30))}, "mask of True and False"),
    ],
)
def test_bad_requests_are_refused(bad, message):
    with pytest.raises(ValueError, match=message):
        sample(Model(1), **bad)


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="emulates older x86 processors")
@pytest.mark.parametrize(("cpu", "features"), [("haswell", "+avx2,+fma"), ("x86-64", "+sse2")])
def test_older_processors_sample_correctly(tmp_path, cpu, features):
    older = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "enumeration and 4-9"]
    done = subprocess.run(command, env=os.environ | older, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
