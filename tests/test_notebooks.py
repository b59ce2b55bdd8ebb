import json
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import papermill
import pytest

from lipidlab.runner import book
from lipidlab.runner.execute import OwnPython
from lipidlab.runner.notebooks import plain


def exported(built, chapter, student):
    return plain((built / "results" / chapter / f"{chapter}.ipynb").read_bytes(), student).decode()


@pytest.mark.parametrize("student", [False, True])
@pytest.mark.parametrize("chapter", book.chapters())
def test_no_markup_is_left_and_no_name_is_undefined(built, tmp_path, chapter, student):
    text = exported(built, chapter, student)
    notebook = nbformat.reads(text, 4)
    nbformat.validate(notebook)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.findall(r"(?m)```\{|\{[a-z:]+\}`|^:\w+:|^\(\S+\)=$|scrapbook", prose)
    assert prose.count("### Exercise: ") >= 4
    assert ("**Solution.**" in prose, "report.answer(" in text, "report.check(" in text) == (
        not student,
        not student,
        student,
    )
    (tmp_path / "a.ipynb").write_text(text, encoding="utf-8")
    assert subprocess.run([sys.executable, "-m", "ruff", "check", "--select", "F821", tmp_path]).returncode == 0


def test_a_students_notebook_runs_under_papermill_and_checks_an_answer(built, tmp_path):
    text = exported(built, "twostate", student=True).replace("answer = None", "answer = 0.507")
    (tmp_path / "in.ipynb").write_text(text, encoding="utf-8")
    done = papermill.execute_notebook(
        tmp_path / "in.ipynb", None, {"validations": 3}, kernel_manager_class=OwnPython, progress_bar=False
    )
    assert re.findall(r'"(Right|Not yet)[^"]*"', json.dumps([cell.get("outputs") for cell in done.cells])) == [
        "Not yet",
        "Right",
        "Not yet",
        "Not yet",
    ]


def test_an_edited_notebook_is_kept(built, tmp_path):
    command = [Path(sys.executable).with_name("lipidlab"), "notebooks", tmp_path, "twostate", "ternary"]
    (tmp_path / "notes.txt").write_text("mine")
    subprocess.run(command, check=True)
    (tmp_path / "ternary.ipynb").write_text("edited")
    done = subprocess.run([*command, "--student"], check=True, capture_output=True, text=True)
    assert "Kept" in done.stdout and (tmp_path / "ternary.ipynb").read_text() == "edited"
    assert "report.check(" in (tmp_path / "twostate.ipynb").read_text(encoding="utf-8")
