import numpy as np
import pytest

from lipidlab.lattice import Model, blume_capel_boundary, structure


@pytest.mark.parametrize("row", [0, 2])
def test_binder_crossings_find_the_published_blume_capel_line(row):
    point = blume_capel_boundary().iloc[row]
    assert structure.critical_temperature(Model(1.5, point.delta), sweeps=10_000).value == pytest.approx(
        point["T"], abs=0.025
    )


def test_the_structure_factor_of_stripes_peaks_at_their_wavenumber():
    stripes = np.tile(np.repeat([1, -1], 3), (30, 5)).astype(np.int8)
    assert structure.structure_factor(stripes[None])[0].argmax() == 5


def test_the_expansion_recovers_its_coefficients():
    k2 = 2 - 2 * np.cos(2 * np.pi * np.arange(16) / 30)
    assert structure.expansion(1 / (0.3 - 0.2 * k2 + 0.4 * k2**2), 30) == pytest.approx([0.3, -0.2, 0.4])


def test_correlations_of_a_hot_ising_model_follow_the_series():
    G, _ = structure.white_correlation(Model.ising(10), size=40, snapshots=2000, sweeps=100)
    v = np.tanh(0.1)
    assert G.G[0] == pytest.approx(2, abs=0.01)
    assert G.G[1] == pytest.approx(1 + v + 2 * v**3, abs=4 * G.error[1])
    assert G.G[10] == pytest.approx(1, abs=4 * G.error[10])
