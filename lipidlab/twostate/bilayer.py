"""A simulation's lipids, streamed a few frames at a time."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lipidlab.twostate import shapes
from lipidlab.twostate.files import open_universe
from lipidlab.twostate.molecules import Species, find_species

CHUNK = 4096  # lipid conformations
MAX_ROWS = 10**8  # lipids times frames; their table takes about 5 GB
SMALLEST_BOX = 10  # Å; a smaller one is a placeholder
LEAFLETS = ("upper", "lower", "undefined")


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some frames. ``positions`` has an array per species (frames, lipids, atoms, 3); a missing box is all zeros."""

    species: Sequence[Species]
    frames: np.ndarray
    times: np.ndarray
    boxes: np.ndarray
    positions: list[np.ndarray]

    def whole(self, i: int) -> np.ndarray:
        """Return the positions of species ``i``, with no lipid broken by the box."""
        species, positions = self.species[i], self.positions[i]
        longest = shapes.join(positions, species.parents, self.boxes)
        if not (sound := longest < (40 if species.coarse else 2.5)).all():
            first = sound.argmin()
            raise ValueError(
                f"In frame {self.frames[first]}, bonded atoms of {species.name} are {longest[first]:.1f} Å apart. The "
                "trajectory is damaged, does not match its topology, or lacks the box that breaks its lipids."
            )
        return positions


@dataclass(frozen=True, eq=False)
class Bilayer:
    """What ``read`` returns. The lipids are numbered from 0 in the order of the file, whatever their species."""

    universe: Any
    species: Sequence[Species]
    chosen: Sequence[int]  # the species to report on
    frames: range
    box: np.ndarray | None = None  # given by the reader

    def __str__(self) -> str:
        return ", ".join(f"{len(each.atoms)} {each.name}" for each in self.species)

    def __repr__(self) -> str:
        return f"<Bilayer: {self}; {len(self.frames)} frames>"

    def numbers(self) -> np.ndarray:
        """Return each lipid's number, species by species."""
        return np.concatenate([each.atoms.min(axis=1) for each in self.species]).argsort().argsort()

    def chunks(self) -> Iterator[Chunk]:
        """Yield the frames, a few at a time."""
        trajectory, lipids = self.universe.trajectory, sum(len(each.atoms) for each in self.species)
        at_start, step = trajectory.frame, max(CHUNK // lipids, 1)
        for start in range(0, len(self.frames), step):
            frames = self.frames[start : start + step]
            positions = [np.empty((len(frames), *each.atoms.shape, 3), np.float32) for each in self.species]
            times, boxes = np.zeros(len(frames)), np.zeros((len(frames), 3, 3), np.float32)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # that a structure has no time step
                for i, frame in enumerate(frames):
                    try:
                        now = trajectory[frame]
                    except (OSError, EOFError, ValueError):
                        raise ValueError(f"The trajectory is truncated or damaged at frame {frame}.") from None
                    times[i], vectors = now.time, now.triclinic_dimensions if self.box is None else self.box
                    boxes[i] = 0 if vectors is None or vectors[2, 2] <= SMALLEST_BOX else vectors
                    for each, out in zip(self.species, positions, strict=True):
                        now.positions.take(each.atoms, axis=0, out=out[i], mode="clip")
            yield Chunk(self.species, np.array(frames), times, boxes, positions)
        trajectory[at_start]

    def table(self, parts: Sequence[dict[str, np.ndarray]], chosen: Sequence[int]) -> pd.DataFrame:
        """Join the chunks' results, each column (frames, all lipids) or (frames, 1), as a row per frame and lipid."""
        names = list(dict.fromkeys(each.name for each in self.species))
        species = np.repeat(range(len(self.species)), [len(each.atoms) for each in self.species])
        kept = np.flatnonzero(np.isin(species, chosen))
        kept = kept[self.numbers()[kept].argsort()]
        first = self.universe.atoms[np.concatenate([each.atoms[:, each.head] for each in self.species])[kept]]
        codes = np.array([names.index(each.name) for each in self.species], np.int16)[species[kept]]

        def joined(name: str) -> np.ndarray:
            return np.concatenate(
                [np.broadcast_to(p[name], (len(p[name]), len(species)))[:, kept].ravel() for p in parts]
            )

        columns: dict[str, Any] = {"frame": joined("frame"), "time": joined("time")}
        columns["lipid"] = np.tile(self.numbers()[kept].astype(np.int32), len(self.frames))
        columns["resid"] = np.tile(first.resids.astype(np.int32), len(self.frames))
        columns["species"] = pd.Categorical.from_codes(
            np.tile(codes, len(self.frames)), names
        ).remove_unused_categories()
        columns["leaflet"] = pd.Categorical.from_codes(joined("leaflet"), LEAFLETS).remove_unused_categories()
        return pd.DataFrame(columns | {name: joined(name) for name in parts[0] if name not in columns}, copy=False)


def read(
    topology: Any,
    trajectory: str | Path | Sequence[str | Path] | None = None,
    lipid: str | None = None,
    frames: slice = slice(None),
    box: Sequence[float] | None = None,
) -> Bilayer:
    """Find the lipids in any simulation that MDAnalysis can open.

    Parameters
    ----------
    topology, trajectory
        Files. The first may instead be a ``Universe``, and the second a list or left out.
    lipid
        The species to report on, by its usual abbreviation or its residue name. By default, all.
    frames
        The frames to use.
    box
        The box's three sides (Å), and perhaps its angles, for a file that has none.
    """

    if not isinstance(frames, slice) or not isinstance(lipid, str | None):
        raise ValueError("frames must be a slice, such as slice(0, 100, 5), and lipid one name.")
    if box is not None and not (np.shape(box) in ((3,), (6,)) and min(box) > SMALLEST_BOX):
        raise ValueError(f"box must be three sides in Å, and perhaps three angles, not {box}.")
    if isinstance(topology, Bilayer) and box is None and not trajectory:
        bilayer = topology
    else:
        universe: Any = open_universe(topology, trajectory) if isinstance(topology, str | Path) else topology
        if not hasattr(universe, "trajectory") or (universe is topology and trajectory):
            raise ValueError("Give file names, or a whole Universe that already holds its trajectory.")
        bilayer = _with_all_lipids(universe, None if box is None else np.array([*box, 90, 90, 90][:6], np.float32))
    if not 0 < len(bilayer.frames[frames]) * len(bilayer.numbers()) <= MAX_ROWS:
        raise ValueError(
            f"Of the {len(bilayer.frames):,} frames, choose frames=slice(start, stop, step) that give 1 to "
            f"{MAX_ROWS:,} lipids times frames."
        )
    bilayer, species = replace(bilayer, frames=bilayer.frames[frames]), bilayer.species
    if not lipid:
        return bilayer
    for names in ([each.name for each in species], [each.residue for each in species]):
        if chosen := [i for i, name in enumerate(names) if name.casefold() == lipid.strip().casefold()]:
            return replace(bilayer, chosen=chosen)
    raise ValueError(f"There is no {lipid} here. The lipids found are {bilayer}.")


def _with_all_lipids(universe: Any, box: np.ndarray | None) -> Bilayer:
    from MDAnalysis.lib.mdamath import triclinic_vectors

    if not np.isfinite(universe.atoms.positions).all():
        raise ValueError("Some coordinates are not numbers. The simulation may have blown up.")
    own = universe.dimensions if universe.dimensions is not None and min(universe.dimensions) > SMALLEST_BOX else None
    if not (species := find_species(universe, own if box is None else box)):
        raise ValueError("No lipids were found: no molecule has 15 to 150 heavy atoms, or 7 to 40 beads.")
    vectors = None if box is None else triclinic_vectors(box)
    return Bilayer(universe, species, range(len(species)), range(len(universe.trajectory)), vectors)
