"""Tables of numbers in delimited text, as programs, people and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import compress, repeat, zip_longest
from math import nan
from os import PathLike
from pathlib import Path
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

from .interface import Vector
from .table_blocks import DecimalMarks, parse_quickly
from .table_lines import (
    cells_of,
    common_width,
    filled_width,
    has_content,
    is_comment,
    quotes_a_separator,
    read_lines,
    split_line,
)

MAX_BYTES = 1_000_000_000
MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "null"})  # in lower case

_NUMBER = re.compile(r"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|nan|inf|infinity)", re.I | re.A)
_SEPARATORS = ";\t|, "  # a comma comes late because it may be a decimal mark
_UNIT = re.compile(r"\(.*\)|\[.*\]|-|%|(([mck]?m|m?s|rad|deg|°|hz|rpm|v|a|n|kg)(/\w+\^?2?)?)", re.I)
_OPENING = 200  # lines, comments aside, in which the numbers must begin
_BLOCK = 100_000  # cells parsed at a time

Progress = Callable[[int], object]  # told of each further count of rows


@dataclass(frozen=True)
class Table:
    """A file's rows, still as text, so that columns nobody asks for may hold anything."""

    path: Path
    names: tuple[str, ...]  # empty when there is no header
    names_in_comment: bool  # then they may be a remark that happens to have a word per column
    rows: list[str]
    lines: NDArray[np.intp]  # each row's line in the file, from 1
    separator: str
    margin: int  # empty columns on the left
    width: int
    is_regular: bool  # every separator separates, and each row has as many

    def where(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}"

    def cells(self, row: int) -> list[str]:
        return cells_of(self.rows[row], self.separator)[self.margin :][: self.width]

    def words(self, column: int) -> list[str]:
        """One column, counted from 0, as text."""
        column, separator = column + self.margin, self.separator
        if self.is_regular:
            after = self.margin + self.width - column
            cells = (row.rsplit(separator, after)[-after] for row in self.rows)
            return list(map(cache(lambda cell: cells_of(cell, separator)[0]), cells))
        return [split_line(row, separator)[column].strip() for row in self.rows]

    def numbers(
        self, columns: Sequence[int], gaps: bool = False, progress: Progress | None = None
    ) -> Vector:
        """Those columns as rows of finite numbers. With `gaps`, a missing value is NaN."""
        values = np.empty((len(self.rows), len(columns)))
        places = [self.margin + column for column in columns]
        marks = DecimalMarks(unusual="." if self.separator == ";" else ",")

        def refuse(cell: int, reason: str) -> ValueError:
            row, place = divmod(cell, len(columns))
            column = columns[place]
            name = repr(self.names[column]) if self.names else column + 1
            text = self.cells(row)[column][:40]
            return ValueError(f"{self.where(row)}, column {name}: {text!r} {reason}")

        step = 1 + _BLOCK // self.width
        for start in range(0, len(self.rows), step):
            rows, first = self.rows[start : start + step], start * len(columns)
            block = parse_quickly(rows, self.separator, places, marks, first)
            if block is None:
                split = (split_line(row, self.separator) for row in rows)
                cells = [row[place] for row in split for place in places]
                block = parse_cells(cells)
                for i in np.flatnonzero(np.isnan(block)).tolist():
                    if not is_missing(cells[i]):
                        raise refuse(first + i, "is not a number")
                marks.note(cells, first)
            values[start : start + step] = block.reshape(len(rows), len(columns))
            if progress:
                progress(len(rows))
        if not gaps:
            for i in np.flatnonzero(~np.isfinite(values))[:1]:
                raise refuse(int(i), "is not a finite number")
        if doubt := marks.doubt():
            raise refuse(*doubt)
        return values


def read_table(path: str | PathLike[str], max_bytes: int = MAX_BYTES) -> Table:
    """Read UTF-8 text. Titles, comments and empty rows are skipped; a row of data never is."""
    path = Path(path)
    try:
        return _tabulate(path, read_lines(path, max_bytes))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except csv.Error as error:
        raise ValueError(f"{path} is not a table: {error}") from None


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_plain(cell)) is not None


def is_missing(cell: str) -> bool:
    """Whether this stands where a number is not known."""
    return cell.strip().lower().lstrip("+-") in MISSING or cell.strip() == "None"


def _tabulate(path: Path, lines: list[str]) -> Table:
    kept = [line[:1].isdigit() or (has_content(line) and not is_comment(line)) for line in lines]
    rows, numbers = list(compress(lines, kept)), np.flatnonzero(kept) + 1
    separator = _find_separator(rows[:_OPENING])
    first = _find_first_row([cells_of(row, separator) for row in rows[:_OPENING]])
    if first is None:
        raise ValueError(f"{path} holds no rows of numbers")
    is_data = np.arange(len(rows)) >= first
    if first and rows.count(header := rows[first - 1]) > 1:  # files joined end to end
        is_data &= [row != header for row in rows]
    rows, numbers = list(compress(rows, is_data.tolist())), numbers[is_data]
    splits_plainly = separator != " " and not quotes_a_separator(rows, separator)
    if splits_plainly:
        sizes = np.fromiter(map(str.count, rows, repeat(separator)), np.intp) + 1
    else:
        sizes = np.array([len(split_line(row, separator)) for row in rows])
    width = common_width(path, rows, numbers, sizes, separator)
    above = [each for each in enumerate(lines[: numbers[0] - 1], 1) if has_content(each[1])]
    names, in_comment = _find_header(path, above, separator, width)
    margin = next(
        i
        for i in range(width)
        if any(names[i : i + 1]) or any(split_line(row, separator)[i].strip() for row in rows)
    )
    layout = separator, margin, width - margin, splits_plainly and bool(sizes.max() == width)
    return Table(path, names[margin:], in_comment, rows, numbers, *layout)


def _plain(cell: str) -> str:
    return cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")


def parse_cells(cells: list[str]) -> Vector:
    """NaN for what is not a number."""
    text = _plain("\n".join(cells))
    cells = text.split("\n")
    if text.isascii() and "_" not in text:  # `float` takes 1_000, and digits of any script
        with suppress(ValueError):
            return np.array(cells, np.float64)
    return np.array([float(c) if _NUMBER.fullmatch(c) else nan for c in map(str.strip, cells)])


def _has_number(row: list[str]) -> bool:
    return any(map(is_number, row))


def _find_first_row(rows: list[list[str]]) -> int | None:
    """Where the data begin. A damaged first row counts as data, so it is reported, not lost."""
    widths = [filled_width(row) for row in rows if _has_number(row)]
    if not widths:
        return None
    usual = median_high(widths)
    for i, row in enumerate(rows):
        filled = [cell for cell in row if cell]
        if _has_number(row) and (filled_width(row) >= usual or is_number(filled[0])):
            return i + (i + 1 < len(rows) and _numbers_the_columns(row, rows[i + 1]))
    return None


def _numbers_the_columns(row: list[str], below: list[str]) -> bool:
    """A header such as 0,1,2 or t,1,2,3,turn, above measurements."""
    places = [i for i, cell in enumerate(row[: len(below)]) if is_number(cell)]
    counts = ([str(n + start) for n in range(len(places))] for start in (0, 1))
    return (
        len(places) >= 3
        and [row[i] for i in places] in counts
        and not any(below[i].lstrip("-").isdigit() for i in places)
    )


def _find_separator(lines: list[str]) -> str:
    def rows_with_numbers(separator: str) -> int:
        rows = (split_line(line, separator) for line in lines)
        return sum(len(row) > 1 and any(is_number(cell.strip()) for cell in row) for row in rows)

    return max(_SEPARATORS, key=rows_with_numbers)


def _are_units(cells: list[str]) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in cells if cell)


def _find_header(
    path: Path, above: list[tuple[int, str]], separator: str, width: int
) -> tuple[tuple[str, ...], bool]:
    """The nearest line with a name for each column, and whether it is a comment."""
    plain = [(number, cells_of(line, separator)) for number, line in above if not is_comment(line)]
    remarks = [cells_of(line.lstrip("#%/ "), separator) for _, line in above if is_comment(line)]
    if len(plain) > 1 and filled_width(plain[-2][1]) >= width and _are_units(plain[-1][1]):
        units = plain.pop()[1]
        named = zip_longest(plain[-1][1], units[:width], fillvalue="")
        plain[-1] = (
            plain[-1][0],
            [f"{n} ({u.strip('()[]')})" if u.strip("-") else n for n, u in named],
        )
    for _, cells in reversed(plain):
        # A last column may be named yet empty throughout.
        if filled_width(cells) == width or (filled_width(cells) > width and separator != " "):
            only_counts = all(cell.isdigit() for cell in cells if cell)
            return () if only_counts else tuple(cells[:width]), False
    for cells in reversed(remarks):
        if filled_width(cells) == width and not _has_number(cells):
            return tuple(cells[:width]), True
    for number, cells in plain[-1:]:
        if (count := filled_width(cells)) > 1:
            raise ValueError(
                f"{path}, line {number}: the header has {count} names for {width} columns "
                "(if it is a title, start it with #)"
            )
    return (), False
