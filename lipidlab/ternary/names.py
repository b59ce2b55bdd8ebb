"""Lipid names as people write them, and the structures that they stand for."""

import re
from dataclasses import dataclass, field

# Each head group's mass as the paper counts it, its charge, and what the lipid holds besides its chains' CH2 groups.
HEADS = {
    "PC": (104, 0, {"C": 8, "H": 16, "N": 1, "O": 8, "P": 1}),
    "PE": (61, 0, {"C": 5, "H": 10, "N": 1, "O": 8, "P": 1}),
    "PG": (92, -1, {"C": 6, "H": 11, "O": 10, "P": 1}),
    "PS": (105, -1, {"C": 6, "H": 10, "N": 1, "O": 10, "P": 1}),
    "PA": (17, -1, {"C": 3, "H": 5, "O": 8, "P": 1}),
    "SM": (104, 0, {"C": 5, "H": 11, "N": 2, "O": 6, "P": 1}),
}
MASS = {"C": 12.011, "H": 1.008, "N": 14.007, "O": 15.999, "P": 30.974}
FIRST_BOND = {  # of the commonest natural chains; any further bonds follow at every third carbon
    "14:1": 9, "16:1": 9, "17:1": 10, "18:1": 9, "20:1": 11, "22:1": 13, "24:1": 15, "18:2": 9, "20:2": 11,
    "18:3": 9, "20:3": 8, "20:4": 5, "22:4": 7, "20:5": 5, "22:5": 7, "22:6": 4,
}  # fmt: skip
ACYLS = {
    "DL": "12:0", "DM": "14:0", "DP": "16:0", "DS": "18:0", "DO": "18:1", "MP": "14:0/16:0", "MS": "14:0/18:0",
    "PM": "16:0/14:0", "PS": "16:0/18:0", "SM": "18:0/14:0", "SP": "18:0/16:0", "PO": "16:0/18:1", "SO": "18:0/18:1",
    "OP": "18:1/16:0", "OS": "18:1/18:0", "PL": "16:0/18:2", "SL": "18:0/18:2", "PA": "16:0/20:4", "SA": "18:0/20:4",
    "PD": "16:0/22:6", "SD": "18:0/22:6",
}  # fmt: skip
AMBIGUOUS = {"DA": "20:0 or 20:4", "DE": "18:1(9E) or 22:1", "DH": "6:0 or 7:0", "DD": "10:0 or 22:6"}
SPHINGOMYELINS = {"PSM": "16:0", "SSM": "18:0", "BSM": "18:0", "BRAINSM": "18:0", "ESM": "16:0", "EGGSM": "16:0"}

BOND = r"(?:[CT]|CIS-?|TRANS-?)?Δ?\d+-?(?:CIS|TRANS|[ZECT])?"
CHAIN = re.compile(rf"(\d+):(\d+)(?:\(({BOND}(?:,{BOND})*)\)|([CTΔ]\d+(?:,[CT]?\d+)*|[CT])|\((CIS|TRANS)\))?")
BASE = re.compile(r"D18:1(?:\(4E\))?|18:1(?:\(4E\))?;(?:O2|2O)")
EXAMPLES = "Write it like POPC, 16:0-18:1 PC, PC(16:0/18:1(9Z)) or 16:0 SM"


@dataclass(frozen=True)
class Chain:
    """A hydrocarbon chain, with the carbons at which its cis and trans double bonds start."""

    carbons: int
    cis: tuple[int, ...] = ()
    trans: tuple[int, ...] = ()

    @property
    def bonds(self) -> list[int]:
        """All double bonds, from the carbonyl end."""
        return sorted(self.cis + self.trans)

    def __str__(self) -> str:
        places = ",".join(f"{at}{'Z' if at in self.cis else 'E'}" for at in self.bonds)
        return f"{self.carbons}:{len(self.bonds)}" + (places and f"({places})")


@dataclass(frozen=True)
class Lipid:
    """A phospholipid. A sphingomyelin's ``sn1`` is its sphingosine, whose double bond counts as backbone.

    ``assumed`` says what the name left open.
    """

    head: str
    sn1: Chain
    sn2: Chain
    assumed: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.head} {'d18:1' if self.head == 'SM' else self.sn1}/{self.sn2}"

    @property
    def double_bonds(self) -> int:
        """The number in both chains."""
        return len(self.sn1.bonds + self.sn2.bonds)

    @property
    def weight(self) -> float:
        """The molecular weight in g/mol; that of the free acid for PG, PS and PA."""
        rest = sum(MASS[element] * count for element, count in HEADS[self.head][2].items())
        carbons = self.sn1.carbons + self.sn2.carbons
        return rest + carbons * MASS["C"] + 2 * (carbons - self.double_bonds) * MASS["H"]

    def features(self) -> dict[str, int]:
        """Return the paper's eleven features (its section 2.2)."""
        size, charge, _ = HEADS[self.head]
        return {
            "T1L": self.sn1.carbons,
            "T2L": self.sn2.carbons,
            "MW": round(self.weight),
            "BT": 1 + (self.head == "SM"),
            "HS": size,
            "ChT": int(self.sn1 != self.sn2 or self.head == "SM"),
            "ST": 1 if self.sn1.cis or self.sn2.cis else 2 if self.double_bonds else 0,
            "NU": self.double_bonds,
            "HCh": charge,
            "ID1": min(self.sn1.bonds, default=0),
            "ID2": min(self.sn2.bonds, default=0),
        }


def parse(name: "str | Lipid") -> Lipid:
    """Return the structure that an abbreviation, a catalogue name or a LIPID MAPS name stands for.

    >>> print(parse("popc"), "|", parse("16:0 SM (d18:1/16:0)"))
    PC 16:0/18:1(9Z) | SM d18:1/16:0
    >>> parse("16:0-18:1 PC").assumed
    '18:1 is taken as 18:1(9Z).'
    """
    if isinstance(name, Lipid):
        return name
    text = re.sub("[‐‑‒–—−]", "-", str(name)).upper().replace("∆", "Δ").replace("DELTA", "Δ")
    text = re.sub(r"(?<=\S)\s*\([A-Z]{2}(?:P[CEGSA])\)\s*$|^\s*DI[- ]?(?=C?\d)", "", text)  # 16:0 PC (DPPC)
    text = re.sub(r"(?<![A-Z])C(?=\d+:)", "", text)  # as in C16:0
    compact = re.sub(r"[\s-]", "", text)
    try:
        if compact in SPHINGOMYELINS:
            natural = compact[0] in "BE"
            note = f"{name} is a natural mixture, taken as its main species, {SPHINGOMYELINS[compact]} SM."
            return Lipid("SM", Chain(18), _chains(SPHINGOMYELINS[compact])[0][0], note if natural else "")
        if compact[:2] in AMBIGUOUS and compact[2:] in HEADS:
            raise ValueError(f"its chains may be {AMBIGUOUS[compact[:2]]}. {EXAMPLES}")
        if compact[:2] in ACYLS and compact[2:] in HEADS.keys() - {"SM"}:
            chains = _chains(ACYLS[compact[:2]])[0]
            return Lipid(compact[2:], chains[0], chains[-1])
        return _systematic(text)
    except ValueError as error:
        raise ValueError(f"Cannot read the lipid {str(name)!r}: {error}.") from None


def _systematic(text: str) -> Lipid:
    heads = re.findall("|".join(HEADS), text)
    if len(heads) != 1:
        raise ValueError(f"it must name one head group of {', '.join(HEADS)}. {EXAMPLES}")
    head = heads[0]
    before, after = (re.sub(r"\s", "", part).strip("-") for part in text.split(head))
    after = after[1:-1] if after.startswith("(") and after.endswith(")") else after
    if head == "SM":
        named = BASE.match(after) or not after
        acyls = [_chains(BASE.sub("", part, count=1)) for part in (before, after) if part and named]
        if len({tuple(chains) for chains, _ in acyls}) != 1 or len(acyls[0][0]) != 1:
            raise ValueError("a sphingomyelin needs the base d18:1 and one acyl chain, as in 16:0 SM or SM d18:1/16:0")
        return Lipid(head, Chain(18), acyls[0][0][0], acyls[0][1])
    if "_" in text:
        raise ValueError("'_' leaves open which chain is sn-1. Join them with '/', sn-1 first")
    chains, assumed = _chains(before or after)
    if (before and after) or len(chains) > 2:
        raise ValueError(f"it must give one or two chains. {EXAMPLES}")
    if after and len(chains) == 1 and chains[0].carbons > 22:  # in this order, a lone figure may be both chains' sum
        raise ValueError(f"a sum of both chains does not fix the structure. {EXAMPLES}")
    return Lipid(head, chains[0], chains[-1], assumed)


def _chains(text: str) -> tuple[list[Chain], str]:
    """Return the chains in ``text``, and a statement of any double bonds that it did not place."""
    if CHAIN.sub("", text).strip("-/") or not CHAIN.search(text):
        raise ValueError(f"its chains are not in a known form. {EXAMPLES}")
    chains, assumed = [], []
    for carbons, count, *marks in CHAIN.findall(text):
        n, bonds, mark = int(carbons), int(count), "".join(marks)
        if not 2 <= n <= 26:
            raise ValueError("a chain has 2 to 26 carbons, and a sum of both does not fix the structure. Give each")
        places = [int(at) for at in re.findall(r"\d+", mark)]
        if bonds and not places:
            if (first := FIRST_BOND.get(f"{n}:{bonds}")) is None:
                raise ValueError(f"{n}:{bonds} has no usual place for its double bonds. Give them as in 18:1(9Z)")
            places = list(range(first, first + 3 * bonds, 3))
        if len(places) != bonds or len(set(places)) != bonds or not all(2 <= at < n for at in places):
            raise ValueError(f"{n}:{bonds} cannot have its double bonds at {mark}")
        kinds = [re.search("[CZ]|[ET]", part) for part in mark.split(",")]
        common = next((kind[0] for kind in kinds if kind), "Z")  # Δ9,12-Trans marks both
        is_trans = [(kind[0] if kind else common) in "ET" for kind in kinds] * bonds
        trans = {at for at, flag in zip(places, is_trans, strict=False) if flag}
        chains.append(Chain(n, tuple(sorted(set(places) - trans)), tuple(sorted(trans))))
        if bonds and not (re.search(r"\d", mark) and any(kinds)):
            assumed.append(f"{n}:{bonds} is taken as {chains[-1]}.")
    return chains, " ".join(dict.fromkeys(assumed))
