"""The order, area, volume and neighbours of each lipid in each frame."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lipidlab.parallel import Needs, parallel_map
from lipidlab.twostate import cells, shapes
from lipidlab.twostate.bilayer import Bilayer, Chunk, read

WORTH_PROCESSES = 30_000  # lipids times frames. freud holds Python's lock, and a process takes a second to start.
Columns = dict[str, np.ndarray]


def located(chunk: Chunk) -> tuple[list[np.ndarray], cells.Layout, Columns]:
    """Return a chunk's whole lipids, their layout, and the columns that every table has."""
    whole = [chunk.whole(i) for i in range(len(chunk.species))]
    layout = cells.layout(chunk, whole)
    columns = {
        "frame": chunk.frames[:, None].astype(np.int32),
        "time": chunk.times[:, None],
        "leaflet": layout.leaflets,
    }
    return whole, layout, columns


def surfaces(whole: list[np.ndarray], layout: cells.Layout) -> np.ndarray:
    """Return the height of each lipid's outermost atom above the midplane."""
    top, bottom = (np.concatenate([pick(x[..., 2], axis=2) for x in whole], axis=1) for pick in (np.max, np.min))
    return np.where(layout.leaflets == cells.UPPER, top, bottom) + layout.shifts[..., 2]


def _measure(chunk: Chunk, area: bool, volume: bool, links: bool) -> tuple[Columns, np.ndarray]:
    whole, layout, columns = located(chunk)
    if (layout.leaflets == cells.UNDEFINED).any():
        raise ValueError(
            "This is not one flat bilayer with its normal along z, so it has no S_mol, areas or volumes. It may be a "
            "vesicle, a stack, or turned on its side. classify works on it all the same."
        )
    if (area or volume) and not chunk.boxes[:, 2, 2].all():
        raise ValueError(
            "There is no box, so areas and volumes are undefined. Give read(..., box=(x, y, z)) in Å, or measure the "
            "order alone with area=False, volume=False."
        )
    described = np.full((3, *layout.leaflets.shape), np.nan, np.float32)
    starts = np.cumsum([x.shape[1] for x in whole])[:-1]
    for species, x, out in zip(chunk.species, whole, np.split(described, starts, axis=2), strict=True):
        if species.tails:
            out[0] = shapes.order(x, species).mean(axis=-1)
            out[1] = shapes.order(x, species, shapes.long_axis(x, species)).mean(axis=-1)
            out[2] = shapes.distances(x, np.array([[species.head, species.tails[0][-1]]]))[..., 0]
    columns |= dict(zip(("s_mol", "s_own", "elongation"), described, strict=True))
    found = [np.empty((0, 3), int)]
    if area:
        columns["area"] = np.array(list(map(cells.areas, layout.centres, layout.leaflets, chunk.boxes)))
        if columns["area"].mean() > 2 * np.median(columns["area"]):
            raise ValueError(
                "The bilayer does not fill its box, so its cells are undefined. Use area=False, volume=False."
            )
    if volume:
        sizes, pairs = zip(*map(cells.volumes, layout.centres, surfaces(whole, layout), chunk.boxes), strict=True)
        columns["volume"] = np.array(sizes)
        if links:
            found += [np.c_[np.full(len(each), frame), each] for frame, each in zip(chunk.frames, pairs, strict=True)]
    return columns, np.concatenate(found).astype(np.int32)


def survey(
    bilayer: Bilayer, chunks: Iterable[Chunk], area: bool = True, volume: bool = True, links: bool = True
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the table of ``measure``, and rows of frame, lipid and neighbour."""
    needs: Needs = "a process each" if len(bilayer.frames) * len(bilayer.numbers()) > WORTH_PROCESSES else "nothing"
    job = partial(_measure, area=area, volume=volume, links=links)
    parts, pairs = zip(*parallel_map(job, chunks, "measuring", needs), strict=True)
    rows = np.concatenate(pairs)
    rows[:, 1:] = bilayer.numbers()[rows[:, 1:]]
    return bilayer.table(parts, bilayer.chosen), rows


def measure(bilayer: Any, *, area: bool = True, volume: bool = True) -> pd.DataFrame:
    """Return a row per frame and lipid of a ``Bilayer`` or ``Universe``. Every species takes part in the cells.

    Returns
    -------
    frame, time, lipid, resid, species, leaflet
        Which lipid and when; the time is in ps.
    s_mol, s_own, elongation
        The tails' order about z and about the lipid's own axis, and the distance from the phosphorus to the end of the
        first tail (Å). They are NaN for cholesterol and for coarse-grained lipids.
    area, volume
        Of its Voronoi cell in its leaflet (Å²) and in the bilayer (Å³). They take nearly all of the time.

    Examples
    --------
    >>> from lipidlab import twostate
    >>> table = twostate.measure(twostate.read(twostate.bundled(298), frames=slice(1)))
    >>> len(table), round(float(table.area.mean()))
    (128, 50)
    """
    bilayer = read(bilayer)
    return survey(bilayer, bilayer.chunks(), area, volume, links=False)[0]


def neighbours(bilayer: Any) -> pd.DataFrame:
    """Return a row (frame, lipid, neighbour) for each face that two lipids' cells share, in both orders."""
    bilayer = read(bilayer)
    return pd.DataFrame(survey(bilayer, bilayer.chunks(), area=False)[1], columns=["frame", "lipid", "neighbour"])
