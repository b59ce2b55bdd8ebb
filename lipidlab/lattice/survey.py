"""State points drawn uniformly over a plane, labelled by rule, with microemulsion told apart from critical."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lipidlab import checks
from lipidlab.cache import cached
from lipidlab.lattice.chains import Chains
from lipidlab.lattice.images import Images, Plane, photograph
from lipidlab.lattice.labels import CLASSES, order_parameters, rule_labels
from lipidlab.lattice.structure import expansion, structure_factor

SEVEN_CLASSES = (*("critical" if name == "microemulsion/critical" else name for name in CLASSES), "microemulsion")
CRITICAL, MICROEMULSION = SEVEN_CLASSES.index("critical"), SEVEN_CLASSES.index("microemulsion")


def as_six(labels: np.ndarray) -> np.ndarray:
    """Turn positions in ``SEVEN_CLASSES`` into positions in ``CLASSES``."""
    return np.where(labels == MICROEMULSION, CRITICAL, labels)


@dataclass(frozen=True)
class Survey:
    """State points, their chains' images, and their positions in ``SEVEN_CLASSES``."""

    delta: np.ndarray
    T: np.ndarray
    images: Images
    labels: np.ndarray


@cached
def survey(
    plane: Plane,
    points: int,
    samples: int,
    judges: int = 0,
    size: int = 30,
    sweeps: int = 10_000,
    seed: int | Sequence[int] = 0,
) -> Survey:
    """Quench ``samples`` chains at each of so many random points.

    A point's label follows from the mean order parameters and structure factor of ``judges`` further chains, whose
    images are not returned; with no judges, from those of the samples themselves.
    """
    rng = checks.generator(seed)
    delta, T = rng.uniform(*plane.delta_range, points), rng.uniform(*plane.T_range, points)
    chains = Chains(list(map(plane.at, delta, T)), size, samples + judges, seed=int(rng.integers(2**63)))
    images = photograph(chains.run(sweeps, "quenching"), samples + judges)
    spectra = chains.average(50, max(20, sweeps // 100), structure_factor, "structure").reshape(
        points, samples + judges, -1
    )
    labels = rule_labels({name: values.mean(axis=1) for name, values in order_parameters(images[:, -judges:]).items()})
    a, b, c = expansion(spectra[:, -judges:].mean(axis=1), size)
    oscillates = b < 2 * np.sqrt(np.maximum(a * c, 0))
    return Survey(delta, T, images[:, :samples], np.where((labels == CRITICAL) & oscillates, MICROEMULSION, labels))
