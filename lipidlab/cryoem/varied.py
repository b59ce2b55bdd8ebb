"""Simulations that vary as real samples do, and the network that is trained on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.cryoem import contour, patterns
from lipidlab.cryoem.context import RingNetwork, shapes, train_ring
from lipidlab.cryoem.imaging import Microscope, ordered_character, simulate
from lipidlab.cryoem.projection import project
from lipidlab.cryoem.scattering import Profile, Profiles, W, default_profiles
from lipidlab.cryoem.segments import Segments, measure, stream
from lipidlab.cryoem.thickness import model_free

Range = tuple[float, float]


@dataclass(frozen=True)
class Conditions:
    """The ranges from which each vesicle's conditions are drawn, uniformly or (sizes and noise) in the logarithm."""

    pixel_size: float = 2.5
    defocus_um: Range = (2.0, 3.0)
    noise: Range = (60, 240)  # per 2.5 Å pixel: at one dose, finer pixels are noisier
    contour_error: Range = (0, 4)  # Å, added to that of tracing
    domain_width: Range = (40, 400)  # Å, of the patches that a mixed vesicle has if it has no single cap
    one_cap: float = 0.4  # the share of mixed vesicles that have one
    pure: float = 0.3  # the share of vesicles with one phase
    radius: Range = (120, 600)
    stretch: Range = (0.94, 1.12)  # of both bilayers: it spans our model's thickness and the paper's, up to 8% more
    B: Range = (150, 600)
    structural_noise: Range = (0, 2)


@cached
def varied(
    conditions: Conditions, count: int, seed: int | Sequence[int] = 0, profiles: Profiles | None = None
) -> Segments:
    """Simulate and measure vesicles whose pattern, size and imaging all differ."""
    key, c = int(checks.generator(seed).integers(2**63)), conditions

    def make(i: int) -> Segments:
        rng = np.random.default_rng((key, i, 1))
        noise, width, radius = (
            float(np.exp(rng.uniform(*np.log(span)))) for span in (c.noise, c.domain_width, c.radius)
        )
        microscope = Microscope(
            rng.uniform(*c.defocus_um),
            c.pixel_size,
            noise * 2.5 / c.pixel_size,
            rng.uniform(*c.B),
            structural_noise=rng.uniform(*c.structural_noise),
        )
        stretch = rng.uniform(*c.stretch)
        ld, lo = (Profile(np.interp(W / stretch, W, p.shift)) for p in profiles or default_profiles())
        pure, fraction = rng.random() < c.pure, rng.uniform(0.1, 0.9)
        pattern = None if pure or rng.random() < c.one_cap else patterns.patches(fraction, width, rng)
        image = simulate(
            radius,
            round(fraction) if pure else fraction,
            (key, i),
            microscope=microscope,
            pattern=pattern,
            profiles=(ld, lo),
        )
        found = contour.trace_single(image.pixels, image.pixel_size)
        errors = rng.normal(0, rng.uniform(*c.contour_error), len(found.radii) + 1)
        return measure(image, outline=contour.Contour(found.centre, found.radii + 0.9 * errors[1:] + 0.44 * errors[0]))

    return stream(make, count)


@dataclass(frozen=True)
class PhaseModel:
    """The network for real images, with a record of what its training vesicles looked like."""

    network: RingNetwork
    known_shapes: np.ndarray
    thicknesses: Range

    def recognises(self, segments: Segments) -> np.ndarray:
        """Return whether each vesicle's mean profile has the shape and thickness of Ld, Lo or a mixture."""
        likeness = (_unit_shapes(segments) @ self.known_shapes.T).max(axis=1)
        thickness = model_free(segments.per_vesicle(segments.profiles))
        return (likeness > 0.8) & (thickness > self.thicknesses[0]) & (thickness < self.thicknesses[1])


def _unit_shapes(segments: Segments) -> np.ndarray:
    coefficients, sizes = shapes(segments)
    return segments.per_vesicle(coefficients) / sizes[:, None]


@cached
def phase_model(
    conditions: Conditions, vesicles: int = 4000, seed: int = 0, profiles: Profiles | None = None
) -> PhaseModel:
    """Train the ring network, indifferent to gain and offset, on so many varied vesicles."""
    segments = varied(conditions, vesicles, (seed, 100), profiles)
    thin, thick = np.percentile(model_free(segments.per_vesicle(segments.profiles)), (3, 97))
    return PhaseModel(
        train_ring(segments, invariant=True, seed=seed), _unit_shapes(segments)[:1000], (thin - 3, thick + 3)
    )


@dataclass(frozen=True)
class Field:
    """A simulated micrograph, with each vesicle's centre (column, row), radius (Å) and rim signal."""

    pixels: np.ndarray
    centres: np.ndarray
    radii: np.ndarray
    signals: list[np.ndarray]

    def ordered_character(self, points: np.ndarray) -> np.ndarray:
        """Return the true share of Lo in segments at ``points`` (pixels), which must tile one vesicle's rim."""
        nearest = np.linalg.norm(self.centres - points.mean(axis=0), axis=1).argmin()
        return ordered_character(self.signals[nearest], points - self.centres[nearest])


def simulate_field(
    radii: np.ndarray,
    lo_fraction: float = 0.4,
    shape: tuple[int, int] = (900, 1300),
    seed: int | Sequence[int] = 0,
    *,
    microscope: Microscope | None = None,
    profiles: Profiles | None = None,
) -> Field:
    """Scatter whole vesicles over a frame, 16 nm or more apart. Those that find no room are left out."""
    microscope, rng = microscope or Microscope(), checks.generator(seed)
    size = np.array(shape[::-1]) * microscope.pixel_size
    phase, placed, signals = np.zeros(shape, np.float32), np.empty((0, 3)), []
    for radius in radii:
        spots = radius + 120 + rng.random((200, 2)) * (size - 2 * (radius + 120))
        gaps = np.linalg.norm(spots[:, None] - placed[:, :2], axis=-1) - placed[:, 2] - radius
        free = spots[(gaps > 160).all(axis=1) & (size.min() > 2 * (radius + 120))]
        if len(free):
            pattern = patterns.cap(lo_fraction, patterns.directions(rng, 1)[0])
            projection = project(radius, pattern, profiles or default_profiles(), microscope.pixel_size)
            projection.add_to(phase, free[0] / microscope.pixel_size, microscope.pixel_size)
            placed = np.vstack([placed, [*free[0], radius]])
            signals.append(projection.signal)
    return Field(microscope.record(phase, rng)[0], placed[:, :2] / microscope.pixel_size, placed[:, 2], signals)
