import numpy as np
import pytest

from lipidlab.lattice import Model, NotConvergedError, binding_energies, binding_energy, receptors
from lipidlab.lattice.binding import bennett, free_energy
from lipidlab.lattice.landscape import jarzynski_profile, white_probability

TINY = Model(T=1.8, delta=3.0, H=0.2, K=1, L=2)
ONE_RECEPTOR = np.array([[0, 0, 0], [1, 0, 0], [0, 0, 0]], bool)
POINT_C = Model(1.25, 5.7, K=2, L=3)


@pytest.fixture(scope="module")
def exact(enumerate_states):
    near, far = (enumerate_states(TINY, mask) for mask in (ONE_RECEPTOR, np.zeros((3, 3), bool)))
    return -np.log((near[1] @ (near[0][:, 1, 1] == 1)) / (far[1] @ (far[0][:, 1, 1] == 1)))


def test_bennett_agrees_with_enumeration(exact):
    estimate = binding_energy(TINY, ONE_RECEPTOR, box=3, far=3)
    assert abs(exact) > 0.3 and estimate.error <= 0.05
    assert estimate.value == pytest.approx(exact, abs=4 * estimate.error)


def test_the_error_covers_the_truth_as_often_as_it_should(exact):
    estimates = [binding_energy(TINY, ONE_RECEPTOR, box=3, far=3, max_sweeps=1000, seed=seed) for seed in range(80)]
    misses = np.array([abs(e.value - exact) / e.error for e in estimates])
    assert 0.52 < (misses < 1).mean() < 0.84  # 68%, give or take three binomial errors
    assert (misses < 2).mean() > 0.87


def test_bennett_agrees_with_the_ratio_where_the_kinase_is_repelled():
    """The wrong sign of C gives 2C − ΔF, which passes near −0.5 but not here."""
    row = binding_energies([POINT_C], box=24, far=16, sweeps=30_000).iloc[0]
    white = white_probability(POINT_C, box=24, seed=1).mean(axis=0)[12, 12]
    assert row.energy > 4 * row.error and not row.problem
    assert row.energy == pytest.approx(-np.log(white / row.white_far), abs=0.08)


@pytest.mark.parametrize("difference", [-3.0, 0.4, 8.0])
def test_bennett_agrees_with_pymbar(difference):
    from pymbar.other_estimators import bar

    forward, reverse = np.random.default_rng(0).normal([[[2 + difference]], [[2 - difference]]], 2, (2, 8, 500))
    shift, accepted = bennett(forward, reverse)
    assert shift + free_energy(accepted.mean(0)) == pytest.approx(
        bar(forward.ravel(), reverse.ravel())["Delta_f"], abs=1e-3
    )


def test_jarzynski_agrees_with_the_ratio():
    model, mask = Model(1.9, 3.0, K=2, L=3), receptors.single_site(1)
    profile, *_ = jarzynski_profile(model, mask, box=11, distance=5, chains=32, sweeps=12_000)
    white = white_probability(model, mask, box=11, sweeps=40_000).mean(axis=0)[5, 5:]
    assert profile.energy[0] < -0.1
    assert (abs(profile.energy + np.log(white / white[-1])) <= 4 * profile.error + 0.01).all()


def test_the_ising_model_binds_by_ln_2_when_cold():
    assert binding_energy(Model.ising(1.5), box=20, far=10).value == pytest.approx(-np.log(2), abs=0.03)


def test_starts_that_disagree_give_no_number():
    with pytest.raises(NotConvergedError, match=r"different starts disagree"):
        binding_energy(Model(T=0.35, delta=1.999), box=20, far=20, max_sweeps=4000)


def test_states_that_do_not_overlap_give_no_number():
    with pytest.raises(NotConvergedError, match="do not overlap"):
        binding_energy(Model(T=0.2, delta=3), 1 - np.pad([[1]], 1), box=20, far=10, max_sweeps=2000)


def test_the_default_cluster_is_three_sites_from_the_kinase():
    rows, columns = np.nonzero(receptors.in_box(None, 50))
    assert np.hypot(rows - 25, columns - 25).min() == 3
    assert (rows.min() - 25, columns.min() - 25, rows.max() - 25, columns.max() - 25) == (-6, -5, 5, 5)
    assert all(receptors.in_box(spacing, 101).sum() == 36 for spacing in range(5, 61))


@pytest.mark.parametrize(
    ("geometry", "message"),
    [(np.ones((3, 3)), "left free"), (np.zeros((60, 60)), "larger box"), (2, "spacing"), ([1, 0], "mask")],
)
def test_impossible_geometries_are_refused(geometry, message):
    with pytest.raises(ValueError, match=message):
        binding_energy(TINY, geometry)


@pytest.mark.parametrize(
    "text",
    [
        "000\n100\n000",
        "0,0,0\r\n1,0,0\r\n0,0,0\r\n",
        "\ufeffMy mask\n\n0;0;0\n1;0;0\n;;\n0;0;0",
        "0.0 0.0 0.0\n1.000e+00 0 0\n0\t0\t0",
    ],
)
def test_masks_read_the_same_however_they_are_saved(tmp_path, text):
    (tmp_path / "mask").write_text(text, encoding="utf-8")
    assert np.array_equal(receptors.read(tmp_path / "mask"), ONE_RECEPTOR)


@pytest.mark.parametrize("text", ["000\n120\n000", "000\n10\n000", "000\n0.5 0 0", "Title\nNaN,0,0\n1,0,0"])
def test_a_bad_mask_names_its_line(tmp_path, text):
    (tmp_path / "mask").write_text(text)
    with pytest.raises(ValueError, match="Line 2"):
        receptors.read(tmp_path / "mask")
