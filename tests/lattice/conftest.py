import itertools

import numpy as np
import pytest


def literal_energy(model, spins):
    """Eq. 1 for a stack of lattices, site by site, sharing no code with the package."""
    n, total = spins.shape[-1], 0.0
    for y, x in itertools.product(range(n), repeat=2):
        s = spins[:, y, x].astype(float)
        total = total + model.H * s + model.delta * s**2
        for dy, dx in ((0, 1), (1, 0)):
            t, u = spins[:, (y + dy) % n, (x + dx) % n], spins[:, (y + 2 * dy) % n, (x + 2 * dx) % n]
            total = total - s * t - model.K * s**2 * t**2 + model.L * s * (1 - t**2) * u
    return total


@pytest.fixture(scope="session")
def energy():
    return literal_energy


@pytest.fixture(scope="session")
def enumerate_states():
    """Every state of the free sites, and its Boltzmann probability."""

    def enumerate_(model, pinned, pinned_to=1):
        free = np.flatnonzero(~pinned)
        states = np.tile(np.broadcast_to(pinned_to, pinned.shape).astype(np.int8).ravel(), (3 ** len(free), 1))
        states[:, free] = list(itertools.product((-1, 0, 1), repeat=len(free)))
        states = states.reshape(-1, *pinned.shape)
        energies = literal_energy(model, states)
        weights = np.exp(-(energies - energies.min()) / model.T)
        return states, weights / weights.sum()

    return enumerate_
