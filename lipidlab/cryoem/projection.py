"""Adding up a vesicle's phase shift along the beam (Eqs. 3 and 4), by quadrature.

A ray at distance ρ from the centre and azimuth φ crosses the shell over a range of latitudes. How much Ld or Lo it
would collect at each latitude depends on ρ alone, and the pattern depends on latitude and φ alone. So the whole
projection, in polar coordinates, is one matrix product.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from lipidlab.cryoem.patterns import Pattern
from lipidlab.cryoem.scattering import REACH, Profiles, W
from lipidlab.jit import kernel

NODES = 48  # along each ray's passage through the shell
RADIAL_STEP, SURFACE_STEP = 1.0, 6.0  # Å between rays, and between samples of the pattern
WINDOW = 25.0  # Å on either side of the radius, within which signal counts towards the ordered character


@dataclass(frozen=True)
class Projection:
    """``phase`` in radians at (azimuth, ρ), and the rim's ``signal`` at each azimuth: that from Lo, and all of it."""

    phase: np.ndarray
    signal: np.ndarray

    def add_to(self, pixels: np.ndarray, centre: np.ndarray, pixel_size: float) -> np.ndarray:
        """Add the projection to an image, with its centre at (column, row)."""
        _paint(pixels, self.phase, float(centre[0]), float(centre[1]), pixel_size / RADIAL_STEP)
        return pixels


@kernel
def _collect(shifts: np.ndarray, radius: float, rays: int, latitudes: int) -> np.ndarray:
    """Return what each ray collects at each latitude of one hemisphere, from each of the ``shifts``."""
    table = np.zeros((len(shifts), latitudes + 1, rays), np.float32)
    for ray in range(rays):
        rho = ray * RADIAL_STEP
        enter, leave = np.sqrt(max((radius - REACH) ** 2 - rho**2, 0)), np.sqrt(max((radius + REACH) ** 2 - rho**2, 0))
        step = (leave - enter) / NODES
        for node in range(NODES if leave else 0):
            z = enter + (node + 0.5) * step
            depth = min(max((np.sqrt(rho**2 + z**2) - radius + REACH) / (W[1] - W[0]), 0), len(W) - 1.001)
            latitude = min(_angle(z, rho) * 2 / np.pi * latitudes, latitudes - 0.001)
            i, j = int(depth), int(latitude)
            for k in range(len(shifts)):
                value = step * (shifts[k, i] + (depth - i) * (shifts[k, i + 1] - shifts[k, i]))
                table[k, j, ray] += value * (j + 1 - latitude)
                table[k, j + 1, ray] += value * (latitude - j)
    return table


@kernel
def _angle(y: float, x: float) -> float:
    """Return arctan2, from 0 to 2π, to 2e-4: a small part of one sample of the pattern, and several times as fast."""
    t = min(abs(x), abs(y)) / max(abs(x), abs(y), 1e-9)
    angle = t * (0.99921 + t * t * (-0.32117 + t * t * (0.14626 - 0.03899 * t * t)))
    angle = np.pi / 2 - angle if abs(y) > abs(x) else angle
    angle = np.pi - angle if x < 0 else angle
    return 2 * np.pi - angle if y < 0 else angle


@kernel
def _paint(pixels: np.ndarray, polar: np.ndarray, x0: float, y0: float, scale: float) -> None:
    azimuths, rays = polar.shape
    reach = (rays - 1.001) / scale
    for row in range(max(0, int(np.ceil(y0 - reach))), min(pixels.shape[0], int(y0 + reach) + 1)):
        y = row - y0
        half = np.sqrt(max(reach**2 - y**2, 0))
        for column in range(max(0, int(np.ceil(x0 - half))), min(pixels.shape[1], int(x0 + half) + 1)):
            x = column - x0
            rho, phi = min(np.sqrt(x**2 + y**2) * scale, rays - 1.001), _angle(y, x) * azimuths / (2 * np.pi)
            i, j = int(rho), min(int(phi), azimuths - 1)
            after = j + 1 if j + 1 < azimuths else 0
            first = polar[j, i] + (rho - i) * (polar[j, i + 1] - polar[j, i])
            second = polar[after, i] + (rho - i) * (polar[after, i + 1] - polar[after, i])
            pixels[row, column] += first + (phi - j) * (second - first)


def project(radius: float, pattern: Pattern, profiles: Profiles, pixel_size: float) -> Projection:
    """Project a vesicle whose midplane has the given radius (Å), blurred as the mean over a pixel would blur it."""
    ld, lo = gaussian_filter1d([p.shift for p in profiles], pixel_size / 12**0.5 / (W[1] - W[0]), mode="constant")
    latitudes = min(256, round(np.pi / 2 * radius / SURFACE_STEP))
    rays = int((radius + REACH) / RADIAL_STEP) + 3
    if_ld, if_lo, size_ld, size_lo = _collect(np.array([ld, lo, abs(ld), abs(lo)]), float(radius), rays, latitudes)

    phi = np.linspace(0, 2 * np.pi, 4 * latitudes, endpoint=False, dtype=np.float32)[:, None]
    theta = np.linspace(-np.pi / 2, np.pi / 2, 2 * latitudes + 1, dtype=np.float32)
    points = np.empty((len(phi), len(theta), 3), np.float32)
    points[..., 0], points[..., 1] = radius * np.cos(phi) * np.cos(theta), radius * np.sin(phi) * np.cos(theta)
    points[..., 2] = radius * np.sin(theta)
    share = np.asarray(pattern(points), np.float32)
    if share.shape != points.shape[:-1] or not 0 <= share.min() <= share.max() <= 1:
        raise ValueError("A pattern must return one share of Lo, from 0 to 1, for each point.")
    ordered = share[:, latitudes:] + share[:, latitudes::-1]  # a ray crosses both hemispheres

    rim = abs(np.arange(rays) * RADIAL_STEP - radius) <= WINDOW
    from_lo, from_ld = ordered @ size_lo[:, rim].sum(axis=1), (2 - ordered) @ size_ld[:, rim].sum(axis=1)
    return Projection(2 * if_ld.sum(axis=0) + ordered @ (if_lo - if_ld), np.array([from_lo, from_lo + from_ld]))
