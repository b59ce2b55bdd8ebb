"""Diagrams for named lipids, and how far to trust them."""

from collections.abc import Sequence

from lipidlab import checks
from lipidlab.ternary.energy import Constants, Mixture
from lipidlab.ternary.hull import Diagram
from lipidlab.ternary.melting import SHORTEST, Data, best_known, melting_temperature, table
from lipidlab.ternary.names import Lipid, parse
from lipidlab.ternary.references import Reference, diagram_data


def predict_diagram(
    high: str | Lipid,
    low: str | Lipid,
    celsius: float,
    constants: Constants | None = None,
    melting: Data = None,
) -> Diagram:
    """Predict the phase diagram of two phospholipids and cholesterol.

    The model is fitted mostly to schematics: see ``distance_from_data``. For your own data, give the ``constants``
    that ``fit`` returns, and a ``melting_data`` table.

    >>> predict_diagram("DSPC", "DOPC", 23).phase(high=0.35, low=0.35, chol=0.3)
    'Ld+Lo'
    """
    checks.within("celsius", celsius, -30, 100, "°C")
    if parse(high) == parse(low):
        raise ValueError(f"{high} and {low} are the same lipid. Give two different ones.")
    if not isinstance(constants, Constants | None):
        raise ValueError("constants must come from ternary.fit. Give melting points as melting=.")
    tm = best_known(high, melting), best_known(low, melting)
    return Diagram(Mixture(tm, celsius, constants or Constants()))


def distance_from_data(
    high: str | Lipid,
    low: str | Lipid,
    celsius: float,
    references: Sequence[Reference] | None = None,
    melting: Data = None,
) -> str:
    """Say in plain words how far a question lies from the diagrams and melting points that the model has seen."""
    references = references or diagram_data()
    known = table(melting)
    checks.within("celsius", celsius, -30, 100, "°C")
    lipids = parse(high), parse(low)

    def gaps(reference: Reference) -> list[float]:
        pairs = zip(lipids, (reference.high, reference.low), strict=True)
        return [
            abs(celsius - reference.celsius),
            *(abs(best_known(a, known) - best_known(b, known)) for a, b in pairs),
        ]

    nearest = min(references, key=lambda reference: sum(gap**2 for gap in gaps(reference)))
    measured = (nearest.points.provenance == "measured").mean()
    warmer, high_gap, low_gap = gaps(nearest)
    said = [
        f"The nearest known diagram is {nearest.title}, {measured:.0%} of whose points are measured.",
        f"It differs by {warmer:.0f} °C, and its lipids' melting points by {high_gap:.0f} and {low_gap:.0f} °C.",
    ]
    coldest, warmest = (pick(reference.celsius for reference in references) for pick in (min, max))
    if not coldest <= celsius <= warmest:
        said.append(f"The data covers only {coldest:g} to {warmest:g} °C, so this is an extrapolation.")
    heads = {lipid.head for reference in references for lipid in (reference.high, reference.low)}
    for lipid in lipids:
        said.append(lipid.assumed)
        if not (known.lipid == lipid).any():
            predicted = melting_temperature(lipid, known)
            said.append(f"The melting point of {lipid} is predicted: {predicted.value:.0f} ± {predicted.error:.0f} °C.")
        if lipid.sn1.carbons + lipid.sn2.carbons < 2 * SHORTEST:
            said.append(f"{lipid} is a detergent, and would break up the bilayer.")
        if lipid.head not in heads:
            said.append(f"No known diagram has a {lipid.head}, and the model ignores head groups: do not rely on it.")
    tm = [best_known(lipid, known) for lipid in lipids]
    if tm[0] < tm[1]:
        said.append("The lipid given as high melts below the other.")
    if celsius < min(tm):
        said.append("Both lipids are frozen, and the model cannot separate two gels.")
    return " ".join(filter(None, dict.fromkeys(said)))
