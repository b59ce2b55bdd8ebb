"""One core: lipidlab beside the same chain in plain NumPy and scikit-learn, and beside MLLPA, the authors' tool.

MLLPA runs only if you give this script the whole system's GROMACS topology. The guide's performance page says how.
"""

import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import MDAnalysis as mda
import numpy as np
from threadpoolctl import threadpool_limits

from lipidlab import twostate
from lipidlab.twostate import chain
from lipidlab.twostate.runs import by_temperature

FRAMES = 30
TRAINING = 522  # conformations: 68% of three frames of each phase, about the fewest that MLLPA accepts


def microseconds(work: Callable[[], object]) -> float:
    """Return the least processor time of three runs, per lipid and frame."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1e6 * min(times) / (128 * FRAMES)


def plain(model: chain.DecisionChain, positions: np.ndarray) -> np.ndarray:
    x = positions.reshape(-1, 50, 3) - positions.reshape(-1, 50, 3).mean(axis=1, keepdims=True)
    z = (x @ np.linalg.eigh(x.swapaxes(1, 2) @ x)[1][..., -1:])[..., 0]
    z *= np.sign(z[:, [model.species.head]])
    c = np.stack([np.sqrt(np.abs((x**2).sum(axis=2) - z**2)), z], axis=-1).reshape(-1, 100)
    d = np.linalg.norm(x[:, model.pairs[:, 0]] - x[:, model.pairs[:, 1]], axis=2)
    bayes, nearest, on_x, on_d = (m.predict(f) for m, f in zip(model.models, (d, c, c, d), strict=True))
    return on_d & (on_x | (bayes & nearest))


def mllpa_times(tpr: str) -> tuple[float, float]:
    """Return its time for features and prediction, and for the 3D tessellation with neighbours."""
    import mllpa

    gro = str(Path(tpr).with_suffix(".gro"))
    whole, systems = mda.Universe(gro), []
    with tempfile.TemporaryDirectory() as scratch:
        for kelvin, frames in ((288, 3), (358, 3), (318, FRAMES)):  # it reads all-atom files, but uses no hydrogens
            with mda.Writer(path := f"{scratch}/{kelvin}.xtc", len(whole.atoms)) as writer:
                for now in twostate.bundled(kelvin).trajectory[:frames]:
                    whole.select_atoms("resname DPPC and not name H*").positions = now.positions
                    whole.dimensions = now.dimensions
                    writer.write(whole.atoms)
            systems.append(mllpa.openSystem(gro, tpr, "DPPC", trj=path))
    models, mixed = mllpa.generateModel(systems[:2], validationSize=0.32, save_model=False), systems[2]
    mixed.infos["resids"] = np.arange(128)  # it uses them as indices
    scale = FRAMES / len(mixed.positions)
    classify = microseconds(lambda: (mixed.getCoordinates(), mixed.getDistances(), mixed.getPhases(models)))
    return scale * classify, scale * microseconds(lambda: mllpa.doVoro([mixed], geometry="bilayer_3d"))


def main() -> None:
    gel, fluid, bilayer = (twostate.read(*by_temperature()[kelvin], frames=slice(FRAMES)) for kelvin in (288, 358, 318))
    cold, hot, mixed = (next(each.chunks()).whole(0) for each in (gel, fluid, bilayer))
    model = chain.DecisionChain(gel.species[0]).fit(*chain.draw(cold, hot, TRAINING, np.random.default_rng(0)))
    assert np.mean(plain(model, mixed) == model.predict(mixed).ravel()) > 0.999
    twostate.classify(bilayer), twostate.measure(bilayer)
    with threadpool_limits(1):
        ours = {
            "the paper's chain": microseconds(lambda: model.predict(mixed)),
            "classify, reading the file too": microseconds(lambda: twostate.classify(bilayer)),
        }
        measuring = {
            "with volumes": microseconds(lambda: (twostate.classify(bilayer), twostate.measure(bilayer, area=False))),
            "with areas too": microseconds(lambda: (twostate.classify(bilayer), twostate.measure(bilayer))),
        }
        peers = {"plain NumPy and scikit-learn": microseconds(lambda: plain(model, mixed))}
        if sys.argv[1:]:
            peers["MLLPA"], cells = mllpa_times(sys.argv[1])
    for name, own in ours.items():
        print(f"{name}: {own:.1f} µs;", "; ".join(f"{t / own:.0f}x {peer} ({t:.0f} µs)" for peer, t in peers.items()))
    for name, own in measuring.items():
        against = f"; {(peers['MLLPA'] + cells) / own:.1f}x MLLPA with volumes" if "MLLPA" in peers else ""
        print(f"classify and measure, {name}: {own:.0f} µs{against}")


if __name__ == "__main__":
    os.environ["LIPIDLAB_THREADS"] = "1"
    warnings.simplefilter("ignore")
    main()
