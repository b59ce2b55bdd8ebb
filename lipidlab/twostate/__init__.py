"""Gel and fluid states of single lipids, after Walter et al. (2020). Lengths are in Å."""

from lipidlab.twostate.bilayer import Bilayer, read
from lipidlab.twostate.measuring import measure, neighbours
from lipidlab.twostate.runs import bundled, bundled_temperatures
from lipidlab.twostate.states import Model, classify, train

__all__ = ["Bilayer", "Model", "bundled", "bundled_temperatures", "classify", "measure", "neighbours", "read", "train"]
