"""Triangular diagrams. Each function takes and returns an mpltern axis, as ``triangle`` makes them."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import mpltern  # noqa: F401  (it adds the ternary projection)
import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from lipidlab import style
from lipidlab.ternary.hull import Diagram
from lipidlab.ternary.references import PHASES, Reference, X

COLOURS = (style.LD, style.LO, style.GEL, style.YELLOW, style.SKY, style.ORANGE, style.RED, "#BBBBBB")
MAP = {"cmap": ListedColormap(COLOURS), "vmin": -0.5, "vmax": len(PHASES) - 0.5, "rasterized": True}


def _corners(x: np.ndarray) -> np.ndarray:
    """Put cholesterol at the top, the low-melting lipid on the left and the high-melting one on the right."""
    return np.asarray(x).T[::-1]


def triangle(figure: Figure, box: tuple[float, float, float, float], high: str, low: str, title: str = "") -> Any:
    """Add an empty diagram inside ``box``: left, bottom, width and height, as shares of the figure."""
    left, bottom, width, height = box
    margin = 0.3 / figure.get_figheight()
    ax: Any = figure.add_axes(
        (left + 0.08 * width, bottom + margin, 0.84 * width, height - 2.2 * margin), projection="ternary"
    )
    for axis in (ax.taxis, ax.laxis, ax.raxis):
        axis.set_visible(False)  # mpltern's own ticks take longer to lay out than all the rest

    def write(text: str, x: tuple[float, float, float], shift: tuple[int, int], size: int, **place: str) -> None:
        moved = offset_copy(ax.transAxes, figure, *shift, units="points")
        ax.text(x[0] + x[2] / 2, x[2], text, transform=moved, fontsize=size, parse_math=False, **place)

    for share in (0.2, 0.4, 0.6, 0.8):
        write(f"{share}", (share, 1 - share, 0), (0, -2), 6, ha="center", va="top")
        write(f"{share}", (1 - share, 0, share), (3, 0), 6, va="center")
    write("Chol", (0, 0, 1), (0, 2), 8, ha="center")
    write(low, (0, 1, 0), (-6, -10), 8, va="top")
    write(high, (1, 0, 0), (6, -10), 8, va="top", ha="right")
    write(title, (0, 0, 1), (0, 14), 9, ha="center")
    return ax


def sheet(
    titles: Sequence[tuple[str, str, str]], across: int = 4, width: float = style.WIDTH, provenance: bool = False
) -> tuple[Figure, list[Any]]:
    """Return a figure with a key to the phases, and an empty diagram for each (high, low, title)."""
    across = min(across, len(titles))
    down, row, key = -(-len(titles) // across), 0.73 * width / across + 0.66, 0.5
    height = down * row + key
    figure = plt.figure(figsize=(width, height), layout="none")
    boxes = [
        (i % across / across, 1 - (i // across + 1) * row / height, 1 / across, row / height)
        for i in range(len(titles))
    ]
    handles: list[Any] = [Patch(color=colour, label=f"{i + 1} {PHASES[i]}") for i, colour in enumerate(COLOURS)]
    if provenance:
        handles.append(Line2D([], [], color="k", marker="o", markersize=2, label="measured"))
        handles.append(Line2D([], [], color="k", linestyle="--", linewidth=0.6, label="estimated"))
    figure.legend(handles=handles, loc="lower center", ncols=len(handles) // 2, fontsize=8, columnspacing=1.2)
    return figure, [triangle(figure, box, *names) for box, names in zip(boxes, titles, strict=True)]


def points(ax: Any, x: np.ndarray, labels: np.ndarray) -> Any:
    """Draw each composition as a dot in its phase's colour."""
    size = 0.7 * ax.get_position().width * ax.figure.get_figwidth() * min(max(5151 / len(x), 1) ** 0.5, 4)
    for label in np.unique(labels):
        marks(ax, x[labels == label], "o", color=COLOURS[label], markersize=size, markeredgewidth=0, rasterized=True)
    return ax


def regions(ax: Any, x: np.ndarray, labels: np.ndarray) -> Any:
    """Fill the triangle with the colour of the nearest labelled composition."""
    from scipy.spatial import KDTree

    return _paint(ax, lambda pixels: labels[KDTree(x).query(pixels)[1]])


def _paint(ax: Any, label: Callable[[np.ndarray], np.ndarray]) -> Any:
    side = min(round(150 * ax.get_position().width * ax.figure.get_figwidth()), 360)
    row, column = (np.indices((side, side)) + 0.5) / side
    pixels = np.stack([column - row / 2, 1 - column - row / 2, row], axis=-1)
    inside = pixels.min(axis=-1) >= 0
    picture = np.full(inside.shape, np.nan)
    picture[inside] = label(pixels[inside])
    ax.imshow(picture, origin="lower", extent=(0, 1, 0, 1), transform=ax.transAxes, aspect=ax.get_aspect(), **MAP)
    ax.set_ternary_lim(0, 1, 0, 1, 0, 1)
    return ax


def landmarks(ax: Any, reference: Reference) -> Any:
    """Draw a known diagram's boundaries: solid between measured landmarks, and dashed elsewhere."""
    if "landmark" not in reference.points:
        return ax
    measured = reference.points[
        (reference.points.provenance == "measured") & (reference.points.landmark != "chol_solubility")
    ]
    known = set(map(tuple, measured[X].to_numpy()))
    sides = {
        tuple(sorted((tuple(a), tuple(b))))
        for corners in reference.regions().values()
        for a, b in zip(corners, np.roll(corners, 1, axis=0), strict=True)
    }
    for look, solid in (("-", True), ((0, (2, 1.5)), False)):
        ends = [point for side in sorted(sides) if (set(side) <= known) == solid for point in (*side, [np.nan] * 3)]
        if ends:
            ax.plot(*_corners(np.array(ends)), color="k", linestyle=look, linewidth=1.2 if solid else 0.6)
    for x in reference.at("chol_solubility"):
        ax.plot([x[2]] * 2, [0, 1 - x[2]], [1 - x[2], 0], color="k", linewidth=1.2)
    return marks(ax, measured[X].to_numpy(), "ko", markersize=2) if len(measured) else ax


def diagram(ax: Any, predicted: Diagram, tie_lines: int = 6) -> Any:
    """Draw a predicted diagram, with up to so many tie lines in each two-phase region."""
    _paint(ax, predicted.labels)
    for ties in predicted.tie_lines().values():
        along = np.r_[0, np.linalg.norm(np.diff(ties.mean(axis=1), axis=0), axis=1).cumsum()]
        count = min(tie_lines, 1 + int(along[-1] / 0.04))
        for tie in ties[np.searchsorted(along, (np.arange(count) + 0.5) / max(count, 1) * along[-1])]:
            ax.plot(*_corners(tie), color="k", linewidth=0.5)
    if predicted.triangle is not None:
        ax.fill(*_corners(predicted.triangle), fill=False, edgecolor="k", linewidth=0.9)
    return ax


def marks(ax: Any, x: np.ndarray, *look: str, **options: Any) -> Any:
    """Plot compositions as ``ax.plot`` would."""
    ax.plot(*_corners(np.atleast_2d(x)), *look, clip_on=False, **options)
    return ax
