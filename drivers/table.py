"""Tables of numbers in delimited text, as programs, people and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import compress, repeat, zip_longest
from math import nan
from os import PathLike
from pathlib import Path
from statistics import median_high

import numpy as np
from numpy.typing import NDArray

from .interface import Vector

MAX_BYTES = 1_000_000_000
MAX_LINES = 10_000_000
MAX_LINE = 100_000  # characters
MISSING = frozenset({"", "nan", "na", "n/a", "#n/a", "null"})  # in lower case

_NUMBER = re.compile(r"[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|nan|inf|infinity)", re.I | re.A)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be a thousand or about one
# A spreadsheet's #N/A or #DIV/0! is a damaged cell, not a comment.
_COMMENT = re.compile(r'[ \t"]*(%|//|```|#(?!N/A|[A-Z/0]+[!?]|#+"?[,;\t]))')
_SEPARATORS = ";\t|, "  # a comma comes late because it may be a decimal mark
_CONTENT = re.compile(r'[^\s;|,"]')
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
        return _cells(self.rows[row], self.separator)[self.margin :][: self.width]

    def words(self, column: int) -> list[str]:
        """One column, counted from 0, as text."""
        column, separator = column + self.margin, self.separator
        if self.is_regular:
            after = self.margin + self.width - column
            cells = (row.rsplit(separator, after)[-after] for row in self.rows)
            return list(map(cache(lambda cell: _cells(cell, separator)[0]), cells))
        return [_split(row, separator)[column].strip() for row in self.rows]

    def numbers(
        self, columns: Sequence[int], gaps: bool = False, progress: Progress | None = None
    ) -> Vector:
        """Those columns as rows of finite numbers. With `gaps`, a missing value is NaN."""
        values = np.empty((len(self.rows), len(columns)))
        places = [self.margin + column for column in columns]
        marks = _DecimalMarks(unusual="." if self.separator == ";" else ",")

        def refuse(cell: int, reason: str) -> ValueError:
            row, place = divmod(cell, len(columns))
            column = columns[place]
            name = repr(self.names[column]) if self.names else column + 1
            text = self.cells(row)[column][:40]
            return ValueError(f"{self.where(row)}, column {name}: {text!r} {reason}")

        step = 1 + _BLOCK // self.width
        for start in range(0, len(self.rows), step):
            rows, first = self.rows[start : start + step], start * len(columns)
            block = _parse_quickly(rows, self.separator, places, marks, first)
            if block is None:
                split = (_split(row, self.separator) for row in rows)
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


class _DecimalMarks:
    """Where semicolons separate, the comma is the usual decimal mark; elsewhere, the point."""

    def __init__(self, unusual: str) -> None:
        self._unusual = unusual
        self._first: dict[str, int] = {}
        self._counts = dict.fromkeys(".,", 0)
        self._may_be_grouping = True

    def note(self, cells: list[str], first: int) -> None:
        text = "".join(cells)
        for mark in ".,":
            if mark in text:
                place = next(i for i, cell in enumerate(cells) if mark in cell)
                self.count(mark, text.count(mark), first + place)
        if self._may_be_grouping and self._unusual in text:
            marked = (cell.strip() for cell in cells if self._unusual in cell)
            self._may_be_grouping = all(map(_GROUPED.fullmatch, marked))

    def count(self, mark: str, cells: int, first: int) -> None:
        self._first.setdefault(mark, first)
        self._counts[mark] += cells

    def is_trusted(self, mark: str) -> bool:
        return mark != self._unusual or not self._may_be_grouping

    def doubt(self) -> tuple[int, str] | None:
        """A cell that may have been misread, and why."""
        if len(self._first) == 2:
            odd = self._first[min(self._counts, key=self._counts.__getitem__)]
            return odd, "has another decimal mark than the rest; use one throughout"
        if self._unusual in self._first and self._may_be_grouping:
            reason = "may be thousands or decimals; save it as a plain CSV"
            return self._first[self._unusual], reason
        return None


def read_table(path: str | PathLike[str], max_bytes: int = MAX_BYTES) -> Table:
    """Read UTF-8 text. Titles, comments and empty rows are skipped; a row of data never is."""
    path = Path(path)
    try:
        return _tabulate(path, _read_lines(path, max_bytes))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except csv.Error as error:
        raise ValueError(f"{path} is not a table: {error}") from None


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(_plain(cell)) is not None


def is_missing(cell: str) -> bool:
    """Whether this stands where a number is not known."""
    return cell.strip().lower().lstrip("+-") in MISSING or cell.strip() == "None"


def _read_lines(path: Path, max_bytes: int) -> list[str]:
    lines: list[str] = []
    size, rest = path.stat().st_size, ""
    with path.open(encoding="utf-8-sig") as file:
        read = 0  # a pipe has no size
        while max(size, read) <= max_bytes and (text := file.read(MAX_LINE)):
            *whole, rest = (rest + text).split("\n")
            lines += whole
            read += len(text)
            if len(rest) > MAX_LINE or len(lines) > MAX_LINES:
                raise ValueError(
                    f"{path} is past the limit of {MAX_LINES:,} lines of {MAX_LINE:,} characters"
                )
    if max(size, read) > max_bytes:
        raise ValueError(f"{path} is larger than the limit of {max_bytes / 1e6:g} MB")
    return [*lines, rest]


def _tabulate(path: Path, lines: list[str]) -> Table:
    kept = [line[:1].isdigit() or (_has_content(line) and not _is_comment(line)) for line in lines]
    rows, numbers = list(compress(lines, kept)), np.flatnonzero(kept) + 1
    separator = _find_separator(rows[:_OPENING])
    first = _find_first_row([_cells(row, separator) for row in rows[:_OPENING]])
    if first is None:
        raise ValueError(f"{path} holds no rows of numbers")
    is_data = np.arange(len(rows)) >= first
    if first and rows.count(header := rows[first - 1]) > 1:  # files joined end to end
        is_data &= [row != header for row in rows]
    rows, numbers = list(compress(rows, is_data.tolist())), numbers[is_data]
    splits_plainly = separator != " " and not _quotes_a_separator(rows, separator)
    if splits_plainly:
        sizes = np.fromiter(map(str.count, rows, repeat(separator)), np.intp) + 1
    else:
        sizes = np.array([len(_split(row, separator)) for row in rows])
    width = _common_width(path, rows, numbers, sizes, separator)
    above = [each for each in enumerate(lines[: numbers[0] - 1], 1) if _has_content(each[1])]
    names, in_comment = _find_header(path, above, separator, width)
    margin = next(
        i
        for i in range(width)
        if any(names[i : i + 1]) or any(_split(row, separator)[i].strip() for row in rows)
    )
    layout = separator, margin, width - margin, splits_plainly and bool(sizes.max() == width)
    return Table(path, names[margin:], in_comment, rows, numbers, *layout)


def _quotes_a_separator(rows: list[str], separator: str) -> bool:
    return any(separator in "".join(row.split('"')[1::2]) for row in rows if '"' in row)


def _common_width(
    path: Path, rows: list[str], numbers: NDArray[np.intp], sizes: NDArray[np.intp], separator: str
) -> int:
    """The number of columns up to the last one that holds anything. Every row must reach it."""
    width = widest = 0
    for i, size in enumerate(sizes.tolist()):
        if size > width and (filled := _filled_width(_split(rows[i], separator))) > width:
            width, widest = filled, i
    for i in np.flatnonzero(sizes < width)[:1]:
        if rows[i].count('"') % 2:
            raise ValueError(f"{path}, line {numbers[i]}: a quoted cell must be on one line")
        raise ValueError(
            f"{path}, line {numbers[i]}: {sizes[i]} values, but line {numbers[widest]} has {width}"
        )
    return width


def _has_content(line: str) -> bool:
    return _CONTENT.search(line) is not None


def _is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(None if separator == " " else separator)
    return next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in _split(line, separator)]


def _plain(cell: str) -> str:
    return cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")


def _parse_quickly(
    rows: list[str], separator: str, places: list[int], marks: _DecimalMarks, first: int
) -> Vector | None:
    """For rows whose chosen cells are all numbers, with a decimal mark that is beyond doubt."""
    mark, delimiter = ".", None if separator == " " else separator
    if separator != "," and not any("." in row for row in rows) and any("," in row for row in rows):
        mark, rows = ",", [row.replace(",", ".") for row in rows]
    load = partial(np.loadtxt, delimiter=delimiter, usecols=places, comments=None, quotechar='"')
    try:
        values = load(rows)
    except ValueError:
        try:
            values = load(_with_nans(rows, separator))
        except ValueError:
            return None
    marked = (values > np.floor(values)).ravel()
    # An open quote joins rows, and 1.000 has a mark though it has no fraction.
    if values.size != len(rows) * len(places) or not marks.is_trusted(mark):
        return None
    if marked.any():
        marks.count(mark, int(marked.sum()), first + int(marked.argmax()))
    return values


def _with_nans(rows: list[str], separator: str) -> list[str]:
    """The usual ways to leave a value out, spelled as NumPy reads them."""
    s = separator
    text = s + f"{s}\n{s}".join(rows) + s
    for gap in ("NA", "None") if s == " " else ("", "NA", "None"):
        for _ in range(2):  # neighbours share a separator
            text = text.replace(s + gap + s, f"{s}nan{s}")
    return text[1:-1].split(f"{s}\n{s}")


def parse_cells(cells: list[str]) -> Vector:
    """NaN for what is not a number."""
    text = _plain("\n".join(cells))
    cells = text.split("\n")
    if text.isascii() and "_" not in text:  # `float` takes 1_000, and digits of any script
        with suppress(ValueError):
            return np.array(cells, np.float64)
    return np.array([float(c) if _NUMBER.fullmatch(c) else nan for c in map(str.strip, cells)])


def _filled_width(row: list[str]) -> int:
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def _has_number(row: list[str]) -> bool:
    return any(map(is_number, row))


def _find_first_row(rows: list[list[str]]) -> int | None:
    """Where the data begin. A damaged first row counts as data, so it is reported, not lost."""
    widths = [_filled_width(row) for row in rows if _has_number(row)]
    if not widths:
        return None
    usual = median_high(widths)
    for i, row in enumerate(rows):
        filled = [cell for cell in row if cell]
        if _has_number(row) and (_filled_width(row) >= usual or is_number(filled[0])):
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
        rows = (_split(line, separator) for line in lines)
        return sum(len(row) > 1 and any(is_number(cell.strip()) for cell in row) for row in rows)

    return max(_SEPARATORS, key=rows_with_numbers)


def _are_units(cells: list[str]) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in cells if cell)


def _find_header(
    path: Path, above: list[tuple[int, str]], separator: str, width: int
) -> tuple[tuple[str, ...], bool]:
    """The nearest line with a name for each column, and whether it is a comment."""
    plain = [(number, _cells(line, separator)) for number, line in above if not _is_comment(line)]
    remarks = [_cells(line.lstrip("#%/ "), separator) for _, line in above if _is_comment(line)]
    if len(plain) > 1 and _filled_width(plain[-2][1]) >= width and _are_units(plain[-1][1]):
        units = plain.pop()[1]
        named = zip_longest(plain[-1][1], units[:width], fillvalue="")
        plain[-1] = (
            plain[-1][0],
            [f"{n} ({u.strip('()[]')})" if u.strip("-") else n for n, u in named],
        )
    for _, cells in reversed(plain):
        # A last column may be named yet empty throughout.
        if _filled_width(cells) == width or (_filled_width(cells) > width and separator != " "):
            only_counts = all(cell.isdigit() for cell in cells if cell)
            return () if only_counts else tuple(cells[:width]), False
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
