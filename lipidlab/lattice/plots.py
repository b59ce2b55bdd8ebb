"""Reusable drawings of lattices, phase diagrams and binding energies. Each takes the axes to draw on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import TwoSlopeNorm, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from lipidlab import style
from lipidlab.lattice.diagram import Diagram
from lipidlab.lattice.labels import CLASSES

COLOURS = {
    "black/white": style.BLUE,
    "microemulsion/critical": style.YELLOW,
    "critical": style.YELLOW,
    "structured": style.SKY,
    "microemulsion": style.SKY,
    "fluid": style.ORANGE,
    "lamellar": style.RED,
    "crystal": style.GREEN,
    "gray": style.PINK,
}
ENERGY_LABEL = "binding energy ΔF (kT)"


def lattice(ax: Axes, spins: np.ndarray, title: str = "", phase: str = "") -> Axes:
    """Draw a snapshot or an averaged image, framed in the colour of ``phase``."""
    ax.imshow(spins, cmap="gray", vmin=-1, vmax=1)
    ax.set(xticks=[], yticks=[])
    ax.set_title(title, loc="center", fontsize=9)
    for spine in ax.spines.values():
        spine.set(visible=True, color=COLOURS.get(phase, style.GRAY), linewidth=3 if phase else 0.8)
    return ax


def proteins(ax: Axes, mask: np.ndarray, kinase: tuple[int, int] | None = None) -> Axes:
    """Paint the receptors, and the kinase at (row, column), over a lattice."""
    ax.imshow(np.where(mask[..., None], (*to_rgb(style.GREEN), 1), 0))
    if kinase:
        ax.plot(*kinase[::-1], "s", color="magenta", markersize=4)
    return ax


def picture(diagram: Diagram) -> np.ndarray:
    """Return each cell's RGB: its class's colour, darkened as its confidence falls."""
    return np.array([to_rgb(COLOURS[name]) for name in diagram.classes])[diagram.phases] * diagram.confidence[..., None]


def diagram(ax: Axes, diagram: Diagram, title: str | None = None, pale: bool = False) -> Axes:
    """Draw a diagram's ``picture``."""
    plane = diagram.plane
    image = picture(diagram)
    ax.imshow(
        0.62 + 0.38 * image if pale else image,
        origin="lower",
        aspect="auto",
        extent=(*plane.delta_range, *plane.T_range),
    )
    title = f"H = {plane.H:g}, K = {plane.K:g}, L = {plane.L:g}" if title is None else title
    ax.set(xlabel="Δ / J", ylabel="kT / J", xlim=plane.delta_range, ylim=plane.T_range, title=title)
    return ax


def legend(figure: Figure, classes: Sequence[str] = CLASSES) -> None:
    """Name the classes' colours under a figure."""
    handles = [Patch(color=COLOURS[name], label=name) for name in classes]
    columns = len(classes) if figure.get_figwidth() > 7 else 3
    figure.legend(handles=handles, loc="outside lower center", ncols=columns, handlelength=1, columnspacing=1.2)


def binding(ax: Axes, table: pd.DataFrame) -> PathCollection:
    """Mark each binding energy with a coloured diamond, or with a cross if it is not to be trusted."""
    good, bad = table[table.problem == ""], table[table.problem != ""]
    ax.plot(bad.delta, bad["T"], "kx", markersize=6)
    diamonds = ax.scatter(
        good.delta, good["T"], 48, good.energy, marker="D", cmap="RdBu", norm=TwoSlopeNorm(0, -2, 0.5)
    )
    diamonds.set(edgecolor="k", linewidth=0.6, clip_on=False, zorder=3)
    return diamonds
