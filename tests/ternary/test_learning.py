import itertools

import numpy as np
import pytest
from sklearn.model_selection import RepeatedKFold

from lipidlab import ternary
from lipidlab.ternary import classifiers, network, taguchi
from lipidlab.ternary.melting import MeltingModel


def test_l25_is_orthogonal():
    for first, second in itertools.combinations(taguchi.l25().T, 2):
        assert sorted(zip(first, second, strict=True)) == list(itertools.product(range(5), repeat=2))


def test_signal_to_noise_finds_the_factor_that_matters():
    accuracy = 0.5 + 0.1 * taguchi.l25()[:, 3]
    signal = taguchi.signal_to_noise(accuracy)
    assert signal[:, 3] == pytest.approx(20 * np.log10([0.5, 0.6, 0.7, 0.8, 0.9]))
    assert np.ptp(np.delete(signal, 3, axis=1)) < 1e-12


def test_smote_grows_only_the_rarest_class_between_its_members():
    x, y = np.r_[np.arange(10), np.arange(100, 1100)][:, None] * 1.0, np.repeat([2, 0, 1], [10, 300, 700])
    new_x, new_y = classifiers.smote(x, y, 500, 400, 1, np.random.default_rng(0))
    assert ((new_y == 2).sum(), (new_y != 2).sum()) == (60, 200)
    assert new_x[new_y == 2].max() <= 9
    assert (new_x[new_y == 2] % 1 != 0).sum() == 50


def test_the_nearest_diagram_is_copied():
    known = [classifiers.examples(r, 20) for r in ternary.diagram_data()]
    asked = classifiers.inputs(classifiers.features("DPPC", "DOPC", 27, ternary.grid(20)))
    assert (classifiers.copy_nearest(known, asked) == known[4][1]).all()


def test_a_linear_network_finds_a_linear_rule_and_never_reads_its_test_targets():
    x = np.random.default_rng(0).random((60, 3))
    tm, roles, shapes = x @ [30, -20, 5], network.splits(60, 1), [network.Shape((3, 2), "identity")]
    guess = network.train(x, tm, roles, shapes)
    assert np.abs(guess - tm).max() < 0.1
    assert (network.train(x, np.where(roles[0] == 2, 999, tm), roles, shapes) == guess).all()


def test_the_gaussian_process_halves_the_networks_error_and_is_calibrated():
    data = ternary.melting_data()
    tm, roles, predicted = data.tm.to_numpy(), np.zeros((20, len(data)), int), np.zeros((2, 20, len(data)))
    for i, (kept, held) in enumerate(RepeatedKFold(n_splits=5, n_repeats=4, random_state=1).split(tm)):
        predicted[:, i, held] = MeltingModel().fit(data.lipid[kept], tm[kept]).predict(data.lipid[held])
        roles[i, held], roles[i, kept[i % 5 :: 5]] = 2, 1
    mean, sigma = predicted[:, roles == 2]
    perceptron = network.train(network.inputs(data.lipid), tm, roles)[roles == 2]
    tm = np.broadcast_to(tm, roles.shape)[roles == 2]
    assert np.linalg.norm(mean - tm) < np.linalg.norm(perceptron - tm) / 2
    assert 0.7 < np.std((mean - tm) / sigma) < 1.4


@pytest.mark.parametrize("unlike", ["18:1(6Z) PC", "18:1(13Z) PC", "6:0 PC", "18:2 PC", "16:0-2:0 PC"])
def test_the_error_grows_for_a_lipid_unlike_the_data(unlike):
    assert ternary.melting_temperature(unlike).error > 2.5 * ternary.melting_temperature("DOPC").error
