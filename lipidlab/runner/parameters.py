"""A chapter's parameters: read from its parameters cell, and checked before anything runs.

Each line of the cell is ``name: type = literal  # Meaning (unit; low to high)``. The unit and limits are optional, and
the unit ``path`` marks a file or folder.
"""

import ast
import math
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from lipidlab.runner import book

CELL = re.compile(r'^# %%[^\n]*tags=\[[^\]]*"parameters"[^\n]*\n(.*?)(?=^# %%|\Z)', re.MULTILINE | re.DOTALL)
COMMENT = re.compile(r"(?P<meaning>.*?)(?: \((?P<unit>[^;()]*?)(?:; )?(?:(?P<low>[-\d.e]+) to (?P<high>[-\d.e]+))?\))?")
WANTED = {"int": "a whole number", "float": "a number", "bool": "true or false", "str": "text"}
TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """One line of a parameters cell."""

    name: str
    kind: str  # int, float, bool or str; list[...] or tuple[..., ...] of one of them
    default: Any
    meaning: str
    unit: str = ""
    limits: tuple[float, float] | None = None

    def convert(self, value: object) -> Any:
        """Return ``value``, as typed or from YAML or Python, as this parameter's type."""
        container, _, inside = self.kind.rstrip("]").partition("[")
        if not inside:
            return self._one(self.kind, value)
        kinds = inside.split(", ")
        if isinstance(value, str):
            value = re.split(r"\s*,\s*|\s+", value.strip().strip("[]()").strip().rstrip(","))
        items = list(value) if isinstance(value, Iterable) and not isinstance(value, Mapping) else [value]
        if not items or (container == "tuple" and len(items) != len(kinds)):
            count = len(kinds) if container == "tuple" else "one or more"
            raise ValueError(f"{self.name} takes {count} values separated by commas, but got {len(items)}.")
        return [self._one(kinds[0], item) for item in items]

    def _one(self, kind: str, value: object) -> Any:
        try:
            result = _scalar(kind, value)
        except (ValueError, KeyError, OverflowError):
            raise ValueError(f"{self.name} takes {WANTED[kind]}, not {value!r}.") from None
        if self.limits and not self.limits[0] <= result <= self.limits[1]:
            raise ValueError(f"{self.name} must be from {self.limits[0]:g} to {self.limits[1]:g}, not {value}.")
        if self.unit == "path" and result:
            if not Path(result).expanduser().exists():
                raise ValueError(f"{self.name}: there is no file or folder {result!r}.")
            return str(Path(result).expanduser())
        return result


def _scalar(kind: str, value: object) -> Any:
    if not isinstance(value, str | Path | numbers.Real) and not hasattr(value, "item"):
        raise ValueError
    text = str(value)
    if kind == "str":
        return text
    if kind == "bool":
        return TRUTH[text.strip().lower()]
    text = text.replace("−", "-")
    number = float(text)
    if not math.isfinite(number) or (kind == "int" and not number.is_integer()):
        raise ValueError
    return number if kind == "float" else int(text) if text.strip().isdecimal() else int(number)


def assignments(cell: str) -> list[tuple[ast.AnnAssign, str]]:
    """Return each statement of a parameters cell, with the comment that follows it."""
    lines, found = cell.splitlines(), []
    for node in ast.parse(cell).body:
        if not isinstance(node, ast.AnnAssign) or node.value is None or node.end_lineno != node.lineno:
            raise ValueError(f"A parameter must be one line, 'name: type = literal', not {lines[node.lineno - 1]!r}.")
        found.append((node, lines[node.lineno - 1].encode()[node.end_col_offset :].decode().strip().lstrip("# ")))
    return found


def declared(chapter: str) -> dict[str, Parameter]:
    """Return a chapter's parameters by name."""
    cell = CELL.search(book.source(chapter).read_text(encoding="utf-8"))
    parameters = {}
    for node, comment in assignments(cell[1] if cell else ""):
        name = ast.unparse(node.target)
        try:
            default = ast.literal_eval(node.value)  # type: ignore[arg-type]
        except ValueError:
            raise ValueError(f"The default of {name} must be a literal: a derived value would go stale.") from None
        about: Any = COMMENT.fullmatch(comment)
        limits = (float(about["low"]), float(about["high"])) if about["low"] else None
        parameters[name] = Parameter(
            name, ast.unparse(node.annotation), default, about["meaning"], about["unit"] or "", limits
        )
    return parameters


def read_file(path: Path) -> dict[str, Any]:
    """Return the settings in a papermill parameter file. Values stay text, so YAML cannot read ``010`` as 8."""
    try:
        document = yaml.compose(path.read_bytes(), yaml.BaseLoader)
        settings = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise ValueError(f"{path} must hold lines of the form 'name: value'.")
    names = [key.value for key, _ in document.value] if document else []
    if twice := [name for name in settings if names.count(name) > 1]:
        raise ValueError(f"{path} sets {twice[0]} twice. Keep one.")
    return settings


def resolve(chapter: str, profile: str = "quick", *changes: Mapping[str, object]) -> dict[str, Any]:
    """Return every parameter's value: its default, then the profile's, then each of ``changes`` in turn."""
    parameters = declared(chapter)
    file = book.profile_file(chapter, profile)
    values = {name: parameter.default for name, parameter in parameters.items()}
    for settings in (read_file(file) if file else {}, *changes):
        for name in settings.keys() - parameters.keys():
            raise ValueError(f"{chapter} has no parameter {name!r}. {book.suggest(name, parameters)}")
        values.update(settings)
    return {name: parameters[name].convert(value) for name, value in values.items()}


def described(chapter: str) -> Iterator[tuple[str, str, str]]:
    """Yield each parameter's name, its value in each profile, and its meaning with its unit and limits."""
    quick, paper = (resolve(chapter, profile) for profile in book.PROFILES)
    for name, p in declared(chapter).items():
        about = "; ".join(filter(None, [p.unit, p.limits and "{:g} to {:g}".format(*p.limits)]))
        value = f"{quick[name]!r}" + (f" (paper: {paper[name]!r})" if paper[name] != quick[name] else "")
        yield name, value, p.meaning + (about and f" ({about})")


def rewrite(cell: str, values: Mapping[str, object]) -> str:
    """Return a parameters cell that shows ``values`` in place of the defaults."""
    lines = cell.splitlines()
    for node, comment in assignments(cell):
        name, kind = ast.unparse(node.target), ast.unparse(node.annotation)
        value: Any = values[name]
        lines[node.lineno - 1] = (
            f"{name}: {kind} = {tuple(value) if kind.startswith('tuple') else value!r}  # {comment}"
        )
    return "\n".join(lines)
