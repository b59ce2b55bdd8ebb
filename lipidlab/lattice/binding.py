"""The free energy of bringing a kinase, one white site, from far away to the middle of the receptors.

Bennett's method on the paper's two-box system (its Eq. 2). Energies are in kT, and a negative one attracts.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.estimate import Estimate
from lipidlab.lattice.chains import Chains, check_memory
from lipidlab.lattice.model import STENCIL, WHITE, Model, change_in_terms
from lipidlab.lattice.receptors import in_box
from lipidlab.parallel import progress

BLOCKS, FRAMES = 20, 50  # a measurement has so many blocks of about so many frames, each after a mirror move
SHORTEST = 1000  # sweeps
PAIRINGS = 4  # each frame of the large box meets so many frames of the small one
FEWEST_EXCHANGES = 100  # below so many accepted exchanges, the two states are taken not to overlap
STARTS = ("white", "gray", "random")


class NotConvergedError(ValueError):
    """The simulation cannot support a number."""


def pace(sweeps: float) -> tuple[int, int]:
    """Return the frames in a block of so many sweeps, and the sweeps between them. Closer frames would add little."""
    interval = max(5, round(sweeps / FRAMES))
    return max(1, round(sweeps / interval)), interval


def around_centre(spins: np.ndarray) -> np.ndarray:
    """Return the ``STENCIL`` of each lattice's central site, along the last axis."""
    rows, columns = (np.array(STENCIL).T + spins.shape[-1] // 2) % spins.shape[-1]
    return spins[:, rows, columns]


def work(model: Model, stencils: np.ndarray, new: ArrayLike) -> np.ndarray:
    """Return the energy, in kT, of changing the centre of each stencil to ``new``."""
    old, *around = np.moveaxis(stencils, -1, 0)
    terms = change_in_terms(old, np.asarray(new, np.int8), around)
    return np.asarray(sum(c / model.T * term for c, term in zip(model.couplings, terms, strict=True) if c))


def bennett(forward: np.ndarray, reverse: np.ndarray) -> tuple[float, np.ndarray]:
    """Solve Bennett's equation for its best constant C, from the works of both directions, shaped (chains, samples).

    Returns C and each chain's two mean acceptances, ⟨f(ΔU₁₂ − C)⟩ and ⟨f(ΔU₂₁ + C)⟩, with f the Fermi function. Then
    ΔF = C − ln(first / second), for any choice of chains.
    """
    shift = -0.5  # the paper's C
    for _ in range(20):
        accepted = np.stack([expit(shift - forward).mean(1), expit(-shift - reverse).mean(1)], axis=-1)
        step = free_energy(accepted.mean(axis=0))
        if abs(step) < 1e-3:
            return shift, accepted
        last, shift = shift, shift + float(np.clip(step, -5, 5))
    return last, accepted


def free_energy(pair: np.ndarray) -> float:
    """Return −ln of the ratio of two probabilities. One that was never seen gives a large number, not infinity."""
    return float(np.log(max(pair[1], 1e-30) / max(pair[0], 1e-30)))


class TwoBoxes:
    """The four lattices of the paper's Fig. 2c, for many chains: each box with and without the kinase."""

    def __init__(
        self,
        models: Sequence[Model],
        receptors: ArrayLike | None,
        box: int,
        far: int,
        chains: int,
        seed: int | Sequence[int],
    ) -> None:
        checks.whole("chains", chains, 2 * len(STARTS))
        checks.whole("far", far, 3, 1000)
        if not models or not all(isinstance(m, Model) for m in models):
            raise ValueError("Give the state point as a lattice.Model.")
        masks = in_box(receptors, box), np.zeros((far, far), bool)
        check_memory(2 * chains * len(models), max(box, far))
        self.models, self.starts = models, np.resize(STARTS, chains)
        start = [("black" if m.is_ising and s == "gray" else s) for m in models for s in [*self.starts, *self.starts]]
        self.boxes = []
        for mask, key in zip(masks, checks.generator(seed).integers(2**63, size=2).tolist(), strict=True):
            pinned = np.tile(mask, (len(models), 2, chains, 1, 1))
            pinned[:, 1, :, len(mask) // 2, len(mask) // 2] = True
            self.boxes.append(
                Chains(
                    models, len(mask), 2 * chains, start=start, pinned=np.concatenate(np.concatenate(pinned)), seed=key
                )
            )

    def settle(self, sweeps: int) -> "TwoBoxes":
        """Run without measuring."""
        for _ in progress(range(BLOCKS), "settling"):
            for box in self.boxes:
                box.run(sweeps // BLOCKS).mirror()
        return self

    def measure(self, sweeps: int) -> pd.DataFrame:
        """Run for about ``sweeps`` more sweeps, and return the table of :func:`binding_energies`."""
        films: list[list[np.ndarray]] = [[], []]
        frames, interval = pace(sweeps / BLOCKS)
        for _ in progress(range(BLOCKS), "binding"):
            for box, film in zip(self.boxes, films, strict=True):
                box.mirror()
                film.append(box.observe(around_centre, frames, interval))
        shape = (len(self.models), 2, len(self.starts), -1, len(STENCIL))
        near, far = (np.concatenate(film, axis=1).reshape(shape) for film in films)
        return pd.DataFrame(map(self._row, self.models, near, far))

    def _row(self, model: Model, near: np.ndarray, far: np.ndarray) -> dict[str, object]:
        def exchange(empty: np.ndarray, holder: np.ndarray) -> np.ndarray:
            """The work of moving the kinase from ``holder`` to ``empty``, and that site's lipid the other way."""
            partners = (np.roll(holder, i * holder.shape[1] // PAIRINGS, axis=1) for i in range(PAIRINGS))
            arriving = work(model, empty, WHITE)
            return np.concatenate([arriving + work(model, partner, empty[..., 0]) for partner in partners], axis=1)

        shift, accepted = bennett(exchange(near[0], far[1]), exchange(far[0], near[1]))
        white = np.stack([(box[0, ..., 0] == WHITE).mean(axis=1) for box in (near, far)], axis=-1)
        total, ratio = Estimate.jackknife(free_energy, accepted), Estimate.jackknife(free_energy, white)
        by_start = sorted((Estimate.jackknife(free_energy, accepted[self.starts == s]) for s in STARTS), key=float)
        gap, problem = by_start[-1].value - by_start[0].value, ""
        # Few chains give noisy errors, so a gap must be large by the groups' own errors and by the pooled one.
        if accepted.sum(axis=0).min() * near.shape[2] < FEWEST_EXCHANGES:
            problem = "the two states do not overlap: the kinase can hardly ever trade places with a lipid"
        elif gap > max(0.1, 4 * np.hypot(by_start[0].error, by_start[-1].error), 2.5 * total.error):
            problem = f"chains from different starts disagree by {gap:.2f} kT"
        return {
            "delta": model.delta,
            "T": model.T,
            "energy": shift + total.value,
            "error": total.error,
            "ratio": ratio.value,
            "ratio_error": ratio.error,
            "white_far": white[:, 1].mean(),
            "problem": problem,
        }


@cached
def binding_energies(
    models: Sequence[Model],
    receptors: ArrayLike | None = None,
    *,
    box: int = 50,
    far: int = 30,
    chains: int = 32,
    sweeps: int = 10_000,
    seed: int | Sequence[int] = 0,
) -> pd.DataFrame:
    """Measure many state points at once, for ``sweeps`` sweeps after half as many to settle.

    The columns are ``delta`` and ``T``; Bennett's ``energy`` and its ``error``; the same energy from the ``ratio`` of
    the probabilities of white, and its ``ratio_error``; ``white_far``, that probability far from the receptors; and
    ``problem``, which is empty unless the energy is not to be trusted.
    """
    checks.whole("sweeps", sweeps, SHORTEST)
    return TwoBoxes(models, receptors, box, far, chains, seed).settle(sweeps // 2).measure(sweeps)


def binding_energy(
    model: Model,
    receptors: ArrayLike | None = None,
    *,
    box: int = 50,
    far: int = 30,
    tolerance: float = 0.05,
    max_sweeps: int = 256_000,
    seed: int | Sequence[int] = 0,
) -> Estimate:
    """Return the kinase's binding energy in kT, with the standard error of 32 independent sets of chains.

    Chains start white, gray or random. The run doubles in length, dropping all that came before, until the starts agree
    and the error is within ``tolerance``. At ``max_sweeps`` the error may still be larger.

    Parameters
    ----------
    receptors
        A Boolean mask whose centre is the kinase's site, or the spacing of three receptors in sites (7 by default).
    box, far
        The sides of the box with the receptors, and of the box that stands for the far membrane.

    Raises
    ------
    NotConvergedError
        If the starts still disagree, or the two states do not overlap.

    Examples
    --------
    Deep in two-phase coexistence the receptors make sure of white, which is otherwise an even chance: −ln 2.

    >>> round(binding_energy(Model(T=1.0), box=20, far=10).value, 1)
    -0.7
    """
    checks.within("tolerance", tolerance, 1e-4, 10, "kT")
    checks.whole("max_sweeps", max_sweeps, SHORTEST)
    sweeps = min(8000, max_sweeps)
    boxes = TwoBoxes([model], receptors, box, far, 32, seed).settle(sweeps // 2)
    while True:
        row = boxes.measure(sweeps).iloc[0]
        if (not row.problem and row.error <= tolerance) or 2 * sweeps > max_sweeps:
            break
        sweeps *= 2
    if row.problem:
        raise NotConvergedError(
            f"No binding energy at Δ = {model.delta:g}, T = {model.T:g} after {sweeps:,} sweeps: {row.problem}. "
            "The membrane may be frozen, or beside a first-order transition. Raise max_sweeps or the temperature."
        )
    return Estimate(float(row.energy), float(row.error))
