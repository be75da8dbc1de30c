"""Makes the emergency stop survive a restart, whichever skill is loaded: a marker file."""

import os
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path


def latch_path(key: Path) -> Path:
    return Path(f"{key}.estop")


class Latch:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer = ThreadPoolExecutor(1, "latch")
        self.latched = path.exists()
        self.stored: Future[None] = self._writer.submit(lambda: None)

    def set(self, latched: bool) -> None:
        """Returns at once; `stored` completes when the disk has it."""
        failed = self.stored.done() and self.stored.exception()
        if latched != self.latched or failed:
            self.latched = latched
            self.stored = self._writer.submit(self._write, latched)

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, latched: bool) -> None:
        if latched:
            self._path.touch()
        else:
            self._path.unlink(missing_ok=True)
        folder = os.open(self._path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
