"""An output folder, in which lipidlab replaces its own files all at once and never touches anyone else's.

``.lipidlab/files.json`` lists the hash of each file that lipidlab wrote. New results grow in ``.lipidlab/new``, which
one rename turns into ``.lipidlab/ready``. Up to that rename the old results are untouched; after it the new ones are
complete, and if the run is killed while it moves them into place, the next run finishes the move.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lipidlab.cache import digest

LIST = "files.json"


def visible_files(folder: Path) -> Iterator[Path]:
    """Yield the files and links under ``folder``. Hidden ones, such as ``.DS_Store``, are never listed or touched."""
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not path.name.startswith("."):
            yield from visible_files(path) if path.is_dir() and not path.is_symlink() else [path]


def write(folder: Path, files: dict[str, bytes]) -> None:
    """Write files, given by relative name, under ``folder``."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


class Output:
    """A folder given as ``--out``."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.private = folder, folder / ".lipidlab"

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Check the folder, and yield an empty one whose files take the place of the last run's if all goes well."""
        if self.folder.exists() and not self.folder.is_dir():
            raise ValueError(f"{self.folder} is a file. Give --out a folder.")
        if not self.private.is_dir():
            self._refuse_foreign_files()  # before leaving any trace
        self.private.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.private / "lock").acquire(blocking=False)
        except Timeout:
            raise ValueError(
                f"Another run is writing to {self.folder}. Wait for it, or choose another --out."
            ) from None
        with lock:
            self._move_into_place()
            self._refuse_foreign_files()
            new = self.private / "new"
            shutil.rmtree(new, ignore_errors=True)
            new.mkdir()
            try:
                yield new
                self._refuse_foreign_files()  # the run may have taken hours
                (new / f".{LIST}").write_text(json.dumps(_hashes(new, visible_files(new))), encoding="utf-8")
                new.rename(self.private / "ready")
            finally:
                shutil.rmtree(new, ignore_errors=True)
                self._move_into_place()

    def may_write(self, name: str) -> bool:
        """Return whether a file is absent, or just as lipidlab left it."""
        if self.folder.exists() and not self.folder.is_dir():
            raise ValueError(f"{self.folder} is a file. Give a folder.")
        return not os.path.lexists(self.folder / name) or self._is_ours(self.folder / name, self._written())

    def add(self, name: str, data: bytes) -> Path:
        """Write one file beside the present results."""
        if not self.may_write(name):
            raise ValueError(f"{self.folder / name} has been edited, and is left alone. Move it away.")
        write(self.private, {"added": data})
        (self.private / "added").replace(self.folder / name)
        self.adopt([self.folder / name])
        return self.folder / name

    def adopt(self, files: Iterable[Path]) -> None:
        """Record that lipidlab wrote ``files``."""
        self.private.mkdir(exist_ok=True)
        draft = self.private / "draft.json"
        draft.write_text(json.dumps(self._written() | _hashes(self.folder, files)), encoding="utf-8")
        draft.replace(self.private / LIST)

    def _written(self) -> dict[str, str]:
        path = self.private / LIST
        return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}

    def _is_ours(self, file: Path, written: dict[str, str]) -> bool:
        name = file.relative_to(self.folder).as_posix()
        return name in written and not file.is_symlink() and written[name] == digest(file)

    def _refuse_foreign_files(self) -> None:
        written = self._written()
        for file in visible_files(self.folder):
            if not self._is_ours(file, written):
                raise ValueError(
                    f"{self.folder} holds {file.relative_to(self.folder)}, which lipidlab did not write or which has "
                    "been edited since. Move it away, or give --out a new or empty folder."
                )

    def _move_into_place(self) -> None:
        ready = self.private / "ready"
        if (ready / f".{LIST}").exists():
            old, new = self._written(), json.loads((ready / f".{LIST}").read_text(encoding="utf-8"))
            for file in list(visible_files(self.folder)):
                if file.relative_to(self.folder).as_posix() not in new and self._is_ours(file, old):
                    file.unlink()
            for file in list(visible_files(ready)):
                target = self.folder / file.relative_to(ready)
                target.parent.mkdir(parents=True, exist_ok=True)
                if not target.exists() or self._is_ours(target, old):
                    file.replace(target)
            (ready / f".{LIST}").replace(self.private / LIST)
        shutil.rmtree(ready, ignore_errors=True)


def _hashes(folder: Path, files: Iterable[Path]) -> dict[str, str]:
    return {file.relative_to(folder).as_posix(): digest(file) for file in files}
