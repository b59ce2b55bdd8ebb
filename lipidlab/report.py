"""What a chapter calls to publish a figure, a table, a number in its prose, or a claim."""

import csv
import html
import io
import json
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import HTML, Image, display
from matplotlib.figure import Figure

from lipidlab import style
from lipidlab.estimate import Estimate

DATA = Path(__file__).parent / "data"
CLAIMS = DATA / "claims.csv"


def published(name: str) -> pd.DataFrame:
    """Return a bundled table of a paper's own results."""
    return pd.read_csv(DATA / f"{name}.csv")


def verdict(computed: float, low: float, high: float, is_test: bool) -> str:
    """The scorecard's one rule."""
    if not is_test:
        return "not a test"
    return "agrees" if low <= computed <= high else "differs"


def glue(name: str, shown: object, visible: bool = True) -> None:
    """Make ``shown`` available to the prose, as ``myst_nb.glue`` does, without the wait for Sphinx to load."""
    prefix = "" if visible else "application/papermill.record/"
    metadata = {"scrapbook": {"name": name, "mime_prefix": prefix}}
    if visible:
        display(shown, metadata=metadata)
    else:
        display({prefix + "text/plain": str(shown)}, raw=True, metadata=metadata)


def as_text(value: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@](?![\d.]+(?: ± [\d.]+)?$)", value) else value


class Report:
    """A chapter's results. They show in the notebook, and go to files too when ``lipidlab`` runs it.

    Parameters
    ----------
    chapter
        The chapter's name.
    changed
        The physical parameters that the reader has moved away from the paper's. With any, no claim is a test.
    """

    def __init__(self, chapter: str, changed: Sequence[str] = ()) -> None:
        style.use()
        self.chapter, self.changed = chapter, list(changed)
        with CLAIMS.open(encoding="utf-8", newline="") as file:
            self._published = {row["id"]: row for row in csv.DictReader(file) if row["chapter"] == chapter}
        self._claims: dict[str, dict[str, Any]] = {}
        self._folder = os.environ.get("LIPIDLAB_RESULTS")

    def _file(self, name: str) -> Path | None:
        if not self._folder:
            return None
        path = Path(self._folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def figure(self, name: str, figure: Figure) -> None:
        """Publish a figure as ``name``: ``fig-3`` or ``fig-s6`` for the paper's, a descriptive name for our own."""
        png = io.BytesIO()
        figure.savefig(png, format="png")
        if path := self._file(f"figures/{name}.png"):
            path.write_bytes(png.getvalue())
            figure.set_layout_engine("none")  # it has been laid out once
            figure.savefig(path.with_suffix(".pdf"), metadata={"CreationDate": None})
        plt.close(figure)
        glue(name, Image(png.getvalue()))

    def table(self, name: str, table: pd.DataFrame, digits: int = 3, rows: int = 40) -> None:
        """Publish a table. The file holds all of it; the page shows so many significant digits and rows."""
        flat = table.reset_index() if any(table.index.names) else table
        if path := self._file(f"tables/{name}.csv"):
            flat.map(as_text).rename(columns=as_text).to_csv(path, index=False, encoding="utf-8")
        page = flat.head(rows).to_html(index=False, border=0, na_rep="", float_format=lambda x: number(x, digits))
        more = f"<p>The first {rows} of {len(flat):,} rows.</p>" if len(flat) > rows else ""
        glue(name, HTML(f'<div class="lipidlab-table tex2jax_ignore">{page}{more}</div>'))

    def values(self, **values: object) -> None:
        """Publish numbers or phrases for the prose. Floats get three significant digits."""
        for name, value in values.items():
            text = number(value) if isinstance(value, float) else str(value)
            glue(name, re.sub(r"(?<!\w)-(?=\d)", "−", text), visible=False)

    def claim(self, name: str, computed: float | Estimate, if_differs: str = "", note: str = "") -> None:
        """Judge one of the paper's claims. ``if_differs`` says why it might, and is shown only if it does."""
        row = self._published[name]
        value, low, high = float(computed), float(row["low"]), float(row["high"])
        if not math.isfinite(value) and not self.changed:
            raise ValueError(f"The claim {name} could not be computed. Use larger samples or a finer grid.")
        reason = f"{', '.join(self.changed)} changed from the paper's" if self.changed else row["not_a_test_because"]
        outcome = verdict(value, low, high, is_test=not reason)
        error = computed.error if isinstance(computed, Estimate) and math.isfinite(computed.error) else None
        notes = [note, reason and f"Not a test: {reason}."]
        if outcome == "differs":
            near = error and min(abs(value - low), abs(value - high)) < 2 * error
            notes += ["The range is within two standard errors." if near else "", if_differs]
        self._claims[name] = {
            "id": name,
            "published": row["published"],
            "low": low,
            "high": high,
            "computed": value if math.isfinite(value) else None,
            "error": error,
            "verdict": outcome,
            "note": " ".join(filter(None, notes)) or ("" if outcome == "agrees" else "No cause is known."),
        }

    def scorecard(self) -> None:
        """Publish every claim beside the paper's, as ``scorecard`` and in ``claims.json``."""
        if missing := [name for name in self._published if name not in self._claims]:
            raise ValueError(f"These claims were not judged: {', '.join(missing)}.")
        claims = [self._claims[name] for name in self._published]
        if path := self._file("claims.json"):
            path.write_text(json.dumps(claims, indent=1, ensure_ascii=False), encoding="utf-8")
        head = "".join(f"<th>{title}</th>" for title in ("Claim", "Paper (accepted range)", "This run", "Verdict"))
        body = "".join(map(self._row, claims))
        table = f'<table class="scorecard"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        glue("scorecard", HTML(f'<div class="lipidlab-table">{table}</div>'))

    def _row(self, claim: dict[str, Any]) -> str:
        row = {key: html.escape(text) for key, text in self._published[claim["id"]].items()}
        value, error = claim["computed"], claim["error"]
        ours = "" if value is None else str(Estimate(value, error)) if error else number(value)
        span = f"{row['low']} to {row['high']}" if row["low"] != row["high"] else row["low"]
        cells = (
            f"{row['what']} <small>({row['where']})</small><br><small><i>{html.escape(claim['note'])}</i></small>",
            f"{row['published']} <small>({span})</small>".replace("-", "−"),
            ours.replace("-", "−"),
            f'<span class="verdict {claim["verdict"].split()[0]}">{claim["verdict"]}</span>',
        )
        return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


def number(value: float, digits: int = 3) -> str:
    """Format a number for people.

    >>> number(0.012345), number(15600.0)
    ('0.0123', '15,600')
    """
    return f"{value:,.0f}" if abs(value) >= 10**digits - 0.5 else f"{value:.{digits}g}"
