"""The reference diagrams: landmarks or labelled points, and the paper's grid of compositions.

A composition is a row of three mole fractions: high-melting lipid, low-melting lipid, cholesterol.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lipidlab import checks
from lipidlab.ternary import tables
from lipidlab.ternary.names import HEADS, Lipid, parse

PHASES = ("Ld", "Lo", "gel", "Ld+Lo", "Ld+gel", "Lo+gel", "Ld+Lo+gel", "Lo+crystals")  # the paper's classes 1 to 8
SOLUBILITY = 0.66  # of cholesterol in PC bilayers (Huang, Buboltz and Feigenson, 1999)
X = ["x_high", "x_low", "x_chol"]
TRIANGLE = ("triangle_ld", "triangle_lo", "triangle_gel")
WITH_GEL = (*TRIANGLE, "liquidus", "solidus", "gel_chol_limit", "lo_gel_upper")
LANDMARKS = (*WITH_GEL, "binodal", "plait_point", "ld_lo_divider", "chol_solubility")
FEATURES = ("T1L", "T2L", "NU", "MW")  # those of the paper's that identify a lipid
COLUMNS = {
    "diagram": "name",
    "high": "high_tm high_lipid",
    "low": "low_tm low_lipid",
    "celsius": "temperature temperature_celsius temp T",
    "x_high": "MF2",
    "x_low": "MF1",
    "x_chol": "chol cholesterol",
    "landmark": "",
    "phase": "phases class",
    "provenance": "",
    "source": "citation",
} | {f"{name}{i}": "" for name in FEATURES for i in (1, 2)}
MAX_DIAGRAMS = 100


def grid(steps: int = 100) -> np.ndarray:
    """Return every composition whose fractions are multiples of 1/steps.

    >>> len(grid())
    5151
    """
    checks.whole("steps", steps, 4, 500)
    chol, filled = np.triu_indices(steps + 1)
    return np.c_[filled - chol, steps - filled, chol] / steps


@dataclass(frozen=True, eq=False)
class Reference:
    """One known diagram. ``points`` has the columns ``X``, ``provenance``, and either ``landmark`` or ``phase``."""

    name: str
    high: Lipid
    low: Lipid
    celsius: float
    points: pd.DataFrame
    written: tuple[str, str]  # the two lipids as the table names them

    @property
    def title(self) -> str:
        """The mixture and its temperature."""
        return f"{self.written[1]}/{self.written[0]}/Chol at {self.celsius:g} °C"

    def at(self, *landmarks: str) -> np.ndarray:
        """Return the compositions of some landmarks, in that order."""
        return np.concatenate([self.points.loc[self.points.landmark == name, X].to_numpy() for name in landmarks])

    def regions(self) -> dict[str, np.ndarray]:
        """Return the polygons that the landmarks enclose, by phase."""
        ld, lo, gel = TRIANGLE
        polygons = {
            "Ld+Lo": self.at(ld, "binodal", lo),
            "Ld+gel": self.at("liquidus", ld, gel, "solidus"),
            "gel": np.r_[self.at("solidus", gel, "gel_chol_limit"), [[1, 0, 0]]],
            "Lo+gel": self.at(gel, lo, "lo_gel_upper", "gel_chol_limit"),
            "Ld+Lo+gel": self.at(*TRIANGLE),
        }
        return {phase: corners for phase, corners in polygons.items() if len(corners) >= 3}

    def labelled(self, steps: int = 100) -> tuple[np.ndarray, np.ndarray]:
        """Return compositions and their indices in ``PHASES``: the grid if there are landmarks, else the points."""
        from matplotlib.path import Path as Polygon

        if "phase" in self.points:
            return self.points[X].to_numpy(), self.points.phase.map(PHASES.index).to_numpy()
        x = grid(steps)
        probe = (x + 1e-6 * ([0.31, 0.33, 0.36] - x))[:, ::2]  # just inside the triangle, and off every boundary
        divider = self.at("plait_point", "ld_lo_divider")[0]
        # Ld is below the divider and left of the coexistence regions, which will cover this polygon's right side.
        right = (
            [divider, self.at(*TRIANGLE[:2]).mean(axis=0), *self.at("triangle_ld", "liquidus")]
            if self.regions()
            else [[1 - divider[2], 0, divider[2]], [1, 0, 0]]
        )
        is_ld = Polygon(np.array([[0, 1, 0], [0, 1 - divider[2], divider[2]], *right])[:, ::2]).contains_points(probe)
        labels = np.where(is_ld, 0, 1)
        for phase, corners in self.regions().items():
            labels[Polygon(corners[:, ::2]).contains_points(probe)] = PHASES.index(phase)
        labels[x[:, 2] >= min(self.at("chol_solubility")[:, 2], default=SOLUBILITY) - 1e-9] = len(PHASES) - 1
        return x, labels

    def boundary(self) -> pd.DataFrame:
        """Return points on the edges of the one-phase regions: ``X``, ``provenance``, ``kind`` and ``blur``.

        A kind names the phase that is there, then the one that is about to appear. The blur is how far off a point may
        be because it lies between two labelled ones.
        """
        if "phase" in self.points:
            return self._boundary_between_points()
        kinds = {
            "liquid, liquid": ("triangle_ld", "binodal", "plait_point", "triangle_lo"),
            "liquid, gel": ("liquidus", "triangle_ld", "triangle_lo", "lo_gel_upper"),
            "gel, liquid": ("solidus", "triangle_gel", "gel_chol_limit"),
        }
        return pd.concat(
            [self.points[self.points.landmark.isin(kinds[kind])].assign(kind=kind, blur=0.0) for kind in kinds]
        )

    def _boundary_between_points(self, most: int = 15) -> pd.DataFrame:
        """Take the midpoints of mutually nearest points that lie on either side of an edge."""
        from scipy.spatial import KDTree

        x, found = self.points[X].to_numpy(), [self.points.iloc[:0].assign(kind="", blur=0.0)]
        for kind, one, two in (
            ("liquid, liquid", ("Ld", "Lo"), ("Ld+Lo",)),
            ("liquid, gel", ("Ld", "Lo"), ("Ld+gel", "Lo+gel")),
            ("gel, liquid", ("gel",), ("Ld+gel", "Lo+gel")),
        ):
            a, b = (np.flatnonzero(self.points.phase.isin(phases)) for phases in (one, two))
            if len(a) and len(b):
                gap, nearest = KDTree(x[b]).query(x[a])
                mutual = np.flatnonzero(gap <= KDTree(x[a]).query(x[b[nearest]])[0] + 1e-9)
                kept = mutual[np.unique(np.linspace(0, len(mutual) - 1, most).astype(int))]
                middle = dict(zip(X, (x[a[kept]] + x[b[nearest[kept]]]).T / 2, strict=True))
                found.append(self.points.iloc[a[kept]].assign(kind=kind, blur=gap[kept] / 2, **middle))
        return pd.concat(found)


def diagram_data(path: str | Path | None = None, replace: bool = False) -> list[Reference]:
    """Return the reference diagrams. The bundled ones are mostly schematics, not measurements.

    Those in the table at ``path`` are added, and win over any of the same mixture and temperature, or ``replace`` all.
    """
    found = [] if path and replace else _read(tables.DATA / "diagram_landmarks.csv")
    diagrams = {(d.high, d.low, d.celsius): d for d in found + (_read(path) if path else [])}
    if len(diagrams) > MAX_DIAGRAMS or len({system[:2] for system in diagrams}) < 3:
        raise ValueError(f"The diagram data must hold at least 3 mixtures, and at most {MAX_DIAGRAMS} diagrams.")
    return list(diagrams.values())


def _read(path: str | Path) -> list[Reference]:
    needed = [["high", "low", "celsius", "x_high", "x_low", last] for last in ("landmark", "phase")]
    needed.append([*(f"{name}{i}" for i in (1, 2) for name in FEATURES), "celsius", "x_high", "x_low", "phase"])
    rows = pd.DataFrame(tables.read(path, COLUMNS, needed, _convert))
    diagrams: list[Reference] = []
    for (high, low, celsius), points in rows.groupby(["high", "low", "celsius"], sort=False):
        name, written = points.diagram.iloc[0] or f"no. {len(diagrams) + 1}", points.written.iloc[0]
        points = points[[*X, "landmark", "phase", "provenance", "source"]].dropna(axis=1, how="all")
        if problem := _incomplete(points):
            raise ValueError(f"{Path(path).name}, diagram {name} ({'/'.join(written)} at {celsius:g} °C): {problem}.")
        diagrams.append(Reference(name, high, low, celsius, points.reset_index(drop=True), written))
    return diagrams


def _incomplete(points: pd.DataFrame) -> str:
    if "landmark" not in points:
        clash = points[points.groupby(X).phase.transform("nunique") > 1]
        return f"the composition {clash[X].iloc[0].round(3).tolist()} has two phase labels" if len(clash) else ""
    if "phase" in points:
        return "give it either landmarks or labelled points, not both"
    counts = points.landmark.value_counts()
    if twice := [name for name in counts.index if counts[name] > 1 and name != "binodal"]:
        return f"it has more than one {twice[0]}"
    if {*WITH_GEL, "binodal"} & set(counts.index) and (missing := [n for n in WITH_GEL if n not in counts]):
        return f"it lacks {', '.join(missing)}. For a diagram of another shape, give labelled points"
    return "" if {"plait_point", "ld_lo_divider"} & set(counts.index) else "it needs a plait_point or ld_lo_divider"


def _convert(row: tables.Row) -> dict[str, Any]:
    x = [tables.number(row, column, 0, 100) for column in (X if row["x_chol"] else X[:2])]
    total = 100 if sum(x) > 1.5 or "%" in row["x_high"] else 1
    if len(x) == 2:
        if total == 1 and not row["MW1"]:  # 1 and 0 could be percentages; the paper's own table has fractions
            raise ValueError("x_chol is missing.")
        x.append(max(total - sum(x), 0))
    if abs(sum(x) / total - 1) > 0.0151:  # three fractions rounded to 0.01
        raise ValueError(f"the composition adds up to {sum(x):g}, not to 1 or 100.")
    high, low = (
        _lipid(row[name]) if row[name] or not row[f"MW{i}"] else _described(*(row[f"{f}{i}"] for f in FEATURES))
        for name, i in (("high", 2), ("low", 1))
    )
    if high == low:
        raise ValueError("high and low are the same lipid.")
    celsius = tables.number(row, "celsius", -30, 100)
    return dict(zip(X, np.round(np.divide(x, sum(x)), 9), strict=True)) | {
        "diagram": row["diagram"],
        "written": (row["high"] or str(high), row["low"] or str(low)),
        "high": high,
        "low": low,
        "celsius": celsius,
        "landmark": _landmark(row["landmark"]) if row["landmark"] else None,
        "phase": _phase(row["phase"]) if row["phase"] or not row["landmark"] else None,
        "provenance": row["provenance"].casefold() or "measured",
        "source": row["source"],
    }


_lipid = cache(parse)


@cache
def _described(*cells: str) -> Lipid:
    """Return the lipid that has these of the paper's features. Its double bonds are shared evenly or are on sn-2."""
    row = dict(zip(FEATURES, cells, strict=True))
    sn1, sn2, bonds, weight = (round(tables.number(row, name, 0, 2000)) for name in FEATURES)
    shared = bonds // 2 if sn1 == sn2 and bonds in (2, 4) else 0
    names = [f"{head} {sn1}:{shared}/{sn2}:{bonds - shared}" for head in HEADS if head != "SM"]
    fitting = [lipid for lipid in map(parse, [*names, f"{sn2}:0 SM"]) if abs(lipid.weight - weight) < 1.1]
    if len(fitting) != 1:
        raise ValueError(f"no one lipid has {', '.join(FEATURES)} = {', '.join(cells)}. Add the columns high and low.")
    return fitting[0]


def _landmark(text: str) -> str:
    for name in LANDMARKS:
        if tables.key(name) == tables.key(text):
            return name
    raise ValueError(f"there is no landmark {text!r}. Choose from {', '.join(LANDMARKS)}.")


@cache
def _phase(text: str) -> str:
    if re.fullmatch(r"[1-8]([.,]0)?", text):
        return PHASES[int(text[0]) - 1]
    other = {"lβ": "gel", "lbeta": "gel", "lb": "gel", "so": "gel", "lα": "ld", "crystal": "crystals"}
    parts = sorted(other.get(part, part) for part in map(tables.key, re.split("[+/&]", text)))
    for phase in PHASES:
        if parts == sorted(phase.casefold().split("+")):
            return phase
    raise ValueError(f"there is no phase {text!r}. Choose from {', '.join(PHASES)}, or their numbers 1 to 8.")
