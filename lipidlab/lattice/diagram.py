"""A phase diagram as a classifier sees it, and the numbers that can be read from one."""

from dataclasses import dataclass

import numpy as np

from lipidlab.estimate import Estimate
from lipidlab.lattice.images import Plane
from lipidlab.lattice.labels import CLASSES


@dataclass(frozen=True)
class Diagram:
    """A classifier's ``outputs`` over a plane, of shape (cells, samples, classes)."""

    plane: Plane
    outputs: np.ndarray
    classes: tuple[str, ...] = CLASSES

    @property
    def _mean(self) -> np.ndarray:
        return self.outputs.mean(axis=1).reshape(self.plane.grid, self.plane.grid, -1)

    @property
    def phases(self) -> np.ndarray:
        """Each cell's class number, with T along the rows and Δ along the columns."""
        return self._mean.argmax(axis=-1)

    @property
    def confidence(self) -> np.ndarray:
        """The largest output over the sum of the outputs."""
        return self._mean.max(axis=-1) / self._mean.sum(axis=-1)

    def share(self, phase: str) -> float:
        """Return the share of the plane that one class covers."""
        return float((self.phases == self.classes.index(phase)).mean())


def edge(axis: np.ndarray, outputs: np.ndarray, inside: int) -> Estimate:
    """Return where the class ``inside`` stops being the largest output along an evenly spaced scan.

    ``outputs`` has shape (points, samples, classes). The edge is the cut that puts fewest points on the wrong side. Its
    error is that of resampling the samples, together with the scan's step.
    """
    step = axis[1] - axis[0]

    def cut(chosen: np.ndarray) -> float:
        votes = np.where(chosen.mean(axis=1).argmax(axis=-1) == inside, 1, -1)
        return axis[0] + step * (np.cumsum([0, *votes]).argmax() - 0.5)

    draws = np.random.default_rng(0).integers(outputs.shape[1], size=(200, *outputs.shape[:2], 1))
    spread = np.std([cut(np.take_along_axis(outputs, draw, axis=1)) for draw in draws])
    return Estimate(float(cut(outputs)), float(np.hypot(spread, step / 12**0.5)))
