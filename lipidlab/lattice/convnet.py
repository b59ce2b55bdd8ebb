"""A small convolutional network whose answer cannot change under the lattice's symmetries.

Periodic filters and a mean over sites take care of shifts. Filters that give one weight to all sites at one distance
take care of rotations and reflections. Filters on σ have no bias and are followed by an absolute value, which takes
care of exchanging black and white.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.lattice.images import FRAMES, Images
from lipidlab.neural import device, one_thread
from lipidlab.parallel import progress

SHELLS = np.unique(np.add.outer(*[np.arange(-2, 3) ** 2] * 2), return_inverse=True)[1].reshape(5, 5)  # six distances
ODD, EVEN, HIDDEN = 10, 6, 48  # filters on σ, filters on σ², and units after the mean
BATCH = 64


def _pool(weights: dict[str, Any], images: Any) -> Any:
    """Filter (samples, 2, size, size) images, a snapshot and an average each, and take the mean over sites."""
    import torch
    from torch.nn.functional import conv2d, pad

    wrapped = pad(images, (2, 2, 2, 2), "circular").contiguous(memory_format=torch.channels_last)
    odd = conv2d(wrapped, weights["odd"][..., SHELLS])
    even = conv2d(wrapped**2, weights["even"][..., SHELLS], weights["even_bias"])
    means = (odd.abs().mean((2, 3)), even.relu().mean((2, 3)), images.mean((2, 3)).abs(), (images**2).mean((2, 3)))
    return torch.cat(means, dim=1)


def _decide(weights: dict[str, Any], standardised: Any) -> Any:
    hidden = (standardised @ weights["first"] + weights["first_bias"]).relu()
    return (hidden @ weights["second"] + weights["second_bias"]).relu() @ weights["last"] + weights["last_bias"]


def _tensor(images: Images) -> Any:
    import torch

    both = np.stack([images.snapshots, images.sums / np.float32(FRAMES)], axis=2)
    return torch.from_numpy(both.reshape(-1, *both.shape[2:])).to(device())


@dataclass(frozen=True)
class ConvNet:
    """A trained network. It reads lattices of any size."""

    weights: dict[str, np.ndarray]

    def outputs(self, images: Images) -> np.ndarray:
        """Return each sample's probability of each class, in shape (state points, samples, classes)."""
        import torch

        weights = {name: torch.from_numpy(array).to(device()) for name, array in self.weights.items()}
        pooled = torch.cat([_pool(weights, batch) for batch in _tensor(images).split(256)])
        scores = _decide(weights, (pooled - weights["mean"]) / (weights["variance"] + 1e-5).sqrt())
        return scores.softmax(dim=1).cpu().numpy().reshape(*images.snapshots.shape[:2], -1)


@cached
@one_thread()
def train_convnet(
    images: Images, labels: np.ndarray, classes: int, epochs: int = 15, seed: int | Sequence[int] = 0
) -> ConvNet:
    """Train with Adam on one class number per state point."""
    import torch
    from torch.nn.functional import batch_norm, cross_entropy

    rng, pooled = checks.generator(seed), ODD + EVEN + 4
    shapes = {
        "odd": (ODD, 2, 6),
        "even": (EVEN, 2, 6),
        "first": (pooled, HIDDEN),
        "second": (HIDDEN, HIDDEN),
        "last": (HIDDEN, classes),
    }
    start = {name: rng.normal(0, 0.2, shape) for name, shape in shapes.items()}
    for name in ("odd", "even"):
        start[name] /= np.bincount(SHELLS.ravel()) ** 0.5
    start |= {
        f"{name}_bias": np.zeros(n)
        for name, n in (("even", EVEN), ("first", HIDDEN), ("second", HIDDEN), ("last", classes))
    }
    weights = {
        name: torch.tensor(w, dtype=torch.float32, device=device(), requires_grad=True) for name, w in start.items()
    }
    running = {"mean": torch.zeros(pooled, device=device()), "variance": torch.ones(pooled, device=device())}

    inputs = _tensor(images)
    targets = torch.from_numpy(np.repeat(labels, images.snapshots.shape[1])).to(device())
    steps = max(1, len(inputs) // BATCH)
    optimiser = torch.optim.Adam(weights.values())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=epochs * steps)
    for _ in progress(range(epochs), "training"):
        for chosen in np.array_split(rng.permutation(len(inputs)), steps):
            standardised = batch_norm(
                _pool(weights, inputs[chosen]), running["mean"], running["variance"], training=True
            )
            optimiser.zero_grad()
            cross_entropy(_decide(weights, standardised), targets[chosen]).backward()
            optimiser.step()
            schedule.step()
    return ConvNet({name: tensor.detach().cpu().numpy() for name, tensor in (weights | running).items()})
