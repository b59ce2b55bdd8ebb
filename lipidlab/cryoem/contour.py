"""Finding a bilayer's midline in a noisy image, and reading intensity profiles across it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from lipidlab.jit import kernel

HALF_WIDTH = 100
DEPTHS = np.arange(-HALF_WIDTH, HALF_WIDTH + 1.0)  # Å along the outward normal: a profile's 201 bins
SECTOR = 40.0  # Å of contour for each measurement of its position
_X = np.arange(-45.0, 46)
# Any bilayer, roughly: two dark leaflets, with a bright line between them and bright fringes outside.
TEMPLATE = (
    sum(a * np.exp(-0.5 * ((abs(_X) - w) / s) ** 2) for a, w, s in ((-1, 16, 6), (0.3, 0, 6), (0.6, 34, 8))) + 0 * _X
)
TEMPLATE -= TEMPLATE.mean()
TEMPLATE /= np.linalg.norm(TEMPLATE)


@dataclass(frozen=True)
class Contour:
    """A closed curve: its distances from ``centre`` (x, y) at equal steps of angle. Lengths are in Å."""

    centre: np.ndarray
    radii: np.ndarray

    @classmethod
    def circle(cls, centre: np.ndarray, radius: float) -> "Contour":
        """Return a circle, with as many radii as tracing it needs."""
        return cls(np.asarray(centre, float), np.full(max(12, round(2 * np.pi * radius / SECTOR)), float(radius)))

    @property
    def radius(self) -> float:
        """The mean distance from the centre."""
        return float(self.radii.mean())

    def outline(self, refine: int = 1) -> np.ndarray:
        """Return the curve as complex numbers x + iy, with ``refine`` points for each radius."""
        count = refine * len(self.radii)
        radii = np.fft.irfft(np.fft.rfft(self.radii), count) * refine
        return complex(*self.centre) + radii * np.exp(2j * np.pi * np.arange(count) / count)

    def segments(self, length: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the middles and outward normals, each (segments, 2), of equal arcs about ``length`` Å long."""
        curve = self.outline(8)
        curve = np.append(curve, curve[0])
        arc = np.append(0, np.cumsum(abs(np.diff(curve))))
        points = np.interp(np.linspace(0, arc[-1], 2 * max(4, round(arc[-1] / length)) + 1), arc, curve)
        return _pairs(points[1::2]), _pairs(_unit(np.diff(points[::2])) * -1j)


def _pairs(z: np.ndarray) -> np.ndarray:
    return np.stack([z.real, z.imag], axis=-1)


def _unit(z: np.ndarray) -> np.ndarray:
    return z / abs(z)


@kernel
def _boxes(
    pixels: np.ndarray, pixel_size: float, middles: np.ndarray, normals: np.ndarray, length: float, half: int
) -> np.ndarray:
    bins = 2 * half + 1
    profiles, counts = np.zeros((len(middles), bins), np.float32), np.zeros(bins)
    for s in range(len(middles)):
        (x0, y0), (nx, ny), profile = middles[s], normals[s], profiles[s]
        nx, ny, counts[:] = nx + 1e-9, ny + 1e-9, 0
        tall = (half + 0.5) * abs(ny) + length / 2 * abs(nx)
        for row in range(max(0, int((y0 - tall) / pixel_size)), min(len(pixels), int((y0 + tall) / pixel_size) + 1)):
            y = row * pixel_size - y0  # the box is where two bands cross, and each cuts this row in an interval
            left = max(-y * ny / nx - (half + 0.5) / abs(nx), y * nx / ny - length / 2 / abs(ny))
            right = min(-y * ny / nx + (half + 0.5) / abs(nx), y * nx / ny + length / 2 / abs(ny))
            first, last = (
                max(0.0, np.ceil((x0 + left) / pixel_size)),
                min(pixels.shape[1] - 1.0, np.floor((x0 + right) / pixel_size)),
            )
            for column in range(int(first), int(last) + 1):
                i = min(max(int((column * pixel_size - x0) * nx + y * ny + half + 0.5), 0), bins - 1)
                profile[i] += pixels[row, column]
                counts[i] += 1
        previous = -1  # where pixels are coarser than bins, some bins stay empty: interpolate over them
        for i in range(bins):
            if counts[i]:
                profile[i] /= counts[i]
                start = profile[previous] if previous >= 0 else profile[i]
                for gap in range(previous + 1, i):
                    profile[gap] = start + (profile[i] - start) * (gap - previous) / (i - previous)
                previous = i
        profile[previous + 1 :] = profile[previous]
    return profiles


def profiles(
    pixels: np.ndarray, pixel_size: float, contour: Contour, length: float = 50
) -> tuple[np.ndarray, np.ndarray]:
    """Return the segments' middles (pixels), and their mean intensities at ``DEPTHS`` in boxes ``length`` Å long."""
    middles, normals = contour.segments(length)
    return middles / pixel_size, _boxes(pixels, float(pixel_size), middles, normals, float(length), HALF_WIDTH)


def across(pixels: np.ndarray, pixel_size: float, contour: Contour, half: int) -> np.ndarray:
    """Return a profile, ``half`` Å to either side, at each of the contour's radii."""
    curve = contour.outline()
    normals = _unit(np.roll(curve, -1) - np.roll(curve, 1)) * -1j
    return _boxes(
        pixels, float(pixel_size), _pairs(curve), _pairs(normals), 2 * np.pi * contour.radius / len(curve), half
    )


def match(strips: np.ndarray) -> np.ndarray:
    """Return how well ``TEMPLATE`` fits each profile at each shift."""
    return np.lib.stride_tricks.sliding_window_view(strips, len(TEMPLATE), axis=-1) @ TEMPLATE


@kernel
def best_path(scores: np.ndarray, stiffness: float) -> np.ndarray:
    """Return the shift in each sector that gathers most score, less a price on steps. It laps twice, to close."""
    sectors, shifts = scores.shape
    total, back = np.zeros(shifts), np.zeros((2 * sectors, shifts), np.int64)
    for step in range(2 * sectors):
        new = np.full(shifts, -1e30)
        for to in range(shifts):
            for origin in range(max(0, to - 16), min(shifts, to + 17)):
                value = total[origin] - stiffness * (to - origin) ** 2
                if value > new[to]:
                    new[to], back[step, to] = value, origin
        total = new + scores[step % sectors]
    path, shift = np.zeros(sectors), total.argmax()
    for step in range(2 * sectors - 1, sectors // 2 - 1, -1):
        path[step % sectors], shift = shift, back[step, shift]
    return path


def _smooth(radii: np.ndarray) -> np.ndarray:
    """Keep as much of each harmonic as the data support, given a spectrum like that of a membrane's bending."""
    spectrum = np.fft.rfft(radii)
    power, n = abs(spectrum[2:]) ** 2, np.arange(2, len(spectrum))
    ratios = np.logspace(-2, 8, 41)[:, None] / (n**2 - 1.0) ** 2  # signal over noise, for each trial stiffness
    evidence = -np.log1p(ratios).mean(axis=1) - np.log((power / (1 + ratios)).mean(axis=1) + 1e-12)
    spectrum[2:] *= (ratios / (1 + ratios))[evidence.argmax()]
    return np.fft.irfft(spectrum, len(radii))


def trace(pixels: np.ndarray, pixel_size: float, guess: Contour, search: float = 25) -> Contour:
    """Follow the bright line between the leaflets of the bilayer that lies within ``search`` Å of ``guess``.

    A template finds the bilayer in each sector. Then each sector is aligned with the vesicle's own mean profile. The
    contour need not be round, but every ray from its centre must cross it once.
    """
    search = round(min(search, 0.5 * guess.radius))
    scores = match(across(pixels, pixel_size, guess, search + len(TEMPLATE) // 2))
    radii = _smooth(guess.radii + best_path(scores / (scores.std() + 1e-12), 0.02) - search)
    for _ in range(2):
        strips = across(pixels, pixel_size, Contour(guess.centre, radii), 50)
        mean = gaussian_filter1d(strips.mean(axis=0), 2.5)
        slope = np.gradient(mean)
        # Ld and Lo differ in depth and width, which must not be taken for a shift.
        basis = np.stack([-slope, mean, slope * np.arange(-50, 51), np.ones_like(mean)])
        shifts = (strips - strips.mean(axis=0)) @ np.linalg.pinv(basis)[:, 0]
        radii = _smooth(radii + np.clip(shifts, -6, 6))
    return Contour(guess.centre, radii + midline(mean))


def midline(profile: np.ndarray) -> float:
    """Return the depth (Å) of the bright peak near the middle of a smooth profile, or of the template's best fit."""
    fit = match(profile)
    start = int(fit.argmax()) + len(TEMPLATE) // 2
    peak = start - 5 + int(profile[start - 5 : start + 6].argmax())
    before, top, after = profile[peak - 1 : peak + 2]
    if top <= max(before, after):
        return float(start - len(profile) // 2)
    return float(peak - len(profile) // 2 + (after - before) / (2 * (2 * top - before - after)))


def trace_single(pixels: np.ndarray, pixel_size: float) -> Contour:
    """Trace the one vesicle that lies near the middle of an image, whatever its size."""
    centre = (np.array(pixels.shape[::-1]) - 1) / 2 * pixel_size
    half = int(centre.min() / 2)
    spokes = np.exp(2j * np.pi * (np.arange(16) + 0.5) / 16)
    strips = _boxes(pixels, float(pixel_size), centre + half * _pairs(spokes), _pairs(spokes), SECTOR, half)
    radius = match(strips.mean(axis=0)).argmax() + len(TEMPLATE) // 2
    return trace(pixels, pixel_size, Contour.circle(centre, float(radius)))
