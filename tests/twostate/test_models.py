import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lipidlab import twostate
from lipidlab.twostate import chain, ising, markov, shapes


@pytest.fixture(scope="module")
def lipids():
    gel, fluid = (next(twostate.read(twostate.bundled(kelvin)).chunks()) for kelvin in (298, 348))
    return gel.species[0], gel.whole(0), fluid.whole(0)


def test_coordinates_are_those_of_the_singular_vectors_however_a_lipid_is_turned(lipids):
    species, _, fluid = lipids
    x = fluid[0] - fluid[0].mean(axis=1, keepdims=True)
    z = np.einsum("nki,ni->nk", x, np.linalg.svd(x)[2][:, 0])
    z *= np.sign(z[:, [species.head]])
    expected = np.stack([np.sqrt(np.maximum((x**2).sum(axis=2) - z**2, 0)), z], axis=-1).reshape(-1, 100)
    assert np.allclose(shapes.coordinates(x @ Rotation.random(rng=0).as_matrix() + 30, species), expected, atol=0.02)


def test_straight_tails_have_exact_descriptors(lipids):
    species, x = lipids[0], np.random.default_rng(0).random((50, 3))
    for tail in species.tails:
        x[tail] = np.c_[0.85 * (np.arange(16) % 2), np.zeros(16), 1.27 * np.arange(16)]
    x = x @ Rotation.from_euler("x", 30, degrees=True).as_matrix()
    assert shapes.order(x, species) == pytest.approx(0.625)
    assert shapes.straightness(x, species) == pytest.approx(1) and shapes.gauche(x, species) == 0


def test_the_chain_follows_the_papers_five_rules_on_scikit_learns_verdicts(lipids):
    species, gel, fluid = lipids
    model = chain.DecisionChain(species).fit(*chain.draw(gel[:, :64], fluid[:, :64], 340, np.random.default_rng(0)))
    test = np.r_[gel[:, 64:], fluid[:, 64:]].reshape(-1, 50, 3)
    x, d = shapes.coordinates(test, species), shapes.distances(test, species.pairs(6))
    votes = bayes, nearest, on_x, on_d = np.array(
        [m.predict(f) for m, f in zip(model.models, (d, x, x, d), strict=True)]
    )
    expected = np.select([(votes == bayes).all(axis=0), ~on_d, on_x, ~bayes], [bayes, False, True, False], nearest)
    assert np.mean(model.votes(test) == votes) > 0.9995 and np.mean(model.predict(test) == expected) > 0.9995
    assert not model.predict(test[~expected][:50]).any()  # a batch that is all gel


def test_the_posterior_is_that_of_every_path_enumerated():
    model, labels = markov.Markov((0.1, 0.3), (0.2, 0.05), 0.4), np.array([1, 0, 0, 1, 1, 0])
    paths = np.array(list(itertools.product((0, 1), repeat=6)))
    leave, wrong = np.take(model.leave, paths[:, :-1]), np.take(model.wrong, paths)
    weight = np.where(paths[:, 0], 0.4, 0.6) * np.where(np.diff(paths), leave, 1 - leave).prod(axis=1)
    weight *= np.where(paths != labels, wrong, 1 - wrong).prod(axis=1)
    assert model.posterior(labels[:, None])[:, 0] == pytest.approx(weight @ paths / weight.sum())


def test_known_lifetimes_are_recovered_through_noise():
    truth = markov.Markov((0.01, 0.05), (0.1, 0.15), 0.17)
    fitted = markov.fit(truth.simulate(400, 200)[1])
    assert fitted.lifetimes == pytest.approx([100, 20], rel=0.15) and fitted.wrong == pytest.approx(
        truth.wrong, abs=0.02
    )


def ring(frames, size):
    frame, lipid = np.indices((frames, size)).reshape(2, -1)
    return np.concatenate([np.c_[frame, lipid, (lipid + step) % size] for step in (1, -1)])


def test_a_ring_has_isings_exact_correlation():
    spins = 2 * ising.simulate(0.5, 0, ring(100, 200), (100, 200)) - 1
    assert np.mean(spins * np.roll(spins, 1, axis=1)) == pytest.approx(np.tanh(0.5), abs=0.02)


@pytest.mark.parametrize(("J", "h"), [(0, 0.5), (0.4, -0.2)])
def test_a_known_coupling_is_recovered(J, h):
    states = ising.simulate(J, h, links := ring(200, 200), (200, 200))
    assert ising.fit(states, *ising.surroundings(states, links)) == pytest.approx([J, h], abs=0.03)
