"""Lines of delimited text: reading them within limits, and splitting them into cells."""

import csv
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MAX_LINES = 10_000_000
MAX_LINE = 100_000  # characters

# A spreadsheet's #N/A or #DIV/0! is a damaged cell, not a comment.
_COMMENT = re.compile(r'[ \t"]*(%|//|```|#(?!N/A|[A-Z/0]+[!?]|#+"?[,;\t]))')
_CONTENT = re.compile(r'[^\s;|,"]')


def read_lines(path: Path, max_bytes: int) -> list[str]:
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


def has_content(line: str) -> bool:
    return _CONTENT.search(line) is not None


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def split_line(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(None if separator == " " else separator)
    return next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))


def cells_of(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in split_line(line, separator)]


def filled_width(row: list[str]) -> int:
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def quotes_a_separator(rows: list[str], separator: str) -> bool:
    return any(separator in "".join(row.split('"')[1::2]) for row in rows if '"' in row)


def common_width(
    path: Path, rows: list[str], numbers: NDArray[np.intp], sizes: NDArray[np.intp], separator: str
) -> int:
    """The number of columns up to the last one that holds anything. Every row must reach it."""
    width = widest = 0
    for i, size in enumerate(sizes.tolist()):
        if size > width and (filled := filled_width(split_line(rows[i], separator))) > width:
            width, widest = filled, i
    for i in np.flatnonzero(sizes < width)[:1]:
        if rows[i].count('"') % 2:
            raise ValueError(f"{path}, line {numbers[i]}: a quoted cell must be on one line")
        raise ValueError(
            f"{path}, line {numbers[i]}: {sizes[i]} values, but line {numbers[widest]} has {width}"
        )
    return width
