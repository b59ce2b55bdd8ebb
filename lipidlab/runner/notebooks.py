"""Turning an executed chapter into a notebook for plain JupyterLab, with or without its solutions."""

import ast
import re
from typing import Any

import nbformat
from pybtex.database import parse_file

from lipidlab.report import HIDDEN, sealed
from lipidlab.runner import book

NOTICE = (
    "> The numbers in this notebook's prose come from one run of the `quick` profile, and do not change when you run "
    "it again. The figures and tables do. Cells that only draw are folded: click one to open it."
)
FOR_STUDENTS = (
    " Where an exercise asks for an `answer`, the cell below it checks yours against the default parameters'."
)
MARKUP = {  # MyST, and the plain Markdown that takes its place
    r"^```\{glue:figure\} \S+\n(?::\w+:.*\n)*\n?((?s:.*?))\n```$": lambda m: re.sub("(?m)^", "> ", m[1]),
    r"^```\{glue\} \S+\n```$": "",
    r"^```\{exercise\} (.*)\n(?::\w+:.*\n)*((?s:.*?))\n```$": r"### Exercise: \1\n\n\2",
    r"^```\{solution-start\}.*\n(?::\w+:.*\n)*```$": "**Solution.**",
    r"^```\{solution-end\}\n```$": "",
    r"^````\{dropdown\} (.*)\n((?s:.*?))\n````$": r"**\1**\n\n\2",
    r"\{ref\}`(.*?)\s<.*?>`": r"\1",
    r"^\(\S+\)=$": "",
    r"\n{3,}": "\n\n",
}


def plain(executed: bytes, student: bool) -> bytes:
    """Return the notebook with its numbers filled in, and no markup that only the book understands."""
    notebook = nbformat.reads(executed.decode(), 4)
    numbers = {}
    for cell in notebook.cells:
        for output in list(cell.get("outputs", [])):
            scrap = output.get("metadata", {}).pop("scrapbook", {})
            if scrap.get("mime_prefix"):
                numbers[scrap["name"]] = ast.literal_eval(output.data.get(f"{HIDDEN}text/plain", "None"))
                cell.outputs.remove(output)
        tags = cell.metadata.get("tags", [])
        cell.metadata = nbformat.from_dict({"tags": ["parameters"]} if "parameters" in tags else {})
        if "remove-cell" in tags:  # it serves other pages of the book
            cell.source = ""
        if "hide-input" in tags:
            cell.metadata["jupyter"] = {"source_hidden": True}

    cells = _without_solutions(notebook.cells) if student else notebook.cells
    cited = list(dict.fromkeys(re.findall(r"\{cite:p\}`(\w+)`", "".join(cell.source for cell in cells))))
    for cell in (cell for cell in cells if cell.cell_type == "markdown"):
        text = re.sub(r"\{glue:text\}`(.+?)`", lambda m: numbers[m[1]], cell.source)
        text = re.sub(r"\{cite:p\}`(\w+)`", lambda m: f"[{cited.index(m[1]) + 1}]", text)
        text = re.sub(r"(?s)```\{bibliography\}.*?```", lambda _: _references(cited), text)
        for pattern, replacement in MARKUP.items():
            text = re.sub(pattern, replacement, text, flags=re.MULTILINE)  # type: ignore[call-overload]
        cell.source = text.strip()
    cells.insert(1, nbformat.v4.new_markdown_cell(NOTICE + FOR_STUDENTS * student))
    notebook.cells = [cell for cell in cells if cell.source]
    for i, cell in enumerate(notebook.cells):
        cell.id = f"cell-{i}"
    return nbformat.writes(notebook).encode()


def _without_solutions(cells: list[Any]) -> list[Any]:
    """Replace all from the start of each solution to its end by a cell to work in."""
    kept, work = [], None
    for cell in cells:
        if work is not None and "```{solution-end}" not in cell.source:
            for output in cell.get("outputs", []):
                if answer := output.get("metadata", {}).get("answer"):
                    work.source += f'\nanswer = None\n\nreport.check(answer, "{sealed(*answer)}")'
            continue
        work = None
        cell.source, starts, _ = cell.source.split("```{solution-end}\n```")[-1].partition("```{solution-start}")
        kept.append(cell)
        if starts:
            kept.append(work := nbformat.v4.new_code_cell("# Your work"))
    return kept


def _references(keys: list[str]) -> str:
    entries, lines = parse_file(book.PAGES / "references.bib", encoding="utf-8").entries, []
    for i, entry in enumerate((entries[key] for key in keys), 1):
        authors = ", ".join(" ".join(person.last_names) for person in entry.persons["author"])
        about = entry.fields
        link = f" <https://doi.org/{about['doi']}>" if "doi" in about else ""
        lines.append(f"{i}. {authors}: {about['title']}. *{about['journal']}* ({about['year']}).{link}")
    return re.sub("[{}]", "", "\n".join(lines))
