"""A table of records: JSON, in the order first stored, each checked as it is read back."""

import json
import sqlite3
import zlib
from collections.abc import Mapping
from typing import TypeVar

from ..records import from_plain, to_plain

T = TypeVar("T")


class Table:
    """It begins no transaction: the caller says which writes belong together."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self._database, self._name = database, name

    def put(self, records: Mapping[str, object]) -> None:
        """By id. One that replaces another takes its place in the order."""
        texts = {id: json.dumps(record, default=to_plain) for id, record in records.items()}
        self._database.executemany(
            f"""INSERT INTO {self._name} (id, crc, record) VALUES (?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET crc = excluded.crc, record = excluded.record""",
            [(id, zlib.crc32(text.encode()), text) for id, text in texts.items()],
        )

    def get(self, kind: type[T], like: str = "%") -> list[T]:
        """The records whose ids match an SQL pattern."""
        query = f"""SELECT crc, CAST(record AS BLOB) FROM {self._name}
            WHERE id LIKE ? ORDER BY position"""
        try:
            rows = self._database.execute(query, (like,)).fetchall()
            if any(zlib.crc32(record or b"") != crc for crc, record in rows):
                raise ValueError("a record does not read back")
            found = [json.loads(record) for _, record in rows]
            return found if kind is dict else [from_plain(kind, each) for each in found]
        except ValueError as error:
            raise sqlite3.DatabaseError(f"in its {self._name}, {error}") from error

    def delete(self, id: str) -> None:
        self._database.execute(f"DELETE FROM {self._name} WHERE id = ?", (id,))

    def clear(self) -> None:
        self._database.execute(f"DELETE FROM {self._name}")
