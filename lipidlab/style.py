"""One look for every figure, and one colour per phase (from the palette of Okabe and Ito)."""

from typing import Any

import matplotlib as mpl
from cycler import cycler

BLUE, ORANGE, GREEN, PINK, RED, SKY, YELLOW = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#D55E00",
    "#56B4E9",
    "#F0E442",
)
GRAY = "#777777"
LD, LO, GEL = GREEN, PINK, "#17406D"  # a darker blue than theirs, which stands out beside the green
WIDTH = 8.0  # inches: a figure that fills the page's column

SETTINGS: Any = {
    "figure.figsize": (5.5, 3.6),
    "figure.constrained_layout.use": True,
    "savefig.dpi": 130,
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PINK, RED, SKY, GRAY]),
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.markersize": 4,
    "image.interpolation": "nearest",
    "pdf.fonttype": 42,
}


def use() -> None:
    """Give the figures that follow the book's style."""
    mpl.rcParams.update(SETTINGS)
