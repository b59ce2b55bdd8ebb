"""The paper's classifiers: ensembles of sigmoid networks with two hidden layers, trained side by side."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.estimate import Estimate
from lipidlab.lattice.images import Images
from lipidlab.lattice.labels import CLASSES
from lipidlab.neural import device, in_shares
from lipidlab.parallel import progress

HIDDEN = (100, 100)
REGULARISATION = 0.04
RATES_PER_SAMPLE = (0.003, 0.01, 0.03)  # times the batch size, the learning rates to try
SNAPSHOT_CLASSES = ("black/white", "structured", "fluid", "gray")
# One snapshot cannot tell a frozen pattern from a moving one, so three classes merge.
AS_SNAPSHOT_CLASS = np.array([SNAPSHOT_CLASSES.index(c if c in SNAPSHOT_CLASSES else "structured") for c in CLASSES])


@dataclass(frozen=True)
class Ensemble:
    """Trained networks. Each layer is (weights, biases), with the ensemble's members along the first axis."""

    layers: list[tuple[np.ndarray, np.ndarray]]

    def outputs(self, images: np.ndarray) -> np.ndarray:
        """Return the members' mean output, from 0 to 1 for each class, for images with any leading axes."""
        pixels = images.reshape(-1, images.shape[-2] * images.shape[-1])
        if pixels.shape[1] != self.layers[0][0].shape[1]:
            raise ValueError(f"The network reads images of {self.layers[0][0].shape[1]} sites, not {pixels.shape[1]}.")
        results = []
        for start in range(0, len(pixels), 2048):
            signal = pixels[start : start + 2048].astype(np.float32)
            for weights, biases in self.layers:
                signal = expit(signal @ weights + biases)
            results.append(signal.mean(axis=0))
        return np.concatenate(results).reshape(*images.shape[:-2], -1)


def descend(layers: list[tuple[Any, ...]], inputs: Any, targets: Any, rate: float, decay: float) -> None:
    """Take one step down the cross-entropy, in place. Autograd would store each gradient first."""
    signals = [inputs]
    for weights, biases in layers:
        signals.append(biases.baddbmm(signals[-1], weights).sigmoid_())
    error = (signals.pop() - targets) * (rate / inputs.shape[1])
    for depth, (weights, biases) in reversed(list(enumerate(layers))):
        signal, step = signals[depth], error
        if depth:
            error = error.bmm(weights.mT) * signal * (1 - signal)
        weights.baddbmm_(signal.mT, step, beta=decay, alpha=-1)
        biases -= step.sum(1, keepdim=True)


@cached
def train(
    images: np.ndarray,
    labels: np.ndarray,
    rate: float,
    *,
    members: int = 10,
    classes: int | None = None,
    epochs: int = 25,
    batch: int = 10,
    seed: int | Sequence[int] = 0,
) -> Ensemble:
    """Train by stochastic gradient descent. Each member has its own start and its own order of samples.

    ``images`` has shape (state points, samples, size, size), and ``labels`` one class number per state point.
    """
    import torch

    rng = checks.generator(seed)
    pixels = torch.tensor(images.reshape(-1, images[0, 0].size), dtype=torch.float32, device=device())
    targets = torch.eye(classes or labels.max() + 1)[np.repeat(labels, images.shape[1])].to(device())
    layers = [
        tuple(
            torch.tensor(rng.normal(0, rows**-0.5, (members, rows, width)), dtype=torch.float32, device=device())
            for rows in (inputs, 1)
        )
        for inputs, width in itertools.pairwise((pixels.shape[1], *HIDDEN, targets.shape[1]))
    ]

    def epoch(order: Any, share: slice) -> None:
        own = [(weights[share], biases[share]) for weights, biases in layers]
        for chosen in order[share].split(batch, dim=1):
            descend(own, pixels[chosen], targets[chosen], rate, 1 - rate * REGULARISATION / len(pixels))

    for _ in progress(range(epochs), "training"):
        order = torch.from_numpy(np.stack([rng.permutation(len(pixels)) for _ in range(members)])).to(device())
        in_shares(partial(epoch, order), members, most=5)
    return Ensemble([(weights.cpu().numpy(), biases.cpu().numpy()) for weights, biases in layers])


def accuracy(ensemble: Ensemble, images: np.ndarray, labels: np.ndarray) -> Estimate:
    """Return the share of images put in their state point's class."""
    return Estimate.of_mean(ensemble.outputs(images).argmax(-1) == labels[:, None])


def best_rate(
    training: np.ndarray, validation: np.ndarray, labels: np.ndarray, batch: int = 10, seed: int | Sequence[int] = 0
) -> float:
    """Return the learning rate with which a single network scores best on the validation images."""
    return max(
        (batch * rate for rate in RATES_PER_SAMPLE),
        key=lambda rate: (
            accuracy(train(training, labels, rate, members=1, batch=batch, seed=seed), validation, labels).value
        ),
    )


@dataclass(frozen=True)
class Classifier:
    """The paper's pair of ensembles: one reads averaged images, the other snapshots."""

    averaged: Ensemble
    snapshot: Ensemble

    def outputs(self, images: Images) -> np.ndarray:
        """Return one output per sample and class: gray from the snapshots, the rest from the averaged images."""
        outputs = self.averaged.outputs(images.averaged)
        outputs[..., CLASSES.index("gray")] = self.snapshot.outputs(images.snapshots)[
            ..., SNAPSHOT_CLASSES.index("gray")
        ]
        return outputs
