"""What ``lipidlab run``, ``build`` and ``notebooks`` do."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lipidlab.runner import render
from lipidlab.runner.execute import ChapterError, execute
from lipidlab.runner.output import Output, write


def _results(chapter: str, values: dict[str, Any], output: Output) -> dict[str, bytes]:
    print(f"Running {chapter}", file=sys.stderr, flush=True)
    try:
        files = execute(chapter, values)
    except ChapterError as error:
        kept = output.add(f"{chapter}-failed.ipynb", error.notebook)
        raise ValueError(f"{error}\nThe notebook up to that cell is {kept}") from None
    verdicts = Counter(claim["verdict"] for claim in json.loads(files.get("claims.json", "[]")))
    print("  " + ", ".join(f"{verdict}: {count}" for verdict, count in sorted(verdicts.items())), file=sys.stderr)
    return files


def run(chapter: str, values: dict[str, Any], out: Path) -> Path:
    """Run one chapter with checked ``values``, write its results folder to ``out``, and return its page."""
    output = Output(out)
    with output.replacing() as new:
        files = _results(chapter, values, output)
        write(new, files)
        render.render_chapter(files[f"{chapter}.ipynb"], new)
    return out / "index.html"


def build(values: dict[str, dict[str, Any]], out: Path) -> Path:
    """Run each chapter with its checked ``values``, render the book under ``out``, and return its first page."""
    output, notebooks = Output(out), {}
    with output.replacing() as new:
        for chapter in values:
            files = _results(chapter, values[chapter], output)
            write(new / "results" / chapter, files)
            notebooks[chapter] = files[f"{chapter}.ipynb"]
        render.render_book(notebooks, new / "html")
    return out / "html" / "index.html"


def notebooks(values: dict[str, dict[str, Any]], folder: Path, student: bool) -> Iterator[str]:
    """Write each chapter to ``folder`` as a plain notebook, and yield what became of it."""
    from lipidlab.runner.notebooks import plain

    output = Output(folder)
    for chapter in values:
        name = f"{chapter}.ipynb"
        if output.may_write(name):
            print(f"Running {chapter}", file=sys.stderr, flush=True)
            yield str(output.add(name, plain(execute(chapter, values[chapter])[name], student)))
        else:
            yield f"Kept {folder / name}, which has been edited. Move it away to get a new one."
