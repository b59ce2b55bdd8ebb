"""Other people's bilayers, in other force fields. None of them is used in training."""

import numpy as np
import pytest

from lipidlab import twostate
from lipidlab.twostate import shapes


@pytest.mark.parametrize(
    ("name", "found", "area", "s_mol"),
    [
        ("dppc_slipids_323K.gro", "128 DPPC", 63.21, 0.3095),
        ("dppc_berger_323K.gro", "72 DPPC", 65.86, 0.3034),
        ("dppc_c36ua_323K.pdb", "72 DPPC", 62.5, 0.390),
        ("dmpc_fatslim.gro", "128 DMPC", 59.2, 0.414),
    ],
)
def test_fluid_bilayers(outside, name, found, area, s_mol):
    bilayer = twostate.read(outside / "bilayers" / name, box=(47.4222, 47.4222, 68.333) if "c36ua" in name else None)
    table = twostate.measure(bilayer)
    assert (str(bilayer), table.area.mean(), table.s_mol.mean()) == (
        found,
        pytest.approx(area, abs=0.05),
        pytest.approx(s_mol, abs=5e-4),
    )
    assert (twostate.classify(bilayer).state == "fluid").mean() >= 0.75


@pytest.mark.parametrize(
    ("names", "found", "area"),
    [
        (["gorder_ua.tpr", "gorder_ua.xtc"], "102 POPC, 26 POPS", 61.8),
        (["martini_raft_dppc_dupc_chol.gro"], "828 DPPC, 576 CHOL, 540 DUPC", 48.6),
    ],
)
def test_mixtures_are_measured_but_not_guessed_at(outside, names, found, area):
    bilayer = twostate.read(*(outside / "bilayers" / name for name in names), frames=slice(1))
    assert (str(bilayer), twostate.measure(bilayer).area.mean()) == (found, pytest.approx(area, abs=0.05))
    with pytest.raises(ValueError, match="no model"):
        twostate.classify(bilayer)


def test_a_vesicle_has_no_areas(outside):
    with pytest.raises(ValueError, match="vesicle"):
        twostate.measure(twostate.read(outside / "bilayers" / "martini_dppc_vesicle.gro"))


def test_our_fluid_has_the_authors_pair_distances(outside):
    theirs, bilayer = (
        np.load(outside / "bilayers" / "walter2018_training_set.npz"),
        twostate.read(twostate.bundled(358)),
    )
    names = bilayer.universe.atoms.names[bilayer.species[0].atoms[0]].tolist()
    pairs = [[names.index(name) for name in theirs["atom_names"][pair]] for pair in theirs["pairs"]]
    ours = np.concatenate([shapes.distances(chunk.whole(0), pairs) for chunk in bilayer.chunks()]).mean(axis=(0, 1))
    assert np.sqrt(np.mean((ours - theirs["nb_mean"][0]) ** 2)) < 0.1


def test_distances_give_the_same_lipids_as_the_force_fields_bonds(outside, tmp_path):
    bilayer = twostate.read(*(outside / "bilayers" / f"gorder_ua.{kind}" for kind in ("tpr", "xtc")))
    bilayer.universe.atoms.write(tmp_path / "frame.gro")
    for ours, theirs in zip(twostate.read(tmp_path / "frame.gro").species, bilayer.species, strict=True):
        assert np.array_equal(np.sort(ours.atoms), np.sort(theirs.atoms))
