"""The Gompper-Schick lattice model: Eq. 1 of Mitra et al. (2018)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lipidlab import checks

BLACK, GRAY, WHITE = -1, 0, 1
STRONGEST = 1e6  # the largest coupling, and the inverse of the lowest temperature
# A site's energy depends on its four neighbours and the four sites beyond them: (row, column) offsets.
STENCIL = ((0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (0, -2), (0, 2), (-2, 0), (2, 0))


@dataclass(frozen=True)
class Model:
    """One state point, in units of the Ising coupling J.

    E = Σ (H σ + Δ σ²) − Σ_bonds (σσ' + K σ²σ'²) + L Σ_triplets σ (1 − σ'²) σ''

    Each bond and each straight triplet counts once, on a periodic square lattice. σ is −1 (black, Ld-like), 0 (gray,
    the surfactant) or +1 (white, Lo-like). K = L = 0 is the Blume-Capel model.

    Parameters
    ----------
    T
        Temperature.
    delta
        The price of a site that is not gray. ``-math.inf`` forbids gray, which leaves the Ising model.
    H
        Field; a positive one favours black.
    K
        Attraction between sites that are not gray.
    L
        Surfactant strength: the reward for gray between black and white.

    Examples
    --------
    >>> float(Model(T=1, delta=1, K=2).energy(np.ones((4, 4))))
    -80.0
    """

    T: float
    delta: float = 0.0
    H: float = 0.0
    K: float = 0.0
    L: float = 0.0

    def __post_init__(self) -> None:
        checks.within("The temperature T", self.T, 1 / STRONGEST, STRONGEST)
        for name in ("H", "K", "L") if self.is_ising else ("delta", "H", "K", "L"):
            checks.within(name, getattr(self, name), -STRONGEST, STRONGEST)

    @classmethod
    def ising(cls, T: float, H: float = 0.0) -> "Model":
        """Return the Ising model, which has no gray sites."""
        return cls(T, -math.inf, H)

    @property
    def is_ising(self) -> bool:
        """Whether gray is forbidden."""
        return self.delta == -math.inf

    @property
    def couplings(self) -> np.ndarray:
        """What multiplies each of :func:`total_terms`. A forbidden gray has a price that nothing can pay."""
        return np.array([-1, max(self.delta, -1e3 * STRONGEST), self.H, -self.K, self.L], float)

    def energy(self, spins: ArrayLike) -> np.ndarray:
        """Return the total energy of each lattice in ``spins``, whose last two axes are rows and columns.

        The Ising model's infinite Δ term is a constant, and is left out.
        """
        terms = total_terms(as_spins(spins))
        if self.is_ising:
            gray = terms[..., 1] < np.prod(np.shape(spins)[-2:])
            return np.where(gray, np.inf, np.delete(terms, 1, -1) @ np.delete(self.couplings, 1))[()]
        return terms @ self.couplings


def as_spins(values: ArrayLike) -> np.ndarray:
    """Return one or more lattices as int8, or refuse them."""
    array = np.asarray(values)
    if array.ndim < 2 or min(array.shape[-2:]) < 3:
        raise ValueError(f"A lattice needs at least 3 rows and 3 columns, but the array has shape {array.shape}.")
    if not ((array == BLACK) | (array == GRAY) | (array == WHITE)).all():
        raise ValueError("Every site must be -1 (black), 0 (gray) or 1 (white).")
    return array.astype(np.int8, copy=False)


def total_terms(spins: np.ndarray) -> np.ndarray:
    """Return Eq. 1's five sums over whole lattices, along a new last axis, in the order of ``Model.couplings``."""
    bonds, filled_bonds, triplets = (np.zeros_like(spins) for _ in range(3))
    for axis in (-1, -2):
        before, after = np.roll(spins, 1, axis), np.roll(spins, -1, axis)
        bonds += spins * after
        filled_bonds += abs(spins * after)
        triplets += before * (1 - abs(spins)) * after
    return np.stack([t.sum((-2, -1), np.int32) for t in (bonds, abs(spins), spins, filled_bonds, triplets)], -1)


def change_in_terms(old: Any, new: Any, around: Sequence[Any]) -> tuple[Any, ...]:
    """Return how those five sums change when one site changes, given the rest of its ``STENCIL``.

    It serves NumPy arrays and the kernel's vector lanes alike, which is why every product has a spin on its left.
    """
    left, right, up, down, *beyond = around
    filling = (new & 1) - (old & 1)  # the change in σ²
    field = left + right + up + down
    crowding = (left & 1) + (right & 1) + (up & 1) + (down & 1)
    ends = [((near & 1) ^ 1) * far for near, far in zip(around[:4], beyond, strict=True)]
    across_gray = ends[0] + ends[1] + ends[2] + ends[3]
    return (
        new * field - old * field,
        filling,
        new - old,
        filling * crowding,
        new * across_gray - old * across_gray - filling * (left * right + up * down),
    )


def blume_capel_boundary() -> pd.DataFrame:
    """Return the literature's edge of two-phase coexistence at H = K = L = 0: line, delta, T and source."""
    return pd.read_csv(Path(__file__).parents[1] / "data" / "blume_capel.csv")
