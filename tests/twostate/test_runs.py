import numpy as np
import pytest

from lipidlab import twostate

# Å² per lipid in the last 25 ns of the runs of Walter et al. (doi:10.5281/zenodo.3950029), from the NMRlipids Databank.
AREAS = {288: 50.85, 298: 50.09, 308: 50.78, 318: 55.0, 328: 61.94, 338: 62.81, 348: 64.35, 358: 66.52}


@pytest.mark.parametrize("kelvin", twostate.bundled_temperatures())
def test_a_run_has_whole_lipids_and_the_published_area(kelvin):
    universe = twostate.bundled(kelvin)
    first, second = (universe.select_atoms(f"name {name}") for name in ("C215", "C216"))
    assert len(universe.trajectory) > 60 and universe.trajectory.dt == 5
    for _ in universe.trajectory:
        assert np.linalg.norm(first.positions - second.positions, axis=1) == pytest.approx(1.53, abs=0.3)
        assert np.ptp(universe.atoms.positions.reshape(128, 50, 3), axis=1).max() < 40
    area = np.mean([frame.dimensions[0] * frame.dimensions[1] / 64 for frame in universe.trajectory])
    assert area == pytest.approx(AREAS[kelvin], abs=4)


def test_a_missing_temperature_lists_the_others():
    with pytest.raises(ValueError, match=r"Choose from .*348"):
        twostate.bundled(300)
