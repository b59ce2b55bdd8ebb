import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.optimize import least_squares

from lipidlab import cryoem
from lipidlab.cryoem import classifiers, context, contour, segments, thickness
from lipidlab.cryoem.contour import DEPTHS


@pytest.mark.parametrize("radius", [150, 250, 500])
def test_contours_are_found_to_under_a_pixel(radius):
    misses = []
    for seed in range(8):
        image = cryoem.simulate(radius, 0.4, seed)
        truth = segments.true_contour(image)
        misses.append(abs(contour.trace_single(image.pixels, 2.5).outline() - complex(*truth.centre)) - truth.radius)
    assert np.sqrt(np.mean(np.concatenate(misses) ** 2)) < 0.6 * 2.5


def test_a_contour_need_not_be_round():
    image = cryoem.simulate(300, 0.0)
    squeeze = np.array([1 / 0.88, 1 / 1.1])  # rows, columns
    pixels = (
        ndimage.affine_transform(image.clean, squeeze, offset=image.centre[::-1] * (1 - squeeze))
        + image.pixels
        - image.clean
    )
    truth = segments.true_contour(image)
    found = contour.trace(pixels, 2.5, truth, search=50).outline() - complex(*truth.centre)
    assert np.sqrt(np.mean((np.hypot(found.real / 1.1, found.imag / 0.88) - truth.radius) ** 2)) < 2.5


@pytest.mark.parametrize("pixel_size", [1.0, 2.5, 4.0])
def test_boxes_read_a_known_ramp_with_no_empty_bin(pixel_size):
    y, x = np.indices((int(900 / pixel_size),) * 2) * pixel_size
    middles, profiles = contour.profiles(np.float32(x + 2 * y), pixel_size, contour.Contour.circle((450, 450), 300))
    _, normals = contour.Contour.circle((450, 450), 300).segments(50)
    expected = (middles * pixel_size @ [1, 2])[:, None] + np.outer(normals @ [1, 2], DEPTHS)
    assert profiles.shape == (38, 201) and abs((profiles - expected).mean(axis=1)).max() < 2.5 * pixel_size


def four_gaussians(p):
    bells = sum(p[g] * np.exp(-0.5 * ((DEPTHS - p[g + 1]) / np.exp(p[g + 2])) ** 2) for g in range(0, 12, 3))
    return bells + np.polyval(p[:11:-1], DEPTHS / 100)


@given(st.floats(12, 21), st.floats(0.01, 100), st.floats(-1e3, 1e3))
def test_both_methods_find_a_known_thickness_at_any_gain(half, gain, offset):
    profile = offset + gain * four_gaussians([-1, -half, 1.5, -1, half, 1.5, 0.4, -42, 1.8, 0.4, 42, 1.8, 0, 0, 0])
    assert thickness.model_free(profile)[0] == pytest.approx(2 * half, abs=0.2)
    assert thickness.model_fit(profile)[0] == pytest.approx(2 * half, abs=0.2)


def test_the_fit_agrees_with_scipy_on_simulated_profiles():
    for profile in cryoem.measure(cryoem.simulate(microscope=cryoem.Microscope(noise=10))).profiles[::6]:
        fit = least_squares(lambda p, y=profile / 20: four_gaussians(p) - y, thickness.START, max_nfev=200)
        assert thickness.model_fit(profile)[0] == pytest.approx(thickness.model_free(four_gaussians(fit.x))[0], abs=0.6)


def test_the_mixture_and_its_cutoff():
    ld, lo = np.random.default_rng(0).normal([[29], [36]], 2, (2, 20_000))
    sample = np.r_[ld[:8000], lo[:2000]]
    assert thickness.lo_share(sample, ld, lo) == pytest.approx(0.2, abs=0.01)
    assert (thickness.by_cutoff(sample, 0.2) == (np.arange(10_000) >= 8000)).mean() > 0.95


def rings(*labels):
    return cryoem.Segments.join(
        [cryoem.Segments.ring(100, np.zeros((len(text), 201)), [int(c) for c in text]) for text in labels]
    )


def test_domains_wrap_round_each_ring_and_no_further():
    vesicles = rings("1100000011", "0000", "0110011001")
    table = vesicles.domains(vesicles.is_lo)
    assert table.domains.tolist() == [2, 1, 6]
    assert table.lo_length[0] == pytest.approx(0.4 * 200 * np.pi) and np.isnan(table.lo_length[1])


def test_isolated_segments_take_their_neighbours_class():
    vesicles = rings("1000011011100", "0000")
    assert vesicles.without_isolated(vesicles.is_lo).tolist() == rings("0000011111100", "0000").is_lo.tolist()


@given(st.lists(st.floats(0.02, 0.98), min_size=5, max_size=8))
def test_the_markov_model_equals_a_sum_over_all_states(values):
    p, n = np.array(values), len(values)
    states = np.array(list(itertools.product((0, 1), repeat=n)))
    weights = np.where(states, p, 1 - p).prod(1) * np.where(states != np.roll(states, 1, 1), 2 / n, 1 - 2 / n).prod(1)
    assert context.hidden_markov(rings("0" * n), p) == pytest.approx(weights @ states / weights.sum())


def test_errors_count_vesicles_not_segments():
    vesicles = rings("0" * 10, "1" * 10, "0" * 10, "1" * 10)
    assert vesicles.mean(vesicles.character).error == pytest.approx(np.std([0, 1, 0, 1], ddof=1) / 2)


def test_classifiers_learn_new_vesicles_on_any_number_of_threads(monkeypatch):
    radii = np.linspace(180, 320, 40)
    training = cryoem.dataset(radii, np.arange(40) % 2, cryoem.Microscope(), seed=1)
    test = cryoem.dataset(radii, np.arange(40) % 2, cryoem.Microscope(), seed=2)
    for correction in classifiers.SIZE_CORRECTIONS:
        assert min(test.accuracy(p).value for p in classifiers.supervised(training, test, correction).values()) > 95
    assert min(test.accuracy(classifiers.cluster(test.profiles, m, 2)).value for m in ("k-means", "k-medoids")) > 95
    monkeypatch.setenv("LIPIDLAB_THREADS", "1")
    assert np.array_equal(
        cryoem.dataset.__wrapped__(radii, np.arange(40) % 2, cryoem.Microscope(), seed=2).profiles, test.profiles
    )
