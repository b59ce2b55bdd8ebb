"""Classifiers that look at a segment's neighbours round the ring."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.cryoem.contour import DEPTHS
from lipidlab.cryoem.segments import Segments
from lipidlab.jit import kernel
from lipidlab.neural import device, one_thread
from lipidlab.parallel import progress

WIDTH, STEPS = 40, (1, 1, 2, 4, 8, 1)  # channels, and how far round the ring each layer looks
BATCH = 32  # vesicles
# Smooth, orthonormal shapes across a profile. The first two are an offset and a slope, which a background could add.
_WAVES = np.cos(np.pi * np.outer(np.linspace(0, 1, len(DEPTHS)), np.arange(2, 30)))
BASIS = np.linalg.qr(np.c_[np.ones_like(DEPTHS), DEPTHS, _WAVES])[0][:, 2:].astype(np.float32)


@kernel
def _ring_posteriors(p_lo: np.ndarray, counts: np.ndarray, walls: float) -> np.ndarray:
    posterior, first = np.empty(len(p_lo)), 0
    for n in counts:
        p, switch = p_lo[first : first + n], min(walls / n, 0.5)
        weights = np.zeros((n, 2))
        for closing in range(2):  # fix the last segment's state, and the ring becomes a chain
            forward, backward = np.empty((n, 2)), np.zeros((n, 2))
            ld, lo, scale = 1.0 - closing, 0.0 + closing, 1.0
            for i in range(n):
                ld, lo = (ld + switch * (lo - ld)) * (1 - p[i]), (lo + switch * (ld - lo)) * p[i]
                scale = 1 / max(p[i], 1 - p[i])  # the same for both closings; it keeps the product in range
                ld, lo = ld * scale, lo * scale
                forward[i, 0], forward[i, 1] = ld, lo
            backward[n - 1, closing] = 1
            for i in range(n - 1, 0, -1):
                scale = 1 / max(p[i], 1 - p[i])
                ld, lo = backward[i, 0] * (1 - p[i]) * scale, backward[i, 1] * p[i] * scale
                backward[i - 1, 0], backward[i - 1, 1] = ld + switch * (lo - ld), lo + switch * (ld - lo)
            weights += forward * backward
        posterior[first : first + n] = weights[:, 1] / weights.sum(axis=1)
        first += n
    return posterior


def hidden_markov(segments: Segments, p_lo: np.ndarray, walls: float = 2.0) -> np.ndarray:
    """Smooth single segments' probabilities of Lo with a circular two-state chain that expects so many domain walls."""
    return _ring_posteriors(np.clip(p_lo, 0.02, 0.98).astype(float), segments.counts, float(walls))


def shapes(segments: Segments) -> tuple[np.ndarray, np.ndarray]:
    """Return each profile's coefficients in ``BASIS``, and the size of each vesicle's mean coefficients."""
    coefficients = segments.profiles @ BASIS
    return coefficients, np.linalg.norm(segments.per_vesicle(coefficients), axis=1) + 1e-30


def normalised(segments: Segments) -> Segments:
    """Return the segments smoothed, and with no trace of the image's gain, offset or gradient."""
    coefficients, sizes = shapes(segments)
    return replace(segments, profiles=(coefficients / sizes[segments.vesicle, None]).astype(np.float32) @ BASIS.T)


@dataclass(frozen=True)
class RingNetwork:
    """A circular convolutional network. With no ``scale`` it divides each vesicle by its own signal."""

    layers: Any
    scale: float | None
    radii: tuple[float, float]

    def _inputs(self, segments: Segments) -> tuple[Any, ...]:
        import torch

        coefficients, sizes = shapes(segments)
        scaled = 3 * coefficients / (self.scale or sizes[segments.vesicle, None])
        features = np.c_[scaled, 2 * np.log(np.clip(segments.radius, *self.radii) / 250)].astype(np.float32)
        around = np.array([[segments.neighbour(side * step) for side in (-1, 1)] for step in STEPS])
        return tuple(torch.from_numpy(array).to(device()) for array in (features, around, segments.vesicle))

    def _logits(self, features: Any, around: Any, vesicle: Any) -> Any:
        import torch

        counts = torch.bincount(vesicle)[:, None]
        hidden = self.layers["in"](features)
        for (before, after), local, whole in zip(around, self.layers["local"], self.layers["whole"], strict=True):
            beside = hidden.index_select(0, before) + hidden.index_select(0, after)  # a sum: no way round is special
            mean = hidden.new_zeros(len(counts), WIDTH).index_add(0, vesicle, hidden) / counts
            hidden = hidden + (local(torch.cat([hidden, beside / 2], 1)) + whole(mean).index_select(0, vesicle)).relu()
        return self.layers["out"](hidden)[:, 0]

    def predict(self, segments: Segments) -> np.ndarray:
        """Return each segment's share of Lo, from 0 to 1."""
        import torch

        with torch.no_grad():
            return self._logits(*self._inputs(segments)).sigmoid().cpu().numpy()


@cached
@one_thread()
def train_ring(segments: Segments, invariant: bool = False, epochs: int = 12, seed: int = 0) -> RingNetwork:
    """Train on mixed vesicles to give each segment's true ordered character. ``invariant`` makes it ignore gain."""
    import torch
    from torch import nn

    rng = checks.generator(seed)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        layers = nn.ModuleDict(
            {
                "in": nn.Linear(BASIS.shape[1] + 1, WIDTH),
                "local": nn.ModuleList(nn.Linear(2 * WIDTH, WIDTH) for _ in STEPS),
                "whole": nn.ModuleList(nn.Linear(WIDTH, WIDTH, bias=False) for _ in STEPS),
                "out": nn.Linear(WIDTH, 1),
            }
        ).to(device())
    scale = None if invariant else float(shapes(segments)[1].mean())
    network = RingNetwork(layers, scale, (segments.radius.min(), segments.radius.max()))
    features, around, vesicle = network._inputs(segments)
    targets = torch.tensor(segments.character, dtype=torch.float32, device=device())
    cuts = np.append(0, np.cumsum(segments.counts))[[*range(0, len(segments.counts), BATCH), -1]].tolist()
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.006, total_steps=epochs * (len(cuts) - 1) + 1)
    for _ in progress(range(epochs), "training"):
        for batch in rng.permutation(len(cuts) - 1):
            rows = slice(cuts[batch], cuts[batch + 1])
            logits = network._logits(
                features[rows], around[..., rows] - rows.start, vesicle[rows] - vesicle[rows.start]
            )
            loss = nn.functional.binary_cross_entropy_with_logits(logits, targets[rows])
            optimiser.zero_grad()
            (loss + (logits.sigmoid() - targets[rows]).abs().mean()).backward()
            optimiser.step()
            schedule.step()
    return network
