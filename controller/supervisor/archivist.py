"""Writes recorded chunks to the skill file on its own thread, so the disk never costs a tick."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from ..skill.database import StorageError
from ..skill.file import Chunk, SkillFile

BACKLOG = 600  # chunks: five minutes of a stalled disk
RETRY = 1.0  # s
FLUSH_TIMEOUT = 10.0  # s
STALL = 3.0  # s for one write, after which the teacher is told
NOT_RESPONDING = "the robot's disk is not responding"
FELL_BEHIND = "the disk fell behind, so part of a run was not recorded"


class Archivist:
    def __init__(
        self, skill: SkillFile, lesson_stored: Callable[[], object], patient: bool
    ) -> None:
        """`patient` makes a full backlog wait rather than drop, for a simulator in lockstep."""
        self._problem: str | None = None
        self._skill, self._lesson_stored, self._patient = skill, lesson_stored, patient
        self._backlog: list[Chunk] = []
        self._accepted = self._written = 0
        self._overdue = math.inf
        self._last: Chunk | None = None
        self._cut_short: str | None = None  # a run, until a later one is being recorded
        self._changed = threading.Condition()
        self._closing = self._hurry = False
        self._thread = threading.Thread(target=self._work, name="archivist", daemon=True)
        self._thread.start()

    @property
    def problem(self) -> str | None:
        return self._problem or (NOT_RESPONDING if time.monotonic() > self._overdue else None)

    def offer(self, chunk: Chunk) -> bool:
        """Called by the tick. False if the chunk is dropped, which ends its run's recording."""
        with self._changed:
            if self._patient:
                self._changed.wait_for(lambda: len(self._backlog) < BACKLOG or self._problem)
            room = len(self._backlog) < BACKLOG
            if not room:
                self._problem, self._cut_short = FELL_BEHIND, chunk.run.id
                if not self._last or self._last.run.id != chunk.run.id:
                    return False
                run = replace(self._last.run, outcome=FELL_BEHIND)
                chunk = Chunk(run, b"", b"", self._last.lesson)
            elif chunk.run.id != self._cut_short:
                self._cut_short = None
            self._backlog.append(chunk)
            self._accepted, self._last = self._accepted + 1, chunk
            # In lockstep no time passes that a power cut could lose, so write in batches.
            self._hurry |= not self._patient or len(self._backlog) > BACKLOG // 2
            if self._hurry:
                self._changed.notify_all()
            return room

    def flush(self) -> None:
        """Wait until all that was offered is on disk, or the disk is known to fail."""
        with self._changed:
            awaited = self._accepted
            self._hurry |= self._written < awaited
            self._changed.notify_all()
            if not self._changed.wait_for(
                lambda: self._written >= awaited or self._problem, FLUSH_TIMEOUT
            ):
                raise StorageError(NOT_RESPONDING)

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._thread.join(FLUSH_TIMEOUT)

    def _work(self) -> None:
        closing = False
        while not closing:
            with self._changed:
                self._changed.wait_for(lambda: self._hurry or self._closing, RETRY)
                batch, closing, self._hurry = self._backlog.copy(), self._closing, False
            if batch:
                self._write(batch)

    def _write(self, batch: list[Chunk]) -> None:
        written, problem = 0, None
        if not self._patient:  # or a slow computer would change what a simulation learns
            self._overdue = time.monotonic() + STALL
        try:
            self._skill.append(batch)
            written = len(batch)
            if any(chunk.lesson and not chunk.lesson_goes_on for chunk in batch):
                self._lesson_stored()
            if any(chunk.run.outcome for chunk in batch):
                self._skill.prune()
        except StorageError as error:
            problem = str(error)
        with self._changed:
            del self._backlog[:written]
            self._written += written
            if self._cut_short:
                problem = problem or FELL_BEHIND
            self._problem, self._overdue = problem, math.inf
            self._changed.notify_all()
