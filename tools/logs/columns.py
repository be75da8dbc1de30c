"""A text or NumPy file as named columns."""

import re
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...drivers.interface import Vector
from ...drivers.table import MAX_BYTES, is_missing, is_number, parse_cells, read_table
from ..progress import progress_bar
from ..spreadsheet import from_cell

MAX_COLUMNS = 10_000
MAX_NAME = 100  # characters, of a column or a label
SAMPLED_ROWS = 100  # from which a column is told to be text

_UNIT = re.compile(r"(?<=\d)[a-z%°/]+$", re.I)


class Columns(ABC):
    """Columns count from 0. One with no name of its own is called by its number, from 1."""

    def __init__(self, path: Path, names: Sequence[str], rows: int, text: Sequence[bool]) -> None:
        self.path, self.rows, self.is_text = path, rows, text
        self.is_named = [bool(name) and not is_number(name) for name in names]
        self.names = [
            clean_name(name, f"{path}: a column's name") if named else numbered(column)
            for column, (name, named) in enumerate(zip(names, self.is_named, strict=True))
        ]

    @abstractmethod
    def numbers(self, columns: Sequence[int]) -> Vector:
        """A row for each row of the file, with NaN where a value is missing."""

    @abstractmethod
    def words(self, column: int) -> list[str]: ...

    @abstractmethod
    def where(self, row: int) -> str: ...

    @abstractmethod
    def glimpse(self, column: int) -> tuple[Vector, Vector]:
        """A column's first values, and some from all along it; NaN for what is not a number."""


def numbered(column: int) -> str:
    return f"column{column + 1}"


def clean_name(text: str, what: str) -> str:
    name = " ".join(text.split())
    if len(name) > MAX_NAME or not name.isprintable():
        raise ValueError(f"{what} must be at most {MAX_NAME} printable characters: {name[:40]!r}")
    return from_cell(name)


def open_columns(path: Path) -> Columns:
    return ArrayColumns(path) if path.suffix.lower() in (".npy", ".npz") else TextColumns(path)


def _check_width(path: Path, width: int) -> None:
    if width > MAX_COLUMNS:
        raise ValueError(f"{path} has {width:,} columns; the limit is {MAX_COLUMNS:,}")


class TextColumns(Columns):
    def __init__(self, path: Path) -> None:
        self._table = table = read_table(path)
        _check_width(path, table.width)
        rows = len(table.rows)
        self._first, self._spread = (
            list(zip(*map(table.cells, sample), strict=True))
            for sample in (range(min(rows, SAMPLED_ROWS)), range(0, rows, 1 + rows // SAMPLED_ROWS))
        )
        text = [_is_text(a + b) for a, b in zip(self._first, self._spread, strict=True)]
        super().__init__(path, table.names or [""] * table.width, rows, text)

    def numbers(self, columns: Sequence[int]) -> Vector:
        with progress_bar("reading", self.rows) as progress:
            return self._table.numbers(columns, gaps=True, progress=progress)

    def words(self, column: int) -> list[str]:
        return self._table.words(column)

    def where(self, row: int) -> str:
        return self._table.where(row)

    def glimpse(self, column: int) -> tuple[Vector, Vector]:
        return parse_cells([*self._first[column]]), parse_cells([*self._spread[column]])


def _is_text(cells: Sequence[str]) -> bool:
    """Numbers with a few words among them, or with units after them, are damaged, not text."""
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(is_number(_UNIT.sub("", cell.split()[0][:MAX_NAME])) for cell in present) < len(
        present
    )


class ArrayColumns(Columns):
    """An array or field `scan` with several columns gives `scan_1`, `scan_2` and so on."""

    def __init__(self, path: Path) -> None:
        arrays = _load_arrays(path)
        names: list[str] = []
        self._columns: list[np.ndarray] = []
        for name, array in arrays.items():
            what = f"{path}: {name or 'the array'}"
            if array.dtype.kind not in "biufSU":
                raise ValueError(f"{what} must hold real numbers or text, not {array.dtype}")
            if array.ndim not in (1, 2) or not array.size:
                raise ValueError(f"{what} must have a row per sample, not the shape {array.shape}")
            if self._columns and len(array) != len(self._columns[0]):
                raise ValueError(
                    f"{what} has {len(array)} rows, but {next(iter(arrays))} has "
                    f"{len(self._columns[0])}"
                )
            columns = array.reshape(len(array), -1).T
            _check_width(path, len(names) + len(columns))
            self._columns += list(columns)
            several = name and len(columns) > 1
            names += [f"{name}_{i + 1}" if several else name for i in range(len(columns))]
        if not names:
            raise ValueError(f"{path} holds no rows of numbers")
        text = [column.dtype.kind in "SU" for column in self._columns]
        super().__init__(path, names, len(self._columns[0]), text)

    def numbers(self, columns: Sequence[int]) -> Vector:
        values = np.empty((self.rows, len(columns)))
        step = 2000  # rows that stay in the cache while each of their columns is copied
        for start in range(0, self.rows, step):
            for place, column in enumerate(columns):
                values[start : start + step, place] = self._columns[column][start : start + step]
        return values

    def words(self, column: int) -> list[str]:
        return self._columns[column].astype(str).tolist()

    def where(self, row: int) -> str:
        return f"{self.path}, row {row + 1}"

    def glimpse(self, column: int) -> tuple[Vector, Vector]:
        values = np.full(1, np.nan) if self.is_text[column] else self._columns[column]
        first, spread = values[:SAMPLED_ROWS], values[:: 1 + self.rows // SAMPLED_ROWS]
        return first.astype(float), spread.astype(float)


def _load_arrays(path: Path) -> dict[str, np.ndarray]:
    """Without pickles. Single values, such as a rate saved beside the rows, are skipped."""
    try:
        size = path.stat().st_size
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES / 1e6:g} MB")
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            stored = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        reason = (
            "it is another format, or holds Python objects" if "pickle" in str(error) else error
        )
        raise ValueError(f"{path} cannot be read as NumPy arrays: {reason}") from None
    arrays: dict[str, np.ndarray] = {}
    for name, array in stored.items():
        if np.ndim(array) and array.dtype.names:
            prefix = f"{name}_" if len(stored) > 1 else ""
            arrays |= {prefix + field: array[field] for field in array.dtype.names}
        elif np.ndim(array):
            arrays[name] = array
    return arrays
