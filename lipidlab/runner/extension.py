"""A Sphinx extension for a bare ``jupyter-book build .``, which shares ``_build`` with ``lipidlab build``.

It records the files that such a build writes as lipidlab's own, so that the next ``lipidlab build`` may replace them.
"""

from pathlib import Path
from typing import Any

from lipidlab.runner.output import Output, visible_files


def setup(app: Any) -> dict[str, bool]:
    """Note what is in the build folder now, and afterwards adopt whatever has been written since."""
    folder = Path(app.outdir).parent

    def stamps() -> set[tuple[Path, int]]:
        return {(file, file.lstat().st_ctime_ns) for file in visible_files(folder)}

    before = stamps()
    app.connect("build-finished", lambda *_: Output(folder).adopt(file for file, _ in stamps() - before), priority=999)
    return {"parallel_read_safe": True}
