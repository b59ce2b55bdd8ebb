"""Melting temperatures: the measured ones, and a Gaussian process on physical features that predicts others."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from lipidlab.estimate import Estimate
from lipidlab.ternary import tables
from lipidlab.ternary.names import HEADS, Lipid, parse

COLUMNS = {
    "lipid": "",
    "name": "lipid_name",
    "tm": "tm_celsius tm_c celsius melting_temperature melting_point",
    "head": "headgroup",
    "sn1": "",
    "sn2": "",
    "grade": "",
    "source": "citation reference",
    "note": "",
}
GRADES = ("", "primary", "review", "secondary", "vendor")  # best first; a reader's own rows have none
MAX_LIPIDS = 2000
SHORTEST = 9  # carbons; lipids with shorter chains form micelles, and have no main transition
SCATTERS = (0.5, 1, 1.5, 2, 3, 4, 6, 9, 14)  # °C


def melting_data(path: str | Path | None = None, replace: bool = False) -> pd.DataFrame:
    """Return one row per lipid: ``name``, ``lipid``, ``tm`` (°C) and ``source``.

    Each is the median of the best grade of source, taking a transition's onset where its peak is given too. The lipids
    in the table at ``path`` are added to the bundled ones and win over them, or ``replace`` them all.
    """
    frames = [] if path and replace else [_read(tables.DATA / "melting_temperatures.csv")]
    data = pd.concat([*frames, _read(path)] if path else frames).drop_duplicates("lipid", keep="last")
    if not 10 <= len(data) <= MAX_LIPIDS:
        raise ValueError(f"The melting data must hold 10 to {MAX_LIPIDS:,} different lipids, not {len(data):,}.")
    return data.reset_index(drop=True)


def _read(path: str | Path) -> pd.DataFrame:
    def convert(row: tables.Row) -> dict[str, object] | None:
        if row["sn2"].casefold() == "mixed":  # a natural extract has no one structure
            return None
        structure = (
            f"{row['head']} {row['sn1']}/{row['sn2']}" if row["head"] and row["sn1"] else row["lipid"] or row["name"]
        )
        grade = tables.key(row["grade"])
        rank = (GRADES.index(grade) if grade in GRADES else 0) + row["note"].casefold().startswith("peak") / 2
        lipid, tm = parse(structure), tables.number(row, "tm", -100, 130)
        return {"name": row["name"] or structure, "lipid": lipid, "tm": tm, "source": row["source"], "rank": rank}

    rows = pd.DataFrame(
        tables.read(path, COLUMNS, [("lipid", "tm"), ("name", "tm"), ("head", "sn1", "sn2", "tm")], convert)
    )
    best = rows[rows["rank"] == rows.groupby("lipid", sort=False)["rank"].transform("min")]
    merge = {"name": "first", "tm": "median", "source": lambda texts: "; ".join(dict.fromkeys(texts))}
    return best.groupby("lipid", sort=False).agg(merge).reset_index()[["name", "lipid", "tm", "source"]]


def physical_features(lipid: Lipid) -> dict[str, float]:
    """Return the terms of the linear model, each scaled to the size in °C that its effect might plausibly have.

    Some terms hardly vary in the data, such as a lone double bond's distance from mid-chain. They stay uncertain, and
    so widen the error of just those lipids in which they are large.
    """
    chains = lipid.sn1, lipid.sn2
    sphingo = lipid.head == "SM"
    length = (lipid.sn1.carbons + lipid.sn2.carbons) / 2
    short = 16 / max(length, SHORTEST) - 1  # Tm is nearly linear in 1/length
    mismatch = 0 if sphingo else abs(lipid.sn1.carbons - lipid.sn2.carbons + 1.5) - 1.5  # sn-2 starts with a bend
    kinked = sum(bool(chain.cis) for chain in chains)
    poly = sum(len(chain.cis) > 1 for chain in chains)
    trans = sum(bool(chain.trans) for chain in chains)
    off_centre = sum((c.bonds[0] - c.carbons / 2) ** 2 for c in chains if len(c.bonds) == 1)
    terms = {
        "constant": 50,
        "1/length": 150 * short,
        "1/length, squared": 60 * short**2,
        "1/length, with a kink": 30 * short * kinked,
        "too short for a bilayer": 30 * max(SHORTEST - length, 0),
        "mismatch": 3 * mismatch,
        "mismatch, squared": 0.3 * mismatch**2,
        "a kink": 50 * max(kinked > 0, 0.4 * (trans > 0)),  # a trans bond bends a chain much less
        "two cis chains": 30 * (kinked == 2),
        "a cis chain at sn-1 only": 5 * (kinked == 1 and bool(lipid.sn1.cis)),
        "a polyunsaturated chain": 20 * (poly > 0),
        "two polyunsaturated chains": 25 * (poly == 2),
        "further cis bonds": 3 * sum(max(len(chain.cis) - 2, 0) for chain in chains),
        "trans chains": 10 * trans,
        "two trans chains": 12 * (trans == 2),
        "bond off centre": min(off_centre, 50),
        "SM, 1/length": 100 * short * sphingo,
        "SM, with a kink": 12 * kinked * sphingo,
    }
    for head in HEADS:
        own = lipid.head == head
        terms |= {
            head: 15 * own,
            f"{head}, two cis chains": 10 * own * (kinked == 2),
            f"{head}, short": 15 * own * short,
        }
    # The small heads of PE and PA pack tightly and share hydrogen bonds, unless two kinked chains hold them apart.
    small = lipid.head in ("PE", "PA")
    return terms | {"small head": 20 * small * (kinked < 2), "small head, 1/length": 30 * small * short}


class MeltingModel:
    """A Gaussian process: linear in the physical features, plus a smooth remainder, plus scatter.

    The sizes of the last two are chosen by the training data's likelihood, so cross-validation covers that choice.
    """

    def fit(self, lipids: Sequence[Lipid], tm: Sequence[float]) -> "MeltingModel":
        """Learn from measured melting temperatures (°C)."""
        self._lipids, y = list(lipids), np.asarray(tm, float)
        linear, smooth = _kernels(self._lipids, self._lipids)

        def covariance(sizes: tuple[float, float]) -> np.ndarray:
            return linear + sizes[0] ** 2 * smooth + sizes[1] ** 2 * np.diag(_scatter(self._lipids))

        def surprise(sizes: tuple[float, float]) -> float:
            return y @ np.linalg.solve(covariance(sizes), y) + np.linalg.slogdet(covariance(sizes))[1]

        self.remainder, self.scatter = min(itertools.product(SCATTERS, SCATTERS), key=surprise)
        self._inverse = np.linalg.inv(covariance((self.remainder, self.scatter)))
        self._weights = self._inverse @ y
        return self

    def predict(self, lipids: Sequence[Lipid]) -> tuple[np.ndarray, np.ndarray]:
        """Return the predictions, and the standard deviations of a new measurement about them (°C)."""
        linear, smooth = _kernels(list(lipids), self._lipids)
        between = linear + self.remainder**2 * smooth
        prior = (_matrix(lipids) ** 2).sum(axis=1) + self.remainder**2 + self.scatter**2 * _scatter(lipids)
        return between @ self._weights, np.sqrt(prior - ((between @ self._inverse) * between).sum(axis=1))


def _scatter(lipids: Sequence[Lipid]) -> np.ndarray:
    """Return the relative variance: sources differ twice as much on broad (unsaturated) or pH-dependent transitions."""
    return np.array([4.0 if lipid.double_bonds or lipid.head == "PA" else 1.0 for lipid in lipids])


def _matrix(lipids: Sequence[Lipid]) -> np.ndarray:
    return np.array([list(physical_features(lipid).values()) for lipid in lipids], float)


def _kernels(first: list[Lipid], second: list[Lipid]) -> tuple[np.ndarray, np.ndarray]:
    from scipy.spatial.distance import cdist

    def place(lipid: Lipid) -> list[float]:
        chains = [v for c in (lipid.sn1, lipid.sn2) for v in (c.carbons / 6, len(c.cis) ** 0.5, len(c.trans))]
        return chains + [lipid.head == head for head in HEADS]

    distance = cdist(list(map(place, first)), list(map(place, second)), "sqeuclidean")
    return _matrix(first) @ _matrix(second).T, np.exp(-distance / 2)


@dataclass(frozen=True)
class Melting(Estimate):
    """A predicted melting temperature in °C, with the structure that the name was read as."""

    lipid: Lipid

    def __str__(self) -> str:
        return f"{super().__str__()} °C" + (self.lipid.assumed and f" ({self.lipid.assumed})")


@cache
def _model(lipids: tuple[Lipid, ...], tm: tuple[float, ...]) -> MeltingModel:
    return MeltingModel().fit(lipids, tm)


_bundled = cache(melting_data)
Data: TypeAlias = pd.DataFrame | str | Path | None


def table(data: Data) -> pd.DataFrame:
    """Return the melting data that an argument stands for: a table, the path of one, or by default the bundled."""
    return data if isinstance(data, pd.DataFrame) else melting_data(data) if data else _bundled()


def melting_temperature(lipid: str | Lipid, data: Data = None) -> Melting:
    """Predict a lipid's main transition temperature, from the bundled ``melting_data()`` or your own.

    >>> print(melting_temperature("DPPC"))
    41 ± 2 °C
    """
    known, structure = table(data), parse(lipid)
    value, error = _model(tuple(known.lipid), tuple(known.tm)).predict([structure])
    return Melting(float(value[0]), float(error[0]), structure)


def best_known(lipid: str | Lipid, data: Data = None) -> float:
    """Return the measured melting temperature (°C) if the data holds one, and else the predicted."""
    known = table(data)
    measured = known.tm[known.lipid == parse(lipid)]
    return float(measured.iloc[0]) if len(measured) else melting_temperature(lipid, known).value
