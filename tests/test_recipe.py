import re
import runpy
from pathlib import Path
from types import SimpleNamespace

from lipidlab import twostate

ROOT = Path(__file__).parents[1]
protocol = SimpleNamespace(**runpy.run_path(ROOT / "recipes" / "dppc" / "protocol.py"))


def test_the_recipe_and_the_guide_describe_the_bundled_runs():
    page = (ROOT / "book" / "guide" / "data.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\d{3}) \|.*\| (\d+) \| ([\d,]+) \|$", page, re.MULTILINE)
    assert [int(row[0]) for row in rows] == twostate.bundled_temperatures() == list(protocol.LENGTH_NS)
    for kelvin, settling, length in ([int(cell.replace(",", "")) for cell in row] for row in rows):
        assert settling == round(protocol.settled(False)[kelvin].settings["nsteps"] * protocol.TIME_STEP_PS)
        assert length == round(1000 * protocol.LENGTH_NS[kelvin]) == twostate.bundled(kelvin).trajectory.totaltime


def test_a_run_keeps_its_origin_when_lengthened_but_not_when_its_past_changes():
    def run(settling=100, ps=300, kelvin=298, start="patch.gro"):
        return protocol.dynamics("settle", start, 288, settling).then("run", kelvin, ps).origin()

    assert run(ps=1000) == run()
    assert len({run(), run(settling=200), run(kelvin=308), run(start="fluid_358K.gro")}) == 4
