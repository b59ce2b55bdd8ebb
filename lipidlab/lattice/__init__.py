"""A lattice model of membrane domains, after Mitra et al. (2018). Energies are in units of J, lengths in sites."""

from lipidlab.lattice.binding import NotConvergedError, binding_energies, binding_energy
from lipidlab.lattice.chains import Chains, sample
from lipidlab.lattice.diagram import Diagram
from lipidlab.lattice.images import Plane, quench
from lipidlab.lattice.model import Model, blume_capel_boundary

__all__ = [
    "Chains",
    "Diagram",
    "Model",
    "NotConvergedError",
    "Plane",
    "binding_energies",
    "binding_energy",
    "blume_capel_boundary",
    "quench",
    "sample",
]
