import json

import pandas as pd
import pytest

from lipidlab import report
from lipidlab.estimate import Estimate


@pytest.fixture
def shown(tmp_path, monkeypatch):
    monkeypatch.setenv("LIPIDLAB_RESULTS", str(tmp_path))
    glued = {}
    monkeypatch.setattr(report, "glue", lambda name, value, visible=True: glued.update({name: value}))
    return glued


def judge(tmp_path, value, changed=()):
    chapter = report.Report("lattice", changed)
    for name in pd.read_csv(report.CLAIMS).query("chapter == 'lattice'").id:
        chapter.claim(name, value, "A reason.")
    chapter.scorecard()
    return {claim["id"]: claim for claim in json.loads((tmp_path / "claims.json").read_text(encoding="utf-8"))}


def test_the_verdict_follows_the_range_and_only_a_difference_is_explained(shown, tmp_path):
    claims = judge(tmp_path, Estimate(-0.75, 0.01))
    assert (claims["binding-a"]["verdict"], claims["binding-a"]["note"], claims["binding-a"]["error"]) == (
        "agrees",
        "",
        0.01,
    )
    assert (claims["binding-c"]["verdict"], claims["binding-c"]["note"]) == ("differs", "A reason.")


def test_a_changed_parameter_makes_no_claim_a_test(shown, tmp_path):
    claims = judge(tmp_path, -0.6, changed=["size"]).values()
    assert all(claim["verdict"] == "not a test" and "size" in claim["note"] for claim in claims)


def test_a_forgotten_claim_stops_the_chapter(shown):
    with pytest.raises(ValueError, match="not judged"):
        report.Report("lattice").scorecard()


def test_text_stays_text_in_pages_and_spreadsheets(shown, tmp_path):
    report.Report("lattice").table("t", pd.DataFrame({"name": ["=1+1", "<script>", "-A1"], "value": [-1.5, 2, 3]}))
    assert (tmp_path / "tables" / "t.csv").read_text().splitlines()[1:] == ["'=1+1,-1.5", "<script>,2.0", "'-A1,3.0"]
    assert "<script>" not in shown["t"].data


def test_the_jackknife_of_a_mean_is_its_standard_error():
    samples = [1.0, 4.0, 2.0, 8.0]
    assert vars(Estimate.jackknife(float, samples)) == pytest.approx(vars(Estimate.of_mean(samples)))


@pytest.mark.parametrize("text", ["2,430", "0.10", "it's <b>", "1e5"])
def test_a_number_reaches_the_prose_as_it_was_written(monkeypatch, text):
    from myst_nb.core.variables import format_plain_text

    sent = {}
    monkeypatch.setattr(report, "display", lambda data, **_: sent.update(data))
    report.Report("lattice").values(x=text)
    assert [format_plain_text(each, "s") for each in sent.values()] == [text]
