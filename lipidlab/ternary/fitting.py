"""Fitting the free energy's constants to the boundaries of known diagrams."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np

from lipidlab.cache import cached
from lipidlab.ternary.energy import Constants, Mixture, ideal
from lipidlab.ternary.melting import Data, best_known
from lipidlab.ternary.references import SOLUBILITY, Reference, X, diagram_data, grid

# Each constant's starting value, how far from it the fit may cheaply move, and its upper limit.
START, SPREAD, MOST = np.array(
    [(12, 3, 30), (1.5, 1, 8), (2, 1, 6), (5, 3, 30), (3, 2, 8), (1.3, 0.5, 1.9), (5, 5, 30), (15, 20, 99)]
).T
MEASURED_ERROR, OTHER_ERROR = 0.01, 0.06  # assumed, in mole fraction
PROBES = grid(33)[grid(33)[:, 2] <= SOLUBILITY]

Boundary = tuple[tuple[float, float], float, np.ndarray, np.ndarray, np.ndarray]


def stability(mixture: Mixture, x: np.ndarray, kind: np.ndarray) -> np.ndarray:
    """Return how far the rival phase's free energy stays above the tangent plane at each of ``x``.

    It is zero on a phase boundary, and negative where the rival appears. ``kind`` is as in ``Reference.boundary``.
    """
    step = 1e-5
    near = x + step * np.array([[0, 0, 0], [1, 0, -1], [0, 1, -1]])[:, None]
    points = np.r_[PROBES, near.reshape(-1, 3)]
    liquid, gel = (np.split(g(points) - ideal(points), [len(PROBES)]) for g in (mixture.liquid, mixture.gel))
    own = np.where(kind == "gel, liquid", gel[1].reshape(3, -1), liquid[1].reshape(3, -1))
    slope = np.c_[(own[1:] - own[0]).T / step, np.zeros(len(x))]
    plane = slope + (own[0] - (slope * x).sum(axis=1))[:, None]
    excess = np.where((kind == "liquid, gel")[:, None], gel[0], liquid[0]) - plane @ PROBES.T
    entropic = ideal(PROBES) - np.log(x) @ PROBES.T
    # A liquid always touches its own tangent. Dividing by the ideal gap removes that zero, and leaves the other.
    relative = (1 + excess / (entropic + 1e-3)) / 2
    return np.where((kind == "liquid, liquid")[:, None], relative, entropic + excess).min(axis=1)


def misfit(mixture: Mixture, x: np.ndarray, kind: np.ndarray) -> np.ndarray:
    """Estimate the distance from each of ``x`` to the model's boundary: its stability over that stability's slope."""
    step = 0.05
    around = np.concatenate([x, *(x + step * (corner - x) for corner in np.eye(3))])
    here, *others = stability(mixture, around, np.tile(kind, 4)).reshape(4, -1)
    slope_squared = 3 * np.var(others, axis=0) / step**2
    return here / np.sqrt(slope_squared + (here / 0.4) ** 2 + 0.05)  # bounded, for points far from any boundary


def fit(references: Sequence[Reference] | str | Path, melting: Data = None, afresh: bool = False) -> Constants:
    """Return the constants whose boundaries pass closest to those of ``references``, measured points counting most.

    The search starts from round numbers, and again from the default constants, and keeps the better end. With
    ``afresh`` it leaves out the second start, which knows all the bundled diagrams.
    """
    boundaries = []
    for reference in diagram_data(references) if isinstance(references, str | Path) else references:
        if len(points := reference.boundary()):
            x = np.maximum(points[X].to_numpy(), 1e-3)
            error = np.where(points.provenance == "measured", MEASURED_ERROR, OTHER_ERROR)
            error[(points.get("landmark") == "binodal") & (error == OTHER_ERROR)] *= 2  # one guess gave a whole curve
            error = np.hypot(error, points.blur.to_numpy())
            tm = best_known(reference.high, melting), best_known(reference.low, melting)
            boundaries.append((tm, reference.celsius, x / x.sum(axis=1)[:, None], points.kind.to_numpy(str), error))
    if not boundaries:
        raise ValueError("No diagram shows a boundary between one phase and two, so there is nothing to fit.")
    starts = [START] if afresh else [START, np.array(astuple(Constants()))]
    return min((_fit(boundaries, start) for start in starts), key=lambda found: found[0])[1]


@cached
def _fit(boundaries: list[Boundary], start: np.ndarray) -> tuple[float, Constants]:
    from scipy.optimize import least_squares

    def constants(moves: np.ndarray) -> Constants:
        return Constants(*map(float, START + SPREAD * (moves - 10)))  # about 10, so that relative steps are alike

    def residuals(moves: np.ndarray) -> np.ndarray:
        k = constants(moves)
        misses = [misfit(Mixture(tm, celsius, k), x, kind) / error for tm, celsius, x, kind, error in boundaries]
        return np.concatenate([*misses, moves - 10])

    bounds = 10 - START / SPREAD, 10 + (MOST - START) / SPREAD
    moves = 10 + (start - START) / SPREAD
    for step in (1e-2, 2e-3):  # wide differences first, which see past the small ripples that the probes' grid makes
        best = least_squares(residuals, moves, bounds=bounds, diff_step=step, loss="soft_l1", ftol=1e-3, max_nfev=40)
        moves = best.x
    return best.cost, constants(moves)
