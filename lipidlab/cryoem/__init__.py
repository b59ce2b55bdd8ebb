"""Cryo-EM images of phase-separated vesicles, after Sharma et al. (2024). Lengths are in Å."""

from lipidlab.cryoem.analysis import analyze, find_vesicles, per_vesicle
from lipidlab.cryoem.imaging import Image, Microscope, schulz_radii, simulate
from lipidlab.cryoem.scattering import LD, LO, Phase, Profile
from lipidlab.cryoem.segments import Segments, dataset, measure
from lipidlab.cryoem.trajectory import profile_from_trajectory

__all__ = [
    "LD",
    "LO",
    "Image",
    "Microscope",
    "Phase",
    "Profile",
    "Segments",
    "analyze",
    "dataset",
    "find_vesicles",
    "measure",
    "per_vesicle",
    "profile_from_trajectory",
    "schulz_radii",
    "simulate",
]
