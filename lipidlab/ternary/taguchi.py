"""Taguchi's way to tune five settings of five levels in 25 experiments instead of 3,125."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lipidlab.cache import cached
from lipidlab.parallel import parallel_map
from lipidlab.ternary.classifiers import SVM, Examples, Forest, learn

RESAMPLING = {"OS": (100, 200, 300, 400, 500), "US": (100, 200, 300, 400, 500), "NN": (1, 5, 10, 15, 20)}
LEVELS = {  # the paper's Table 3
    Forest: pd.DataFrame(RESAMPLING | {"NV": (3, 4, 5, 6, 7), "NT": (100, 250, 500, 750, 1000)}),
    SVM: pd.DataFrame(RESAMPLING | {"Cost": 2.0 ** np.arange(-3, 6, 2), "Gamma": 2.0 ** np.arange(-9, 0, 2)}),
}


def l25() -> np.ndarray:
    """Return 25 rows of five levels (0 to 4), in which any two columns hold every pair of levels once."""
    a, b = np.divmod(np.arange(25), 5)
    return np.column_stack([a, *((b + k * a) % 5 for k in range(4))])


def experiments(method: type[Forest | SVM], tree_share: float = 1) -> list[Forest | SVM]:
    """Return the 25 settings. ``tree_share`` thins every forest."""
    levels = LEVELS[method]
    chosen = [method(*(levels[name][i].item() for name, i in zip(levels, row, strict=True))) for row in l25()]
    return [replace(m, NT=max(round(m.NT * tree_share), 1)) if isinstance(m, Forest) else m for m in chosen]


@cached
def cross_validate(methods: Sequence[Forest | SVM], diagrams: Sequence[Examples], seed: int = 0) -> np.ndarray:
    """Return each method's accuracy (rows) on each diagram (columns), when trained on the others."""

    def accuracy(job: tuple[int, int]) -> float:
        row, fold = job
        others = [diagram for i, diagram in enumerate(diagrams) if i != fold]
        own_seed = int(np.random.SeedSequence([seed, *job]).generate_state(1)[0])
        return float(np.mean(learn(methods[row], others, diagrams[fold][0], own_seed) == diagrams[fold][1]))

    shape = len(methods), len(diagrams)
    return np.reshape(parallel_map(accuracy, np.ndindex(shape), "tuning"), shape)


def signal_to_noise(accuracy: np.ndarray) -> np.ndarray:
    """Return the paper's Eq. 2 (dB) for each level (rows) and factor (columns), from the 25 mean accuracies."""
    at_level = l25() == np.arange(5)[:, None, None]
    return -10 * np.log10((at_level / accuracy[:, None] ** 2).sum(axis=1) / 5)
