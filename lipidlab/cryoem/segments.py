"""Many vesicles' segments: simulating them without keeping the images, and counting their domains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.cryoem import contour
from lipidlab.cryoem.imaging import Image, Microscope, simulate
from lipidlab.cryoem.patterns import Pattern
from lipidlab.cryoem.scattering import Profiles
from lipidlab.estimate import Estimate
from lipidlab.parallel import parallel_map

MAX_VESICLES = 100_000  # in one data set: about 2.5 GB of profiles


@dataclass(frozen=True, eq=False)
class Segments:
    """One row per segment, in order round each vesicle, with the vesicles numbered from 0.

    ``radius`` is the contour's (Å), ``profiles`` are at ``contour.DEPTHS``, and ``character`` is the true share of Lo.
    """

    vesicle: np.ndarray
    radius: np.ndarray
    profiles: np.ndarray
    character: np.ndarray

    @classmethod
    def ring(cls, radius: float, profiles: np.ndarray, character: ArrayLike = np.nan) -> "Segments":
        """Return the segments of one vesicle."""
        count = len(profiles)
        return cls(np.zeros(count, int), np.full(count, radius), profiles, np.full(count, character))

    @classmethod
    def join(cls, parts: Sequence["Segments"]) -> "Segments":
        """Put data sets end to end."""
        firsts = np.cumsum([0] + [part.vesicle[-1] + 1 for part in parts[:-1]])
        vesicle = np.concatenate([part.vesicle + first for part, first in zip(parts, firsts, strict=True)])
        return cls(vesicle, *(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)[1:]))

    @property
    def is_lo(self) -> np.ndarray:
        """The true class."""
        return self.character >= 0.5

    @property
    def counts(self) -> np.ndarray:
        """The number of segments in each vesicle."""
        return np.bincount(self.vesicle)

    def neighbour(self, steps: int) -> np.ndarray:
        """Return the row of the segment so many steps round the ring from each."""
        first = (np.cumsum(self.counts) - self.counts)[self.vesicle]
        return first + (np.arange(len(first)) - first + steps) % self.counts[self.vesicle]

    def per_vesicle(self, values: np.ndarray) -> np.ndarray:
        """Return each vesicle's mean of a value, or of a row of values, per segment."""
        sums = np.add.reduceat(values, np.cumsum(self.counts) - self.counts, dtype=np.result_type(values, np.float32))
        return (sums.T / self.counts).T

    def mean(self, values: np.ndarray) -> Estimate:
        """Return the mean over segments. Its error counts vesicles, since segments of one are not independent."""
        sums = self.per_vesicle(values) * self.counts
        mean = sums.sum() / self.counts.sum()
        return Estimate(float(mean), Estimate.of_mean(sums - mean * self.counts).error / self.counts.mean())

    def accuracy(self, p_lo: np.ndarray) -> Estimate:
        """Return the percentage of segments that a probability of Lo, or a call, puts in their true class."""
        return self.mean(100.0 * ((p_lo >= 0.5) == self.is_lo))

    def without_isolated(self, is_lo: np.ndarray) -> np.ndarray:
        """Give each segment that differs from both its neighbours their class."""
        calls, before, after = is_lo.copy(), self.neighbour(-1), self.neighbour(1)
        for parity in (0, 1):  # in two passes, or a run of alternating calls would only swap over
            flip = (calls != calls[before]) & (calls != calls[after]) & (np.arange(len(calls)) % 2 == parity)
            calls ^= flip
        return calls

    def domains(self, is_lo: np.ndarray) -> pd.DataFrame:
        """Return each vesicle's radius (Å), Lo fraction, number of domains, and mean Ld and Lo domain lengths (Å)."""
        fraction, radius = self.per_vesicle(is_lo), self.per_vesicle(self.radius)
        walls = np.rint(self.per_vesicle(is_lo != is_lo[self.neighbour(1)]) * self.counts)
        table = pd.DataFrame({"radius": radius, "lo_fraction": fraction, "domains": np.maximum(walls, 1)})
        for name, share in (("ld_length", 1 - fraction), ("lo_length", fraction)):
            table[name] = np.where(share > 0, 2 * np.pi * radius * share / np.maximum(walls / 2, 1), np.nan)
        return table


def true_contour(image: Image) -> contour.Contour:
    """Return the circle through the bright line of the noise-free image, a few Å inside the sphere's radius."""
    sphere = contour.Contour.circle(image.centre * image.pixel_size, image.radius)
    mean = contour.across(image.clean, image.pixel_size, sphere, 55).mean(axis=0)
    return contour.Contour(sphere.centre, sphere.radii + contour.midline(gaussian_filter1d(mean, 2.5)))


def measure(image: Image, length: float = 50, outline: contour.Contour | None = None) -> Segments:
    """Cut a simulated vesicle into segments, along ``outline`` or else the contour found in its noisy pixels."""
    outline = outline or contour.trace_single(image.pixels, image.pixel_size)
    middles, profiles = contour.profiles(image.pixels, image.pixel_size, outline, length)
    return Segments.ring(outline.radius, profiles, image.ordered_character(middles))


def stream(make: Callable[[int], Segments], count: int) -> Segments:
    """Make so many vesicles' segments on all cores. Each image is dropped as soon as it has been measured."""
    checks.whole("The number of vesicles", count, 1, MAX_VESICLES)
    blocks = np.array_split(np.arange(count), -(-count // 20))  # joined as they come, so that few small arrays pile up
    return Segments.join(parallel_map(lambda block: Segments.join([make(int(i)) for i in block]), blocks, "vesicles"))


@cached
def dataset(
    radii: np.ndarray,
    lo_fraction: ArrayLike,
    microscope: Microscope,
    length: float = 50,
    seed: int | Sequence[int] = 0,
    *,
    profiles: Profiles | None = None,
    patterns: Sequence[Pattern | None] | None = None,
    true_contours: bool = False,
) -> Segments:
    """Simulate and measure one vesicle per radius (Å), with one Lo domain of the given area or with its pattern."""
    checks.within("The segment length", length, 20, 200, "Å")
    fractions, key = np.broadcast_to(lo_fraction, len(radii)), int(checks.generator(seed).integers(2**63))

    def make(i: int) -> Segments:
        image = simulate(
            radii[i],
            fractions[i],
            (key, i),
            microscope=microscope,
            pattern=patterns[i] if patterns else None,
            profiles=profiles,
        )
        return measure(image, length, true_contour(image) if true_contours else None)

    return stream(make, len(radii))
