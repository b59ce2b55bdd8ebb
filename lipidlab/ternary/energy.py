"""A small free-energy model of two phospholipids and cholesterol, in kT per molecule.

It follows the idea of Wolff, Marques and Thalmann (arXiv:1103.6106): each lipid's melting transition drives the
diagram. A phospholipid enters only through its *warmth*, t = (T - Tm) / T.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, xlogy

KELVIN = 273.15
CONTRAST = 8  # the effects of warmth saturate beyond about 1/8, or 35 K
FIELDS = np.linspace(-6, 8, 29)  # first guesses at the mean field on a liquid's chains


@dataclass(frozen=True)
class Constants:
    """The model's constants. The defaults are what ``fitting.fit`` finds for the bundled diagrams.

    Attributes
    ----------
    melting
        The entropy of melting, in units of k.
    ordering
        What it costs a lone lipid in a liquid to straighten its chains, at its melting point.
    contact
        The repulsion between ordered and disordered lipids.
    attraction
        The attraction between cholesterol and ordered lipids.
    repulsion
        The repulsion between cholesterol and a lipid far above its melting point.
    mismatch
        The repulsion between two lipids with very different melting points.
    crowding, packed
        The cost of cholesterol's square and fourth power: it shelters under other lipids' heads, which run out.
    """

    melting: float = 11.509
    ordering: float = 0.578
    contact: float = 2.021
    attraction: float = 2.267
    repulsion: float = 4.079
    mismatch: float = 1.194
    crowding: float = 3.779
    packed: float = 2.606


def ideal(x: np.ndarray) -> np.ndarray:
    """Return the free energy of ideal mixing at each row of ``x``."""
    return xlogy(x, x).sum(axis=-1)


@dataclass(frozen=True)
class Mixture:
    """Two lipids that melt at ``tm``, with cholesterol, at one temperature (°C). Methods take rows of fractions."""

    tm: tuple[float, float]
    celsius: float
    constants: Constants = Constants()

    @property
    def warmth(self) -> np.ndarray:
        """How far each lipid is above its melting point."""
        return (self.celsius - np.array(self.tm)) / (self.celsius + KELVIN)

    def liquid(self, x: np.ndarray) -> np.ndarray:
        """Return the free energy of a uniform liquid. Ld and Lo are two parts of this one surface."""
        return self._shared(x) + self._chains(x, self.warmth)[0]

    def gel(self, x: np.ndarray) -> np.ndarray:
        """Return the free energy of a uniform gel.

        For a pure lipid it crosses the liquid's at Tm. Above both melting points it is nowhere below the liquid's.
        """
        at_melting = self._chains(np.eye(3)[:1], np.zeros(2))[0]
        return self._shared(x) + x[:, :2] @ (at_melting + self.constants.melting * self.warmth)

    def order(self, x: np.ndarray) -> np.ndarray:
        """Return the share of a uniform liquid's phospholipids that are ordered."""
        return self._chains(x, self.warmth)[1] / np.maximum(1 - x[:, 2], 1e-12)

    def _shared(self, x: np.ndarray) -> np.ndarray:
        k, (high, low, chol) = self.constants, x.T
        unlike = np.tanh(CONTRAST * np.ptp(self.warmth))
        melted = x[:, :2] @ np.tanh(CONTRAST * np.maximum(self.warmth, 0))
        crowded = (k.crowding + k.packed * chol * chol) * chol * chol
        return ideal(x) + k.mismatch * unlike * high * low + k.repulsion * chol * melted + crowded

    def _chains(self, x: np.ndarray, warmth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the least free energy of the chains' two states, and the mole fraction that is then ordered."""
        k, lipids, chol = self.constants, x[:, :2], x[:, 2:]
        cost = (k.ordering + k.melting * warmth)[:, None]
        pull = k.attraction * chol - k.contact * (1 - chol)  # the field on a chain among disordered neighbours

        def energy(free: np.ndarray, ordered: np.ndarray) -> np.ndarray:
            return free - ordered * (pull + k.contact * ordered)

        def alone(field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            p = expit(field - cost)
            return p, p * field - np.logaddexp(0, field - cost)  # the mean cost, less the two states' entropy

        p, free = alone(FIELDS)
        field = FIELDS[energy(lipids @ free, lipids @ p).argmin(axis=1)]
        for _ in range(4):  # Newton's method makes the field that of the lipids which it orders
            p = expit(field - cost)
            residual = field - pull[:, 0] - 2 * k.contact * (lipids.T * p).sum(axis=0)
            slope = 1 - 2 * k.contact * (lipids.T * p * (1 - p)).sum(axis=0)
            field = field - np.clip(residual / np.maximum(slope, 0.02), -1, 1)
        free, ordered = ((lipids.T * part).sum(axis=0)[:, None] for part in alone(field)[::-1])
        return energy(free, ordered)[:, 0], ordered[:, 0]
