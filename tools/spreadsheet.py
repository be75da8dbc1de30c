"""Text that stays text when a spreadsheet opens a CSV file, and comes back unchanged."""

import re

# Where another locale's separator would start a cell, the quotes around ours are no protection.
_CELL_START = r"(^|[,;\t\r\n])"
_FORMULA = "(?=['\"\\s]*[-=+@\uff0d\uff1d\uff0b\uff20])"
_NEEDS_MARK = re.compile(_CELL_START + _FORMULA)
_MARKED = re.compile(f"{_CELL_START}'{_FORMULA}")


def not_a_formula(text: str) -> str:
    """With an apostrophe wherever a formula could begin."""
    return _NEEDS_MARK.sub(r"\1'", text)


def as_cell(text: str) -> str:
    """Quoted, and no formula."""
    return '"' + not_a_formula(text).replace('"', '""') + '"'


def from_cell(text: str) -> str:
    """Undo `as_cell`, once a CSV reader has taken the quotes off."""
    return _MARKED.sub(r"\1", text)
