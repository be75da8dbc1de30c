"""Importing a log, from the file to a skill on disk, by the clock on the wall."""

import sqlite3
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from ..logs.importing import import_log
from ..logs.reading import Log
from .options import Options
from .timing import OURS, Row

INPUTS = 24
DISTINCT = 10_000  # rows, repeated to make a long log
TRIES = 2


def cases(options: Options) -> Iterator[Row]:
    values = np.random.default_rng(0).uniform(0, 5, (DISTINCT, INPUTS + 1)).round(3)
    header = ",".join([*(f"S{i + 1}" for i in range(INPUTS)), "output"]) + "\n"
    body = "".join(",".join(map(str, row)) + "\n" for row in values.tolist())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        for rows in (DISTINCT, 100_000, 1_000_000):
            path.write_text(header + body * (rows // DISTINCT))
            yield _race(f"import {rows:,} rows of {INPUTS + 1} numbers, CSV", path, _read_csv)
        text = (header + body).replace(",", ";").replace(".", ",")
        path.write_text(text + text.partition("\n")[2] * (1_000_000 // DISTINCT - 1))
        yield _race("import 1,000,000 rows, decimal commas", path, None)
        path.unlink()
        np.save(path := path.with_suffix(".npy"), np.tile(values, (1_000_000 // DISTINCT, 1)))
        yield _race("import 1,000,000 rows, NumPy", path, np.load)


def _race(case: str, path: Path, read: Callable[[Path], np.ndarray] | None) -> Row:
    contestants: dict[str, Callable[[Path], object]] = {OURS: partial(import_log, log=Log(path))}
    if read:
        contestants["NumPy into SQLite, unchecked"] = lambda skill: _store(read(path), skill)
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for _ in range(TRIES):
        for name, contestant in contestants.items():
            with tempfile.TemporaryDirectory() as folder:
                start = time.perf_counter()
                contestant(Path(folder, "skill"))
                times[name].append(time.perf_counter() - start)
    best = {name: min(each) for name, each in times.items()}
    return Row(case, best.pop(OURS), best, _peak_memory(path))


def _peak_memory(path: Path) -> str:
    """Tracing slows every allocation, so the largest text files go without."""
    if path.suffix == ".csv" and path.stat().st_size > 50e6:
        return ""
    with tempfile.TemporaryDirectory() as folder:
        tracemalloc.start()
        import_log(Path(folder, "skill"), Log(path))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return f"peak {peak / 1e6:.0f} MB"


def _read_csv(path: Path) -> np.ndarray:
    return np.loadtxt(path, delimiter=",", skiprows=1)


def _store(values: np.ndarray, path: Path) -> None:
    """The least that any importer must do: the same numbers, as durably."""
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = FULL")
        database.execute("CREATE TABLE chunks (ticks BLOB)")
        with database:
            parts = np.array_split(values.astype("<f4"), 1 + len(values) // 4000)
            database.executemany("INSERT INTO chunks VALUES (?)", ([p.tobytes()] for p in parts))
