"""Opening simulations with MDAnalysis, so that nothing is written beside them and every failure names its cause."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

BUNDLED = Path(__file__).parents[1] / "data" / "dppc"
TOPOLOGIES = (".tpr", ".psf", ".prmtop", ".parm7", ".gro", ".pdb")  # the first found is used
TRAJECTORIES = (".xtc", ".trr", ".dcd", ".nc", ".ncdf")

Files = tuple[Path, Path | None]


def _without_index(reader: Any) -> Any:
    """Return a reader class that keeps its index of frames in memory. GROMACS's readers store theirs in a file."""
    if not hasattr(reader, "_load_offsets"):
        return reader

    class Reader(reader):
        def _load_offsets(self) -> None:
            self._read_offsets()

        def _read_offsets(self, store: bool = False) -> None:
            super()._read_offsets(store=False)

    return Reader


def open_universe(topology: str | Path, trajectory: str | Path | Sequence[str | Path] | None = None) -> Any:
    """Return an MDAnalysis ``Universe``, having checked that its last frame is whole."""
    import MDAnalysis as mda
    from MDAnalysis.coordinates.core import get_reader_for

    parts = [trajectory] if isinstance(trajectory, str | Path) else trajectory or []
    for path in (topology, *parts):
        if not Path(path).is_file():
            raise ValueError(f"There is no file {path}.")
    failure = f"Cannot read {topology} as a structure or topology"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about masses, elements and time steps, none of which we need
            if Path(topology).suffix.lower() in TRAJECTORIES:
                raise ValueError("it is a trajectory. Give it after its structure, as in read(gro, xtc)")
            universe = mda.Universe(str(topology), to_guess=())
            if parts:
                failure = f"{', '.join(map(str, parts))} is unreadable, or is not a trajectory of {topology}"
                files = [(str(part), _without_index(get_reader_for(str(part)))) for part in parts]
                universe.load_new(files) if len(files) > 1 else universe.load_new(files[0][0], format=files[0][1])
            failure = f"{topology} has no coordinates. Give a trajectory too"
            frames = universe.trajectory
            failure = f"{parts[-1] if parts else topology} is truncated: its last frame cannot be read"
            frames[-1], frames[0]
            if getattr(frames, "format", "") == "DCD":  # its reader quietly drops a part of a frame
                dcd = frames._file
                if (Path(frames.filename).stat().st_size - dcd._header_size - dcd._firstframesize) % dcd._framesize:
                    raise EOFError("it ends in mid-frame")
    except Exception as error:  # MDAnalysis's parsers raise errors of every kind
        raise ValueError(f"{failure}. ({' '.join(str(error).split())[:200] or type(error).__name__})") from None
    return universe


def runs_in(folder: str | Path) -> dict[str, Files]:
    """Return a folder's simulations by name. Each is a trajectory with the topology of its name, or the only one there.

    A structure that no trajectory uses is a simulation of one frame.
    """
    paths = sorted(path for path in Path(folder).iterdir() if not path.name.startswith("."))
    topologies = {path.stem: path for kind in TOPOLOGIES[::-1] for path in paths if path.suffix.lower() == kind}
    runs: dict[str, Files] = {}
    for path in (path for path in paths if path.suffix.lower() in TRAJECTORIES):
        if path.stem in runs or (path.stem not in topologies and len(topologies) != 1):
            raise ValueError(f"{path} needs a name of its own, and a topology of that name, such as {path.stem}.gro.")
        runs[path.stem] = topologies.get(path.stem) or next(iter(topologies.values())), path
    shared = {topology for topology, _ in runs.values()}
    return runs | {name: (path, None) for name, path in topologies.items() if path not in shared}
