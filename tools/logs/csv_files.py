"""Writing an export's tables, so that spreadsheets and the importer both read them rightly."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..progress import progress_bar
from ..spreadsheet import as_cell
from .choice import TICK

BLOCK = 100_000  # cells formatted at a time
SECONDS = f"{TICK}t"  # the one column that is float64

# A name, the values, and the labels of the values 0, 1, ... if they have any.
Column = tuple[str, np.ndarray, Sequence[str]]


def write_records(path: Path, names: list[str], records: list[Sequence[object]]) -> int:
    def cell(value: object) -> str:
        return as_cell(value) if isinstance(value, str) else "" if value is None else str(value)

    _write(path, names, (",".join(map(cell, record)) + "\n" for record in records))
    return len(records)


def write_columns(path: Path, columns: list[Column]) -> int:
    count, step = len(columns[0][1]), 1 + BLOCK // len(columns)
    # Nine digits always give a float32 back.
    formats = ["%s" if labels else "%.6f" if n == SECONDS else "%.9g" for n, _, labels in columns]
    line = ",".join(formats) + "\n"

    def blocks() -> Iterable[str]:
        with progress_bar(path.name, count) as progress:
            for start in range(0, count, step):
                cells = [_cells(*each, slice(start, start + step)) for each in columns]
                yield "".join([line % row for row in zip(*cells, strict=True)])
                progress(len(cells[0]))

    _write(path, [name for name, _, _ in columns], blocks())
    return count


def _cells(name: str, values: np.ndarray, labels: Sequence[str], rows: slice) -> list[object]:
    values = values[rows]
    if labels:
        cells = np.array([*map(as_cell, labels)], object)
        return cells[np.rint(values).astype(int).clip(0, len(labels) - 1)].tolist()
    return (values if name == SECONDS else _shortened(values.astype(np.float32))).tolist()


def _shortened(values: np.ndarray) -> np.ndarray:
    """0.438, not 0.437999994, wherever the shorter form reads back as the same float32."""
    wide = values.astype(float)
    with np.errstate(all="ignore"):
        scale = 10.0 ** (6 - np.floor(np.log10(np.abs(wide))))
        short = np.rint(wide * scale) / scale
        # A spreadsheet would take -inf for a formula.
        wide[wide == -np.inf] = np.nan
        return np.where(short.astype(np.float32) == values, short, wide)


def _write(path: Path, names: list[str], lines: Iterable[str]) -> None:
    with path.open("x", encoding="utf-8", newline="") as file:
        file.write(",".join(map(as_cell, names)) + "\n")
        file.writelines(lines)
