"""Reusable drawings of images, rings and phase maps. Each takes the axes to draw on."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize

from lipidlab import style
from lipidlab.cryoem.imaging import Image
from lipidlab.cryoem.micrograph import Micrograph

PHASES = LinearSegmentedColormap.from_list("phases", ["#005a41", style.LD, "#f4f4f4", style.LO, "#e8559f"])
SCALE = ScalarMappable(Normalize(0, 1), PHASES)
LABEL = "ordered character (0 = Ld, 1 = Lo)"


def _scale_bar(ax: Axes, length: float, colour: str) -> None:
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    x, y = left + 0.04 * (right - left), bottom + 0.04 * (top - bottom)
    ax.plot([x, x + length], [y, y], color=colour, linewidth=2.5, solid_capstyle="butt")
    ax.set(xticks=[], yticks=[], frame_on=False)


def vesicle(ax: Axes, image: Image, noisy: bool = True, title: str = "") -> Axes:
    """Draw a vesicle, in Å from its centre, with a 20 nm bar. The noise-free one is ringed by its ordered character."""
    (x, y), side, reach = image.centre + 0.5, len(image.pixels), image.radius + 105
    pixels = image.pixels if noisy else image.clean
    spread = 2 * pixels.std() if noisy else np.abs(pixels).max()
    extent = (
        -x * image.pixel_size,
        (side - x) * image.pixel_size,
        (side - y) * image.pixel_size,
        -y * image.pixel_size,
    )
    ax.imshow(pixels, cmap="gray", vmin=-spread, vmax=spread, extent=extent, interpolation="antialiased")
    if not noisy:
        angles = np.linspace(0, 2 * np.pi, image.signal.shape[1] + 1)[:, None]
        radii = image.radius + np.array([70, 100])
        share = (image.signal[0] / image.signal[1])[:, None]
        ax.pcolormesh(
            radii * np.cos(angles), radii * np.sin(angles), share, cmap=PHASES, vmin=0, vmax=1, rasterized=True
        )
    ax.set(xlim=(-reach, reach), ylim=(reach, -reach))
    ax.set_title(title, loc="center", fontsize=9)
    _scale_bar(ax, 200, "w" if noisy else "k")
    return ax


def rings(ax: Axes, values: np.ndarray, title: str = "") -> Axes:
    """Draw one ring per row of ``values``, from the inside out, with one cell per segment."""
    angles = np.linspace(0, 2 * np.pi, 4 * values.shape[1] + 1)
    for i, row in enumerate(values):
        radii = 4 + i + (0.5 if i else 0) + np.array([[0], [0.9]])
        ax.pcolormesh(
            radii * np.cos(angles),
            radii * np.sin(angles),
            np.repeat(row, 4)[None],
            cmap=PHASES,
            vmin=0,
            vmax=1,
            rasterized=True,
        )
    ax.text(0, 0, title, ha="center", va="center")
    ax.set_aspect("equal")
    ax.axis("off")
    return ax


def phase_map(ax: Axes, micrograph: Micrograph, segments: pd.DataFrame) -> Axes:
    """Draw a micrograph with a 50 nm bar, and mark ``analyze``'s segments by phase; flagged ones are orange crosses."""
    original = micrograph.pixel_size / micrograph.binning
    shown = micrograph.binned(max(6, micrograph.pixel_size * max(micrograph.pixels.shape) / 900))
    rows, columns = (n * shown.binning - 0.5 for n in shown.pixels.shape)
    ax.imshow(shown.pixels, cmap="gray", vmin=-3, vmax=3, extent=(-0.5, columns, rows, -0.5))
    flagged, dot = segments[segments.p_lo.isna()], float(np.clip(11_000 / (original * max(rows, columns)), 1.5, 7))
    ax.scatter(segments.x, segments.y, dot**2, segments.p_lo, cmap=PHASES, vmin=0, vmax=1, linewidth=0)
    ax.plot(flagged.x, flagged.y, "x", color=style.ORANGE, markersize=dot)
    for number, middle in segments.groupby("vesicle")[["x", "y"]].mean().iterrows():
        ax.text(
            middle.x, middle.y, str(number), color="w", weight="bold", ha="center", va="center", fontsize=4 + 1.5 * dot
        )
    _scale_bar(ax, 500 / original, "w")
    return ax
