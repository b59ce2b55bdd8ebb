"""Running a chapter for several values of one parameter, and gathering its claims in one table and one plot."""

import io
import json
import re
import sys
import textwrap
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from lipidlab import style
from lipidlab.report import CLAIMS, as_text
from lipidlab.runner.execute import execute
from lipidlab.runner.output import Output, write
from lipidlab.runner.parameters import Parameter

COLUMNS = ["id", "computed", "error", "verdict", "published", "low", "high", "problem"]


def sweep(
    chapter: str, values: dict[str, Any], varied: Parameter, texts: list[str], out: Path
) -> tuple[Path, list[str]]:
    """Write a results folder per value, then ``sweep.csv`` and its plot. Return that table and the failures."""
    rows, failures = [], []
    with Output(out).replacing() as new:
        for i, text in enumerate(texts, 1):
            print(f"Running {chapter} with {varied.name} = {text}", file=sys.stderr, flush=True)
            try:
                value = varied.convert(text)
                files = execute(chapter, values | {varied.name: value})
            except ValueError as error:
                failures.append(f"{varied.name} = {text}: {error}")
                rows.append({"value": text, "verdict": "failed", "problem": str(error)})
                print(f"  {error}", file=sys.stderr, flush=True)
                continue
            write(new / f"{i}-{re.sub(r'[^A-Za-z0-9.+-]+', '_', text)[-40:].rstrip('.')}", files)
            label = value if varied.kind in ("int", "float") else text
            rows += [claim | {"value": label} for claim in json.loads(files.get("claims.json", "[]"))]
        if len(failures) == len(texts):
            raise ValueError("Every value failed.\n" + "\n".join(failures))
        table = pd.DataFrame(rows, columns=["value", *COLUMNS])
        text = table.rename(columns={"value": varied.name, "id": "claim"}).map(as_text).to_csv(index=False)
        write(new, {"sweep.csv": text.encode()} | _plot(chapter, table.dropna(subset="computed"), varied))
    return out / "sweep.csv", failures


def _plot(chapter: str, table: pd.DataFrame, varied: Parameter) -> dict[str, bytes]:
    """Draw each claim against the parameter, over the paper's accepted range."""
    meanings = pd.read_csv(CLAIMS).query("chapter == @chapter").set_index("id").what
    claims, files = list(table.groupby("id", sort=False)), {}
    down = max(-(-len(claims) // 4), 1)
    with rc_context(style.SETTINGS | {"text.parse_math": False, "font.size": 8}):
        figure = Figure((11, 2.1 * down + 0.4), layout="constrained")
        for i, (name, rows) in enumerate(claims, 1):
            ax = figure.add_subplot(down, 4, i)
            rows = rows.sort_values("value") if varied.kind in ("int", "float") else rows
            ax.errorbar(rows.value.tolist(), rows.computed, rows.error.astype(float), fmt="o-")
            limits = ax.get_ylim()
            ax.axhspan(rows.low.iloc[0], rows.high.iloc[0], color="0.9", zorder=0)
            ax.set_title(textwrap.fill(meanings.get(name, name), 40), fontsize=8)
            ax.set_ylim(limits)
        figure.supxlabel(f"{varied.name}{varied.unit and f' ({varied.unit})'}; gray is the paper's accepted range")
        for kind in ("png", "pdf"):
            figure.savefig(data := io.BytesIO(), format=kind)
            files[f"sweep.{kind}"] = data.getvalue()
    return files
