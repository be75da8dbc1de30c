"""What a push carries: a msgpack stream of one `Contents`, then the `Page`s of its runs."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgpack

from ..records import from_plain, to_plain
from .contents import Contents, Page, Pages
from .runs import RunInfo, tick_layout

MAX_BYTES = 2**30
MAX_RECORD_BYTES = 16 * 2**20  # of its `Contents`, which is some 50,000 lessons
ROOM = 3  # times its size: the parcel, the skill's log, and the skill
# Unpacking holds the interpreter, and so the tick, until it calls something written in Python.
YIELDING: dict[str, Any] = dict.fromkeys(["list_hook", "object_hook"], lambda value: value)

T = TypeVar("T")


def pack(contents: Contents, pages: Pages, file: BinaryIO) -> None:
    packer = msgpack.Packer(default=to_plain)
    if file.write(packer.pack(contents)) > MAX_RECORD_BYTES:
        raise ValueError(f"a push holds at most {MAX_RECORD_BYTES >> 20} MiB of lessons and routes")
    for run in contents.runs:
        for page in pages(run):
            file.write(packer.pack(page))
            _check_size(file.tell())


class Inbox:
    """Beside a skill, the one parcel that is on its way. It outlasts a lost link or a restart."""

    def __init__(self, skill: Path) -> None:
        self._folder = Path(f"{skill}-inbox")

    def add(self, digest: str, size: int, offset: int, data: bytes) -> int:
        """Keep `data` if it comes next. Returns how many bytes of that parcel are held."""
        _check_size(size)
        path = self._path(digest)
        if not path.exists():
            self.clear()
            if shutil.disk_usage(self._folder.parent).free < ROOM * size:
                raise OSError(f"this push needs {ROOM * size >> 20} MiB free on the robot's disk")
            self._folder.mkdir()
        with path.open("ab") as file:
            if file.tell() == offset <= size - len(data):
                file.write(data)
            return file.tell()

    @contextmanager
    def opened(self, digest: str) -> Iterator[tuple[Contents, Pages]]:
        """Pages can be read once, in the order of the runs. Afterwards the parcel is gone."""
        if not (path := self._path(digest)).exists():
            raise ValueError("that parcel is not on the robot; push again")
        try:
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != digest:
                    raise ValueError("the parcel is incomplete or damaged; push again")
                file.seek(0)
                reader = _Reader(file)
                yield reader.contents, reader.pages
        finally:
            self.clear()

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, digest: str) -> Path:
        if not re.fullmatch("[0-9a-f]{64}", digest):
            raise ValueError("a parcel is named by its SHA-256, in lower-case hex digits")
        return self._folder / digest


class _Reader:
    def __init__(self, file: BinaryIO) -> None:
        self._unpacker = msgpack.Unpacker(file, max_buffer_size=MAX_RECORD_BYTES, **YIELDING)
        self.contents = self._next(Contents)
        self._runs = iter(self.contents.runs)

    def pages(self, wanted: RunInfo) -> Iterator[Page]:
        for run in self._runs:
            left = run.ticks * tick_layout(self.contents.task).itemsize
            while left > 0:
                left -= len((page := self._next(Page)).ticks)
                if run.id == wanted.id:
                    yield page
            if run.id == wanted.id:
                return

    def _next(self, kind: type[T]) -> T:
        try:
            return from_plain(kind, self._unpacker.unpack())
        except (ValueError, msgpack.UnpackException) as error:
            raise ValueError(f"the parcel cannot be read: {error!r:.200}") from None


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"a push holds at most {MAX_BYTES >> 30} GiB of new runs")
