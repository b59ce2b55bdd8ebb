"""One core: a whole simulated image beside the paper's Monte Carlo projection, and the thickness fit beside SciPy's."""

import os
import time
import timeit
from collections.abc import Callable

import numpy as np
from scipy.optimize import least_squares
from threadpoolctl import threadpool_limits

from lipidlab import cryoem
from lipidlab.cryoem import patterns, thickness, varied
from lipidlab.cryoem.contour import DEPTHS
from lipidlab.cryoem.scattering import W, default_profiles

POINTS, BLOCK = 10**8, 2**18
AXIS = np.array([1.0, 0, 0])


def monte_carlo(image: cryoem.Image) -> tuple[np.ndarray, float]:
    """Project a half-Lo vesicle as the paper does: scatter points over thin shells, and count them in pixels."""
    rng, side, radii = np.random.default_rng(0), len(image.pixels), image.radius + W
    mass = np.maximum([p.shift for p in default_profiles()], 0) * 2 * np.pi * radii**2 * (W[1] - W[0])
    counts, (x0, y0) = np.zeros(side**2), np.float32(image.centre + 0.5)
    for (phase, shell), points in np.ndenumerate(np.rint(POINTS * mass / mass.sum()).astype(int)):
        r = np.float32(radii[shell] / image.pixel_size)
        for done in range(0, points, BLOCK):
            u, turn = rng.random((2, min(BLOCK, points - done)), np.float32)
            x, y = x0 + (r if phase else -r) * u, y0 + r * np.sqrt(1 - u * u) * np.cos(np.float32(np.pi) * turn)
            counts += np.bincount(y.astype(np.int32) * side + x.astype(np.int32), minlength=side**2)
    per_point = mass.sum() / POINTS / image.pixel_size**2
    return counts.reshape(side, side) * per_point, per_point


def by_scipy(profile: np.ndarray) -> None:
    def residual(p: np.ndarray) -> np.ndarray:
        bells = p[0:12:3] * np.exp(-0.5 * ((DEPTHS[:, None] - p[1:12:3]) / np.exp(p[2:12:3])) ** 2)
        misfit = bells.sum(axis=1) + np.polyval(p[:11:-1], DEPTHS / 100) - profile / 25
        return np.append(misfit, (p - thickness.START) / thickness.LEEWAY)

    least_squares(residual, thickness.START, method="lm", ftol=1e-4)


def seconds(function: Callable[[], object], number: int) -> float:
    return float(np.median(timeit.repeat(function, number=number, repeat=5))) / number


if __name__ == "__main__":
    os.environ["LIPIDLAB_THREADS"] = "1"
    with threadpool_limits(1):
        image = cryoem.simulate(250, pattern=patterns.cap(0.5, AXIS))
        ours = seconds(lambda: cryoem.simulate(250, 0.5), 50)
        started = time.perf_counter()
        sampled, per_point = monte_carlo(image)
        theirs = time.perf_counter() - started
        inside = sampled > 100 * per_point
        misfit = np.sqrt(np.mean((image.phase - sampled)[inside] ** 2 / (sampled[inside] * per_point)))
        print(f"image with CTF and noise: {1e3 * ours:.2f} ms, {theirs / ours:.0f} × the Monte Carlo ({theirs:.2f} s)")
        print(f"  they differ by {misfit:.2f} times the Monte Carlo's own noise")

        profiles = cryoem.measure(image).profiles
        print(f"contour and profiles: {1e3 * seconds(lambda: cryoem.measure(image), 50):.2f} ms per vesicle")
        thickness.model_fit(profiles)
        ours = seconds(lambda: thickness.model_fit(np.tile(profiles, (30, 1))), 1) / 30
        theirs = seconds(lambda: [by_scipy(profile) for profile in profiles], 1)
        print(f"four-Gaussian fit: {1e6 * ours / len(profiles):.0f} µs, {theirs / ours:.0f} × SciPy's least_squares")

    del os.environ["LIPIDLAB_THREADS"]
    for pixel_size in (1.1, 4.0):
        radii = cryoem.schulz_radii(int(12 * pixel_size**2), 300, 80)
        microscope = cryoem.Microscope(pixel_size=pixel_size, noise=300 / pixel_size)
        field = varied.simulate_field(radii, shape=(4092, 5760), microscope=microscope)
        cryoem.analyze(field.pixels[:1500, :1500], pixel_size, training_vesicles=300)  # trains the model
        started = time.perf_counter()
        found = cryoem.analyze(field.pixels, pixel_size, training_vesicles=300).vesicle.nunique()
        print(f"5,760 × 4,092 frame at {pixel_size} Å, all cores: {time.perf_counter() - started:.1f} s", end="")
        print(f", {found} of {len(field.radii)} vesicles")
