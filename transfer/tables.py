"""Reads a CSV or JSON Lines file, gzipped or not, as rows with their line numbers."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import IO, NamedTuple

import orjson

from core.errors import Refused

LONGEST_LINE = 1024 * 1024
DELIMITERS = ",;\t|"
LINES_SEARCHED_FOR_HEADER = 20
NOT_TEXT = "This is not a UTF-8 text file. Save it as CSV UTF-8 (or JSON Lines) and try again."


class Row(NamedTuple):
    line: int
    values: dict[str, str]
    fault: str = ""  # why the line could not be read, if it could not


def read_rows(file: IO[bytes], *, is_gzip: bool, required: Sequence[str]) -> Iterator[Row]:
    """Rows by their columns' names in lower case. Refuses a file that is no such table."""
    try:
        text = io.TextIOWrapper(
            gzip.GzipFile(fileobj=file) if is_gzip else file, "utf-8-sig", newline=""
        )
        lines = _lines(text)
        start = list(islice(lines, LINES_SEARCHED_FOR_HEADER))
        first = next((line.strip() for line in start if line.strip()), "")
        if first.startswith("["):
            raise Refused("This looks like one JSON array. Put one object on each line instead.")
        if first.startswith("{"):
            yield from _json_rows(chain(start, lines))
        else:
            yield from _csv_rows(start, lines, required)
    except UnicodeDecodeError as error:
        is_packed = error.object.startswith(b"\x1f\x8b")
        raise Refused(
            "This is a gzip file: end its name in .gz." if is_packed else NOT_TEXT
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Refused(f"This is not a whole gzip file: {error}.") from error


def _lines(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), 1):
        if len(line) > LONGEST_LINE:
            raise Refused(f"Line {number} is longer than 1 MB, which is the limit.")
        yield line


def _column_name(written: str) -> str:
    return re.sub(r"[\s-]+", "_", written.strip().lower())


def _json_rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            yield Row(number, {}, f"it is not JSON ({error.msg})")
            continue
        if not isinstance(record, dict):
            yield Row(number, {}, "it is not a JSON object")
            continue
        values = {
            _column_name(k): str(v) for k, v in record.items() if type(v) in (str, int, float)
        }
        yield Row(number, values)


def _csv_rows(start: list[str], rest: Iterator[str], required: Sequence[str]) -> Iterator[Row]:
    header_line, delimiter, columns = _find_header(start, required)
    csv.field_size_limit(LONGEST_LINE)
    reader = csv.reader(
        chain(start[header_line:], rest), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # A stray quote swallows the lines after it, so nothing past it can be trusted.
            raise Refused(f"Line {line} has a quote out of place ({error}).") from error
        if any(cell.strip() for cell in cells[len(columns) :]):
            yield Row(line, {}, f"it has {len(cells)} cells, and the header has {len(columns)}")
        elif "".join(cells).strip():
            yield Row(line, dict(zip(columns, cells, strict=False)))


def _find_header(start: list[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line, its delimiter and its columns. Titles may stand above it."""
    for number, line in enumerate(start, 1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            columns = [_column_name(cell) for cell in cells]
            if set(required) <= set(columns):
                if twice := [name for name in columns if name and columns.count(name) > 1]:
                    raise Refused(f"Line {number} names the column {twice[0]} twice.")
                return number, delimiter, columns
    if not "".join(start).strip():
        raise Refused("The file is empty.")
    if "\0" in start[0]:
        raise Refused(NOT_TEXT)
    raise Refused(
        f"No header names the columns {', '.join(required)}. "
        f"The first line is {start[0].strip()[:80]!r}."
    )
