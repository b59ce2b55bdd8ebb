"""How strongly a flat bilayer shifts an electron's phase: Eqs. 1 and 2 of Sharma et al. (2024)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

REACH = 45.0  # Å from the midplane, beyond which there is only water
W = np.linspace(-REACH, REACH, 361)  # the depths at which every profile is held
ATOM_POTENTIALS = {"H": 25, "C": 130, "N": 108, "O": 97, "P": 267}  # V Å³
INTERACTION = 0.65e-3  # rad per V and Å, for 300 keV electrons
DIPOLE = 0.6  # V, the potential of the bilayer's interior over water's; an assumed, typical value
WATER_VOLUME, METHYL_VOLUME = 30.0, 54.0  # Å³; these and the head groups' volumes are assumed round values

# A PC head: (formula, volume in Å³, distance beyond the chains in Å, width in Å). Distances and widths are rounded
# from a CHARMM36 bilayer of fluid DPPC, recipes/dppc/start/fluid_358K.gro.gz.
HEAD = (
    ({"C": 5, "H": 5, "O": 4}, 139.0, 1.0, 2.4),  # glycerol and carbonyls
    ({"P": 1, "O": 4}, 70.0, 5.0, 2.2),  # phosphate
    ({"C": 5, "H": 13, "N": 1}, 122.0, 6.0, 2.6),  # choline
)
EDGE_WIDTH, METHYL_WIDTH = 2.3, 3.9  # Å, from the same bilayer
CHAINS = {"DSPC": {"C": 34, "H": 70}, "DOPC": {"C": 34, "H": 66}, "Chol": {"C": 27, "H": 46, "O": 1}}


@dataclass(frozen=True, eq=False)
class Profile:
    """The phase shift per Å of path, less that of water, in rad/Å, at the depths ``W``."""

    shift: np.ndarray

    @classmethod
    def from_densities(cls, w: ArrayLike, densities: Mapping[str, Any], dipole: ArrayLike = 0.0) -> "Profile":
        """Apply Eqs. 1 and 2 to number densities (per Å³, by element) and a dipole potential (V) at depths ``w`` (Å).

        The depths must rise, and reach water on both sides.
        """
        if unknown := densities.keys() - ATOM_POTENTIALS.keys():
            raise ValueError(f"Eq. 1 covers {', '.join(ATOM_POTENTIALS)}, but not {', '.join(sorted(unknown))}.")
        depths = np.asarray(w, float)
        potential = np.asarray(dipole) + sum(ATOM_POTENTIALS[e] * np.asarray(d) for e, d in densities.items())
        if np.shape(potential) != depths.shape or not np.isfinite(potential).all() or not (np.diff(depths) > 0).all():
            raise ValueError("Give finite densities, one for each depth, and depths that rise.")
        water = potential[(depths < depths[0] + 2) | (depths > depths[-1] - 2)].mean()
        return cls(INTERACTION * np.interp(W, depths, potential - water, left=0, right=0))


@dataclass(frozen=True)
class Phase:
    """A row of the paper's Table 1: mole fractions, the area per lipid (Å²) and the bilayer's thickness (Å)."""

    DSPC: float
    DOPC: float
    Chol: float
    area: float
    thickness: float

    def densities(self) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Return the number densities by element, and the dipole potential, at ``W``.

        The chains fill a slab with a trough of methyl groups, the heads are Gaussians, and water fills the rest.
        """

        def gaussian(centre: float, width: float) -> np.ndarray:
            """The density of one group per lipid, in both leaflets."""
            peaks = sum(np.exp(-0.5 * ((W - side * centre) / width) ** 2) for side in (-1, 1))
            return np.asarray(peaks) / (width * np.sqrt(2 * np.pi) * self.area)

        def slab(half: float) -> np.ndarray:
            return ndtr((half - W) / EDGE_WIDTH) - ndtr((-half - W) / EDGE_WIDTH)

        heads = self.DSPC + self.DOPC
        chain_volume = self.area * self.thickness / 2 - heads * sum(group[1] for group in HEAD)
        edge = chain_volume / self.area
        methyls = 2 * gaussian(0, METHYL_WIDTH)  # every lipid, cholesterol too, ends in two
        rest = {e: sum(getattr(self, name) * atoms.get(e, 0) for name, atoms in CHAINS.items()) for e in "CHO"}
        rest["C"], rest["H"] = rest["C"] - 2, rest["H"] - 6
        parts: list[tuple[Mapping[str, float], np.ndarray]] = [
            ({"C": 1, "H": 3}, methyls),
            (rest, (slab(edge) - methyls * METHYL_VOLUME) / (chain_volume - 2 * METHYL_VOLUME)),
        ]
        filled = slab(edge)
        for formula, volume, offset, width in HEAD:
            parts.append((formula, heads * gaussian(edge + offset, width)))
            filled = filled + volume * parts[-1][1]
        parts.append(({"O": 1, "H": 2}, np.maximum(1 - filled, 0) / WATER_VOLUME))
        densities = {
            e: np.sum([formula.get(e, 0) * density for formula, density in parts], axis=0) for e in ATOM_POTENTIALS
        }
        return densities, DIPOLE * slab(edge + HEAD[0][2])

    def profile(self) -> Profile:
        """Return this phase's scattering profile."""
        return Profile.from_densities(W, *self.densities())


LD = Phase(DSPC=0.09, DOPC=0.79, Chol=0.12, area=59.9, thickness=40.0)
LO = Phase(DSPC=0.60, DOPC=0.11, Chol=0.29, area=40.0, thickness=52.8)
Profiles = tuple[Profile, Profile]  # Ld, then Lo


@cache
def default_profiles() -> Profiles:
    """Return the profiles of Table 1's Ld and Lo phases."""
    return LD.profile(), LO.profile()
