"""The `chunks` table: a run's ticks and raw sensors, each checked as it is read back."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from typing import Literal, cast

from .runs import RunInfo

Column = Literal["ticks", "sensors"]


def insert_chunk(
    database: sqlite3.Connection, run: str, start: int, stop: int, ticks: bytes, sensors: bytes
) -> None:
    row = run, stop, start, zlib.crc32(ticks), zlib.crc32(sensors), ticks, sensors
    database.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def delete_chunks(database: sqlite3.Connection, run: str) -> None:
    database.execute("DELETE FROM chunks WHERE run = ?", (run,))


def rewrite_ticks(database: sqlite3.Connection, run: str, ticks: bytes, width: int) -> None:
    """Replace all of a run's ticks, each of `width` bytes."""
    query = "SELECT start, stop FROM chunks WHERE run = ?"
    for start, stop in database.execute(query, (run,)).fetchall():
        data = ticks[start * width : stop * width]
        database.execute(
            "UPDATE chunks SET ticks = ?, ticks_crc = ? WHERE run = ? AND stop = ?",
            (data, zlib.crc32(data), run, stop),
        )


def read_rows(
    database: sqlite3.Connection,
    column: Column,
    run: RunInfo,
    start: int,
    stop: int,
    width: int | None = None,
) -> Iterator[bytes]:
    """The bytes of rows `start` to `stop - 1`, a chunk's worth at a time.

    Each row has `width` bytes or, with none given, as many as the first.
    """
    query = f"""SELECT start, stop, {column}_crc, CAST({column} AS BLOB) FROM chunks
        WHERE run = ? AND stop > ? ORDER BY stop"""
    with closing(database.execute(query, (run.id, start))) as chunks:
        while start < stop:
            row = chunks.fetchone() or ()
            if [*map(type, row)] != [int, int, int, bytes]:  # damage can change even a type
                break
            first, last, crc, data = cast(tuple[int, int, int, bytes], row)
            if not first <= start < last:
                break
            width = len(data) // (last - first) // 4 * 4 if width is None else width
            if len(data) != (last - first) * width or zlib.crc32(data) != crc:
                break
            end = min(last, stop)
            yield data[(start - first) * width : (end - first) * width]
            start = end
    if start < stop:
        raise sqlite3.DatabaseError(f"run {run.number} does not read back")
