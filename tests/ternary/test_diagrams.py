from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.path import Path as Polygon

from lipidlab import ternary
from lipidlab.ternary.energy import Constants, Mixture

LIPIDS = [*map(str, ternary.melting_data().lipid), "SDPC", "24:0 PC", "8:0 PC", "18:2 PC", "24:1 SM"]
pairs = st.lists(st.sampled_from(LIPIDS), min_size=2, max_size=2, unique=True)
GRID = ternary.grid(40)
POINTS = np.r_[GRID, np.random.default_rng(0).dirichlet([1, 1, 1], 1000)]


def crossings(lines):
    start, along = lines[:, 0, ::2], (lines[:, 1] - lines[:, 0])[:, ::2]
    offsets = lines[None, :, :, ::2] - start[:, None, None]
    sides = along[:, None, None, 0] * offsets[..., 1] - along[:, None, None, 1] * offsets[..., 0]
    straddles = sides.prod(axis=2) < -1e-16
    return (straddles & straddles.T).sum()


@given(pairs, st.floats(-30, 100) | st.floats(10, 45))
def test_every_diagram_is_legal(pair, celsius):
    diagram = ternary.predict_diagram(*pair, celsius)
    labels, amounts = np.array(ternary.PHASES)[diagram.labels(POINTS)], diagram.amounts(POINTS)
    assert amounts.min() >= 0
    assert np.allclose(amounts.sum(axis=1), POINTS, atol=1e-8)  # the lever rule
    if celsius >= max(diagram.mixture.tm):
        assert not any("gel" in label for label in labels)
    if ties := list(diagram.tie_lines().values()):
        assert crossings(np.concatenate(ties)) == 0
    three = labels[len(GRID) :] == "Ld+Lo+gel"
    if diagram.triangle is None:
        assert not three.any()
    else:
        assert (Polygon(diagram.triangle[:, ::2]).contains_points(POINTS[len(GRID) :, ::2]) == three).all()


@settings(max_examples=15)
@given(pairs, st.floats(0, 60))
def test_a_diagram_changes_continuously(pair, celsius):
    first, second = (ternary.predict_diagram(*pair, t).labels(POINTS) for t in (celsius, celsius + 0.05))
    assert np.mean(first != second) < 0.02


@pytest.mark.parametrize("lipid", ["DPPC", "DMPC", "PSM"])
def test_a_pure_lipid_melts_at_its_melting_point(lipid):
    tm = ternary.melting.best_known(lipid)
    assert [ternary.predict_diagram(lipid, "DOPC", tm + d).phase(1, 0, 0) for d in (-0.1, 0.1)] == ["gel", "Ld"]


def test_an_ideal_mixture_has_the_textbook_lens():
    ideal = Constants(melting=10, ordering=8, contact=0, attraction=0, repulsion=0, mismatch=0, crowding=0, packed=0)
    mixture = Mixture((50, 0), 25, ideal)
    k_high, k_low = np.exp(-10 * mixture.warmth)  # each lipid's share in the gel over that in the liquid
    liquid = (1 - k_low) / (k_high - k_low)
    assert ternary.Diagram(mixture).split(0.5, 0.5, 0).high.tolist() == pytest.approx(
        [liquid, k_high * liquid], abs=0.004
    )


def test_a_regular_solution_has_the_textbook_gap():
    regular = replace(Constants(), ordering=30, repulsion=0, mismatch=2.5)
    ends = ternary.Diagram(Mixture((20, -200), 25, regular)).split(0.5, 0.5, 0).high
    assert sorted(ends) == pytest.approx([0.1448, 0.8552], abs=0.004)  # ln(x / (1 - x)) = 2.5 (2x - 1)


def test_the_measured_outline_is_followed():
    measured = ternary.diagram_data()[2].at("triangle_ld", "binodal", "triangle_lo")
    measured = np.linspace(measured[:-1], measured[1:], 10).reshape(-1, 3)
    model = ternary.predict_diagram("DSPC", "DOPC", 23).tie_lines()["Ld+Lo"].reshape(-1, 3)
    gaps = np.linalg.norm(measured[:, None] - model, axis=2)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 0.05


def test_the_default_constants_are_the_fitted_ones():
    fitted = ternary.fit(ternary.diagram_data())
    for r in ternary.diagram_data():
        mine, default = (ternary.predict_diagram(r.high, r.low, r.celsius, k).labels(GRID) for k in (fitted, None))
        assert np.mean(mine == default) > 0.97


def test_excess_cholesterol_crystallises():
    table = ternary.predict_diagram("DPPC", "POPC", 22).split(0.1, 0.07, 0.83)
    assert table.phase.tolist() == ["Lo", "crystals"]
    assert np.allclose(table[["fraction", "chol"]], [[0.5, 0.66], [0.5, 1]])


def test_the_schematics_have_about_the_papers_class_shares():
    labels = np.concatenate([r.labelled()[1] for r in ternary.diagram_data()[:7]])
    assert 100 * np.bincount(labels) / 36_057 == pytest.approx(
        [19.82, 36.14, 1.72, 9.87, 11.28, 2.44, 6.5, 12.23], abs=1.3
    )


def test_bad_questions_are_refused_and_far_ones_are_called_so():
    with pytest.raises(ValueError, match="add up"):
        ternary.predict_diagram("DPPC", "POPC", 22).phase(0.5, 0.5, 0.5)
    with pytest.raises(ValueError, match="celsius"):
        ternary.predict_diagram("DPPC", "POPC", 295)
    said = ternary.distance_from_data("DPPE", "22:1 PC", 50)
    assert all(part in said for part in ("extrapolation", "has a PE", "is predicted", "22:1(13Z)"))
