"""A phase diagram, read off the lower convex hull of a free energy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lipidlab.ternary.energy import Mixture
from lipidlab.ternary.references import PHASES, SOLUBILITY, grid

STEPS = 200
MOST_CHOL_IN_GEL = 0.5
LO_ABOVE = 1 / 3  # cholesterol. No boundary divides Ld from Lo outside their coexistence, so this is a convention.
PURE = ("Ld", "Lo", "gel", "crystals")
COMPONENTS = ["high", "low", "chol"]


@dataclass(frozen=True)
class Diagram:
    """The equilibrium phases of a mixture at every composition, resolved to 1/``steps`` in mole fraction.

    Each flat facet of the hull is a common tangent plane. Its three corners are compositions that can coexist, and any
    mixture inside it splits into them by the lever rule. Facets never overlap, so tie lines never cross.
    """

    mixture: Mixture
    steps: int = STEPS

    @cached_property
    def _facets(self) -> tuple[np.ndarray, np.ndarray]:
        """The facets that join different phases: corners (n, 3, 3), and each corner's index in ``PURE`` (n, 3)."""
        from scipy.spatial import ConvexHull

        x = grid(self.steps)
        x = x[x[:, 2] <= SOLUBILITY + 1e-9]
        liquid, gel = self.mixture.liquid(x), self.mixture.gel(x)
        is_gel = (gel < liquid - 1e-9) & (x[:, 2] <= MOST_CHOL_IN_GEL)
        energy = np.where(is_gel, gel, liquid)
        hull = ConvexHull(np.r_[np.c_[x[:, ::2], energy], [[1 / 3, 1 / 3, energy.max() + 10]]])
        facets = hull.simplices[(hull.equations[:, 2] < -1e-9) & (hull.simplices < len(x)).all(axis=1)]
        facets = facets[np.abs(np.linalg.det(x[facets])) > 1e-12]

        # Side k faces corner k. It joins two liquids if the energy rises between its ends.
        first, second = facets[:, [1, 2, 0]], facets[:, [2, 0, 1]]
        length = np.linalg.norm(x[first] - x[second], axis=2)
        demixed = ~is_gel[first] & ~is_gel[second] & (length > 2.5 / self.steps)
        a, b = first[demixed], second[demixed]
        demixed[demixed] = self.mixture.liquid((x[a] + x[b]) / 2) > (liquid[a] + liquid[b]) / 2 + 1e-9
        two_liquids = demixed.any(axis=1)
        kept = two_liquids | (is_gel[facets].any(axis=1) & ~is_gel[facets].all(axis=1))
        facets, two_liquids, longest = facets[kept], two_liquids[kept], (length * demixed).argmax(axis=1)[kept]

        corners = x[facets]
        phases = np.where(is_gel[facets], 2, self._liquid_phase(x[facets.ravel()]).reshape(-1, 3))
        order = self.mixture.order(x[facets.ravel()]).reshape(-1, 3)
        for i in np.flatnonzero(two_liquids):  # each corner goes with the nearer end of the longest tie line
            ends = np.delete(np.arange(3), longest[i])
            ends = ends[np.argsort(order[i, ends])]
            nearer = np.linalg.norm(corners[i, :, None] - corners[i, ends], axis=2).argmin(axis=1)
            phases[i] = np.where(phases[i] == 2, 2, nearer)
        beside_gel = np.flatnonzero(~two_liquids)
        triangles = np.flatnonzero(two_liquids & (phases == 2).any(axis=1))
        for i in beside_gel:  # one liquid, which is on the Ld or the Lo side of the triangle
            liquids = np.flatnonzero(phases[i] < 2)
            if len(triangles):
                ld, lo = (corners[triangles[0]][phases[triangles[0]] == phase][0] for phase in (0, 1))
                phases[i, liquids] = (corners[i, liquids].mean(axis=0) - (ld + lo) / 2) @ (lo - ld) > 0
            else:
                phases[i, liquids] = phases[i, liquids[0]]
        return corners, phases

    def _liquid_phase(self, x: np.ndarray) -> np.ndarray:
        return ((self.mixture.order(x) > 0.5) | (x[:, 2] > LO_ABOVE)).astype(int)

    def amounts(self, compositions: ArrayLike) -> np.ndarray:
        """Return the moles of each component in each of the phases ``PURE``, per mole of mixture: (n, 4, 3)."""
        x = checked(compositions)
        excess = np.maximum(x[:, 2] - SOLUBILITY, 0) / (1 - SOLUBILITY)
        dissolved = x - excess[:, None] * [0, 0, 1]
        single = np.where(self.mixture.gel(x) < self.mixture.liquid(x) - 1e-9, 2, self._liquid_phase(x))
        single[(single == 2) & (x[:, 2] > MOST_CHOL_IN_GEL)] = 1
        amounts = np.zeros((len(x), 4, 3))
        amounts[np.arange(len(x)), single] = dissolved
        amounts[:, 3, 2] = excess
        corners, phases = self._facets
        by_chol = np.argsort(x[:, 2])
        spans = np.searchsorted(x[by_chol, 2], np.sort(corners[..., 2])[:, ::2] + [-1e-9, 1e-9])
        for corner, phase, inverse, (start, stop) in zip(corners, phases, np.linalg.inv(corners), spans, strict=True):
            shares = x[by_chol[start:stop]] @ inverse
            inside = np.flatnonzero((shares[:, 0] > -1e-10) & (shares[:, 1] > -1e-10) & (shares[:, 2] > -1e-10))
            if len(inside):
                belongs = np.arange(4)[:, None] == phase
                amounts[by_chol[start + inside]] = (np.maximum(shares[inside, None], 0) * belongs) @ corner
        return amounts

    def labels(self, compositions: ArrayLike) -> np.ndarray:
        """Return each composition's index in ``PHASES``."""
        present = self.amounts(compositions).sum(axis=2) > 1e-9
        present[present[:, 3], 1] = True  # pure cholesterol is in the paper's last class too
        codes = {sum(1 << PURE.index(name) for name in label.split("+")): i for i, label in enumerate(PHASES)}
        return np.array([codes[code] for code in (present @ (1 << np.arange(4))).tolist()])

    def phase(self, high: float, low: float, chol: float) -> str:
        """Return the phases at a composition, such as ``"Ld+Lo"``."""
        return PHASES[self.labels((high, low, chol))[0]]

    def split(self, high: float, low: float, chol: float) -> pd.DataFrame:
        """Return a row per phase: its name, its ``fraction`` of the molecules, and its composition.

        >>> from lipidlab import ternary
        >>> ternary.predict_diagram("DPPC", "POPC", 22).split(high=0.1, low=0.07, chol=0.83).round(2)
              phase  fraction  high   low  chol
        0        Lo       0.5   0.2  0.14  0.66
        1  crystals       0.5   0.0  0.00  1.00
        """
        amounts = self.amounts((high, low, chol))[0]
        rows = [
            (name, part.sum(), *part / part.sum())
            for name, part in zip(PURE, amounts, strict=True)
            if part.sum() > 1e-9
        ]
        return pd.DataFrame(rows, columns=["phase", "fraction", *COMPONENTS])

    @property
    def triangle(self) -> np.ndarray | None:
        """The compositions of the Ld, Lo and gel that coexist, as three rows; ``None`` if they never do."""
        for corner, phase in zip(*self._facets, strict=True):
            if len(set(phase)) == 3:
                return corner[np.argsort(phase)]
        return None

    def tie_lines(self) -> dict[str, np.ndarray]:
        """Return the tie lines of each two-phase region of the bilayer, as pairs of compositions: (n, 2, 3)."""
        found: dict[str, list[np.ndarray]] = {}
        for corner, phase in zip(*self._facets, strict=True):
            if len(both := np.unique(phase)) == 2:
                ends = np.array([corner[phase == one].mean(axis=0) for one in both])
                found.setdefault("+".join(PURE[one] for one in both), []).append(ends)
        return {
            name: np.array(sorted(ties, key=lambda tie: tie[:, 2].sum() - 1e-3 * tie[:, 1].sum()))
            for name, ties in found.items()
        }


def checked(compositions: ArrayLike) -> np.ndarray:
    """Return rows of three mole fractions, which may have been rounded to 0.01, scaled to add up to 1."""
    x = np.atleast_2d(np.asarray(compositions, float))
    sound = (x > -1e-9).all(axis=-1) & (np.abs(x.sum(axis=-1) - 1) < 0.0151)
    if x.shape[1:] != (3,) or not sound.all():
        raise ValueError(f"Give three mole fractions from 0 to 1 that add up to 1, not {x[sound.argmin()].tolist()}.")
    return np.maximum(x, 0) / np.maximum(x, 0).sum(axis=1, keepdims=True)
