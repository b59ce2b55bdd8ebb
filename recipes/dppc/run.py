"""Simulate the DPPC bilayer with GROMACS and write the trajectories that lipidlab bundles.

Run it again after an interruption, or with a greater length, and it resumes from its checkpoints.
"""

import argparse
import gzip
import subprocess
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import MDAnalysis as mda
import protocol
import topology
from MDAnalysis.lib.formats.libmdaxdr import XTCFile
from protocol import Stage

HERE = Path(__file__).resolve().parent
HEAVY = "resname DPPC and not name H*"


class Simulator:
    """Runs stages in one folder, each once, however many temperatures descend from it."""

    def __init__(self, folder: Path, mdrun_options: list[str]) -> None:
        self.folder, self.mdrun_options = folder, mdrun_options
        self.locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        folder.mkdir(parents=True, exist_ok=True)
        topology.write_inputs(folder)
        for packed in (HERE / "start").glob("*.gro.gz"):
            (folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
        self.patch = mda.Universe(folder / "patch.gro")
        lipids = self.patch.select_atoms("resname DPPC")
        width = self.patch.dimensions[0]
        along = lipids.center_of_geometry(compound="residues")[:, 0] / width % 1
        groups = {"System": self.patch.atoms, "DPPC": lipids, "SOL": self.patch.atoms - lipids}
        groups["heavy"] = self.patch.select_atoms(HEAVY)
        for name, (low, high) in protocol.COLD_BANDS.items():
            cold = lipids.residues[(low <= along) & (along < high)].atoms
            groups |= {name: cold, f"not_{name}": lipids - cold}
        with mda.selections.gromacs.SelectionWriter(folder / "index.ndx", mode="w") as index:
            for name, atoms in groups.items():
                index.write(atoms, name=name)

    def gmx(self, *arguments: str, answer: str = "") -> None:
        """Call a GROMACS tool, and stop with the end of its output if it fails."""
        command = ["gmx", "-quiet", "-nobackup", *arguments]
        done = subprocess.run(command, cwd=self.folder, input=answer, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")

    def run(self, stage: Stage) -> str:
        """Run what is left of ``stage`` and of those before it, and return its final structure's name."""
        start = stage.start if isinstance(stage.start, str) else self.run(stage.start)
        name, settings = stage.name, protocol.mdp(stage.settings)
        finished, final = self.folder / f"{name}.finished", self.folder / f"{name}.gro"
        with self.locks[name]:
            self.check_origin(stage)
            if not finished.exists() or finished.read_text() != settings:
                print(f"running {name}", flush=True)
                final.unlink(missing_ok=True)
                (self.folder / f"{name}.mdp").write_text(settings)
                self.gmx("grompp", "-f", f"{name}.mdp", "-c", start, "-n", "-o", name, "-po", f"{name}.full.mdp")
                self.gmx("mdrun", "-deffnm", name, "-cpi", "-cpt", "2", *self.mdrun_options)
                if not final.exists():  # mdrun also succeeds when -maxh stops it
                    raise SystemExit(f"{name} stopped early. Run the same command again to resume.")
                finished.write_text(settings)
        return final.name

    def check_origin(self, stage: Stage) -> None:
        """Refuse to resume a stage that another protocol began, since its checkpoint would override the new start."""
        record = self.folder / f"{stage.name}.origin"
        if not record.exists():
            record.write_text(stage.origin())
        elif record.read_text() != stage.origin():
            raise SystemExit(f"Another protocol began {record.with_suffix('.*')}. Delete those, or use another --work.")

    def bundle(self, name: str, target: Path, stride: int) -> None:
        """Write a run's heavy atoms as whole molecules at 0.01 nm precision."""
        whole, heavy = f"{name}.whole.xtc", f"{name}.heavy.tpr"
        self.gmx("convert-tpr", "-s", f"{name}.tpr", "-n", "-o", heavy, answer="heavy")
        options = ("-pbc", "mol", "-ndec", "2", "-skip", str(stride))
        self.gmx("trjconv", "-f", f"{name}.xtc", "-s", heavy, "-o", whole, *options, answer="System")
        target.write_bytes((self.folder / whole).read_bytes())
        with XTCFile(str(target)) as frames:
            print(f"wrote {target.name}: {len(frames)} frames", flush=True)


def main() -> None:
    """Parse the command line and run the temperatures side by side."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as -nb gpu, go to gmx mdrun.")
    temperatures = sorted(protocol.LENGTH_NS, key=lambda kelvin: -protocol.LENGTH_NS[kelvin])
    parser.add_argument("--kelvin", type=int, nargs="+", default=temperatures, choices=sorted(temperatures))
    parser.add_argument("--ns", type=float, help="length after equilibration (default: that of the bundled runs)")
    parser.add_argument("--stride", type=int, default=1, help="keep one in so many of the frames, which are 5 ps apart")
    parser.add_argument("--remake", action="store_true", help="remake the fluid and coexisting starting structures")
    parser.add_argument("--jobs", type=int, default=2, help="temperatures to run at once (default: 2)")
    parser.add_argument("--threads", type=int, default=1, help="threads for each (default: 1)")
    parser.add_argument("--work", type=Path, default=HERE / "work", help="folder for checkpoints and logs")
    parser.add_argument("--out", type=Path, default=HERE.parents[1] / "lipidlab" / "data" / "dppc")
    options, for_mdrun = parser.parse_known_args()

    folder = options.work / ("remade" if options.remake else "prepared")
    simulator = Simulator(folder, ["-ntmpi", "1", "-ntomp", str(options.threads), "-pin", "off", *for_mdrun])
    settled = protocol.settled(options.remake)
    options.out.mkdir(parents=True, exist_ok=True)
    simulator.patch.select_atoms(HEAVY).write(options.out / "dppc.gro")

    def produce(kelvin: int) -> None:
        stage = settled[kelvin].then(f"run-{kelvin}", kelvin, 1000 * (options.ns or protocol.LENGTH_NS[kelvin]))
        simulator.run(stage)
        simulator.bundle(stage.name, options.out / f"{kelvin}K.xtc", options.stride)

    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(produce, options.kelvin))


if __name__ == "__main__":
    main()
