"""A number with its sampling error."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Estimate:
    """A value and its standard error, printed to the digits that the error supports.

    >>> print(Estimate(-0.6432, 0.031))
    -0.64 ± 0.03
    """

    value: float
    error: float

    def __str__(self) -> str:
        if not 0 < self.error < math.inf:
            return f"{self.value:.3g} ± {self.error:.0f}"
        digits = max(0, -math.floor(math.log10(self.error / 2)))
        return f"{self.value:.{digits}f} ± {self.error:.{digits}f}"

    def __float__(self) -> float:
        return self.value

    @classmethod
    def of_mean(cls, samples: ArrayLike) -> "Estimate":
        """Return the mean of independent samples."""
        values = np.asarray(samples, float)
        return cls(float(values.mean()), float(values.std(ddof=1) / math.sqrt(values.size)))

    @classmethod
    def jackknife(cls, statistic: Callable[[np.ndarray], float], samples: ArrayLike) -> "Estimate":
        """Return a function of the mean of independent rows, with the error from leaving out one row at a time."""
        rows = np.asarray(samples, float)
        others = [statistic(mean) for mean in (rows.sum(0) - rows) / (len(rows) - 1)]
        return cls(float(statistic(rows.mean(0))), float(np.std(others) * math.sqrt(len(rows) - 1)))


def number(value: float, digits: int = 3) -> str:
    """Format a number for people.

    >>> number(0.012345), number(15600.0)
    ('0.0123', '15,600')
    """
    return f"{value:,.0f}" if abs(value) >= 10**digits - 0.5 else f"{value:.{digits}g}"
