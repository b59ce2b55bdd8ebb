import joblib
import numpy as np
import pytest
import torch

from lipidlab import cryoem, neural, ternary
from lipidlab.cryoem.context import train_ring
from lipidlab.lattice import network as dense
from lipidlab.lattice.convnet import train_convnet
from lipidlab.lattice.images import Images
from lipidlab.ternary import network as melting

IMAGES = Images(*np.random.default_rng(0).integers(-1, 2, (2, 4, 35, 30, 30), dtype=np.int8))


def ensemble():
    return dense.train.__wrapped__(IMAGES.snapshots, np.arange(4), 0.1, epochs=2, batch=70).layers


def convolutional():
    return train_convnet.__wrapped__(IMAGES, np.arange(4), 4, epochs=2).weights


def search():
    data = ternary.melting_data()
    roles, shapes = melting.splits(len(data), 1), melting.all_shapes()
    return melting.train.__wrapped__(melting.inputs(data.lipid), data.tm.to_numpy(), roles, shapes, epochs=3)


def ring():
    segments = cryoem.dataset(np.full(32, 300.0), 0.5, cryoem.Microscope())
    return [weights.detach().numpy() for weights in train_ring.__wrapped__(segments, epochs=2).layers.parameters()]


@pytest.fixture(autouse=True)
def restore_threads():
    with neural.one_thread():
        yield


@pytest.mark.parametrize("train", [ensemble, convolutional, search, ring])
def test_training_gives_the_same_bits_on_any_number_of_cores(train, monkeypatch):
    results = set()
    for cores in (1, 2, 3):
        monkeypatch.setenv("LIPIDLAB_THREADS", str(cores))
        torch.set_num_threads(cores)
        results.add(joblib.hash(train()))
        assert torch.get_num_threads() == cores
    assert len(results) == 1


@pytest.mark.parametrize("most", [2, 5, 250])
def test_shares_hold_each_network_once_and_get_one_thread(most):
    torch.set_num_threads(2)
    for count in (1, 2, 3, 5, 6, 10, 11, 251, 729):
        shares = neural.in_shares(lambda share: (share, torch.get_num_threads()), count, most)
        assert [i for share, _ in shares for i in range(count)[share]] == list(range(count))
        assert all(0 < share.stop - share.start <= most and threads == 1 for share, threads in shares)
