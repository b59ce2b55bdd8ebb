"""Running one chapter through papermill."""

import json
import logging
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from traitlets import default

from lipidlab import cache
from lipidlab.runner import book, parameters

FORMAT = 1  # of a results folder


class ChapterError(ValueError):
    """A cell failed. ``notebook`` holds everything up to it."""

    def __init__(self, message: str, notebook: bytes) -> None:
        super().__init__(message)
        self.notebook = notebook


class OwnPython(AsyncKernelManager):
    """Starts the Python that runs lipidlab, whatever other kernels are installed."""

    @default("kernel_spec_manager")
    def _only_the_native_kernel(self) -> KernelSpecManager:
        return KernelSpecManager(kernel_dirs=[])


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Set environment variables, which a kernel inherits, for a while."""
    before = os.environ.copy()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def execute(chapter: str, values: dict[str, Any]) -> dict[str, bytes]:
    """Run a chapter, or recall an identical run, and return the files of its results folder by name."""
    paths = [Path(values[p.name]) for p in parameters.declared(chapter).values() if p.unit == "path" and values[p.name]]
    return _execute(chapter, book.source(chapter).read_text(encoding="utf-8"), values, paths)


@cache.cached
def _execute(chapter: str, script: str, values: dict[str, Any], inputs: list[Path]) -> dict[str, bytes]:
    """``inputs`` is here for the cache, whose key then covers those files' content."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    started = time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="lipidlab-") as scratch:
        source, executed, results = Path(scratch, "in.ipynb"), Path(scratch, "out.ipynb"), Path(scratch, "results")
        nbformat.write(jupytext.reads(script, "py:percent"), source)
        try:
            with environment(LIPIDLAB_RESULTS=str(results), IPYTHONDIR=str(Path(scratch, "ipython"))):
                papermill.execute_notebook(
                    source,
                    executed,
                    values,
                    kernel_name="python3",
                    language="python",
                    kernel_manager_class=OwnPython,
                    # The kernel runs in the reader's folder, so that relative paths hold, but imports nothing from it.
                    extra_arguments=["--InteractiveShellApp.ignore_cwd=True", "--log-level=ERROR"],
                    shutdown_kernel="immediate",
                    request_save_on_cell_execute=False,
                    autosave_cell_every=0,
                    progress_bar={"desc": chapter, "leave": False, "ncols": 80, "position": 1}
                    if sys.stderr.isatty()
                    else False,
                    stderr_file=sys.stderr if sys.stderr.isatty() else None,
                )
        except papermill.PapermillExecutionError as error:
            cause = error.evalue if error.ename == "ValueError" else f"{error.ename}: {error.evalue}"
            raise ChapterError(f"{chapter} stopped: {cause}", _tidy(executed, values)) from None
        except RuntimeError as error:
            raise ValueError(f"{chapter} stopped: {error}. Memory may have run out; try smaller sizes.") from None
        files = {f.relative_to(results).as_posix(): f.read_bytes() for f in results.rglob("*") if f.is_file()}
        files[f"{chapter}.ipynb"] = _tidy(executed, values)
    record = {"format": FORMAT, "chapter": chapter, "parameters": values, "seed": values["seed"]}
    record |= {"versions": cache.versions(), "wall_time_s": round(time.perf_counter() - started, 1)}
    return files | {"run.json": json.dumps(record, indent=1, ensure_ascii=False).encode()}


def _tidy(path: Path, values: dict[str, Any]) -> bytes:
    """Return the notebook with one parameters cell, and with no progress bars or paths of this machine."""
    notebook = nbformat.read(path, 4)
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
    notebook.metadata.pop("papermill", None)
    notebook.metadata.pop("jupytext", None)  # else JupyterLab would pair it with a script
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        if "parameters" in cell.metadata.get("tags", []):
            cell.source = parameters.rewrite(cell.source, values)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return nbformat.writes(notebook).encode()
