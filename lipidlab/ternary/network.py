"""The paper's multilayer perceptron for melting temperatures. Many small networks train at once, as one batch."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.neural import in_shares
from lipidlab.ternary.names import Lipid

TRANSFERS = ("identity", "logistic", "tanh")
CATEGORIES = {"BT": (1, 2), "ChT": (0, 1), "ST": (0, 1, 2), "HCh": (0, -1)}
RATE, MOMENTUM = 0.1, 0.9


@dataclass(frozen=True)
class Shape:
    """A network's hidden layers. The defaults are the paper's choice."""

    widths: tuple[int, ...] = (4, 2)
    transfer: str = "tanh"


def all_shapes() -> list[Shape]:
    """Return the paper's search: two or three layers of 1 to 9 neurons, with each transfer function."""
    widths = [each for depth in (2, 3) for each in itertools.product(range(1, 10), repeat=depth)]
    return [Shape(*choice) for choice in itertools.product(widths, TRANSFERS)]


def inputs(lipids: Sequence[Lipid]) -> np.ndarray:
    """Return the eleven features, with each category as a dummy variable."""
    table = pd.DataFrame([lipid.features() for lipid in lipids])
    dummies = [table[name] == level for name, levels in CATEGORIES.items() for level in levels]
    return np.column_stack([table.drop(columns=list(CATEGORIES)), *dummies]).astype(float)


def splits(count: int, repeats: int, seed: int = 0) -> np.ndarray:
    """Return ``repeats`` random 70/15/15 splits as rows of 0 (training), 1 (validation) and 2 (test)."""
    held = round(0.15 * count)
    roles = np.repeat([0, 1, 2], [count - 2 * held, held, held])
    return checks.generator(seed).permuted(np.tile(roles, (repeats, 1)), axis=1)


@cached
def train(
    x: np.ndarray,
    tm: np.ndarray,
    roles: np.ndarray,
    shapes: Sequence[Shape] = (Shape(),),
    epochs: int = 2000,
    seed: int = 0,
) -> np.ndarray:
    """Train a network per row of ``roles`` or per shape, and return each one's predictions (°C) for every row of ``x``.

    Features and targets are scaled to the range of the training rows. Each network is kept as it was at its least
    error on the validation rows. Rows with any other role have no effect, and their ``tm`` is not read.
    """
    import torch

    count = max(len(roles), len(shapes))
    roles, shapes = np.broadcast_to(roles, (count, len(x))), list(shapes) * (count // len(shapes))
    both = np.c_[x, np.where((roles < 2).any(axis=0), tm, 0)]
    seen = np.where((roles == 0)[..., None], both, np.nan)
    least = np.nanmin(seen, axis=1, keepdims=True)
    span = np.nanmax(seen, axis=1, keepdims=True) - least
    scaled = torch.tensor(np.divide(both - least, span, out=np.zeros(seen.shape), where=span > 0), dtype=torch.float32)
    in_role = np.array([roles == 0, roles == 1])
    weights = torch.tensor(in_role / in_role.sum(axis=2, keepdims=True), dtype=torch.float32)

    predicted, rng = np.empty((count, len(x))), checks.generator(seed)
    kinds = [(len(shape.widths), shape.transfer) for shape in shapes]
    for kind in dict.fromkeys(kinds):
        batch = [i for i in range(count) if kinds[i] == kind]
        widths = np.array([(x.shape[1], *shapes[i].widths, 1) for i in batch])
        starts = [
            rng.uniform(-1, 1, (len(batch), fan_in.max() + 1, fan_out.max())) / np.sqrt(fan_in)[:, None, None]
            for fan_in, fan_out in itertools.pairwise(widths.T)
        ]
        descend = partial(_descend, scaled[batch], weights[:, batch], starts, widths, kind[1], epochs)
        predicted[batch] = np.concatenate(in_shares(descend, len(batch), most=250))
    return predicted * span[..., -1] + least[..., -1]


def _descend(
    data: Any, weights: Any, starts: list[np.ndarray], widths: np.ndarray, transfer: str, epochs: int, share: slice
) -> np.ndarray:
    """Descend with momentum on a share of the networks of one depth, padded with dead neurons to one width."""
    import torch

    data, (training, validation), layers, alive = data[share], weights[:, share], [], []
    for start, fan_out in zip(starts, widths[share, 1:].T, strict=True):
        parts = np.split(start[share], [1], 1)
        layers.append([torch.tensor(part, dtype=torch.float32, requires_grad=True) for part in parts])
        alive.append(torch.tensor(np.arange(start.shape[2]) < fan_out[:, None, None]).float())
    squash = {"identity": lambda z: z, "logistic": torch.sigmoid, "tanh": torch.tanh}[transfer]
    values = [value for layer in layers for value in layer]
    speeds = [torch.zeros_like(value) for value in values]
    features, target = data[..., :-1].contiguous(), data[..., -1]
    best, least = torch.zeros_like(target), torch.full((len(data),), torch.inf)
    for _ in range(epochs):
        signal = features
        for (bias, weight), mask in zip(layers[:-1], alive, strict=False):
            signal = squash(torch.baddbmm(bias, signal, weight)) * mask
        output = torch.baddbmm(layers[-1][0], signal, layers[-1][1])[..., 0]
        squares = (output - target) ** 2
        gradients = torch.autograd.grad((training * squares).sum() / 2, values)
        with torch.no_grad():
            error = (validation * squares).sum(dim=1)
            best, least = torch.where((error < least)[:, None], output, best), torch.fmin(error, least)
            for value, speed, gradient in zip(values, speeds, gradients, strict=True):
                value.sub_(speed.mul_(MOMENTUM).add_(gradient), alpha=RATE)
    return best.numpy()
