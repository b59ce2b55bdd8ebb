"""The six classes: plain order parameters, rules that label with them, and the state points to train on."""

import numpy as np
import pandas as pd
from scipy.stats import qmc

from lipidlab.lattice.images import Images
from lipidlab.lattice.model import GRAY, total_terms

CLASSES = ("black/white", "microemulsion/critical", "fluid", "lamellar", "crystal", "gray")

# Regions of H = 0, K = 2, L = 3 that lie well inside one class: (class, points, Δ range, T range).
BOXES = (
    ("black/white", 16, (0.0, 2.5), (1.3, 1.6)),
    ("black/white", 14, (0.0, 2.5), (0.4, 1.3)),  # some of these stick in two broad stripes
    ("fluid", 22, (0.0, 6.0), (2.5, 3.0)),
    ("fluid", 8, (5.8, 6.4), (1.6, 2.5)),
    ("lamellar", 24, (5.2, 5.7), (0.3, 0.6)),
    ("crystal", 20, (6.12, 6.2), (0.55, 0.75)),
    ("gray", 22, (6.8, 8.0), (0.2, 1.5)),
)
BAND = ((1.0, 2.0, 3.0, 4.0, 4.85, 5.4), (2.2, 2.01, 1.85, 1.6, 1.35, 1.2))  # Δ and T along microemulsion/critical
BAND_POINTS = 30


def training_points() -> pd.DataFrame:
    """Return 156 state points, as many as the paper's, spread evenly over those regions: phase, delta, T."""
    rows = []
    for phase, count, deltas, temperatures in BOXES:
        spread = qmc.scale(qmc.Halton(2, scramble=False).random(count), *zip(deltas, temperatures, strict=True))
        rows += [(phase, delta, T) for delta, T in spread]
    along = np.linspace(BAND[0][0], BAND[0][-1], BAND_POINTS)
    rows += [("microemulsion/critical", delta, np.interp(delta, *BAND)) for delta in along]
    return pd.DataFrame(rows, columns=["phase", "delta", "T"])


def order_parameters(images: Images) -> dict[str, np.ndarray]:
    """Return six numbers for each sample, each of shape (state points, samples).

    ``gray``: the share of gray sites. ``magnetisation``: \\|⟨σ⟩\\|. ``bonds``: ⟨σσ'⟩ between neighbours.
    ``alignment``: the same per site that is not gray. ``frozen``: the mean square of the averaged image per such site.
    ``crossings``: the share of sites where two gray lines cross, with no gray on the diagonals.
    """
    spins = images.snapshots
    bonds, filled, total = np.moveaxis(total_terms(spins)[..., :3], -1, 0) / spins[0, 0].size
    gray = spins == GRAY
    crossings = gray.copy()
    for shift in ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)):
        crossings &= np.roll(gray, shift, (-2, -1)) == (0 in shift)
    some = np.maximum(filled, 0.01)
    return {
        "gray": 1 - filled,
        "magnetisation": abs(total),
        "bonds": bonds / 2,
        "alignment": bonds / 2 / some,
        "frozen": (images.averaged**2).mean((-2, -1)) / some,
        "crossings": crossings.mean((-2, -1)),
    }


def rule_labels(order: dict[str, np.ndarray]) -> np.ndarray:
    """Return the position in ``CLASSES`` that the first rule to match gives. The rules suit H = 0, K = 2, L = 3."""
    rules = {
        "gray": order["gray"] > 0.8,
        "black/white": (order["magnetisation"] > 0.8) | (order["bonds"] > 0.8),  # one domain, or two broad stripes
        "crystal": order["crossings"] > 0.04,
        "lamellar": order["frozen"] > 0.75,
        "microemulsion/critical": order["alignment"] > 0.55,
    }
    return np.select(list(rules.values()), [CLASSES.index(name) for name in rules], CLASSES.index("fluid"))
