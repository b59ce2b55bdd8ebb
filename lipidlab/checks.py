"""Checks of arguments, with messages that name the cause and the mend."""

import math
import numbers
from collections.abc import Sequence

import numpy as np


def whole(name: str, value: object, low: int, high: float = math.inf) -> None:
    """Refuse anything but a whole number from ``low`` to ``high``."""
    if not isinstance(value, numbers.Integral) or not low <= int(value) <= high:
        wanted = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be a whole number {wanted}, not {value!r}.")


def within(name: str, value: object, low: float, high: float, unit: str = "") -> None:
    """Refuse anything but a number from ``low`` to ``high``; NaN is refused too."""
    if not isinstance(value, numbers.Real) or not low <= float(value) <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}{unit and ' ' + unit}, not {value!r}.")


def generator(seed: int | Sequence[int]) -> np.random.Generator:
    """Return the random generator for a seed: a whole number, or several, such as ``(seed, replicate)``."""
    for part in seed if isinstance(seed, Sequence) else [seed]:
        whole("seed", part, 0)
    return np.random.default_rng(seed)
