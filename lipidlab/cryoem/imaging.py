"""The microscope (Eqs. 5 to 8), and simulated images of vesicles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from lipidlab import checks
from lipidlab.cryoem import patterns
from lipidlab.cryoem.projection import project
from lipidlab.cryoem.scattering import Profiles, default_profiles

WAVELENGTH = 0.0197  # Å, at 300 keV
RADII = (60.0, 3000.0)  # Å
COARSEST_PIXEL = 8.0  # Å: a quarter of the distance between the leaflets
CONTRAST = (85 + 110) / 2  # the middle of the paper's range, in its arbitrary units


@dataclass(frozen=True)
class Microscope:
    """Imaging conditions. The defaults are the paper's.

    Parameters
    ----------
    defocus_um
        Underfocus, in µm.
    pixel_size
        In Å.
    noise
        Standard deviation of the detector's white noise, per pixel.
    B, Q
        Amplitude decay (Å²) and amplitude contrast.
    aberration_mm
        Spherical aberration, which the paper leaves out.
    structural_noise
        Variance of white noise in the specimen itself, over that of the projection.
    """

    defocus_um: float = 2.5
    pixel_size: float = 2.5
    noise: float = 120.0
    B: float = 300.0
    Q: float = 0.075
    aberration_mm: float = 0.0
    structural_noise: float = 0.0

    def __post_init__(self) -> None:
        checks.within("defocus_um", self.defocus_um, 0, 10, "µm")
        checks.within("To resolve a bilayer, pixel_size", self.pixel_size, 0.5, COARSEST_PIXEL, "Å")
        for name, highest in (("noise", 1e5), ("B", 1e4), ("Q", 1), ("aberration_mm", 10), ("structural_noise", 100)):
            checks.within(name, getattr(self, name), 0, highest)

    def ctf(self, frequency: ArrayLike) -> np.ndarray:
        """Return the contrast transfer function at spatial frequencies in 1/Å."""
        s2 = np.square(frequency)
        chi = np.pi * WAVELENGTH * s2 * (-1e4 * self.defocus_um + 0.5e7 * self.aberration_mm * WAVELENGTH**2 * s2)
        return (np.sin(chi) - self.Q * np.cos(chi)) * np.exp(-self.B * s2)

    def blur(self, phase: np.ndarray) -> np.ndarray:
        """Return a projection as the lens shows it."""
        spectrum = fft.rfft2(phase)
        spectrum *= _transfer(self, phase.shape)
        return fft.irfft2(spectrum, phase.shape, overwrite_x=True)

    def record(self, phase: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return a projection's image with the detector's noise, and without."""
        noise = rng.standard_normal(phase.shape, np.float32)
        if self.structural_noise:
            phase = phase + rng.standard_normal(phase.shape, np.float32) * (phase.std() * self.structural_noise**0.5)
        clean = 1 + scale_factor() * self.blur(phase)
        return clean + float(self.noise) * noise, clean

    def side(self, radius: float) -> int:
        """Return the pixels across an image that holds a vesicle, its fringes and its segments' boxes."""
        margin = 110 + 0.08 * WAVELENGTH * 1e4 * self.defocus_um
        return fft.next_fast_len(int(np.ceil(2 * (radius + margin) / self.pixel_size)), real=True)


@lru_cache(32)
def _transfer(microscope: Microscope, shape: tuple[int, int]) -> np.ndarray:
    rows, columns = fft.fftfreq(shape[0], microscope.pixel_size), fft.rfftfreq(shape[1], microscope.pixel_size)
    return microscope.ctf(np.hypot(rows[:, None].astype(np.float32), columns.astype(np.float32)))


@cache
def scale_factor() -> float:
    """Return Eq. 7's m. As in the paper it is set by the contrast: the mean of Ld's and Lo's, at a radius of 25 nm."""
    microscope, contrasts = Microscope(), []
    for lo_fraction in (0, 1):
        projection = project(250, patterns.cap(lo_fraction, np.ones(3)), default_profiles(), microscope.pixel_size)
        phase = projection.add_to(np.zeros((360, 360), np.float32), np.array([180, 180]), microscope.pixel_size)
        contrasts.append(np.ptp(microscope.blur(phase)[180]))
    return float(CONTRAST / np.mean(contrasts))


@dataclass(frozen=True)
class Image:
    """A simulated vesicle, with the truth about it. Lengths are in Å, but ``centre`` is (column, row) in pixels."""

    pixels: np.ndarray
    pixel_size: float
    clean: np.ndarray
    phase: np.ndarray
    centre: np.ndarray
    radius: float
    signal: np.ndarray

    def ordered_character(self, points: np.ndarray) -> np.ndarray:
        """Return the share of signal from Lo, in segments centred on ``points`` (pixels) that tile the rim."""
        return ordered_character(self.signal, points - self.centre)


def ordered_character(signal: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Average a projection's ``signal`` over the segments in the directions ``offsets``."""
    angles = np.arctan2(offsets[:, 1], offsets[:, 0])[:, None] / (2 * np.pi) + np.linspace(-0.45, 0.45, 10) / len(
        offsets
    )
    ordered, total = signal[:, np.rint(angles * signal.shape[1]).astype(int) % signal.shape[1]].sum(axis=-1)
    return ordered / total


def simulate(
    radius: float = 250,
    lo_fraction: float = 0.5,
    seed: int | Sequence[int] = 0,
    *,
    microscope: Microscope | None = None,
    pattern: patterns.Pattern | None = None,
    profiles: Profiles | None = None,
) -> Image:
    """Return an image of one vesicle, a little off centre.

    Parameters
    ----------
    radius
        Of the bilayer's midplane, in Å.
    lo_fraction
        The area of the one Lo domain, which faces in a random direction.
    pattern
        Any other arrangement of the domains; see :mod:`lipidlab.cryoem.patterns`.
    profiles
        Your own scattering profiles of Ld and Lo.

    Examples
    --------
    >>> image = simulate(radius=250, lo_fraction=0.5)
    >>> image.pixels.shape, image.pixel_size
    ((320, 320), 2.5)
    """
    checks.within("radius", radius, *RADII, "Å")
    microscope, rng = microscope or Microscope(), checks.generator(seed)
    one_domain = patterns.cap(lo_fraction, patterns.directions(rng, 1)[0])
    projection = project(radius, pattern or one_domain, profiles or default_profiles(), microscope.pixel_size)
    side = microscope.side(radius)
    centre = (side - 1) / 2 + rng.uniform(-5, 5, 2) / microscope.pixel_size
    phase = projection.add_to(np.zeros((side, side), np.float32), centre, microscope.pixel_size)
    noisy, clean = microscope.record(phase, rng)
    return Image(noisy, microscope.pixel_size, clean, phase, centre, float(radius), projection.signal)


def schulz_radii(count: int, mean: float, spread: float, seed: int | Sequence[int] = 0) -> np.ndarray:
    """Draw radii (Å) from the Schulz distribution, which describes extruded vesicles, limited to ``RADII``."""
    checks.whole("count", count, 1, 10**6)
    checks.within("The mean radius", mean, *RADII, "Å")
    checks.within("The spread of radii", spread, 1, mean, "Å")
    return np.clip(checks.generator(seed).gamma((mean / spread) ** 2, spread**2 / mean, count), *RADII)
