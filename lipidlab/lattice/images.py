"""The paper's samples: quench from a random start, then keep a snapshot and a time-averaged image."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.lattice.chains import Chains, check_memory
from lipidlab.lattice.model import Model

FRAMES, INTERVAL = 10, 100  # an averaged image is the mean of ten snapshots, 100 sweeps apart
MAX_GRID = 400


@dataclass(frozen=True)
class Images:
    """What the networks see. Both arrays have shape (state points, samples, size, size); a sample is one chain."""

    snapshots: np.ndarray
    sums: np.ndarray  # of FRAMES snapshots, which fits a byte

    @property
    def averaged(self) -> np.ndarray:
        """The time-averaged images, from −1 to 1."""
        return self.sums / np.float32(FRAMES)

    def __getitem__(self, index: object) -> "Images":
        return Images(self.snapshots[index], self.sums[index])  # type: ignore[call-overload]


@cached
def quench(
    models: Sequence[Model],
    size: int = 30,
    samples: int = 5,
    sweeps: int = 10_000,
    seed: int | Sequence[int] = 0,
    start: str = "random",
) -> Images:
    """Run ``samples`` independent chains at each state point for ``sweeps`` sweeps, then take their images."""
    return photograph(Chains(models, size, samples, start=start, seed=seed).run(sweeps, "quenching"), samples)


def photograph(chains: Chains, samples: int) -> Images:
    """Take the images of running chains, which come in groups of ``samples``."""
    sums = np.rint(chains.average(FRAMES, INTERVAL) * FRAMES).astype(np.int8)
    shape = (-1, samples, chains.size, chains.size)
    return Images(chains.spins.reshape(shape), sums.reshape(shape))


@dataclass(frozen=True)
class Plane:
    """A cross-section of the phase diagram: a grid of equal cells in Δ and T, at fixed H, K and L.

    >>> Plane(grid=2, delta_range=(0, 8)).deltas.tolist()
    [2.0, 6.0]
    """

    H: float = 0.0
    K: float = 2.0
    L: float = 3.0
    delta_range: tuple[float, float] = (0.0, 8.0)
    T_range: tuple[float, float] = (0.2, 3.0)
    grid: int = 40

    def __post_init__(self) -> None:
        checks.whole("grid", self.grid, 2, MAX_GRID)
        for name, span in (("delta_range", self.delta_range), ("T_range", self.T_range)):
            if len(span) != 2 or not span[0] < span[1]:
                raise ValueError(f"{name} must be two numbers, the lower first, not {span}.")
        for delta, T in zip(self.delta_range, self.T_range, strict=True):
            self.at(delta, T)

    def at(self, delta: float, T: float) -> Model:
        """Return the state point at (Δ, T)."""
        return Model(float(T), float(delta), float(self.H), float(self.K), float(self.L))

    @property
    def deltas(self) -> np.ndarray:
        """The centres of the cells along Δ."""
        return np.linspace(*self.delta_range, 2 * self.grid + 1)[1::2]

    @property
    def temperatures(self) -> np.ndarray:
        """The centres of the cells along T."""
        return np.linspace(*self.T_range, 2 * self.grid + 1)[1::2]

    def cell(self, delta: float, T: float) -> int:
        """Return the number of the cell nearest to (Δ, T). Cells run along Δ first."""
        return int(abs(self.temperatures - T).argmin() * self.grid + abs(self.deltas - delta).argmin())

    def quench(
        self,
        size: int = 30,
        samples: int = 5,
        sweeps: int = 10_000,
        seed: int | Sequence[int] = 0,
        start: str = "random",
    ) -> Images:
        """Return the images of every cell."""
        check_memory(self.grid**2 * samples, size)
        models = [self.at(delta, T) for T in self.temperatures for delta in self.deltas]
        return quench(models, size, samples, sweeps, seed, start)
