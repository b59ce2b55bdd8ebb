"""Turning executed chapters into web pages. Everything that is particular to Jupyter Book 1 is here."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import click
import yaml

from lipidlab.runner import book


def render_book(notebooks: dict[str, bytes], html: Path) -> None:
    """Write the whole book to the folder ``html``."""
    contents = (book.ROOT / "_toc.yml").read_text(encoding="utf-8").replace("book/", "")
    _render({f"studies/{name}.ipynb": data for name, data in notebooks.items()}, contents, html, whole=True)


def render_chapter(notebook: bytes, html: Path) -> None:
    """Write one chapter to ``html/index.html``."""
    _render({"index.ipynb": notebook}, "format: jb-article\nroot: index\n", html, whole=False)


def _settings(whole: bool) -> dict[str, Any]:
    settings = yaml.safe_load((book.ROOT / "_config.yml").read_text(encoding="utf-8").replace("book/", ""))
    settings["execute"] = {"execute_notebooks": "off"}
    settings["only_build_toc_files"] = False
    del settings["sphinx"]["config"]["nb_custom_formats"]
    settings["sphinx"]["config"]["extensions"].remove("lipidlab.runner.extension")
    return settings


def _render(notebooks: dict[str, bytes], contents: str, html: Path, whole: bool) -> None:
    with tempfile.TemporaryDirectory(prefix="lipidlab-") as scratch:
        stage = Path(scratch)
        for page in book.PAGES.rglob("*"):
            name = page.relative_to(book.PAGES)
            if page.is_file() and (
                name.parts[0] == "_static" or page.suffix == ".bib" or (whole and page.suffix == ".md")
            ):
                data = page.read_bytes()  # pages name the chapters' scripts, which are notebooks here
                notebooks = notebooks | {
                    name.as_posix(): re.sub(rb"(studies/\w+)\.py\b(?=::|\r?$)", rb"\1.ipynb", data, flags=re.M)
                }
        for file, data in notebooks.items():
            (stage / file).parent.mkdir(parents=True, exist_ok=True)
            (stage / file).write_bytes(data)
        (stage / "_toc.yml").write_text(contents, encoding="utf-8")
        (stage / "_config.yml").write_text(yaml.safe_dump(_settings(whole)), encoding="utf-8")
        command = [
            sys.executable,
            "-c",
            "from jupyter_book.cli.main import main; main()",
            "build",
            ".",
            "-W",
            "--keep-going",
            "-q",
        ]
        done = subprocess.run(
            command,
            cwd=stage,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            warnings = [
                line for line in click.unstyle(done.stderr).splitlines() if "WARNING" in line or "ERROR" in line
            ]
            raise ValueError("The pages did not render:\n" + ("\n".join(warnings) or done.stderr).replace(scratch, ""))
        shutil.copytree(
            stage / "_build" / "html",
            html,
            dirs_exist_ok=True,
            ignore=shutil.ignore_patterns(".*"),
            copy_function=shutil.copyfile,
        )
