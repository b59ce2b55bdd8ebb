"""A disk cache for costly steps, which is never stale.

An entry's key covers the function, its arguments, the content of every ``Path`` among them, the source and data that
the function can reach, and the versions of the installed libraries. Entries appear by an atomic rename, so any number
of runs can share the folder. They are pickles, so the folder must be yours alone: never use someone else's.
"""

import functools
import hashlib
import inspect
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import ParamSpec, TypeVar

import joblib
import platformdirs

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

PACKAGE = Path(__file__).parent
MAX_BYTES = 4 * 2**30
LIBRARIES = ("numpy", "scipy", "numba", "torch", "scikit-learn", "pandas", "matplotlib")


def folder() -> Path:
    """Return the cache's folder: ``LIPIDLAB_CACHE``, or the user's cache folder."""
    return Path(os.environ.get("LIPIDLAB_CACHE") or platformdirs.user_cache_dir("lipidlab")).expanduser()


def digest(file: Path) -> str:
    """Return a hash of a file's content."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def content(path: Path) -> list[tuple[str, str]]:
    """Return the name and hash of a file, or of each file under a folder."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [(f.relative_to(path).as_posix(), digest(f)) for f in files if f.is_file() and "__pycache__" not in f.parts]


def versions() -> dict[str, str]:
    """Return the versions of Python, lipidlab and the libraries that its numbers depend on."""
    return {"python": sys.version.split()[0]} | {name: metadata.version(name) for name in ("lipidlab", *LIBRARIES)}


@functools.cache
def _source(subpackage: str) -> str:
    """Hash the code that a subpackage can reach: a study imports only shared modules, but the runner runs them all."""
    parts: Iterable[Path] = (
        [PACKAGE] if subpackage == "runner" else [*PACKAGE.glob("*.py"), PACKAGE / "data", PACKAGE / subpackage]
    )
    return joblib.hash(([content(part) for part in sorted(parts)], versions()))


def _by_content(value: object) -> object:
    if isinstance(value, Path):
        return str(value), content(value)
    if isinstance(value, dict):
        return {key: _by_content(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_by_content(item) for item in value]
    return value if not hasattr(value, "__dataclass_fields__") else (repr(type(value)), _by_content(vars(value)))


def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep the results of one of the package's functions on disk."""
    signature = inspect.signature(function)
    source = _source(function.__module__.partition(".")[2].partition(".")[0])  # now, while it is the code that runs

    @functools.wraps(function)
    def lookup(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        key = joblib.hash((function.__module__, function.__qualname__, _by_content(call.arguments), source), "sha1")
        entry = folder() / f"lipidlab-{key}.entry"
        with suppress(OSError):
            stored = memoryview(entry.read_bytes())
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:  # else it is damaged, and is made again
                with suppress(OSError):
                    os.utime(entry)
                return pickle.loads(stored[32:])
        result = function(*args, **kwargs)
        with suppress(OSError):  # a full or read-only disk costs time, not the result
            _store(entry, pickle.dumps(result, protocol=5))
        return result

    return lookup


def _store(entry: Path, data: bytes) -> None:
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(".entry", "lipidlab-part-", entry.parent)
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.writelines([hashlib.sha256(data).digest(), data])
        Path(name).replace(entry)
    finally:
        Path(name).unlink(missing_ok=True)
    _trim(entry.parent)


def _trim(cache: Path) -> None:
    """Delete the entries that were used least recently, until the rest fit. Other files are left alone."""
    entries = []
    for path in cache.glob("lipidlab-*.entry"):
        with suppress(OSError):  # another run may be trimming too
            status = path.stat()
            entries.append((status.st_mtime, status.st_size, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)
