import numpy as np
import pytest

from lipidlab import twostate
from lipidlab.report import published

AREAS = published("dppc_published_runs").set_index("kelvin").area_per_lipid_A2


@pytest.mark.parametrize("kelvin", twostate.bundled_temperatures())
def test_a_run_has_whole_lipids_and_the_published_area(kelvin):
    universe = twostate.bundled(kelvin)
    first, second = (universe.select_atoms(f"name {name}") for name in ("C215", "C216"))
    assert len(universe.trajectory) > (200 if kelvin in (288, 318, 358) else 60) and universe.trajectory.dt == 5
    for _ in universe.trajectory:
        assert np.linalg.norm(first.positions - second.positions, axis=1) == pytest.approx(1.53, abs=0.3)
        assert np.ptp(universe.atoms.positions.reshape(128, 50, 3), axis=1).max() < 40
    area = np.mean([frame.dimensions[0] * frame.dimensions[1] / 64 for frame in universe.trajectory])
    assert area == pytest.approx(AREAS[kelvin], abs=4)


def test_a_missing_temperature_lists_the_others():
    with pytest.raises(ValueError, match=r"Choose from .*348"):
        twostate.bundled(300)


def test_the_mixed_run_holds_both_phases_throughout():
    twisted = {kelvin: twostate.runs.history(twostate.runs.by_temperature()[kelvin])[2] for kelvin in (288, 318, 358)}
    melted = (twisted[318] > (twisted[288].mean() + twisted[358].mean()) / 2).mean(axis=1)
    assert melted.min() > 0.2 and melted.max() < 0.8
