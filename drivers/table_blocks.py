"""Whole blocks of rows as numbers, by NumPy, and the check on their decimal marks."""

import re
from functools import partial

import numpy as np

from .interface import Vector

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 may be a thousand or about one


class DecimalMarks:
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


def parse_quickly(
    rows: list[str], separator: str, places: list[int], marks: DecimalMarks, first: int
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
