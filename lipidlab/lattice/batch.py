"""The chains that share one vector's lanes: all that a thread or a cluster's worker needs to advance them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lipidlab.lattice.kernel import sweeper


@dataclass(frozen=True)
class Batch:
    """The arguments of the kernel, as ``sweeper`` describes them."""

    spins: np.ndarray
    pins: np.ndarray
    weights: np.ndarray
    generators: np.ndarray
    walker: np.ndarray
    held: np.ndarray
    terms: int

    def advance(self, sweeps: int) -> np.ndarray:
        """Run in place, and return a view of the spins as (lanes, size, size)."""
        sweep = sweeper(self.spins.shape[-1], self.terms)
        sweep(self.spins, self.pins, self.held, self.weights, self.generators, self.walker, sweeps)
        return self.spins.transpose(2, 0, 1)

    def after(self, function: Callable[["Batch"], np.ndarray]) -> tuple["Batch", np.ndarray]:
        """Return a copy that ``function`` has advanced, and its result. So a lost job can be repeated."""
        copy = replace(self, **{name: _aligned(a) for name, a in vars(self).items() if isinstance(a, np.ndarray)})  # type: ignore[arg-type]
        result = function(copy)
        return replace(copy, pins=self.pins), result


def _aligned(values: np.ndarray) -> np.ndarray:
    """Copy to an array that starts on a cache line, so that no vector straddles two."""
    raw = np.empty(values.nbytes + 64, np.uint8)
    array = raw[-raw.ctypes.data % 64 :][: values.nbytes].view(values.dtype).reshape(values.shape)
    array[...] = values
    return array
