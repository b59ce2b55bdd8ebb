"""The two-state model on the graph of neighbours: E = -J Σ s s' - h Σ s in kT, with s = +1 for fluid and -1 for gel.

``states`` is Boolean (frames, lipids), and ``links`` has rows of frame, lipid and neighbour, in both orders.
"""

import numpy as np
from scipy.special import expit

from lipidlab import checks
from lipidlab.jit import kernel


def surroundings(states: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Return each lipid's numbers of gel and of fluid neighbours: (2, frames, lipids)."""
    frame, lipid, other = links.T
    where = np.ravel_multi_index((states[frame, other], frame, lipid), (2, *states.shape))
    return np.bincount(where, minlength=2 * states.size).reshape(2, *states.shape)


def fit(states: np.ndarray, gel: np.ndarray, fluid: np.ndarray) -> np.ndarray:
    """Return J and h, given ``surroundings``. A lipid's log odds of being fluid are 2 (J (fluid - gel) + h).

    This is Besag's pseudo-likelihood: a logistic regression, here solved by Newton's method.
    """
    excess, which = np.unique(fluid - gel, return_inverse=True)
    total, are_fluid = np.bincount(which.ravel()), np.bincount(which.ravel(), states.ravel())
    design, found = 2 * np.c_[excess, np.ones(len(excess))], np.zeros(2)
    for _ in range(30):  # a slight pull to zero keeps the answer finite if all states are alike
        p = expit(design @ found)
        curvature = (design.T * total * p * (1 - p)) @ design + 0.01 * np.eye(2)
        found += np.linalg.solve(curvature, design.T @ (are_fluid - total * p) - 0.01 * found)
    return found


def simulate(
    J: float, h: float, links: np.ndarray, shape: tuple[int, int], sweeps: int = 100, seed: int = 0
) -> np.ndarray:
    """Return states drawn from the model, independently on each frame's graph."""
    site, other = links[:, 0] * shape[1] + links[:, 1:].T
    order = np.argsort(site, kind="stable")
    starts = np.searchsorted(site[order], np.arange(shape[0] * shape[1] + 1))
    rng = checks.generator(seed)
    spins = rng.choice([-1, 1], len(starts) - 1)
    for _ in range(sweeps):
        _sweep(spins, starts, other[order], float(J), rng.logistic(h, 0.5, len(spins)))
    return spins.reshape(shape) > 0


@kernel
def _sweep(spins: np.ndarray, starts: np.ndarray, others: np.ndarray, J: float, noisy_field: np.ndarray) -> None:
    for i in range(len(spins)):
        total = 0
        for k in range(starts[i], starts[i + 1]):
            total += spins[others[k]]
        spins[i] = 1 if J * total + noisy_field[i] > 0 else -1
