"""Reading a table as people save it, with errors that name the row."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

Record = TypeVar("Record")
Row = Mapping[str, str]

DATA = Path(__file__).parents[1] / "data"
MAX_BYTES = 100 * 2**20
HEADER_WITHIN = 50  # lines


def key(text: str) -> str:
    """Reduce a heading or a label to its letters and digits, without a unit in brackets.

    >>> key(" Tm (°C) "), key("x_High")
    ('tm', 'xhigh')
    """
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", text.casefold())


def number(row: Row, column: str, low: float, high: float) -> float:
    """Return a cell's number, which may have a decimal comma, a Unicode minus, and ``%`` or ``°C`` after it."""
    text = re.sub("[−–]", "-", row[column]).replace(",", ".").removeprefix("'")
    try:
        value = float(re.sub(r"\s*(%|[°º] ?[Cc]?)$", "", text))
    except ValueError:
        raise ValueError(f"{column} must be a number, not {row[column]!r}.") from None
    if not low <= value <= high:
        raise ValueError(f"{column} must be from {low:g} to {high:g}, not {row[column]}.")
    return value


def read(
    path: str | Path,
    columns: Mapping[str, str],
    needed: Sequence[Sequence[str]],
    convert: Callable[[Row], Record | None],
) -> list[Record]:
    """Return ``convert(row)`` for each row under the header, leaving out empty rows, comments and ``None``.

    ``columns`` gives each column's other spellings, separated by spaces. The header is the first line that holds all
    the columns of one of the sets in ``needed``; whatever separates them there is the file's separator.
    """
    path = Path(path)
    spellings = {key(word): name for name, others in columns.items() for word in (name, *others.split())}
    lines = _lines(path)
    for start, separator in ((i, s) for i in range(min(len(lines), HEADER_WITHIN)) for s in ",;\t|"):
        cells = next(csv.reader([lines[start][:10_000]], delimiter=separator, skipinitialspace=True), [])
        header = [spellings.get(key(cell), "") for cell in cells]
        if any(set(wanted) <= set(header) for wanted in needed):
            break
    else:
        raise ValueError(f"{path.name} has no header with the columns {'; or '.join(map(', '.join, needed))}.")
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise ValueError(f"{path.name} has two columns for {twice[0]}. Keep one.")

    if units := [
        c for c, name in zip(cells, header, strict=True) if name and re.search(r"[(\[]\s*[°º]?\s*[FK]\s*[)\]]", c, re.I)
    ]:
        raise ValueError(f"{path.name} has the column {units[0]!r}. Give temperatures in °C.")

    records, width = [], max(i for i, cell in enumerate(cells, 1) if cell.strip())
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for raw in reader:
            row = [cell.strip() for cell in raw]
            if not any(row) or re.match(r"#(?!\d)", row[0]) or row == [cell.strip() for cell in cells]:
                continue
            if any(row[width:]):
                raise ValueError(f"it has more cells than the header. Put quotes around any that hold {separator!r}.")
            filled = dict.fromkeys(columns, "") | dict(zip(header, row, strict=False))
            if (record := convert(filled)) is not None:
                records.append(record)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path.name}, row {start + 1 + reader.line_num}: {error}") from None
    if not records:
        raise ValueError(f"{path.name} has no rows under its header.")
    return records


def _lines(path: Path) -> list[str]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"{path.name} is larger than the limit of {MAX_BYTES >> 20} MB.")
        return list(io.StringIO(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise ValueError(f"{path.name} is not UTF-8 text. In a spreadsheet, save it as 'CSV UTF-8'.") from None
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from None
