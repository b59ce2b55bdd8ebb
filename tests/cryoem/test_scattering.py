from pathlib import Path

import numpy as np
import pytest

from lipidlab import cryoem
from lipidlab.cryoem.scattering import INTERACTION, W

FLUID_DPPC = Path(__file__).parents[2] / "recipes" / "dppc" / "start" / "fluid_358K.gro.gz"


@pytest.mark.parametrize("phase", [cryoem.LD, cryoem.LO])
def test_the_model_holds_table_1s_atoms(phase):
    densities, _ = phase.densities()
    per_lipid = {element: np.trapezoid(density, W) * phase.area / 2 for element, density in densities.items()}
    assert per_lipid["P"] == pytest.approx(phase.DSPC + phase.DOPC, rel=1e-3)
    assert per_lipid["C"] == pytest.approx(44 * (phase.DSPC + phase.DOPC) + 27 * phase.Chol, rel=1e-3)
    water = per_lipid["O"] - 8 * per_lipid["P"] - phase.Chol
    assert np.ptp(W) - 2 * 30 * water / phase.area == pytest.approx(phase.thickness, abs=0.7)
    assert min(density.min() for density in densities.values()) > -1e-6


def test_eqs_1_and_2_subtract_the_solvent():
    slab = abs(W) < 20
    profile = cryoem.Profile.from_densities(W, {"C": 0.03 * slab, "O": 0.02 * ~slab}, 0.5 * slab)
    assert profile.shift == pytest.approx(INTERACTION * (130 * 0.03 + 0.5 - 97 * 0.02) * slab)


def test_a_real_bilayer_resembles_the_model_wherever_it_sits_in_its_box(tmp_path):
    import MDAnalysis as mda

    profile = cryoem.profile_from_trajectory(FLUID_DPPC)
    assert np.corrcoef(profile.shift, cryoem.LD.profile().shift)[0, 1] > 0.98
    assert profile.shift.sum() == pytest.approx(cryoem.LD.profile().shift.sum(), rel=0.15)
    universe = mda.Universe(FLUID_DPPC)
    universe.atoms.translate([0, 0, 31]).wrap()
    universe.atoms.write(tmp_path / "split.gro")
    assert cryoem.profile_from_trajectory(tmp_path / "split.gro").shift == pytest.approx(profile.shift, abs=3e-5)

    for selection, message in (("resname SOL or not name H*", "hydrogens"), ("resname DPPC", "water above")):
        universe.select_atoms(selection).write(tmp_path / "part.gro")
        with pytest.raises(ValueError, match=message):
            cryoem.profile_from_trajectory(tmp_path / "part.gro")
