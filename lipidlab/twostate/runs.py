"""Runs of one lipid at several temperatures: our own DPPC simulations, made by ``recipes/dppc``, or a reader's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lipidlab.cache import cached
from lipidlab.parallel import progress
from lipidlab.twostate import shapes
from lipidlab.twostate.bilayer import Chunk, read
from lipidlab.twostate.files import BUNDLED, Files, open_universe, runs_in
from lipidlab.twostate.measuring import survey
from lipidlab.twostate.molecules import Species

MIXED = 318  # K: the bundled run that holds both phases


def by_temperature(folder: str | Path = "") -> dict[int, Files]:
    """Return the runs in a folder whose names hold their temperatures, like ``dppc_288k.xtc``; by default, ours."""
    found: dict[int, Files] = {}
    for name, files in runs_in(folder or BUNDLED).items():
        kelvin = re.findall(r"(?<!\d)([234]\d\d) ?k", name, re.IGNORECASE)
        if len(kelvin) != 1 or int(kelvin[0]) in found:
            raise ValueError(f"The name of the run {name} must hold a temperature of its own, as in dppc_288k.")
        found[int(kelvin[0])] = files
    return dict(sorted(found.items()))


def bundled_temperatures() -> list[int]:
    """Return the temperatures (K) at which a run is bundled."""
    return list(by_temperature())


def bundled(kelvin: int) -> Any:
    """Return a run as an MDAnalysis ``Universe``: 128 whole lipids of 50 heavy atoms, with a frame every 5 ps.

    >>> bundled(348).atoms.n_atoms
    6400
    """
    if kelvin not in bundled_temperatures():
        raise ValueError(f"There is no run at {kelvin} K. Choose from {', '.join(map(str, bundled_temperatures()))}.")
    universe = open_universe(*by_temperature()[kelvin])
    universe.transfer_to_memory()
    universe.guess_TopologyAttrs(to_guess=("types", "masses"))
    return universe


@dataclass(frozen=True, eq=False)
class Run:
    """A run of a pure bilayer in memory. ``run["area"]`` is a column of ``measure``, with a row per frame."""

    species: Species
    positions: np.ndarray  # frames, lipids, atoms, 3
    boxes: np.ndarray  # frames, 3, 3
    table: pd.DataFrame
    neighbours: np.ndarray  # rows of frame, lipid, other lipid

    def __getitem__(self, column: str) -> np.ndarray:
        return self.table[column].to_numpy().reshape(self.positions.shape[:2])

    def chunk(self, frame: int) -> Chunk:
        """Return one frame."""
        at = [frame]
        return Chunk([self.species], self["frame"][at, 0], self["time"][at, 0], self.boxes[at], [self.positions[at]])


@cached
def load(files: Files, frames: int) -> Run:
    """Read and measure the last so many frames of a run."""
    bilayer = read(*files, frames=slice(-frames, None))
    if len(bilayer.species) > 1 or not bilayer.species[0].tails:
        raise ValueError(f"{files[0].name} must be an atomistic bilayer of one lipid, but it holds {bilayer}.")
    chunks = list(bilayer.chunks())
    table, links = survey(bilayer, chunks)
    positions = np.concatenate([chunk.whole(0) for chunk in chunks])
    links[:, 0] -= bilayer.frames[0]
    return Run(bilayer.species[0], positions, np.concatenate([chunk.boxes for chunk in chunks]), table, links)


def load_all(folder: str | Path, frames: int, needed: Sequence[int]) -> dict[int, Run]:
    """Load each run in a folder, by default ours, having checked that the ``needed`` temperatures are there."""
    found = by_temperature(folder)
    if len(set(needed)) < len(needed) or not set(needed) <= set(found):
        raise ValueError(f"The temperatures {list(needed)} must differ, and be among those of the runs: {list(found)}.")
    runs = {kelvin: load(files, frames) for kelvin, files in progress(found.items(), "runs")}
    if len({(run.species.name, run.positions.shape[1:]) for run in runs.values()}) > 1:
        raise ValueError("All the runs must hold the same lipid, and the same number of them.")
    if short := [kelvin for kelvin, run in runs.items() if len(run.positions) < 20]:
        raise ValueError(f"Each run needs at least 20 frames, but the one at {short[0]} K has fewer.")
    return runs


@cached
def history(files: Files, most: int = 400) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return times (ps) through a whole run, the box's area per lipid, and each lipid's share of gauche bonds."""
    bilayer = read(*files)
    species, parts = bilayer.species[0], []
    for chunk in replace(bilayer, frames=bilayer.frames[:: -(-len(bilayer.frames) // most)]).chunks():
        area = 2 * chunk.boxes[:, 0, 0] * chunk.boxes[:, 1, 1] / len(species.atoms)
        parts.append((chunk.times, area, shapes.gauche(chunk.whole(0), species)))
    times, areas, twisted = map(np.concatenate, zip(*parts, strict=True))
    return times, areas, twisted
