"""Our own all-atom DPPC simulations, made by ``recipes/dppc``."""

from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parents[1] / "data" / "dppc"


def bundled_temperatures() -> list[int]:
    """Return the temperatures (K) at which a run is bundled."""
    return sorted(int(path.stem.rstrip("K")) for path in FOLDER.glob("*K.xtc"))


def bundled(kelvin: int) -> Any:
    """Return a run as an MDAnalysis ``Universe``: 128 whole lipids of 50 heavy atoms, with a frame every 5 ps.

    >>> bundled(348).atoms.n_atoms
    6400
    """
    import MDAnalysis as mda
    from MDAnalysis.lib.formats.libmdaxdr import XTCFile
    from MDAnalysis.lib.mdamath import triclinic_box

    if kelvin not in bundled_temperatures():
        raise ValueError(f"There is no run at {kelvin} K. Choose from {', '.join(map(str, bundled_temperatures()))}.")
    with XTCFile(str(FOLDER / f"{int(kelvin)}K.xtc")) as file:  # unlike a Universe, it writes no index beside the file
        frames = [(10 * frame.x, triclinic_box(*10 * frame.box), frame.time) for frame in file]
    positions, boxes, times = map(np.array, zip(*frames, strict=True))
    return mda.Universe(FOLDER / "dppc.gro").load_new(positions, dimensions=boxes, dt=times[1] - times[0])
