"""Writes CSV in which text stays text in a spreadsheet, and reads such cells back."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

# What a spreadsheet would take for a formula, a number, a date or a truth value. It may already
# start with apostrophes, and then gets one more, so that reading can always take one off.
_NOT_PLAIN = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r]|\d[\d\s.,:/%e+-]*$|(?:true|false)$)", re.I)

Cell = str | int | bool


def lines(rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    for row in rows:
        cells = [_written(cell) for cell in row]
        # Where spreadsheets split at semicolons, an unquoted one would start a cell of its own.
        has_other_delimiter = any(re.search("[;\t]", cell) for cell in cells)
        line = io.StringIO()
        csv.writer(
            line,
            quoting=csv.QUOTE_ALL if has_other_delimiter else csv.QUOTE_MINIMAL,
            lineterminator="\n",
        ).writerow(cells)
        yield line.getvalue()


def _written(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"'{cell}" if _NOT_PLAIN.match(cell) else cell
    return str(cell).lower()


def unguarded(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _NOT_PLAIN.match(cell) else cell
