"""Opening a skill's SQLite file: its format, its version, and its one writer."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

APPLICATION_ID = int.from_bytes(b"PACE")
FORMAT = 1
SMALLEST_PAGE = 512
RECORD_TABLES = "settings", "operators", "runs", "lessons"

SCHEMA = (
    *(
        f"""CREATE TABLE {table} (
            position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
            crc INTEGER NOT NULL, record TEXT NOT NULL
        )"""
        for table in RECORD_TABLES
    ),
    """CREATE TABLE chunks (
        run TEXT NOT NULL, stop INTEGER NOT NULL, start INTEGER NOT NULL,
        ticks_crc INTEGER NOT NULL, sensors_crc INTEGER NOT NULL,
        ticks BLOB NOT NULL, sensors BLOB NOT NULL, PRIMARY KEY (run, stop)
    )""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


class StorageError(OSError):
    """The disk is full or failing, or the file is damaged. Nothing was overwritten."""


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise StorageError(f"cannot use {path}: {error}") from error
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # SQLite may quote the damage
        raise StorageError(f"{path} is damaged: {error}") from error


def connect(path: Path, *, create: bool) -> tuple[sqlite3.Connection, bool]:
    """The connection, and whether the file is still blank."""
    if path.is_dir() or not (path.exists() or create):
        raise FileNotFoundError(f"there is no skill file at {path}")
    uri = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
    database = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    try:
        return database, _check_format(database, path, create)
    except BaseException:
        database.close()
        raise


def _check_format(database: sqlite3.Connection, path: Path, create: bool) -> bool:
    not_a_skill = ValueError(f"{path} is not a Pacenote skill file")
    try:
        (application,) = database.execute("PRAGMA application_id").fetchone()
    except sqlite3.DatabaseError as error:
        # With whole pages but no header, it is more likely a damaged skill than another file.
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB and path.stat().st_size % SMALLEST_PAGE:
            raise not_a_skill from None
        raise
    if create and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        return True
    if application != APPLICATION_ID:
        raise not_a_skill
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise ValueError(f"{path} has format {version}; upgrade Pacenote, which reads {FORMAT}")
    return False


def check_records(database: sqlite3.Connection) -> None:
    """A record's checksum cannot show that the record is missing; its table's index does."""
    for table in RECORD_TABLES:
        if database.execute(f"PRAGMA integrity_check({table})").fetchone() != ("ok",):
            raise sqlite3.DatabaseError(f"its {table} do not read back")


def snapshot_path(skill: Path) -> Path:
    return Path(f"{skill}-model")


def lock_for_writing(path: Path) -> sqlite3.Connection:
    """A lock that lasts until it is closed or the process ends, on any system."""
    if not path.absolute().parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} to hold the skill")
    lock = sqlite3.connect(f"{path.resolve()}-lock", timeout=0, check_same_thread=False)
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        lock.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise BlockingIOError(
                f"{path} is in use by a running robot or another command; stop that first"
            ) from None
        raise
    return lock
