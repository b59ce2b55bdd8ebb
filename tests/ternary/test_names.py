import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipidlab.ternary import parse
from lipidlab.ternary.names import HEADS, Chain, Lipid

SPELLINGS = {
    "PC 16:0/18:1(9Z)": ["POPC", " popc", "16:0-18:1 PC", "16:0–18:1 PC", "PC(16:0/18:1(9Z))", "PC 16:0/18:1"],
    "PC 18:1(9Z)/18:1(9Z)": ["DOPC", "18:1 (Δ9-Cis) PC", "18:1 PC", "18:1Δ9 PC", "18:1 (delta9-cis) PC"],
    "PC 18:1(9E)/18:1(9E)": ["18:1t9 PC", "18:1 (Δ9-Trans) PC", "PC(18:1(9E)/18:1(9E))", "18:1 (trans) PC"],
    "PE 18:2(9Z,11E)/18:2(9Z,11E)": ["18:2(9Z,11E) PE", "18:2c9,t11 PE"],
    "SM d18:1/16:0": ["PSM", "16:0 SM", "16:0 SM (d18:1/16:0)", "SM 18:1;O2/16:0", "SM 18:1;2O/16:0", "egg SM"],
    "SM d18:1/24:1(15Z)": ["24:1 SM", "SM(d18:1/24:1(15Z))", "SM d18:1(4E)/24:1"],
    "PC 16:0/16:0": ["16:0 PC (DPPC)", "di-16:0 PC", "diC16:0-PC", "C16:0 PC"],
    "PS 16:0/18:0": ["PSPS", "16:0-18:0 PS"],
}  # fmt: skip


@pytest.mark.parametrize("structure", SPELLINGS)
def test_spellings(structure):
    assert {str(parse(name)) for name in SPELLINGS[structure]} == {structure}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("PC 34:1", "sum"),
        ("34:1 PC", "sum"),
        ("PC 24:0", "sum"),
        ("PC 16:0_18:1", "sn-1"),
        ("DAPC", "20:0 or 20:4"),
        ("cholesterol", "head group"),
        ("19:3 PC", "usual place"),
        ("18:2(9Z) PC", "cannot have"),
        ("18:1(18Z) PC", "cannot have"),
        ("SM d18:0/16:0", "base d18:1"),
        ("16:0 SM (d18:1/18:0)", "one acyl"),
        ("16:0 lyso PC", "known form"),
        ("PC O-16:0/18:1", "known form"),
        ("16:0-0:0 PC", "carbons"),
    ],
)
def test_ambiguous_names_are_refused(name, cause):
    with pytest.raises(ValueError, match=cause):
        parse(name)


def test_the_papers_worked_example():
    assert list(parse("16:0-22:6 PC").features().values()) == [16, 22, 806, 1, 104, 1, 1, 6, 0, 0, 4]


@pytest.mark.parametrize(
    ("name", "weight"),
    [("DPPC", 734.05), ("POPE", 718.01), ("DOPG", 775.06), ("DPPS", 735.98), ("DMPA", 592.79), ("PSM", 703.04)],
)
def test_molecular_weights(name, weight):
    assert parse(name).weight == pytest.approx(weight, abs=0.03)


def test_only_an_unplaced_bond_is_reported():
    assert "18:1(9Z)" in parse("18:1 PC").assumed
    assert parse("18:1(9Z) PC").assumed == ""


@st.composite
def chains(draw):
    carbons = draw(st.integers(4, 26))
    bonds = draw(st.dictionaries(st.integers(2, carbons - 1), st.booleans(), max_size=4))
    return Chain(carbons, *(tuple(sorted(at for at in bonds if bonds[at] == cis)) for cis in (True, False)))


@given(st.sampled_from(list(HEADS)), chains(), chains())
def test_a_lipid_is_read_back_from_its_name(head, sn1, sn2):
    lipid = Lipid(head, Chain(18) if head == "SM" else sn1, sn2)
    assert parse(str(lipid)) == parse(str(lipid).lower()) == lipid
