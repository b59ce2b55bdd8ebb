import numpy as np
import pytest
import torch

from lipidlab.lattice import Diagram, Model, Plane, labels, network, quench
from lipidlab.lattice.convnet import train_convnet
from lipidlab.lattice.diagram import edge
from lipidlab.lattice.images import Images


@pytest.fixture(scope="module")
def three_classes():
    return quench([Model(1.0), Model(5.0), Model(0.5, 8)], size=10, samples=60, sweeps=300), np.arange(3)


def test_a_step_by_hand_equals_autograd():
    generator = torch.Generator().manual_seed(0)
    shapes = [((2, i, o), (2, 1, o)) for i, o in ((5, 4), (4, 4), (4, 3))]
    layers = [tuple(torch.randn(shape, generator=generator) for shape in pair) for pair in shapes]
    inputs, targets = torch.randn((2, 6, 5), generator=generator), torch.eye(3).repeat(2, 2, 1)
    leaves = [tuple(t.clone().requires_grad_() for t in layer) for layer in layers]
    signal = inputs
    for weights, biases in leaves:
        signal = torch.sigmoid(signal @ weights + biases)
    (torch.nn.functional.binary_cross_entropy(signal, targets, reduction="sum") / 6).backward()
    network.descend(layers, inputs, targets, rate=0.3, decay=0.9)
    for (weights, biases), (w, b) in zip(layers, leaves, strict=True):
        assert torch.allclose(weights, 0.9 * w - 0.3 * w.grad, atol=1e-5)
        assert torch.allclose(biases, b - 0.3 * b.grad, atol=1e-5)


def test_the_ensemble_learns_held_out_chains(three_classes):
    images, classes = three_classes
    ensemble = network.train(images.averaged[:2, :40], classes[:2], 0.3, members=3, epochs=60)
    assert network.accuracy(ensemble, images.averaged[:2, 40:], classes[:2]).value > 0.95
    assert not np.allclose(*ensemble.layers[0][0][:2])


def test_the_convolutional_network_respects_every_symmetry(three_classes):
    images, classes = three_classes
    net = train_convnet(images[:, :40], classes, 3, epochs=40)
    test = images[:, 40:]
    outputs = net.outputs(test)
    assert (outputs.argmax(-1) == classes[:, None]).mean() > 0.95
    for move in (
        np.negative,
        lambda a: np.roll(a, (3, 7), (2, 3)),
        lambda a: np.rot90(a, 1, (2, 3)),
        lambda a: a[..., ::-1],
    ):
        assert net.outputs(Images(move(test.snapshots), move(test.sums))) == pytest.approx(outputs, abs=1e-4)


def test_the_rules_agree_with_the_training_points():
    points = labels.training_points()
    images = quench(list(map(Plane().at, points.delta, points["T"])), samples=4, sweeps=2000)
    ruled = np.take(labels.CLASSES, labels.rule_labels(labels.order_parameters(images)))
    points["agreement"] = (ruled == points.phase.to_numpy()[:, None]).mean(axis=1)
    assert len(points) == 156
    assert points.groupby("phase").agreement.mean().min() > 0.9


def test_a_diagram_votes_as_the_paper_does():
    outputs = np.zeros((4, 2, 6))
    outputs[:, :, 2], outputs[3, 0, 5] = 0.2, 1.0
    diagram = Diagram(Plane(grid=2), outputs)
    assert diagram.phases.tolist() == [[2, 2], [2, 5]]
    assert diagram.confidence[1, 1] == pytest.approx(0.5 / 0.7)
    assert diagram.share("gray") == 0.25


def test_an_edge_ignores_a_stray_point():
    outputs = np.eye(2)[[0, 0, 0, 0, 1, 1, 0, 1, 1]][:, None]
    assert edge(np.arange(9.0), outputs, 0).value == 3.5


@pytest.mark.parametrize("bad", [{"grid": 10**5}, {"T_range": (0, 3)}, {"delta_range": (3, 1)}])
def test_impossible_planes_are_refused(bad):
    with pytest.raises(ValueError, match="must be"):
        Plane(**bad)
