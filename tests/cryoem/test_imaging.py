import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import brentq

from lipidlab import cryoem
from lipidlab.cryoem import imaging, patterns
from lipidlab.cryoem.projection import RADIAL_STEP, project
from lipidlab.cryoem.scattering import REACH, W, default_profiles

UP = np.array([0, 0, 1.0])


def test_a_uniform_shell_has_its_closed_form():
    shell = cryoem.Profile(np.clip(0.5 + (20 - abs(W)) / (W[1] - W[0]), 0, 1))
    phase = project(200, patterns.cap(0, UP), (shell, shell), 0.5).phase[0]
    rho = np.arange(len(phase)) * RADIAL_STEP
    chord = 2 * (np.sqrt(np.maximum(220**2 - rho**2, 0)) - np.sqrt(np.maximum(180**2 - rho**2, 0)))
    assert abs(phase - chord).mean() < 0.006 * chord.max()  # its sharp edges are the worst case for quadrature


@pytest.mark.parametrize("which", [0, 1])
def test_a_pure_vesicle_is_the_abel_transform(which):
    shift = default_profiles()[which].shift
    phase = project(250, patterns.cap(which, UP), default_profiles(), 0.5).phase[0]
    for rho in (0, 150, 225, 238, 250, 265):
        exact = (
            2
            * quad(
                lambda z, r=rho: np.interp(np.hypot(z, r) - 250, W, shift, 0, 0),
                0,
                300,
                limit=500,
                epsabs=1e-5,
                epsrel=1e-4,
            )[0]
        )
        assert phase[round(rho / RADIAL_STEP)] == pytest.approx(exact, abs=0.002 * float(phase.max()))


def test_a_two_phase_vesicle_equals_monte_carlo_within_its_noise():
    rng, radius, axis, count = np.random.default_rng(0), 100, np.array([0.6, -0.48, 0.64]), 6_000_000
    r = np.cbrt(rng.uniform((radius - REACH) ** 3, (radius + REACH) ** 3, count))
    directions = patterns.directions(rng, count)
    ld, lo = (np.interp(r - radius, W, profile.shift) for profile in default_profiles())
    volume = 4 / 3 * np.pi * ((radius + REACH) ** 3 - (radius - REACH) ** 3)
    weights = np.where(directions @ axis > 1 - 2 * 0.3, lo, ld) * volume / count / 2.5**2
    x, y = np.rint(r * directions[:, :2].T / 2.5 + 60).astype(int)
    sampled, variance = (np.bincount(121 * y + x, w, 121**2).reshape(121, 121) for w in (weights, weights**2))
    ours = project(radius, patterns.cap(0.3, axis), default_profiles(), 2.5).add_to(
        np.zeros((121, 121), np.float32), (60, 60), 2.5
    )
    inside = sampled > 0.01
    assert np.mean((ours - sampled)[inside] ** 2 / variance[inside]) < 1.25


@given(st.floats(0.5, 6), st.floats(0, 0.5), st.integers(1, 4))
def test_the_ctf_is_zero_where_its_formula_says(defocus, Q, order):
    expected = np.sqrt((order * np.pi - np.arctan(Q)) / (np.pi * imaging.WAVELENGTH * 1e4 * defocus))
    assert brentq(cryoem.Microscope(defocus, Q=Q, B=30).ctf, 0.95 * expected, 1.05 * expected) == pytest.approx(
        expected
    )


def test_aberration_cancels_defocus_at_its_frequency():
    s = np.sqrt(2 * 2.5e4 / (2.7e7 * imaging.WAVELENGTH**2))
    assert cryoem.Microscope(B=0, aberration_mm=2.7).ctf(s) == pytest.approx(-0.075)


def test_membranes_are_dark_and_noise_is_as_asked():
    image = cryoem.simulate(seed=3)
    assert image.clean.min() < -image.clean.max()
    assert (image.pixels - image.clean).std() == pytest.approx(120, rel=0.01)
    assert np.array_equal(image.pixels, cryoem.simulate(seed=3).pixels)


def test_ordered_character_follows_the_cap():
    image = cryoem.simulate(pattern=patterns.cap(0.5, np.array([1.0, 0, 0])))
    turn = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    character = image.ordered_character(image.centre + 100 * np.c_[np.cos(turn), np.sin(turn)])
    assert character[[0, 16]].tolist() == [1, 0] and 0.5 < character[8] < 0.7  # Lo scatters more


@pytest.mark.parametrize("fraction", [0.1, 0.3, 0.8])
def test_patterns_cover_the_area_asked_for(fraction):
    rng = np.random.default_rng(0)
    points = patterns.directions(rng, 100_000)
    assert patterns.cap(fraction, UP)(300 * points).mean() == pytest.approx(fraction, abs=0.005)
    assert patterns.patches(fraction, 40, rng)(300 * points).mean() == pytest.approx(fraction, abs=0.02)
    assert patterns.rim_fraction(fraction, points).mean() == pytest.approx(fraction, abs=0.003)


def test_schulz_radii_have_their_mean_and_spread():
    radii = cryoem.schulz_radii(50_000, 250, 50)
    assert (radii.mean(), radii.std()) == pytest.approx((250, 50), abs=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cryoem.simulate(radius=-5), "radius must be"),
        (lambda: cryoem.simulate(lo_fraction=1.2), "lo_fraction must be"),
        (lambda: cryoem.Microscope(pixel_size=20), "resolve a bilayer"),
        (lambda: cryoem.Microscope(noise=np.nan), "noise must be"),
        (lambda: cryoem.simulate(pattern=lambda points: points), "one share of Lo"),
        (lambda: cryoem.schulz_radii(10**9, 250, 50), "count must be"),
    ],
)
def test_impossible_parameters_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
