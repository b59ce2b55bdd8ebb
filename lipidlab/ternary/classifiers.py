"""The paper's classifiers of single compositions: SMOTE, then a random forest or a support vector machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.parallel import threads
from lipidlab.ternary.melting import best_known
from lipidlab.ternary.names import Lipid, parse
from lipidlab.ternary.references import Reference

Examples = tuple[np.ndarray, np.ndarray]  # inputs, and their indices in PHASES


def features(
    high: str | Lipid, low: str | Lipid, celsius: float, x: np.ndarray, melting: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Return the paper's fifteen features at each composition. Its lipid 1 is the low-melting one."""
    columns: dict[str, Any] = {}
    for number, lipid, fraction in ((1, parse(low), x[:, 1]), (2, parse(high), x[:, 0])):
        own = {name: lipid.features()[name] for name in ("T1L", "T2L", "ST", "NU", "MW")}
        own_all = own | {"TM": round(best_known(lipid, melting), 1), "MF": fraction}
        columns |= {f"{name}{number}": value for name, value in own_all.items()}
    return pd.DataFrame(columns | {"T": celsius})


def inputs(table: pd.DataFrame) -> np.ndarray:
    """Return the features as numbers, with dummy variables for cis and trans."""
    dummies = [table[name] == level for name in ("ST1", "ST2") for level in (1, 2)]
    return np.column_stack([table.drop(columns=["ST1", "ST2"]), *dummies]).astype(float)


def examples(reference: Reference, steps: int = 100, melting: pd.DataFrame | None = None) -> Examples:
    """Return a known diagram's inputs and labels."""
    x, labels = reference.labelled(steps)
    return inputs(features(reference.high, reference.low, reference.celsius, x, melting)), labels


def smote(x: np.ndarray, y: np.ndarray, over: int, under: int, neighbours: int, rng: np.random.Generator) -> Examples:
    """Resample as R's ``DMwR::SMOTE`` does, whose three settings are the paper's OS, US and NN.

    Each member of the rarest class gains ``over``/100 new points, on the way to its nearest classmates. From all the
    other classes together, ``under``/100 times as many points as were made are drawn, with replacement.
    """
    from scipy.spatial import KDTree

    classes, counts = np.unique(y, return_counts=True)
    rare = np.flatnonzero(y == classes[counts.argmin()])
    if len(rare) < 2 or len(classes) < 2:
        return x, y
    near = KDTree(x[rare]).query(x[rare], range(2, min(neighbours + 1, len(rare)) + 1))[1]
    parent = np.repeat(np.arange(len(rare)), over // 100)
    start, end = x[rare[parent]], x[rare[near[parent, rng.integers(near.shape[1], size=len(parent))]]]
    kept = np.r_[rare, rng.choice(np.flatnonzero(y != y[rare[0]]), under * len(parent) // 100)]
    made = start + rng.random((len(parent), 1)) * (end - start)
    return np.r_[x[kept], made], np.r_[y[kept], y[rare[parent]]]


@dataclass(frozen=True)
class Forest:
    """A random forest of NT trees that try NV features at each split. The defaults are the paper's Table 4."""

    OS: int = 500
    US: int = 400
    NN: int = 10
    NV: int = 7
    NT: int = 1000

    def model(self, seed: int) -> Any:
        """Return it untrained."""
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(self.NT, max_features=self.NV, random_state=seed, n_jobs=threads())


@dataclass(frozen=True)
class SVM:
    """A support vector machine with a Gaussian kernel. The defaults are the paper's Table 4."""

    OS: int = 400
    US: int = 300
    NN: int = 5
    Cost: float = 32.0
    Gamma: float = 0.125

    def model(self, seed: int) -> Any:
        """Return it untrained."""
        from sklearn.svm import SVC

        return SVC(C=self.Cost, gamma=self.Gamma, random_state=seed)


def learn(method: Forest | SVM, known: Sequence[Examples], asked: np.ndarray, seed: int = 0) -> np.ndarray:
    """Scale and resample the known diagrams alone, train on them, and label ``asked``. OS = 0 leaves out SMOTE."""
    from sklearn.preprocessing import MinMaxScaler

    x, y = map(np.concatenate, zip(*known, strict=True))
    scaler = MinMaxScaler().fit(x)
    x = scaler.transform(x)
    if method.OS:
        x, y = smote(x, y, method.OS, method.US, method.NN, checks.generator(seed))
    return method.model(seed).fit(x, y).predict(scaler.transform(asked))


@cached
def predict(
    method: Forest | SVM, known: Sequence[Examples], asked: Sequence[np.ndarray], seed: int = 0
) -> list[np.ndarray]:
    """Train once, as ``learn`` does, and return labels for each of several sets of inputs."""
    labels = learn(method, known, np.concatenate(asked), seed)
    return np.split(labels, np.cumsum([len(each) for each in asked])[:-1])


def copy_nearest(known: Sequence[Examples], asked: np.ndarray) -> np.ndarray:
    """The baseline that learns nothing: copy the known diagram whose scaled features are nearest."""
    from scipy.spatial import KDTree

    fractions = [5, 11]  # the columns of MF1 and MF2 among the inputs
    systems = np.delete([x[0] for x, _ in known], fractions, axis=1)
    span = np.ptp(systems, axis=0)
    gaps = (systems - np.delete(asked[0], fractions))[:, span > 0] / span[span > 0]
    x, y = known[int(np.linalg.norm(gaps, axis=1).argmin())]
    return y[KDTree(x[:, fractions]).query(asked[:, fractions])[1]]
