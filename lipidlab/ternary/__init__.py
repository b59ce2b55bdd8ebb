"""Melting temperatures and three-component phase diagrams, after Aghaaminiha et al. (2020). Temperatures are in °C."""

from lipidlab.ternary.fitting import fit
from lipidlab.ternary.hull import Diagram
from lipidlab.ternary.melting import melting_data, melting_temperature
from lipidlab.ternary.names import Lipid, parse
from lipidlab.ternary.prediction import distance_from_data, predict_diagram
from lipidlab.ternary.references import PHASES, diagram_data, grid

__all__ = [
    "PHASES",
    "Diagram",
    "Lipid",
    "diagram_data",
    "distance_from_data",
    "fit",
    "grid",
    "melting_data",
    "melting_temperature",
    "parse",
    "predict_diagram",
]
