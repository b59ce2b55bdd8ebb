"""The distance between a profile's two troughs, D_TT, and the paper's baseline that classifies by it."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import minimize_scalar
from scipy.stats import norm

from lipidlab.cryoem.contour import DEPTHS, HALF_WIDTH
from lipidlab.jit import kernel
from lipidlab.parallel import parallel_map

FARTHEST = 30  # Å from the midline, within which a trough is sought
# Height, centre and log width of two troughs and two fringes, then a parabola, for a profile with unit signal.
START = np.array([-2, -16, 1.8, -2, 16, 1.8, 1, -36, 2.2, 1, 36, 2.2, 0, 0, 0])
LEEWAY = np.array([2, 5, 0.3] * 4 + [10] * 3)  # the fit is held loosely to its start, or it would chase single bins


@kernel
def _troughs(curve: np.ndarray) -> float:
    total = 0.0
    for side in (-1, 1):
        values = curve[HALF_WIDTH::side][: FARTHEST + 2]
        i = 1 + values[1:-1].argmin()
        bend = values[i - 1] - 2 * values[i] + values[i + 1]
        total += i + (min(max((values[i - 1] - values[i + 1]) / (2 * bend), -0.5), 0.5) if bend > 0 else 0)
    return total


@kernel
def _model(p: np.ndarray, curve: np.ndarray, slopes: np.ndarray) -> None:
    """Fill in four Gaussians on a parabola, and their derivatives."""
    slopes[:12] = 0
    curve[:] = p[12] + p[13] * slopes[13] + p[14] * slopes[14]
    for g in range(0, 12, 3):
        width = np.exp(p[g + 2])
        first = max(0, int(p[g + 1] - 4 * width) + HALF_WIDTH)
        u = (first - HALF_WIDTH - p[g + 1]) / width
        bell, ratio, bend = np.exp(-0.5 * u * u), np.exp(-(u + 0.5 / width) / width), np.exp(-1 / width**2)
        for i in range(first, min(len(curve), int(p[g + 1] + 4 * width) + HALF_WIDTH + 1)):
            curve[i] += p[g] * bell
            slopes[g, i], slopes[g + 1, i], slopes[g + 2, i] = bell, p[g] * bell * u / width, p[g] * bell * u * u
            u, bell, ratio = u + 1 / width, bell * ratio, ratio * bend  # a Gaussian on a grid, with no exp


@kernel
def _solve(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Solve a small positive-definite system in place. A call to LAPACK would cost more than the sums."""
    n = len(vector)
    for i in range(n):
        for j in range(n):
            if j != i:
                factor = matrix[j, i] / matrix[i, i]
                vector[j] -= factor * vector[i]
                for k in range(i, n):
                    matrix[j, k] -= factor * matrix[i, k]
    return vector / np.diag(matrix)


@kernel
def _fit(profiles: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Fit each profile by Levenberg-Marquardt, and return the fitted curves."""
    curves, slopes, normal, pull = np.empty_like(profiles), np.ones((15, len(DEPTHS))), np.empty((15, 15)), np.empty(15)
    slopes[13], slopes[14] = DEPTHS / HALF_WIDTH, (DEPTHS / HALF_WIDTH) ** 2
    for s in range(len(profiles)):
        prior, curve = variances[s] / LEEWAY**2, curves[s]
        best, p, lowest, damping = START.copy(), START.copy(), 1e30, 0.1
        kept_normal, kept_pull = np.eye(15), np.zeros(15)
        for _ in range(30):
            _model(p, curve, slopes)
            residual = profiles[s] - curve
            cost = (residual**2).sum() + (prior * (p - START) ** 2).sum()
            if cost < lowest:
                done, lowest, best, damping = lowest - cost < 0.02 * variances[s], cost, p, damping / 4
                if done:
                    break
                for i in range(15):
                    for j in range(i + 1):
                        normal[i, j] = normal[j, i] = _dot(slopes[i], slopes[j])
                    normal[i, i] += prior[i]
                    pull[i] = _dot(slopes[i], residual) - prior[i] * (p[i] - START[i])
                kept_normal, kept_pull = normal.copy(), pull.copy()
            else:
                damping = 5 * damping + 0.01
            p = best + _solve(kept_normal + damping * np.diag(np.diag(kept_normal)), kept_pull.copy())
            p[2:12:3] = np.minimum(np.maximum(p[2:12:3], 0.0), 4.5)
        _model(best, curve, slopes)
    return curves


@kernel
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


def _rows(profiles: np.ndarray) -> np.ndarray:
    if np.shape(profiles)[-1:] != DEPTHS.shape or not np.isfinite(profiles).all():
        raise ValueError(f"A profile must hold {len(DEPTHS)} finite intensities, 1 Å apart.")
    return np.array(profiles, float, ndmin=2).reshape(-1, len(DEPTHS))


@kernel
def _all_troughs(curves: np.ndarray) -> np.ndarray:
    return np.array([_troughs(curves[i]) for i in range(len(curves))])


def model_free(profiles: np.ndarray) -> np.ndarray:
    """Return D_TT (Å) between the lowest points on either side, after a five-point Gaussian smoothing."""
    return _all_troughs(gaussian_filter1d(_rows(profiles), 1.0, radius=2))


def fitted(profiles: np.ndarray) -> np.ndarray:
    """Return the best fit to each profile of four Gaussians on a parabola."""
    rows = _rows(profiles)
    offset = rows.mean(axis=1, keepdims=True)
    scale = gaussian_filter1d(rows, 3.0).std(axis=1, keepdims=True) + 1e-30
    rows = (rows - offset) / scale
    variances = np.diff(rows, 2).var(axis=1) / 6 + 1e-4
    return _fit(rows, variances) * scale + offset


def model_fit(profiles: np.ndarray) -> np.ndarray:
    """Return D_TT (Å) between the troughs of the four-Gaussian fit."""
    return _all_troughs(fitted(profiles))


def thickness(profiles: np.ndarray) -> np.ndarray:
    """Return D_TT (Å) as the paper reports it: the mean of the two methods."""
    rows = _rows(profiles)
    chunks = np.array_split(rows, 1 + len(rows) // 2000)
    return np.concatenate(parallel_map(lambda chunk: (model_free(chunk) + model_fit(chunk)) / 2, chunks, "thickness"))


def lo_share(values: np.ndarray, ld: np.ndarray, lo: np.ndarray) -> float:
    """Return the weight of Lo in a mixture of two Gaussians, fixed by pure samples, that best fits the thicknesses."""
    edges = np.linspace(0, 2 * FARTHEST, 2 * FARTHEST + 1)
    observed = np.histogram(values, edges)[0] / len(values)
    thin, thick = (np.diff(norm.cdf(edges, *gaussian(pure))) for pure in (ld, lo))
    fit = minimize_scalar(lambda f: ((observed - (1 - f) * thin - f * thick) ** 2).sum(), bounds=(0, 1))
    return float(fit.x)


def gaussian(values: np.ndarray) -> tuple[float, float]:
    """Return the centre and width of a sample's main peak, from its quartiles, which stray values do not move."""
    low, middle, high = np.percentile(values, (25, 50, 75))
    return float(middle), float(max(high - low, 0.01) / 1.349)


def by_cutoff(values: np.ndarray, share: float) -> np.ndarray:
    """Call the thickest ``share`` of the segments Lo. The paper's CDF(D*) = f_Lo must read 1 − f_Lo."""
    return values > np.quantile(values, 1 - share)
