"""The kinase's free energy at every distance: step by step as in the paper, or all at once."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.lattice.binding import BLOCKS, pace, work
from lipidlab.lattice.chains import Chains, check_memory
from lipidlab.lattice.model import STENCIL, WHITE, Model
from lipidlab.lattice.receptors import in_box
from lipidlab.parallel import progress


@cached
def white_probability(
    model: Model,
    receptors: ArrayLike | None = None,
    *,
    box: int = 50,
    chains: int = 64,
    sweeps: int = 20_000,
    seed: int | Sequence[int] = 0,
) -> np.ndarray:
    """Return each chain's share of time that each site is white, with no kinase: shape (chains, box, box).

    Pinning a site white costs exactly −kT ln P(white), so −ln of the mean is the kinase's whole landscape. Chains
    start white and random in turn: compare the even ones with the odd before you trust it.
    """
    run = Chains(model, box, chains, start=["white", "random"], pinned=in_box(receptors, box), seed=seed)
    blocks = []
    for _ in progress(range(2 * BLOCKS), "landscape"):
        run.mirror()
        blocks.append(run.average(*pace(sweeps / (2 * BLOCKS)), lambda spins: spins == WHITE))
    return np.mean(blocks[2 * BLOCKS // 3 :], axis=0)  # the first third is for settling


@cached
def jarzynski_profile(
    model: Model,
    receptors: ArrayLike | None = None,
    *,
    box: int = 200,
    distance: int = 95,
    chains: int = 4,
    sweeps: int = 50_000,
    seed: int | Sequence[int] = 0,
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Move the kinase out along a row, one site at a time, and add up each step's −ln⟨exp(−work)⟩.

    Every step has its own ``chains``, which start random as the paper's do.
    Returns the profile relative to its far end (columns distance, energy, error),
    and a snapshot and a time-averaged image of the last step.
    """
    mask, centre = in_box(receptors, box), box // 2
    checks.whole("distance", distance, 1, box - centre - 1)
    checks.whole("chains", chains, 2)
    check_memory(distance * chains, box)
    if mask[centre, centre : centre + distance + 1].any():
        raise ValueError("A receptor lies in the kinase's path, the row to the right of the mask's centre.")
    # The receptors move away instead of the kinase, so that every chain is watched at the same sites.
    pinned = np.repeat([np.roll(mask, -step, axis=1) for step in range(distance)], chains, axis=0)
    pinned[:, centre, centre] = True
    run = Chains(model, box, distance * chains, pinned=pinned, seed=seed)
    rows, columns = (np.array([STENCIL, np.add(STENCIL, (0, 1))]).transpose(2, 0, 1) + centre) % box
    interval = 3  # the rare, low works that rule the average are brief
    factors, images = [], []
    for _ in progress(range(2 * BLOCKS), "stepping"):
        run.mirror()
        film = run.observe(lambda spins: spins[:, rows, columns], max(1, sweeps // (2 * BLOCKS * interval)), interval)
        here, there = film[:, :, 0], film[:, :, 1]
        leaving = work(model, here, there[..., 0])
        # The lipid is now where the kinase was: one site to the left of the next site, and in a box of 3, two right.
        there[..., (rows[1] == centre) & (columns[1] == centre)] = there[..., :1]
        factors.append(np.exp(-leaving - work(model, there, WHITE)).mean(axis=1))
        images.append(np.roll(run.spins[-chains:], distance - 1, axis=2))
    settled = 2 * BLOCKS // 3
    steps = np.mean(factors[settled:], axis=0).reshape(distance, chains)
    rise, variance = -np.log(steps.mean(axis=1)), steps.var(axis=1, ddof=1) / chains / steps.mean(axis=1) ** 2
    energy, variance = (np.append(np.cumsum(x[::-1])[::-1], 0) for x in (-rise, variance))
    profile = pd.DataFrame({"distance": range(distance + 1), "energy": energy, "error": np.sqrt(variance)})
    return profile, images[-1][0], np.mean(images[settled:], axis=(0, 1))
