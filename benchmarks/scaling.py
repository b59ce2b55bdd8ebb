"""Every public function on all cores: its first call in this process, the next, and one on ten times the input."""

import os
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import MDAnalysis as mda
import numpy as np

from lipidlab import cryoem, lattice, ternary, twostate

MODEL = lattice.Model(T=1.35, delta=4.85, K=2, L=3)


def tiled(copies: int, kelvin: int = 348) -> Any:
    """Return ten frames of a bilayer made of so many copies of a bundled one."""
    source = twostate.bundled(kelvin)
    frames = [(now.positions.copy(), now.dimensions.copy()) for now in source.trajectory[:10]]
    positions = [np.concatenate([x + np.array([i * box[0], 0, 0]) for i in range(copies)]) for x, box in frames]
    boxes = np.array([box * [copies, 1, 1, 1, 1, 1] for _, box in frames])
    return mda.Merge(*[source.atoms] * copies).load_new(np.array(positions), dimensions=boxes)


def points(scale: int) -> Path:
    """Write 5,151 labelled points for each of so many temperatures."""
    x, labels = ternary.diagram_data()[2].labelled()
    rows = [
        f"DSPC,DOPC,{t},{h},{lo},{c},{i + 1}" for t in range(scale) for (h, lo, c), i in zip(x, labels, strict=True)
    ]
    path = Path(os.environ["LIPIDLAB_CACHE"], "points.csv")
    path.write_text("\n".join(["high,low,celsius,x_high,x_low,x_chol,phase", *rows]))
    return path


def field(scale: int) -> np.ndarray:
    """Return a micrograph of four vesicles times the scale."""
    return np.tile(cryoem.simulate(250, 0.5).pixels, (2, 2 * scale))


# What to make, at a scale of 1 or 10, and what to time on it.
CASES: dict[str, tuple[Callable[[int], Any], Callable[[Any], object]]] = {
    "twostate.read, 1,024 lipids": (lambda n: tiled(8 * n), twostate.read),
    "twostate.classify, 10 frames of them": (lambda n: twostate.read(tiled(8 * n)), twostate.classify),
    "twostate.measure, the same": (lambda n: twostate.read(tiled(8 * n)), twostate.measure),
    "twostate.train, two runs of 128 lipids": (lambda n: {"gel": tiled(n, 298), "fluid": tiled(n)}, twostate.train),
    "ternary.melting_temperature, 10 lipids": (
        lambda n: ["POPC"] * 10 * n,
        lambda x: [*map(ternary.melting_temperature, x)],
    ),
    "ternary.predict_diagram, 5,000 labels": (
        lambda n: np.random.default_rng(0).dirichlet([1, 1, 1], 5000 * n),
        lambda x: ternary.predict_diagram("DPPC", "POPC", 22).labels(x),
    ),
    "ternary.diagram_data, 5,151 points": (points, ternary.diagram_data),
    "ternary.fit, 8 diagrams": (lambda n: ternary.diagram_data() * n, ternary.fit),
    "lattice.sample, 64 replicas": (lambda n: 64 * n, lambda n: lattice.sample(MODEL, replicas=n)),
    "lattice.Plane.quench, 256 cells": (
        lambda n: 2 * n,
        lambda n: lattice.Plane(grid=16).quench(samples=n, sweeps=2000),
    ),
    "lattice.binding_energies, 1 point": (lambda n: [MODEL] * n, lambda x: lattice.binding_energies(x, sweeps=2000)),
    "cryoem.simulate, radius 25 nm (larger: in area)": (lambda n: 250 * n**0.5, lambda r: cryoem.simulate(r, 0.5)),
    "cryoem.dataset, 100 vesicles": (
        lambda n: np.full(100 * n, 250),
        lambda r: cryoem.dataset(r, 0.5, cryoem.Microscope()),
    ),
    "cryoem.find_vesicles, 4 vesicles": (field, lambda x: cryoem.find_vesicles(x, pixel_size=2.5)),
    "cryoem.analyze, the same": (field, lambda x: cryoem.analyze(x, pixel_size=2.5)),
}


def seconds(work: Callable[[Any], object], given: Any) -> str:
    start = time.perf_counter()
    work(given)
    return f"{float(f'{time.perf_counter() - start:.2g}'):g}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as os.environ["LIPIDLAB_CACHE"]:
        print("| Seconds | First | Again | Ten times the input |\n|---|---|---|---|")
        for name, (make, work) in CASES.items():
            small = make(1)
            print(
                f"| {name} | {seconds(work, small)} | {seconds(work, small)} | {seconds(work, make(10))} |", flush=True
            )
