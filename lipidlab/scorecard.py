"""The rule that judges a claim, and the table that shows the verdicts."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from lipidlab.estimate import Estimate, number

VERDICTS = ("agrees", "differs", "not a test")


def verdict(computed: float, low: float, high: float, is_test: bool) -> str:
    """The scorecard's one rule."""
    if not is_test:
        return "not a test"
    return "agrees" if low <= computed <= high else "differs"


def table(
    claims: Iterable[Mapping[str, Any]],
    published: Mapping[str, Mapping[str, str]],
    link: Callable[[str], str] | None = None,
) -> str:
    """Return judged claims beside the paper's, as HTML. ``link`` gives the address of a place such as "Fig. 3"."""
    rows = []
    for claim in claims:
        row = {key: html.escape(text) for key, text in published[claim["id"]].items()}
        value, error = claim["computed"], claim["error"]
        ours = "" if value is None else str(Estimate(value, error)) if error else number(value)
        span = f"{row['low']} to {row['high']}" if row["low"] != row["high"] else row["low"]
        where = f'<a href="{link(row["where"])}">{row["where"]}</a>' if link else row["where"]
        cells = (
            f"{row['what']} <small>({where})</small><br><small><i>{html.escape(claim['note'])}</i></small>",
            f"{row['published']} <small>({span})</small>".replace("-", "−"),
            ours.replace("-", "−"),
            f'<span class="verdict {claim["verdict"].split()[0]}">{claim["verdict"]}</span>',
        )
        rows.append("<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>")
    head = "".join(f"<th>{title}</th>" for title in ("Claim", "Paper (accepted range)", "This run", "Verdict"))
    body = f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
    return f'<div class="lipidlab-table"><table class="scorecard">{body}</table></div>'
