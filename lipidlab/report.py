"""What a chapter calls to publish a figure, a table, a number in its prose, or a claim."""

import base64
import csv
import html
import io
import json
import math
import numbers
import os
import re
import struct
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML, Image, display
from matplotlib.figure import Figure

from lipidlab import cache, explorer, scorecard, style
from lipidlab.estimate import Estimate, number

DATA = Path(__file__).parent / "data"
CLAIMS = DATA / "claims.csv"
HIDDEN = "application/papermill.record/"  # before a media type, which notebooks then do not show


def published(name: str) -> pd.DataFrame:
    """Return a bundled table of a paper's own results."""
    return pd.read_csv(DATA / f"{name}.csv")


def glue(name: str, shown: object, visible: bool = True) -> None:
    """Make ``shown`` available to the prose, as ``myst_nb.glue`` does, without the wait for Sphinx to load."""
    metadata = {"scrapbook": {"name": name, "mime_prefix": "" if visible else HIDDEN}}
    if visible:
        display(shown, metadata=metadata)
    else:
        # myst-nb evaluates plain text as a literal, so without quotes 2,430 would become a tuple.
        kind, text = ("html", shown.data) if isinstance(shown, HTML) else ("plain", repr(str(shown)))
        display({f"{HIDDEN}text/{kind}": text}, raw=True, metadata=metadata)


def sealed(value: float, within: float) -> str:
    """Return an exercise's answer and its tolerance in a form that does not give it away at a glance."""
    return base64.b64encode(struct.pack("<ff", value, within)).decode()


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
        self._shown: set[str] = set()
        self._started = time.perf_counter()

    def _file(self, name: str) -> Path | None:
        if not self._folder:
            return None
        path = Path(self._folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def figure(self, name: str, figure: Figure, alt: str = "") -> None:
        """Publish a figure as ``name``: ``fig-3`` or ``fig-s6`` for the paper's, a descriptive name for our own.

        With ``alt`` text, other pages of the book can show it too, as ``NAME-elsewhere``.
        """
        png = io.BytesIO()
        with plt.rc_context({"figure.constrained_layout.use": False}):
            if engine := figure.get_layout_engine():  # lay it out once, without the extra drawing that saving adds
                engine.execute(figure)
                figure.set_layout_engine(None)
            figure.savefig(png, format="png")
            if path := self._file(f"figures/{name}.png"):
                path.write_bytes(png.getvalue())
                figure.savefig(path.with_suffix(".pdf"), metadata={"CreationDate": None})
        plt.close(figure)
        glue(name, Image(png.getvalue()))
        self._shown.add(name)
        if alt:
            source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
            glue(f"{name}-elsewhere", HTML(f'<p><img alt="{html.escape(alt)}" src="{source}"></p>'), visible=False)

    def table(self, name: str, table: pd.DataFrame, digits: int = 3, rows: int = 40) -> None:
        """Publish a table. The file holds all of it; the page shows so many significant digits and rows."""
        flat = table.reset_index() if any(table.index.names) else table
        if path := self._file(f"tables/{name}.csv"):
            flat.map(as_text).rename(columns=as_text).to_csv(path, index=False, encoding="utf-8")
        page = flat.head(rows).to_html(index=False, border=0, na_rep="", float_format=lambda x: number(x, digits))
        more = f"<p>The first {rows} of {len(flat):,} rows.</p>" if len(flat) > rows else ""
        glue(name, HTML(f'<div class="lipidlab-table tex2jax_ignore">{page}{more}</div>'))
        self._shown.add(name)

    def explorer(
        self,
        alt: str,
        sliders: Mapping[str, Sequence[str]],
        frames: Iterable[explorer.Picture],
        ground: np.ndarray | None = None,
    ) -> None:
        """Publish pictures behind sliders as ``explorer``. The arguments are those of ``explorer.page``."""
        glue("explorer", HTML(explorer.page(alt, sliders, frames, ground)))

    def answer(self, value: float, within: float) -> None:
        """End an exercise's solution with the number it asks for. A student's notebook checks theirs against it."""
        display({"text/plain": f"answer = {number(value)}"}, raw=True, metadata={"answer": [float(value), within]})

    def check(self, answer: object, key: str) -> None:
        """Say whether a student's answer is that in ``key``."""
        value, within = struct.unpack("<ff", base64.b64decode(key))
        if not isinstance(answer, numbers.Real | Estimate):
            print("Set answer to your result, as one number.")
        else:
            print(
                "Right." if abs(float(answer) - value) <= within else f"Not yet: that is more than {within:.2g} away."
            )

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
        outcome = scorecard.verdict(value, low, high, is_test=not reason)
        error = computed.error if isinstance(computed, Estimate) and math.isfinite(computed.error) else None
        notes = [note, reason and f"Not a test: {reason}."]
        if outcome == "differs":
            near = error and min(abs(value - low), abs(value - high)) < 2 * error
            notes += ["It misses the range by less than two standard errors." if near else "", if_differs]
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
        glue("scorecard", HTML(scorecard.table(claims, self._published)))

    def close(self) -> None:
        """End the chapter, and publish what the book's scorecard page shows of it."""

        def link(where: str) -> str:
            found = re.search(r"(Fig|Table)s?\.? (S?\d+)", where)
            name = found and f"{found[1]}-{found[2]}".lower()
            return f"studies/{self.chapter}.html#" + (f"{self.chapter}-{name}" if name in self._shown else "scorecard")

        claims = [self._claims[name] for name in self._published]
        glue("scorecard-elsewhere", HTML(scorecard.table(claims, self._published, link)), visible=False)
        verdicts = Counter(claim["verdict"] for claim in claims)
        self.values(**{name.split()[0]: verdicts[name] for name in scorecard.VERDICTS})
        versions = ", ".join(f"{name} {version}" for name, version in cache.versions().items())
        self.values(seconds=f"{time.perf_counter() - self._started:,.0f}", versions=versions)
