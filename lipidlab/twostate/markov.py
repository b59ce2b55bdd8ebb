"""A hidden Markov model: each lipid flips between two true states, which a classifier reports with errors."""

from dataclasses import dataclass

import numpy as np

from lipidlab import checks
from lipidlab.jit import kernel


@dataclass(frozen=True)
class Markov:
    """Each pair is for true gel and true fluid: the chance per frame of leaving that state, and of a wrong label."""

    leave: tuple[float, float] = (0.05, 0.05)
    wrong: tuple[float, float] = (0.1, 0.1)
    fluid: float = 0.5  # the chance of starting in the fluid state

    @property
    def lifetimes(self) -> np.ndarray:
        """The mean stay in each state, in frames."""
        return 1 / np.array(self.leave)

    def simulate(self, frames: int, lipids: int, seed: int | tuple[int, ...] = 0) -> tuple[np.ndarray, np.ndarray]:
        """Return true states and their noisy labels, each (frames, lipids)."""
        flips, errors = checks.generator(seed).random((2, frames, lipids))
        states = flips < self.fluid
        for t in range(1, frames):
            states[t] = states[t - 1] ^ (flips[t] < np.take(self.leave, states[t - 1]))
        return states, states ^ (errors < np.take(self.wrong, states))

    def posterior(self, labels: np.ndarray) -> np.ndarray:
        """Return the probability that each lipid was truly fluid in each frame, given all of its labels."""
        return self._expect(labels)[0]

    def _expect(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (a, b), (c, d) = self.leave, self.wrong
        moves, shows = np.array([[1 - a, a], [b, 1 - b]]), np.array([[1 - c, c], [d, 1 - d]])
        return _forward_backward(np.ascontiguousarray(labels, np.uint8), moves, shows, float(self.fluid))


def fit(labels: np.ndarray, rounds: int = 200) -> Markov:
    """Return the likeliest model of labels (frames, lipids), by the method of Baum and Welch."""
    if len(labels) < 3:
        raise ValueError("A hidden Markov model needs at least three frames.")
    model = Markov()
    for _ in range(rounds):
        fluid, moves = model._expect(labels)
        leave = (moves[[0, 1], [1, 0]] + 0.5) / (moves.sum(axis=1) + 1)  # half a count keeps an unseen event possible
        seen, total = np.vdot(fluid, labels), fluid.sum()
        wrong = (labels.sum() - seen + 0.5) / (labels.size - total + 1), (total - seen + 0.5) / (total + 1)
        model, before = Markov((leave[0], leave[1]), wrong, (fluid[0].sum() + 0.5) / (labels.shape[1] + 1)), model
        if np.allclose(model.leave + model.wrong, before.leave + before.wrong, rtol=1e-3):
            break
    return model


@kernel
def _forward_backward(
    labels: np.ndarray, moves: np.ndarray, shows: np.ndarray, start: float
) -> tuple[np.ndarray, np.ndarray]:
    frames, lipids = labels.shape
    fluid, counts = np.empty((frames, lipids)), np.zeros((2, 2))
    for t in range(frames):  # the chance of fluid, given the labels so far
        for i in range(lipids):
            ahead = start if t == 0 else moves[0, 1] + fluid[t - 1, i] * (moves[1, 1] - moves[0, 1])
            weight = ahead * shows[1, labels[t, i]]
            fluid[t, i] = weight / (weight + (1 - ahead) * shows[0, labels[t, i]])
    for t in range(frames - 2, -1, -1):  # and given the later ones too
        for i in range(lipids):
            now = fluid[t, i]
            ahead = moves[0, 1] + now * (moves[1, 1] - moves[0, 1])
            to_gel, to_fluid = (1 - fluid[t + 1, i]) / (1 - ahead), fluid[t + 1, i] / ahead
            fluid[t, i] = now * (moves[1, 0] * to_gel + moves[1, 1] * to_fluid)
            counts[0, 0] += (1 - now) * moves[0, 0] * to_gel
            counts[0, 1] += (1 - now) * moves[0, 1] * to_fluid
            counts[1, 0] += now * moves[1, 0] * to_gel
            counts[1, 1] += now * moves[1, 1] * to_fluid
    return fluid, counts
