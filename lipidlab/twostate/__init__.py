"""Single lipids in a DPPC bilayer, after Walter et al. (2020). Lengths are in Å."""

from lipidlab.twostate.runs import bundled, bundled_temperatures

__all__ = ["bundled", "bundled_temperatures"]
