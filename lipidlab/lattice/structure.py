"""Classical measurements that need no network: correlations, the structure factor and critical temperatures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import fft

from lipidlab.cache import cached
from lipidlab.estimate import Estimate
from lipidlab.lattice.chains import Chains
from lipidlab.lattice.model import WHITE, Model

BINDER_CRITICAL = 0.6107  # universal for a periodic square in the 2D Ising class
LARGEST_WAVENUMBER = 1.7  # per site; the expansion of 1/S is fitted below it


@cached
def white_correlation(
    model: Model, size: int = 200, snapshots: int = 2000, sweeps: int = 2000, seed: int | Sequence[int] = 0
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return G(r) between white sites along the axes (columns r, G, error), and one snapshot.

    G is 1 where there is no correlation. It is divided by the white density of all the snapshots, not of each, which
    would push it below 1 at long range. 64 chains each run ``sweeps`` sweeps, and then give their share of snapshots.
    """
    reach = min(30, size // 2)

    def pairs(spins: np.ndarray) -> np.ndarray:
        white = np.ascontiguousarray(spins == WHITE, np.float32)
        along, down = (fft.rfft(image) for image in (white, white.transpose(0, 2, 1)))
        power = (along.real**2 + along.imag**2 + down.real**2 + down.imag**2).mean(axis=1)
        return fft.irfft(power, size)[:, : reach + 1] / (2 * size)  # at r = 0 this is the density

    chains = Chains(model, size, 64, seed=seed).run(sweeps, "correlations")
    means = chains.average(-(-snapshots // 64), max(1, sweeps // 20), pairs, "correlations")
    rows = [Estimate.jackknife(lambda m, r=r: m[r] / m[0] ** 2, means) for r in range(reach + 1)]  # type: ignore[misc]
    return pd.DataFrame(
        {"r": range(reach + 1), "G": [g.value for g in rows], "error": [g.error for g in rows]}
    ), chains.spins[0]


def minima(correlation: pd.DataFrame) -> pd.DataFrame:
    """Return the rows at which G(r) has a local minimum below 1."""
    G = correlation["G"]
    return correlation[(G < G.shift(1)) & (G <= G.shift(-1)) & (G < 1)]  # noqa: SIM300


@cached
def far_correlation(model: Model, size: int, sweeps: int, seed: int | Sequence[int] = 0) -> Estimate:
    """Return ⟨σσ'⟩ between sites half a box apart. At a critical point it falls with the size as size^−η."""
    chains = Chains(model, size, 64, start=["white", "random"], seed=seed).run(sweeps // 3)
    products = chains.average(200, max(1, sweeps // 200), lambda s: (s * np.roll(s, size // 2, 1)).mean((1, 2)))
    return Estimate.of_mean(products)


def structure_factor(spins: np.ndarray) -> np.ndarray:
    """Return S(k) of each lattice along its axes, at k = 2πn / size for n from 0 to size / 2."""
    sums = np.stack([spins.sum(axis, np.int16) for axis in (-1, -2)]).astype(np.float32)
    return (abs(fft.rfft(sums)) ** 2).mean(axis=0) / spins.shape[-1] ** 2


def expansion(spectra: np.ndarray, size: int) -> np.ndarray:
    """Fit 1/S = a + b k² + c k⁴, the Teubner-Strey form, to each structure factor, and return a, b and c.

    The peak of S leaves k = 0 where b turns negative: the Lifshitz line. G(r) oscillates, which is the paper's
    definition of a microemulsion, where b < 2√(ac).
    """
    k = 2 * np.pi * np.arange(spectra.shape[-1]) / size
    low = (k <= LARGEST_WAVENUMBER) | (np.arange(len(k)) < 4)
    design = spectra[..., low, None] * np.vander(2 - 2 * np.cos(k[low]), 3, increasing=True)  # k² on a lattice
    return np.moveaxis(np.linalg.pinv(design).sum(axis=-1), -1, 0)


def _root(x: np.ndarray, y: np.ndarray) -> float:
    """Return where a parabola through noisy points falls through zero, or NaN if it does not."""
    fine = np.linspace(x[0], x[-1], 1001)
    above = np.polynomial.Polynomial.fit(x, y, 2)(fine) > 0
    falls = np.flatnonzero(above[:-1] & ~above[1:])
    return float(fine[falls[0]]) if len(falls) else np.nan


@cached
def lifshitz_delta(
    model: Model, deltas: tuple[float, float], sweeps: int = 4000, seed: int | Sequence[int] = 0
) -> Estimate:
    """Return the Δ, between the two given, at which the peak of S(k) leaves zero. ``model`` gives T, H, K and L."""
    scan = np.linspace(*deltas, 8)
    chains = Chains([replace(model, delta=float(d)) for d in scan], 30, 16, seed=seed).run(500)
    spectra = chains.average(max(1, sweeps // 20), 20, structure_factor).reshape(len(scan), 16, -1).swapaxes(0, 1)
    return Estimate.jackknife(lambda mean: _root(scan, expansion(mean, 30)[1]), spectra)


def _moments(
    model: Model, temperatures: np.ndarray, size: int, replicas: int, sweeps: int, seed: Sequence[int]
) -> np.ndarray:
    """Return each chain's ⟨m²⟩ and ⟨m⁴⟩, in shape (replicas, temperatures, 2)."""
    chains = Chains([replace(model, T=float(T)) for T in temperatures], size, replicas, start="white", seed=seed)
    m = chains.run(sweeps // 3).observe(lambda s: s.sum((1, 2), np.int32), 200, max(1, sweeps // 200)) / size**2
    return np.stack([(m**2).mean(1), (m**4).mean(1)], -1).reshape(len(temperatures), replicas, 2).swapaxes(0, 1)


def _binder(moments: np.ndarray) -> np.ndarray:
    return 1 - moments[..., 1] / (3 * np.maximum(moments[..., 0], 1e-9) ** 2)


@cached
def critical_temperature(
    model: Model, sizes: tuple[int, int] = (12, 24), sweeps: int = 20_000, seed: int = 0
) -> Estimate:
    """Return the temperature at which the Binder cumulants of two lattice sizes cross. ``model`` gives Δ, K and L.

    A coarse scan from 0.5 to 1.5 times ``model.T`` finds the place, and a fine one measures it. The error is that of
    sampling, and leaves out the drift with size. The value is NaN if the cumulants do not cross.
    """
    coarse = model.T * np.linspace(0.5, 1.5, 32)
    ordered = _binder(_moments(model, coarse, sizes[1], 4, sweeps // 5, (seed, 0)).mean(axis=0)) > BINDER_CRITICAL
    fine = coarse[min(ordered.sum(), len(coarse) - 1)] * np.linspace(0.93, 1.04, 8)
    both = np.stack([_moments(model, fine, size, 16, sweeps, (seed, size)) for size in sizes], axis=1)
    return Estimate.jackknife(lambda mean: _root(fine, np.diff(_binder(mean), axis=0)[0]), both)
