"""Finding the vesicles in a micrograph: dark bands vote for circles, and each must then be traced all round."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage, special

from lipidlab.cryoem.contour import Contour, best_path
from lipidlab.cryoem.micrograph import Micrograph
from lipidlab.parallel import parallel_map

WORKING_PIXEL = 10.0  # Å or a little more; at this scale a bilayer is one dark band
BAND, SURROUNDINGS = 14.0, 45.0  # Å, the two blurs whose difference picks that band out
SMALLEST, LARGEST = 90.0, 2500.0  # radii, in Å
FAINTEST = 1.1  # the weakest band that counts, in units of the noise
CLEARANCE = 45.0  # Å between a whole vesicle's midline and the frame's edge


@dataclass(frozen=True)
class Vesicle:
    """A closed membrane. ``flaw`` is empty for a whole unilamellar vesicle, else "cut off" or "nested"."""

    contour: Contour
    flaw: str


def _circles(ridges: np.ndarray, pixel: float) -> np.ndarray:
    """Return (score, x, y, radius) of the circles along which ``ridges`` is high or low. Lengths are in pixels."""
    margin = round(min(LARGEST / pixel, 0.6 * min(ridges.shape)))
    shape = [fft.next_fast_len(n + margin, real=True) for n in ridges.shape]
    spectrum = fft.rfft2(np.tanh(ridges / 3) * 3, shape)  # so that a speck of ice has no more votes than a membrane
    steps = np.rint(np.hypot(fft.fftfreq(shape[0])[:, None], fft.rfftfreq(shape[1])) * 2**14).astype(np.int16)

    def peaks(radius: float) -> np.ndarray:
        ring = special.j0(2 * np.pi * radius * np.arange(2**14) / 2**14).astype(np.float32)
        score = fft.irfft2(spectrum * ring[steps], shape)[: len(ridges), : ridges.shape[1]]
        score *= np.sqrt(2 * np.pi * radius * pixel / 50)  # noise is independent every 50 Å along a ring
        size = abs(score)
        y, x = np.nonzero(size[1:-1, 1:-1] > 4)
        for dy, dx in np.ndindex(3, 3):
            top = size[y + 1, x + 1] >= size[y + dy, x + dx]
            y, x = y[top], x[top]
        return np.c_[score[y + 1, x + 1], x + 1, y + 1, np.full(len(x), radius)]

    radii = [SMALLEST / pixel]
    while radii[-1] < margin:
        radii.append(radii[-1] + max(BAND / pixel, 0.012 * radii[-1]))
    return np.concatenate(parallel_map(peaks, radii, needs="this process"))


def _along(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Return an image's values at complex points x + iy, and NaN outside it."""
    return ndimage.map_coordinates(image, [points.imag, points.real], order=1, cval=np.nan)


def _follow(ridges: np.ndarray, centre: complex, radius: float, pixel: float) -> tuple[complex, np.ndarray]:
    """Return the centre and radii of the smooth closed curve near a circle along which ``ridges`` is highest."""
    count = len(Contour.circle(np.zeros(2), radius * pixel).radii)
    spokes = np.exp(2j * np.pi * np.arange(count) / count)
    offsets = np.arange(-(reach := round(3 + 0.3 * radius)), reach + 1) * 0.75
    scores = np.nan_to_num(_along(ridges, centre + spokes[:, None] * (radius + offsets)))
    scores = np.minimum(scores / max(np.median(scores.max(axis=1)), 1e-9), 1.2)
    points = centre + spokes * (radius + offsets[best_path(scores, 0.06).astype(int)])
    for _ in range(2):  # describe the curve from its own centre
        centre += (
            2 * ((abs(points - centre) - abs(points - centre).mean()) * np.exp(1j * np.angle(points - centre))).mean()
        )
    spectrum = np.fft.rfft(
        np.interp(np.angle(spokes), np.angle(points - centre), abs(points - centre), period=2 * np.pi)
    )
    spectrum[4 + count // 16 :] = 0
    return centre, np.fft.irfft(spectrum, count)


def _supported(ridges: np.ndarray, circles: np.ndarray) -> np.ndarray:
    """Return whether most of each circle lies on a ridge or outside the image. It is cheap, and spares most tracing."""
    turn = np.exp(2j * np.pi * np.arange(48) / 48)
    values = _along(ridges, circles[..., 1:2] + 1j * circles[..., 2:3] + circles[..., 3:] * turn)
    return (~(values < 0.8 * FAINTEST)).mean(axis=-1) > 0.5


def _strength(ridges: np.ndarray, smooth: np.ndarray, centre: complex, radii: np.ndarray, pixel: float) -> float:
    """Return a closed curve's median ridge, in units of the noise, or 0 if it does not look like a membrane."""
    spokes = np.exp(2j * np.pi * np.arange(len(radii)) / len(radii))
    band = _along(ridges, centre + spokes * radii)
    seen = np.isfinite(band)
    if seen.mean() < 0.35 or radii.mean() < 0.9 * SMALLEST / pixel or np.ptp(radii) > 0.6 * radii.mean():
        return 0
    strength = float(np.median(band[seen]))
    if strength < FAINTEST or (strength - 0.6) * seen.sum() ** 0.5 < 4:  # tracing gathers some even from noise
        return 0
    window = int(np.clip(30 / strength**2, 3, max(3, len(radii) // 4)))  # faint bands need longer arcs
    arcs = ndimage.uniform_filter1d(band[seen], window, mode="wrap") / strength
    inside, on, outside = (
        np.median(np.nan_to_num(_along(smooth, centre + spokes * (radii + d / pixel)))[seen]) for d in (-50, 0, 50)
    )
    unbroken, even = (arcs > 0.35).mean() > 0.88, (arcs < 2).mean() > 0.8
    hollow = min(on - inside, on - outside) > 0.25 * max(on - inside, on - outside)  # unlike ice, or a hole's edge
    return strength if unbroken and even and hollow else 0


def _erase(ridges: np.ndarray, centre: complex, curve: np.ndarray, pixel: float) -> None:
    band = curve + (curve - centre) / abs(curve - centre) * np.linspace(-40, 40, 17)[:, None] / pixel
    rows, columns = np.rint([band.imag, band.real]).astype(int)
    keep = (rows >= 0) & (rows < len(ridges)) & (columns >= 0) & (columns < ridges.shape[1])
    ridges[rows[keep], columns[keep]] = 0


def _membranes(
    ridges: np.ndarray, smooth: np.ndarray, circles: np.ndarray, pixel: float
) -> list[tuple[Contour, float]]:
    """Return the circles that prove to be closed dark bands, with their strengths. Each band is used once."""
    unused, found = ridges.copy(), []
    circles = circles[np.argsort(-circles[:, 0] / circles[:, 3] ** 0.25, kind="stable")]
    for block in np.array_split(circles, 1 + len(circles) // 200):
        for circle in block[_supported(unused, block)]:
            if _supported(unused, circle):  # a vesicle earlier in the block may have used it
                centre, radii = _follow(unused, complex(*circle[1:3]), circle[3], pixel)
                if strength := _strength(unused, smooth, centre, radii, pixel):
                    found.append((Contour(np.array([centre.real, centre.imag]) * pixel, radii * pixel), strength))
                    _erase(unused, centre, found[-1][0].outline(8) / pixel, pixel)
    return found


def detect(micrograph: Micrograph) -> tuple[list[Vesicle], int]:
    """Return the vesicles, top down and to about a nanometre, and the contrast: 1 if they are dark, else −1."""
    coarse = micrograph.binned(WORKING_PIXEL)
    pixel = coarse.pixel_size
    if min(coarse.pixels.shape) * pixel < 2 * SMALLEST:
        return [], 1
    smooth = -ndimage.gaussian_filter(coarse.pixels, BAND / pixel)
    ridges = smooth + ndimage.gaussian_filter(coarse.pixels, SURROUNDINGS / pixel)
    ridges /= max(np.percentile(abs(ridges), 30) / 0.3853, 0.05 * ridges.std(), 1e-30)  # the noise, even in a crowd
    circles = _circles(ridges, pixel)
    tried = {
        s: _membranes(s * ridges, s * smooth, circles[s * circles[:, 0] > 0] * [s, 1, 1, 1], pixel) for s in (1, -1)
    }
    sign = max(tried, key=lambda s: sum(strength**2 * contour.radius for contour, strength in tried[s]))

    contours = sorted(
        (Contour(c.centre + coarse.origin - micrograph.origin, c.radii) for c, _ in tried[sign]),
        key=lambda c: c.centre[1],
    )
    centres, radii = np.reshape([c.centre for c in contours], (-1, 2)), np.array([c.radius for c in contours])
    apart = np.linalg.norm(centres[:, None] - centres, axis=-1)
    nested = (apart < np.maximum.outer(radii, radii)).sum(axis=1) > 1
    far_corner = (np.array(micrograph.pixels.shape[::-1]) - 1) * micrograph.pixel_size
    vesicles = []
    for contour, is_nested in zip(contours, nested, strict=True):
        points = contour.outline().view(float).reshape(-1, 2)
        whole = (points > CLEARANCE).all() and (points < far_corner - CLEARANCE).all()
        vesicles.append(Vesicle(contour, "nested" if is_nested else "" if whole else "cut off"))
    return vesicles, sign
