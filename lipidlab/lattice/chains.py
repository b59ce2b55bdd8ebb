"""Metropolis chains: starting them, running them on all cores, and watching them."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lipidlab import checks
from lipidlab.lattice.batch import Batch
from lipidlab.lattice.kernel import FREE, weights_for
from lipidlab.lattice.model import BLACK, GRAY, WHITE, Model, as_spins, total_terms
from lipidlab.parallel import Needs, parallel_map, progress, threads

MAX_SITES = 2**30  # in all replicas together; a site takes about 3 bytes
MAX_REPLICAS = 10**7
ROUND = 2**22  # attempts per lane between returns to Python, a tenth of a second, so that Ctrl-C is heard
WORTH_SENDING = 10**7  # attempts in one batch's round, which then outlasts a trip to a cluster's worker
UNIFORM = {"black": BLACK, "gray": GRAY, "white": WHITE}

Start = str | Sequence[str] | np.ndarray
Observable = Callable[[np.ndarray], np.ndarray]


class Chains:
    """Independent Metropolis chains on periodic square lattices.

    An attempt picks a site at random and proposes one of its two other states, as in the paper. A sweep is one attempt
    per site; the paper's "sweep" is 100 of these. The same seed gives the same chains on any number of threads.

    Parameters
    ----------
    model
        One state point, or a sequence of them. Replicas of the first come first.
    size
        Sites along each side, from 3.
    replicas
        Chains per state point.
    start
        ``"random"``, ``"black"``, ``"gray"`` or ``"white"``; a list of these, which the chains take in turn; or spins
        of shape (size, size) or (chains, size, size).
    pinned
        A Boolean mask of either shape. Its sites never change.
    pinned_to
        Their state, or an array of states of either shape.
    seed
        A whole number, or a sequence of them.

    Examples
    --------
    >>> chains = Chains([Model(T=0.5, delta=8), Model(T=0.5, delta=-8)], size=8, start="white").run(200)
    >>> (chains.spins == 0).mean(axis=(1, 2)).round().tolist()
    [1.0, 0.0]
    """

    def __init__(
        self,
        model: Model | Sequence[Model],
        size: int = 30,
        replicas: int = 1,
        *,
        start: Start = "random",
        pinned: ArrayLike | None = None,
        pinned_to: ArrayLike = WHITE,
        seed: int | Sequence[int] = 0,
    ) -> None:
        models = [model] if isinstance(model, Model) else list(model)
        if not models or not all(isinstance(m, Model) for m in models):
            raise ValueError("model must be a lattice.Model, or a sequence of at least one.")
        checks.whole("size", size, 3)
        checks.whole("replicas", replicas, 1)
        self.size, self.count = int(size), len(models) * int(replicas)
        check_memory(self.count, self.size)
        starts, lanes, sites, self._rng = checks.generator(seed).spawn(4)

        self._width = 4 if self.count <= 4 * threads() else 32 if self.count <= 32 * threads() else 64
        self._couplings = np.repeat([m.couplings / m.T for m in models], replicas, axis=0)
        self._weights = weights_for(self._in_batches(self._couplings)).astype(np.float32)
        self._terms = 0b11 | 0b100 * any(m.H for m in models) | 0b11000 * any(m.K or m.L for m in models)
        batches = len(self._weights)
        states = lanes.integers(2**32, size=(batches, self._width // 4, 4), dtype=np.uint32)
        self._generators = states.transpose(0, 2, 1).copy()
        self._walkers = np.full((batches, 1), sites.integers(2**63), np.uint64)

        no_gray = np.repeat([m.is_ising for m in models], replicas)
        spins = self._starting(start, no_gray, starts)
        pins = np.full((1, self.size, self.size), FREE, np.int8)
        if pinned is not None:
            mask = self._per_chain("pinned", pinned)
            if not ((mask == 0) | (mask == 1)).all():
                raise ValueError("pinned must be a mask of True and False. Give the pinned states as pinned_to.")
            pins = np.where(mask, as_spins(self._per_chain("pinned_to", pinned_to)), np.int8(FREE))
            spins = np.where(pins == FREE, spins, pins)
        if (spins[no_gray] == GRAY).any():
            raise ValueError("The Ising model has no gray sites, so none can start gray or be pinned gray.")
        self._spins = self._lanes_last(spins)
        self._pins = self._spins if pinned is None else self._lanes_last(pins)  # never read where nothing is held
        self._held, self._free = (pins != FREE).any(axis=0), pins == FREE

    @property
    def spins(self) -> np.ndarray:
        """A copy of the present states: int8 of shape (chains, size, size)."""
        return self._spins.transpose(0, 3, 1, 2).copy().reshape(-1, self.size, self.size)[: self.count]

    def run(self, sweeps: int, label: str | None = None) -> "Chains":
        """Advance every chain by ``sweeps`` attempts per site."""
        checks.whole("sweeps", sweeps, 0)
        for length in self._rounds(sweeps, 1, label):
            self._each_batch(partial(Batch.advance, sweeps=length), length)
        return self

    def observe(self, of: Observable, frames: int, interval: int, label: str | None = None) -> np.ndarray:
        """Record ``of(spins)`` every ``interval`` sweeps, and return an array of shape (chains, frames, ...).

        ``of`` gets a few chains at a time, as (chains, size, size), and returns a value or an array for each.
        """
        return np.concatenate(list(self._watch(of, frames, interval, label, lambda film: np.stack(list(film), 1))), 1)

    def average(self, frames: int, interval: int, of: Observable = np.asarray, label: str | None = None) -> np.ndarray:
        """Return each chain's mean of ``of(spins)`` over time; by default, its time-averaged image."""
        return _total(self._watch(of, frames, interval, label, _total)) / frames

    def mirror(self) -> None:
        """Propose to exchange black and white on every free site, and accept by the Metropolis rule.

        Single-site moves almost never carry a separated membrane from one phase to the other. This move does.
        """
        spins = self.spins
        mirrored = np.where(self._free, -spins, spins)
        change = ((total_terms(mirrored) - total_terms(spins)) * self._couplings).sum(axis=1)
        accept = change <= self._rng.exponential(size=self.count)
        self._spins = self._lanes_last(np.where(accept[:, None, None], mirrored, spins))

    def _each_batch(self, function: Callable[[Batch], np.ndarray], sweeps: int) -> list[np.ndarray]:
        """Apply a function that advances a batch by so many sweeps to all of them, here or on a cluster."""
        state = zip(self._spins, self._pins, self._weights, self._generators, self._walkers, strict=True)
        batches = [Batch(*arrays, self._held, self._terms) for arrays in state]
        needs: Needs = "nothing" if sweeps * self.size**2 * self._width >= WORTH_SENDING else "this process"
        done = parallel_map(partial(Batch.after, function=function), batches, needs=needs)
        for i, (batch, _) in enumerate(done):
            self._spins[i], self._generators[i], self._walkers[i] = batch.spins, batch.generators, batch.walker
        return [result for _, result in done]

    def _rounds(self, steps: int, sweeps: int, label: str | None) -> Iterator[int]:
        """Split ``steps`` of so many sweeps into rounds."""
        length = max(1, ROUND // (sweeps * self.size**2))
        return (min(length, steps - done) for done in progress(range(0, steps, length), label))

    def _watch(
        self, of: Observable, frames: int, interval: int, label: str | None, reduce: Callable[..., np.ndarray]
    ) -> Iterator[np.ndarray]:
        checks.whole("frames", frames, 1)
        checks.whole("interval", interval, 1)
        for length in self._rounds(frames, interval, label):

            def film(batch: Batch, length: int = length) -> np.ndarray:
                return reduce(np.array(of(batch.advance(int(interval)))) for _ in range(length))

            yield np.concatenate(self._each_batch(film, length * interval))[: self.count]

    def _per_chain(self, name: str, values: ArrayLike) -> np.ndarray:
        shape = (self.count, self.size, self.size)
        if np.shape(values) not in ((), shape, shape[1:]):
            raise ValueError(f"{name} must have shape {shape[1:]} or {shape}, not {np.shape(values)}.")
        return np.broadcast_to(values, shape)

    def _starting(self, start: Start, no_gray: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if np.asarray(start).dtype.kind != "U":
            return as_spins(self._per_chain("start", start))
        names = np.resize(start, self.count)
        if unknown := set(np.unique(start).tolist()) - {"random", *UNIFORM}:
            raise ValueError(f"start must be 'random', 'black', 'gray', 'white' or spins, not {unknown.pop()!r}.")
        spins = rng.integers(-1, 2, (self.count, self.size, self.size), np.int8)
        spins[no_gray] = 2 * rng.integers(0, 2, (no_gray.sum(), self.size, self.size), np.int8) - 1
        for name, state in UNIFORM.items():
            spins[names == name] = state
        return spins

    def _in_batches(self, rows: np.ndarray) -> np.ndarray:
        """Group the chains by vector. Spare lanes repeat the first chains, and are never reported."""
        batches = math.ceil(self.count / self._width)
        return np.resize(rows, (batches, self._width, *rows.shape[1:]))

    def _lanes_last(self, lattices: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self._in_batches(lattices).transpose(0, 2, 3, 1), np.int8)


def check_memory(chains: int, size: int) -> None:
    """Refuse a request that would not fit in memory, before any is taken."""
    if chains > MAX_REPLICAS or max(chains, 4) * size**2 > MAX_SITES:
        raise ValueError(
            f"{chains:,} replicas of {size:,} × {size:,} sites are past the limit of {MAX_SITES:,} sites (about 4 GB) "
            f"or {MAX_REPLICAS:,} replicas. Ask for a smaller lattice, or for fewer replicas at a time."
        )


def _total(arrays: Iterator[np.ndarray]) -> np.ndarray:
    """Add arrays up in floating point, as they come."""
    total = next(arrays) + np.float32(0)
    for array in arrays:
        total += array
    return total


def sample(
    model: Model | Sequence[Model],
    size: int = 30,
    replicas: int = 64,
    sweeps: int = 10_000,
    seed: int | Sequence[int] = 0,
    *,
    start: Start = "random",
    pinned: ArrayLike | None = None,
    pinned_to: ArrayLike = WHITE,
) -> np.ndarray:
    """Return the lattices after ``sweeps`` attempts per site: int8 of shape (models × replicas, size, size).

    The other arguments are those of :class:`Chains`. From a random start this is the paper's quench, which need not
    be in equilibrium at low temperature.

    >>> sample(Model(T=1.35, delta=4.85, K=2, L=3), size=30, replicas=8, sweeps=100).shape
    (8, 30, 30)
    """
    chains = Chains(model, size, replicas, start=start, pinned=pinned, pinned_to=pinned_to, seed=seed)
    return chains.run(sweeps, "sampling").spins
