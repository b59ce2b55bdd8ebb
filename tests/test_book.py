"""Execute every chapter through papermill, and render the book with warnings as errors."""

import json
import re

import pandas as pd
import pytest

from lipidlab.report import CLAIMS
from lipidlab.runner import book

# The verdicts that hold across seeds in the quick profile.
AGREE = {
    "twostate": ["pairs", "accuracy", "gel-recall", "area-tracks-fluid", "volume"],
    "ternary": ["tm-chain-trend", "tm-cis-below-trans"],
    "lattice": [
        "blume-capel-first-order",
        "monotonic-a",
        "length-c",
        "binding-critical",
        "binding-tricritical-104",
        "binding-a",
        "binding-c",
        "pair-weaker",
    ],
    "cryoem": [
        "thickness-ld",
        "thickness-lo",
        "thickness-gap",
        "s0-lr",
        "domains",
        "largest-apparent",
        "orientation-error",
    ],
}


@pytest.mark.parametrize("chapter", book.chapters())
def test_every_claim_is_judged_and_the_firm_ones_agree(built, chapter):
    claims = {c["id"]: c for c in json.loads((built / "results" / chapter / "claims.json").read_text(encoding="utf-8"))}
    assert list(claims) == pd.read_csv(CLAIMS).query("chapter == @chapter").id.tolist()
    assert [name for name in AGREE[chapter] if claims[name]["verdict"] != "agrees"] == []
    assert all(c["note"] not in ("", "No cause is known.") for c in claims.values() if c["verdict"] != "agrees")


@pytest.mark.parametrize("chapter", book.chapters())
def test_every_figure_is_saved_and_shown_with_alt_text(built, chapter):
    figures = list((built / "results" / chapter / "figures").glob("*.png"))
    assert all(figure.with_suffix(".pdf").stat().st_size for figure in figures)
    page = (built / "html" / "studies" / f"{chapter}.html").read_text(encoding="utf-8")
    assert len(re.findall(r'<figure[^>]*>\s*<img alt="[A-Z][^"]{20,}"', page)) == len(figures) > 0


def test_pages_need_no_network_and_show_no_noise(built):
    for page in (built / "html").rglob("*.html"):
        if "_static" not in page.parts:
            text = re.sub(r";base64,[\w+/=]+", "", page.read_text(encoding="utf-8"))  # images spell words by chance
            assert not re.findall(r'<(?:script|link|img)[^>]+(?:src|href)="(?:https?:)?//[^"]+', text), page
            assert not re.findall(r"it/s|Warning:|site-packages|\bnan\b(?!</span>)", text), page


def test_no_page_is_over_10_mb(built):
    assert max(page.stat().st_size for page in (built / "html").rglob("*.html")) < 10e6
