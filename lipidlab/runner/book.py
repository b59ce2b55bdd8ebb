"""Where the book's sources are: inside the package when it is installed from a wheel, else in the checkout."""

import difflib
from collections.abc import Iterable
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
ROOT = _PACKAGE if (_PACKAGE / "book").is_dir() else _PACKAGE.parent
PAGES = ROOT / "book"
PROFILES = ("quick", "paper")


def chapters() -> list[str]:
    """Return the chapters' names."""
    return sorted(path.stem for path in (PAGES / "studies").glob("*.py"))


def source(chapter: str) -> Path:
    """Return a chapter's script."""
    if chapter not in chapters():
        raise ValueError(f"There is no chapter {chapter!r}. {suggest(chapter, chapters())}")
    return PAGES / "studies" / f"{chapter}.py"


def profile_file(chapter: str, profile: str) -> Path | None:
    """Return a profile's parameter file. The quick profile is the chapter's defaults, and has none."""
    return None if profile == "quick" else PAGES / "profiles" / f"{chapter}-{profile}.yml"


def suggest(word: str, names: Iterable[str]) -> str:
    """Name the nearest of ``names``, or all of them if none is near."""
    known = {name.lower(): name for name in names}
    near = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {known[near[0]]}?" if near else f"Choose from {', '.join(known.values())}."
