"""Where the receptors sit. A geometry is a Boolean mask, with the kinase's site at its centre."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lipidlab import checks


def cluster(spacing: float = 7) -> np.ndarray:
    """Return three receptors of 12 sites each, whose centres are about ``spacing`` sites apart.

    The paper does not give its geometry. At the default spacing the nearest receptor site is 3 from the kinase.

    >>> int(cluster().sum())
    36
    """
    checks.within("spacing", spacing, 5, 100, "sites")
    corners = np.rint(np.array([(-4.5, -0.5), (3.5, -3.5), (3.5, 3.5)]) * spacing / 7 - 1.5).astype(int)
    reach = max(-corners.min(), corners.max() + 3)
    mask = np.zeros((2 * reach + 1, 2 * reach + 1), bool)
    for row, column in corners + reach:
        mask[row + 1 : row + 3, column : column + 4] = mask[row : row + 4, column + 1 : column + 3] = True
    return mask


def single_site(distance: int = 3) -> np.ndarray:
    """Return one pinned site, ``distance`` sites to the left of the kinase."""
    checks.whole("distance", distance, 1, 100)
    return np.arange(2 * distance + 1)[None] == 0


def read(path: str | Path) -> np.ndarray:
    """Read a mask from a text file: rows of 0 and 1, with or without separators. A title above them is skipped."""
    rows: list[np.ndarray] = []
    for number, line in enumerate(Path(path).read_text(encoding="utf-8-sig").splitlines(), 1):
        cells = re.findall(r"[^\s,;|\"']+", line)
        values = pd.to_numeric(list(cells[0]) if len(cells) == 1 and "." not in cells[0] else cells, errors="coerce")
        if not cells or (not rows and np.isnan(values).mean() >= 0.5):
            continue
        if not np.isin(values, (0, 1)).all():
            raise ValueError(f"Line {number} of {path} holds something other than 0 and 1: {line.strip()[:40]!r}.")
        rows.append(values == 1)
        if len(values) != len(rows[0]):
            raise ValueError(f"Line {number} of {path} has {len(values)} sites, but the first row has {len(rows[0])}.")
    if not rows:
        raise ValueError(f"{path} has no rows of 0 and 1.")
    return np.array(rows)


def in_box(receptors: ArrayLike | None, box: int) -> np.ndarray:
    """Return the mask of a square box, with the kinase at (box // 2, box // 2), from a mask, a spacing or None."""
    checks.whole("box", box, 3, 1000)
    mask = cluster() if receptors is None else np.asarray(receptors)
    if mask.ndim == 0:
        mask = cluster(mask.item())
    if mask.ndim != 2 or not np.isin(mask, (0, 1)).all():
        raise ValueError("receptors must be a spacing in sites, or a two-dimensional mask of True and False.")
    if max(mask.shape) > box:
        raise ValueError(f"The receptors span {max(mask.shape)} sites, more than the box's {box}. Give a larger box.")
    if mask[mask.shape[0] // 2, mask.shape[1] // 2]:
        raise ValueError("The centre of the receptor mask is the kinase's site, and must be left free.")
    return np.pad(mask.astype(bool), [(box // 2 - n // 2, box - n - box // 2 + n // 2) for n in mask.shape])
