"""Tables of numbers in delimited text, as programs, people and spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from os import PathLike
from pathlib import Path
from statistics import median_high

import numpy as np

from .interface import Vector

MAX_BYTES = 64_000_000

_NUMBER = re.compile(r"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|nan|inf|infinity)", re.I | re.A)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be a thousand or about one
# A spreadsheet's #N/A or #DIV/0! is a damaged cell, not a comment.
_COMMENT = re.compile(r'[ \t"]*(%|//|#(?!N/A|[A-Z/0]+[!?]|#+"?[,;\t]))')
_SEPARATORS = ";\t|, "  # a comma comes late because it may be a decimal mark
_OPENING = 200  # lines, comments aside, in which the numbers must begin


@dataclass(frozen=True)
class Table:
    """A file's cells, still as text, so that columns nobody asks for may hold anything."""

    path: Path
    names: tuple[str, ...]  # empty when there is no header
    names_in_comment: bool  # then they may be a remark that happens to have a word per column
    rows: list[list[str]]  # all of one length
    lines: list[int]  # each row's line in the file, from 1
    separator: str

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def where(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}"

    def numbers(self, columns: Sequence[int]) -> Vector:
        """Those columns, counted from 0, as rows of finite numbers."""
        cells = [row[column] for row in self.rows for column in columns]
        marked = {mark: [i for i, cell in enumerate(cells) if mark in cell] for mark in ".,"}

        def refuse(i: int, reason: str) -> ValueError:
            row, place = divmod(i, len(columns))
            column = columns[place]
            name = repr(self.names[column]) if self.names else column + 1
            return ValueError(f"{self.where(row)}, column {name}: {cells[i][:40]!r} {reason}")

        values = np.array([_parse(cell) for cell in cells])
        for i in np.flatnonzero(~np.isfinite(values))[:1]:
            raise refuse(int(i), "is not a finite number")
        if marked["."] and marked[","]:
            odd = min(marked.values(), key=len)[0]
            raise refuse(odd, "has another decimal mark than the rest; use one throughout")
        # Where semicolons separate, the comma is the usual decimal mark; elsewhere, the point.
        unusual = marked["." if self.separator == ";" else ","]
        if unusual and all(_GROUPED.fullmatch(cells[i]) for i in unusual):
            raise refuse(unusual[0], "may be thousands or decimals; save it as a plain CSV")
        return values.reshape(len(self.rows), len(columns))


def read_table(path: str | PathLike[str], max_bytes: int = MAX_BYTES) -> Table:
    """Read UTF-8 text. Titles, comments and empty rows are skipped; a row of data never is."""
    path = Path(path)
    with path.open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise ValueError(f"{path} is larger than the limit of {max_bytes / 1e6:g} MB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    lines = [
        (number, line)
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1)
        if line.strip().strip(_SEPARATORS + '"')
    ]
    try:
        return _tabulate(path, lines)
    except csv.Error as error:
        raise ValueError(f"{path} is not a table: {error}") from None


def _tabulate(path: Path, lines: list[tuple[int, str]]) -> Table:
    content = [(number, line) for number, line in lines if not _is_comment(line)]
    separator = _find_separator([line for _, line in content[:_OPENING]])
    rows = [_split(line, separator) for _, line in content]
    first = _find_first_row(rows[:_OPENING])
    if first is None:
        raise ValueError(f"{path} holds no rows of numbers")
    rows, numbers = rows[first:], [number for number, _ in content[first:]]

    widths = [_filled_width(row) for row in rows]
    width = max(widths)
    for number, row in zip(numbers, rows, strict=True):
        if len(row) < width:
            widest = numbers[widths.index(width)]
            raise ValueError(
                f"{path}, line {number}: {len(row)} values, but line {widest} has {width}"
            )
    above = [(number, line) for number, line in lines if number < numbers[0]]
    names, in_comment = _find_header(path, above, separator, width)
    margin = next(i for i in range(width) if any(names[i : i + 1]) or any(row[i] for row in rows))
    rows = [row[margin:width] for row in rows]
    return Table(path, names[margin:], in_comment, rows, numbers, separator)


def _is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        cells = line.split(None if separator == " " else separator)
    else:
        cells = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _plain(cell: str) -> str:
    return cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_plain(cell)) is not None


def _parse(cell: str) -> float:
    return float(_plain(cell)) if _is_number(cell) else nan


def _filled_width(row: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(row) if cell), default=0)


def _has_number(row: list[str]) -> bool:
    return any(map(_is_number, row))


def _find_first_row(rows: list[list[str]]) -> int | None:
    """Where the data begin. A damaged first row counts as data, so it is reported, not lost."""
    widths = [_filled_width(row) for row in rows if _has_number(row)]
    if not widths:
        return None
    usual = median_high(widths)
    for i, row in enumerate(rows):
        filled = [cell for cell in row if cell]
        if _has_number(row) and (_filled_width(row) >= usual or _is_number(filled[0])):
            return i
    return None


def _find_separator(lines: list[str]) -> str:
    def rows_with_numbers(separator: str) -> int:
        rows = (_split(line, separator) for line in lines)
        return sum(len(row) > 1 and _has_number(row) for row in rows)

    return max(_SEPARATORS, key=rows_with_numbers)


def _find_header(
    path: Path, above: list[tuple[int, str]], separator: str, width: int
) -> tuple[tuple[str, ...], bool]:
    """The nearest line with a name for each column, and whether it is a comment."""
    plain = [(number, _split(line, separator)) for number, line in above if not _is_comment(line)]
    remarks = [_split(line.lstrip("#%/ "), separator) for _, line in above if _is_comment(line)]
    for _, cells in reversed(plain):
        # A last column may be named yet empty throughout.
        if _filled_width(cells) == width or (_filled_width(cells) > width and separator != " "):
            return tuple(cells[:width]), False
    for cells in reversed(remarks):
        if _filled_width(cells) == width and not _has_number(cells):
            return tuple(cells[:width]), True
    for number, cells in plain[-1:]:
        if (count := _filled_width(cells)) > 1:
            raise ValueError(
                f"{path}, line {number}: the header has {count} names for {width} columns "
                "(if it is a title, start it with #)"
            )
    return (), False
