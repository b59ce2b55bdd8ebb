"""Where a vesicle is ordered.

A pattern is any function of points on the vesicle, in Å from its centre along the last axis (x, y, z), that returns
each one's share of Lo, from 0 to 1. The beam runs along z.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtri

from lipidlab import checks

Pattern = Callable[[np.ndarray], np.ndarray]
EDGE = 4.0  # Å over which a boundary is softened, so that it can fall between the points that sample it


def directions(rng: np.random.Generator, count: int) -> np.ndarray:
    """Return unit vectors that are uniform on the sphere."""
    vectors = rng.normal(size=(count, 3))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def cap(lo_fraction: float, axis: np.ndarray) -> Pattern:
    """Return the paper's pattern (its Eq. 4): one round Lo domain, centred on the unit vector ``axis``."""
    checks.within("lo_fraction", lo_fraction, 0, 1)

    def pattern(points: np.ndarray) -> np.ndarray:
        if lo_fraction in (0, 1):
            return np.full(points.shape[:-1], lo_fraction, np.float32)
        radius = float(np.linalg.norm(points.reshape(-1, 3)[0]))
        angle = np.arccos(np.clip(points @ np.float32(axis / radius), -1, 1))
        return np.clip(0.5 + (float(np.arccos(1 - 2 * lo_fraction)) - angle) * (radius / EDGE), 0, 1)

    return pattern


def patches(lo_fraction: float, width: float, rng: np.random.Generator) -> Pattern:
    """Return random domains about ``width`` Å across: the highest ground of a sum of random waves."""
    checks.within("lo_fraction", lo_fraction, 0, 1)
    checks.within("width", width, 10, 1e5, "Å")
    count = 24
    waves = (directions(rng, count) * rng.uniform(0.8, 1.4, (count, 1)) * np.pi / width).astype(np.float32)
    phases = rng.uniform(0, 2 * np.pi, count).astype(np.float32)

    def pattern(points: np.ndarray) -> np.ndarray:
        height = np.cos(points @ waves.T + phases) @ np.full(count, np.sqrt(2 / count), np.float32)
        return np.clip(0.5 + (height + float(ndtri(lo_fraction))) * (width / 2 / EDGE), 0, 1)

    return pattern


def wrapped(spins: np.ndarray, site: float = 10.0) -> Pattern:
    """Wrap a periodic lattice round the vesicle like a label, at ``site`` Å per site. White is Lo, and gray is half.

    Lengths are true at the equator, which is all that the rim of an image shows.
    """
    return partial(_on_lattice, (np.asarray(spins, np.float32) + 1) / 2, site)  # unlike a closure, this can be cached


def _on_lattice(share: np.ndarray, site: float, points: np.ndarray) -> np.ndarray:
    x, y, z = np.moveaxis(points, -1, 0)
    radius = np.sqrt(x * x + y * y + z * z)
    rows, columns = (np.floor(radius * angle / site).astype(int) for angle in (np.arcsin(z / radius), np.arctan2(y, x)))
    return share[rows % share.shape[0], columns % share.shape[1]]


def rim_fraction(lo_fraction: float, axes: np.ndarray) -> np.ndarray:
    """Return the share of the equator that a cap covers, for each of its ``axes``: what an image shows of it."""
    checks.within("lo_fraction", lo_fraction, 0, 1)
    return (
        np.arccos(np.clip((1 - 2 * lo_fraction) / np.maximum(np.hypot(axes[..., 0], axes[..., 1]), 1e-9), -1, 1))
        / np.pi
    )
