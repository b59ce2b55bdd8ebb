"""A scattering profile from an all-atom simulation of a flat bilayer."""

import warnings
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from lipidlab.cryoem.scattering import ATOM_POTENTIALS, DIPOLE, Profile

STEP, SMOOTHING = 0.25, 1.0  # Å; the microscope blurs far more than this


def profile_from_trajectory(
    topology: str | Path, trajectory: str | Path | None = None, dipole: float = DIPOLE
) -> Profile:
    """Return the profile of a hydrated bilayer whose normal is z, from any files that MDAnalysis reads.

    Elements are guessed from atom names, and ions are left out. The profile is averaged over frames and leaflets. The
    dipole potential of a few frames is mostly noise, so it is a step of ``dipole`` volts that follows the chains.
    """
    import MDAnalysis as mda
    from MDAnalysis.guesser import DefaultGuesser

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            universe = mda.Universe(str(topology), *([str(trajectory)] if trajectory else []), to_guess=())
        except (OSError, ValueError, TypeError, EOFError, IndexError, StopIteration) as error:
            raise ValueError(f"Cannot read a simulation from {topology}: {str(error).splitlines()[0]}") from None
    names, which = np.unique(universe.atoms.names.astype(str), return_inverse=True)
    elements = np.array([DefaultGuesser(None).guess_atom_element(name) for name in names])[which]
    elements[np.bincount(universe.atoms.resindices)[universe.atoms.resindices] == 1] = ""
    carbon = elements == "C"
    if not carbon.any() or (elements == "H").sum() < 2 * (elements == "O").sum() + carbon.sum():
        raise ValueError(f"{topology} is not an all-atom bilayer: Eq. 1 needs the lipids' hydrogens.")
    if universe.dimensions is None or universe.dimensions[2] < 30:
        raise ValueError(f"{topology} has no box, so its densities are unknown.")

    half = universe.trajectory.ts.triclinic_dimensions[2, 2] / 2 - 2  # the box's height varies a little
    edges = np.linspace(-half, half, round(2 * half / STEP) + 1)
    densities = {element: np.zeros(len(edges) - 1) for element in ATOM_POTENTIALS}
    for frame in universe.trajectory:
        height, z = frame.triclinic_dimensions[2, 2], frame.positions[:, 2]
        middle = np.angle(np.exp(2j * np.pi * z[carbon] / height).mean()) * height / (2 * np.pi)
        depth = (z - middle + height / 2) % height - height / 2
        slice_volume = frame.volume / height * (edges[1] - edges[0])
        for element, density in densities.items():
            density += np.histogram(depth[elements == element], edges)[0] / slice_volume / len(universe.trajectory)
    densities = {e: gaussian_filter1d((d + d[::-1]) / 2, SMOOTHING / STEP) for e, d in densities.items()}
    if densities["C"][0] > 0.1 * densities["C"].max() or densities["O"][0] < 0.02:
        raise ValueError(f"{topology} needs a flat bilayer whose normal is z, with water above and below it.")
    dry = np.clip(1 - densities["O"] / densities["O"][0], 0, 1)
    return Profile.from_densities((edges[1:] + edges[:-1]) / 2, densities, dipole * dry)
