"""The paper's four classifiers and their decision chain, and its single thresholds. True means fluid."""

from typing import Any

import numpy as np

from lipidlab.twostate import shapes
from lipidlab.twostate.molecules import Species

METHODS = ("naive Bayes", "neighbours", "SVM, coordinates", "SVM, distances")
BLOCK = 1024  # conformations, whose kernel matrix stays in the processor's cache


class DecisionChain:
    """Naive Bayes and an SVM on distances ``rank`` bonds apart; five nearest neighbours and an SVM on coordinates."""

    def __init__(self, species: Species, rank: int = 6) -> None:
        self.species, self.pairs = species, species.pairs(rank)
        if not len(self.pairs):
            raise ValueError(f"No two atoms of {species.name} are {rank} bonds apart.")

    def fit(self, positions: np.ndarray, is_fluid: np.ndarray) -> "DecisionChain":
        """Train on conformations (n, atoms, 3)."""
        from sklearn.naive_bayes import GaussianNB
        from sklearn.neighbors import KNeighborsClassifier
        from sklearn.svm import SVC

        x, d = self._spaces(positions)
        self.models = (
            GaussianNB(priors=(0.5, 0.5)).fit(d, is_fluid),
            KNeighborsClassifier(5).fit(x, is_fluid),
            *(SVC(gamma=1 / space.shape[1]).fit(space, is_fluid) for space in (x, d)),
        )
        return self

    def _spaces(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return shapes.coordinates(positions, self.species), shapes.distances(positions, self.pairs)

    def votes(self, positions: np.ndarray) -> np.ndarray:
        """Return each classifier's own verdicts, as a row for each of ``METHODS``."""
        x, d = self._spaces(positions)
        bayes, nearest, on_x, on_d = self.models
        return np.array([bayes.predict(d), nearest.predict(x), _svm(on_x, x), _svm(on_d, d)])

    def predict(self, positions: np.ndarray) -> np.ndarray:
        """Apply the paper's rules, asking each classifier only about the lipids that the rules before have left open.

        Its first rule, that a unanimous verdict stands, follows from the other four.
        """
        bayes, nearest, on_x, on_d = self.models
        lipids = positions.reshape(-1, *positions.shape[-2:])
        d = shapes.distances(lipids, self.pairs)
        fluid = _svm(on_d, d)  # 2: its gel is gel
        left = np.flatnonzero(fluid)
        x = shapes.coordinates(lipids[left], self.species)
        doubted = ~_svm(on_x, x)  # 3: its fluid is fluid
        if doubted.any():  # 4: naive Bayes's gel is gel; 5: the neighbours decide
            fluid[left[doubted]] = bayes.predict(d[left[doubted]]) & nearest.predict(x[doubted])
        return fluid.reshape(positions.shape[:-2])


def _svm(model: Any, x: np.ndarray) -> np.ndarray:
    """Return ``model.predict(x)``, from matrix products instead of one distance at a time."""
    centre = model.support_vectors_.mean(axis=0).astype(np.float32)
    support, gamma = (model.support_vectors_ - centre).astype(np.float32), np.float32(model.gamma)
    own, score = gamma * (support**2).sum(axis=1), np.empty(len(x), np.float32)
    for start in range(0, len(x), BLOCK):
        block = x[start : start + BLOCK] - centre
        exponent = block @ (2 * gamma * support.T)
        exponent -= own
        exponent -= gamma * np.einsum("ij,ij->i", block, block)[:, None]
        score[start : start + BLOCK] = np.exp(exponent, out=exponent) @ model.dual_coef_[0].astype(np.float32)
    return score + model.intercept_[0] > 0


def draw(gel: np.ndarray, fluid: np.ndarray, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return ``count`` random conformations, half from each array of (frames, lipids, atoms, 3), and their labels."""
    picked = []
    for run in (gel, fluid):
        frames, lipids = run.shape[:2]
        chosen = rng.choice(frames * lipids, min(count // 2, frames * lipids), replace=False)
        picked.append(run[np.divmod(chosen, lipids)])
    return np.concatenate(picked), np.repeat([False, True], list(map(len, picked)))


def best_threshold(gel: np.ndarray, fluid: np.ndarray) -> tuple[float, bool]:
    """Return the cut that best parts two equally likely samples of one number, and whether fluid lies above it.

    >>> best_threshold(np.array([5, 6, 9]), np.array([1, 2, 3]))
    (4.0, False)
    """
    values = np.unique(np.r_[gel.ravel(), fluid.ravel()])
    cuts = (values[1:] + values[:-1]) / 2
    lead = (
        np.searchsorted(np.sort(gel, None), cuts) / gel.size - np.searchsorted(np.sort(fluid, None), cuts) / fluid.size
    )
    best = np.abs(lead).argmax()
    return float(cuts[best]), bool(lead[best] > 0)
