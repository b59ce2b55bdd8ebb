import MDAnalysis as mda
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from MDAnalysis.lib.mdamath import triclinic_vectors

from lipidlab import twostate
from lipidlab.twostate.files import BUNDLED

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # MDAnalysis's, about what the written files lack
COLUMNS = ["p_fluid", "s_mol", "s_own", "elongation", "area", "volume"]


def frame(kelvin=348, at=0):
    universe = twostate.bundled(kelvin)
    return universe.trajectory[at].positions.copy(), universe.dimensions.copy()


def anonymous(positions, box, per_residue=None):
    """A Universe with nothing but coordinates: one name for all atoms, and by default one residue."""
    residues = np.arange(len(positions)) // (per_residue or len(positions))
    universe = mda.Universe.empty(len(positions), residues[-1] + 1, atom_resindex=residues, trajectory=True)
    for name, value, count in (
        ("names", "X", len(positions)),
        ("resnames", "UNK", residues[-1] + 1),
        ("resids", 7, residues[-1] + 1),
    ):
        universe.add_TopologyAttr(name, [value] * count)
    universe.atoms.positions, universe.dimensions = positions, box
    return universe


def analyse(source):
    table = twostate.classify(source).merge(twostate.measure(source))
    return table.sort_values("s_own").reset_index(drop=True)


@pytest.fixture(scope="module")
def expected():
    return analyse(anonymous(*frame()))


@settings(max_examples=8)
@given(seed=st.integers(0, 2**32), flip=st.booleans(), sheared=st.booleans())
def test_shifting_wrapping_flipping_and_shuffling_change_nothing(expected, seed, flip, sheared):
    rng, (positions, box) = np.random.default_rng(seed), frame()
    vectors = triclinic_vectors(box)
    vectors[1] += sheared * vectors[0]  # another cell of the same lattice
    vectors[2] += sheared * np.array([9, -14, 0])  # and another stacking of the bilayers
    positions = (
        (positions * ([1, -1, -1] if flip else 1) + rng.uniform(-99, 99, 3)) @ np.linalg.inv(vectors) % 1 @ vectors
    )
    table = analyse(anonymous(rng.permutation(positions), mda.lib.mdamath.triclinic_box(*vectors), per_residue=17))
    assert np.allclose(table[COLUMNS], expected[COLUMNS], rtol=2e-3, atol=2e-4)
    assert ((table.leaflet == "upper") == ((expected.leaflet == "upper") ^ flip)).all()


@pytest.mark.parametrize("kelvin", [298, 358])
def test_any_frame_gives_the_bonds_despite_its_low_precision(kelvin):
    universe = twostate.bundled(kelvin)
    assert {str(twostate.read(universe)) for _ in universe.trajectory[:20]} == {"128 DPPC"}


def test_atoms_are_found_as_charmm_names_them():
    bilayer = twostate.read(twostate.bundled(298))
    (species,) = bilayer.species
    names = bilayer.universe.atoms.names[species.atoms]
    assert set(names[:, species.head]) == {"P"} and len(species.pairs(6)) == 61
    assert [set(map(tuple, names[:, tail])) for tail in species.tails] == [
        {tuple(f"C{n}{k}" for k in range(1, 17))} for n in (3, 2)
    ]


def test_cells_fill_the_box_and_agree_with_freud(expected):
    _, box = frame()
    assert expected.groupby("leaflet").area.sum().tolist() == pytest.approx([box[0] * box[1]] * 2, rel=1e-5)
    points, vectors = np.random.default_rng(0).normal(0, 3, (50, 3)), triclinic_vectors([40, 70, 50, 90, 90, 70])
    ours = twostate.cells.areas(np.r_[points, points], np.repeat([0, 1], 50), vectors)
    assert ours[:50] == pytest.approx(twostate.cells.voronoi(points, vectors).volumes, rel=2e-3)


def test_a_regular_bilayer_has_exact_cells_even_if_two_centres_coincide():
    centres = np.array([(8 * i, 8 * j, z) for i in range(5) for j in range(5) for z in (-10, 10)], float)
    box = np.diag([40.0, 40, 80])
    volumes, pairs = twostate.cells.volumes(centres, 2.2 * centres[:, 2], box)
    assert volumes == pytest.approx(64 * 22, rel=1e-4) and (np.bincount(pairs[:, 0]) == 5).all()
    assert twostate.cells.areas(centres, 1 * (centres[:, 2] < 0), box) == pytest.approx(64, rel=1e-4)
    centres[2] = centres[0]
    assert twostate.cells.volumes(centres, 2.2 * centres[:, 2], box)[0].sum() == pytest.approx(1600 * 44, rel=1e-3)
    assert twostate.cells.areas(centres, 1 * (centres[:, 2] < 0), box).sum() == pytest.approx(3200, rel=1e-4)


def test_a_lipid_lying_between_the_leaflets_is_kept():
    positions, box = frame()
    middle = positions[:, 2].mean()
    positions[positions.reshape(128, 50, 3)[..., 2].mean(axis=1).repeat(50) > middle, 2] += 16
    box[2] += 40
    first = positions[:50] - positions[:50].mean(axis=0)
    positions[:50] = first @ np.linalg.svd(first)[2].T + [20, 20, middle + 8]
    table = twostate.measure(anonymous(positions, box))
    assert len(table) == 128 and set(table.leaflet) == {"upper", "lower"}


def test_what_is_undefined_is_refused_but_still_classified(expected):
    positions, box = frame()
    sideways, boxless = anonymous(positions[:, [2, 0, 1]], box[[2, 0, 1, 3, 4, 5]]), anonymous(positions, None)
    for universe, cause in ((sideways, "normal along z"), (boxless, "no box")):
        assert np.allclose(np.sort(twostate.classify(universe).p_fluid), np.sort(expected.p_fluid), atol=1e-4)
        with pytest.raises(ValueError, match=cause):
            twostate.measure(universe)
    assert twostate.measure(twostate.read(boxless, box=box[:3])).area.mean() == pytest.approx(expected.area.mean())


def test_a_label_does_not_depend_on_the_other_lipids(expected):
    positions, box = frame()
    alone = twostate.classify(anonymous(positions[:50], box)).p_fluid[0]
    assert alone == pytest.approx(expected.p_fluid[expected.lipid == 0].item(), abs=1e-5)


def test_files_are_read_without_writing_and_their_faults_are_named(tmp_path):
    whole = (BUNDLED / "298K.xtc").read_bytes()
    (tmp_path / "whole.xtc").write_bytes(whole)
    (tmp_path / "cut.xtc").write_bytes(whole[:100_000])
    twostate.bundled(298).atoms[:500].write(tmp_path / "few.gro")
    before, gro = set(tmp_path.iterdir()), BUNDLED / "dppc.gro"
    assert len(twostate.classify(twostate.read(gro, [tmp_path / "whole.xtc"] * 2, "dppc"))) == 2 * 61 * 128
    for arguments, cause in (
        ((gro, tmp_path / "cut.xtc"), "truncated"),
        ((tmp_path / "few.gro", tmp_path / "whole.xtc"), "not a trajectory of"),
        ((tmp_path / "whole.xtc",), "it is a trajectory"),
        ((gro, None, "POPC"), "The lipids found are 128 DPPC"),
    ):
        with pytest.raises(ValueError, match=cause):
            twostate.classify(twostate.read(*arguments))
    assert set(tmp_path.iterdir()) == before


def test_own_references_teach_a_coarse_grained_lipid_three_phases():
    def beads(kelvin, stretch=1.0, at=0):
        positions, box = frame(kelvin, at)
        return anonymous(stretch * positions.reshape(-1, 5, 3).mean(axis=1), box * ([stretch] * 3 + [1] * 3), 10)

    with pytest.raises(ValueError, match="no model"):
        twostate.classify(beads(298))
    model = twostate.train({"gel": beads(298), "fluid": beads(348), "swollen": beads(348, 1.3)})
    for name, test in (("gel", beads(288, at=-1)), ("fluid", beads(358, at=-1)), ("swollen", beads(358, 1.3, -1))):
        assert (twostate.classify(test, model).state == name).mean() > 0.75


def test_a_model_of_ones_own_ignores_the_order_of_atoms():
    model, (positions, box) = twostate.train({"gel": twostate.bundled(298), "fluid": twostate.bundled(348)}), frame(358)
    first, second = (twostate.classify(anonymous(x, box), model).p_fluid for x in (positions, positions[::-1]))
    assert np.allclose(first, second[::-1], atol=1e-4) and first.mean() > 0.8


def tiled(copies):
    positions, box = frame()
    return np.concatenate([positions + np.array([i * box[0], 0, 0]) for i in range(copies)]), box * [
        copies,
        1,
        1,
        1,
        1,
        1,
    ]


def test_a_deep_ripple_keeps_its_leaflets():
    positions, box = tiled(4)
    flat = twostate.classify(anonymous(positions, box)).leaflet
    positions[:, 2] += 15 * np.sin(2 * np.pi * positions[::50, 0].repeat(50) / box[0])
    assert (twostate.measure(anonymous(positions, box, per_residue=50)).leaflet == flat).all()  # with clashes, too


@pytest.mark.parametrize("shape", ["stack", "patch"])
def test_a_stack_or_a_lone_patch_is_not_measured(shape):
    x, box = frame()
    if shape == "stack":
        x, box[2] = np.r_[x, x + np.array([0, 0, 65])], 300
    else:
        box[:2] *= 2
    with pytest.raises(ValueError, match=r"not one flat bilayer|does not fill"):
        twostate.measure(anonymous(x, box))


def test_lipids_broken_by_a_missing_box_are_refused():
    positions, box = frame()
    with pytest.raises(ValueError, match="broken by a box"):
        twostate.read(anonymous(positions % box[:3], None))


def test_a_cut_dcd_is_refused(tmp_path):
    twostate.bundled(298).atoms.write(path := tmp_path / "run.dcd", frames=slice(3))
    assert len(twostate.read(BUNDLED / "dppc.gro", path).frames) == 3
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(ValueError, match="truncated"):
        twostate.read(BUNDLED / "dppc.gro", path)
