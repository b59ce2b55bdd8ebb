import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipidlab.lattice import Model
from lipidlab.lattice.binding import around_centre, work

coupling = st.floats(-8, 8)
models = st.builds(Model, T=st.floats(0.1, 5), delta=coupling, H=coupling, K=coupling, L=coupling)


@given(models, st.integers(3, 7), st.integers(0, 999))
def test_energy_is_eq_1(energy, model, size, seed):
    spins = np.random.default_rng(seed).integers(-1, 2, (5, size, size))
    assert model.energy(spins) == pytest.approx(energy(model, spins), abs=1e-9)


@given(models, st.integers(3, 7), st.integers(-1, 1), st.integers(0, 999))
def test_a_local_change_equals_the_change_in_total_energy(model, size, new, seed):
    before = np.random.default_rng(seed).integers(-1, 2, (20, size, size), np.int8)
    after = before.copy()
    after[:, size // 2, size // 2] = new
    change = (model.energy(after) - model.energy(before)) / model.T
    assert work(model, around_centre(before), new) == pytest.approx(change, abs=1e-8)


def test_the_ising_model_counts_only_bonds_and_field():
    assert Model.ising(2, H=0.5).energy(np.ones((4, 4))) == -32 + 8
    assert Model.ising(2).energy(np.eye(4)) == math.inf


@pytest.mark.parametrize(
    "bad", [{"T": 0}, {"T": -1}, {"T": math.nan}, {"T": "1"}, {"T": 1, "K": math.nan}, {"T": 1, "delta": math.inf}]
)
def test_impossible_state_points_are_refused(bad):
    with pytest.raises(ValueError, match="must be a number"):
        Model(**bad)


@pytest.mark.parametrize("spins", [np.ones(9), np.ones((2, 2)), np.full((3, 3), 2), np.full((3, 3), 0.5)])
def test_energy_refuses_what_is_not_a_lattice(spins):
    with pytest.raises(ValueError, match=r"at least 3|must be -1"):
        Model(1).energy(spins)
