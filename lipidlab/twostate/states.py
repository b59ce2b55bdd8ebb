"""The state of each lipid in anyone's simulation: by the bundled model, or by one trained on their own runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lipidlab.cache import cached
from lipidlab.parallel import parallel_map
from lipidlab.twostate import shapes
from lipidlab.twostate.bilayer import Bilayer, Chunk, read
from lipidlab.twostate.measuring import Columns, located
from lipidlab.twostate.molecules import Species
from lipidlab.twostate.runs import by_temperature

GEL_BELOW, FLUID_ABOVE = 310, 325  # K; the bundled runs that are in one phase
CARBONS = range(12, 25)  # in the tails that the bundled model accepts
MOST_EXAMPLES = 20_000  # conformations of each phase


@dataclass(frozen=True, eq=False)
class Model:
    """A logistic regression. It suits the lipid that it was trained on or, if ``lipid`` is None, any saturated PC."""

    phases: tuple[str, ...]
    lipid: Species | None
    weights: np.ndarray  # features and a constant, by phases

    def suits(self, species: Species) -> bool:
        """Return whether the model knows this lipid."""
        if self.lipid is None:
            return species.is_pc and not species.double and all(len(tail) in CARBONS for tail in species.tails)
        same = np.array_equal(species.parents, self.lipid.parents) and species.double == self.lipid.double
        return same and (not species.coarse or species.name == self.lipid.name)

    def features(self, positions: np.ndarray, species: Species) -> np.ndarray:
        """Return the tails' straightness and splay, or distances all over the lipid, averaged over like atoms."""
        if self.lipid is None:
            return np.concatenate(
                [shapes.straightness(positions, species), shapes.splay(positions, species)[..., None]], -1
            )
        ranks = range(1, len(species.parents)) if species.coarse else (4, 6, 10)
        pairs = np.concatenate([species.pairs(rank) for rank in ranks])
        alike = np.c_[np.sort(species.kinds[pairs]), species.separations[tuple(pairs.T)]]
        group = np.unique(alike, axis=0, return_inverse=True)[1]
        return shapes.distances(positions, pairs) @ (np.eye(group.max() + 1) / np.bincount(group))[group]

    def probabilities(self, positions: np.ndarray, species: Species) -> np.ndarray:
        """Return each phase's probability for each lipid, with all phases equally likely beforehand."""
        scores = self.features(positions, species) @ self.weights[:-1] + self.weights[-1]
        odds = np.exp(np.moveaxis(scores, -1, 0).copy() - scores[..., 0], dtype=float).clip(max=1e100)
        return np.moveaxis(odds / odds.sum(axis=0), 0, -1)


def _fit(model: Model, runs: Sequence[Sequence[Bilayer]]) -> Model:
    from sklearn.linear_model import LogisticRegression

    examples = []
    for phase, bilayers in zip(model.phases, runs, strict=True):
        found = []
        for bilayer in bilayers:
            known = _known(bilayer, model, f"The {phase} reference")
            size = len(bilayer.frames) * sum(len(bilayer.species[i].atoms) for i in known) * len(bilayers)
            for chunk in replace(bilayer, frames=bilayer.frames[:: -(-size // MOST_EXAMPLES)]).chunks():
                found += [np.concatenate(model.features(chunk.whole(i), chunk.species[i])) for i in known]
        examples.append(np.concatenate(found))
    x, y = np.concatenate(examples), np.repeat(range(len(examples)), list(map(len, examples)))
    mean, spread = x.mean(axis=0), x.std(axis=0) + 1e-3
    fitted = LogisticRegression(C=0.1, class_weight="balanced", max_iter=500).fit((x - mean) / spread, y)
    weights = np.r_[(fitted.coef_ / spread).T, [fitted.intercept_ - fitted.coef_ @ (mean / spread)]]
    return replace(model, weights=weights if len(examples) > 2 else np.c_[0 * weights, weights])


@cached
def bundled_model() -> Model:
    """Return the model for saturated PCs, trained on the bundled runs below 310 K and above 325 K."""
    runs = {kelvin: read(*files) for kelvin, files in by_temperature().items()}
    gel, fluid = [runs[k] for k in runs if k < GEL_BELOW], [runs[k] for k in runs if k > FLUID_ABOVE]
    return _fit(Model(("gel", "fluid"), None, np.empty(0)), [gel, fluid])


def train(references: Mapping[str, Any]) -> Model:
    """Learn any one lipid's phases, from a ``Bilayer`` or ``Universe`` (or a list of them) in each named phase."""
    if not isinstance(references, Mapping):
        raise ValueError('Give a model, or runs by phase, as in {"gel": read(gro, xtc), "fluid": read(...)}.')
    runs = [
        [read(run) for run in (given if isinstance(given, list | tuple) else [given])] for given in references.values()
    ]
    if len(runs) < 2 or not all(runs):
        raise ValueError('Give runs of at least two phases, as in {"gel": cold, "fluid": hot}.')
    first = runs[0][0]
    if len({first.species[i].name for i in first.chosen}) > 1:
        raise ValueError(f"Say which lipid to learn, with read(..., lipid=...). The lipids found are {first}.")
    return _fit(Model(tuple(map(str, references)), first.species[first.chosen[0]], np.empty(0)), runs)


def _known(bilayer: Bilayer, model: Model, subject: str) -> list[int]:
    if known := [i for i in bilayer.chosen if model.suits(bilayer.species[i])]:
        return known
    chosen = [bilayer.species[i] for i in bilayer.chosen]
    asked = " or ".join(dict.fromkeys(each.coarse * "coarse-grained " + each.name for each in chosen))
    knows = "atomistic and united-atom PCs with saturated tails"
    if own := model.lipid:
        knows = f"{own.name} with {len(own.parents)} {'beads' if own.coarse else 'heavy atoms'}"
    raise ValueError(
        f"{subject} has no lipid that the model knows: there is no model for {asked}. This one is for {knows}. "
        f"Use twostate.train on reference runs of your lipid. The lipids found are {bilayer}."
    )


def _classify(chunk: Chunk, model: Model, known: list[int]) -> Columns:
    whole, layout, columns = located(chunk)
    p = np.zeros((*layout.leaflets.shape, len(model.phases)), np.float32)
    parts = np.split(p, np.cumsum([x.shape[1] for x in whole])[:-1], axis=1)
    for i in known:
        parts[i][:] = model.probabilities(whole[i], chunk.species[i])
    columns |= {f"p_{phase}": p[..., i] for i, phase in enumerate(model.phases)}
    return columns | {"state": p.argmax(axis=-1).astype(np.int8)}


def classify(bilayer: Any, model: Model | Mapping[str, Any] | None = None) -> pd.DataFrame:
    """Return a row per frame and lipid, with each phase's probability (``p_fluid``) and the likeliest (``state``).

    ``model`` comes from ``train``, or is what you would give to it. Species that it does not know are left out.

    >>> from lipidlab import twostate
    >>> twostate.classify(twostate.bundled(348)).state.mode()[0]
    'fluid'
    """
    bilayer = read(bilayer)
    model = bundled_model() if model is None else model if isinstance(model, Model) else train(model)
    known = _known(bilayer, model, "The bilayer")
    table = bilayer.table(parallel_map(partial(_classify, model=model, known=known), bilayer.chunks(), "frames"), known)
    table["state"] = pd.Categorical.from_codes(table.state, model.phases)
    return table
