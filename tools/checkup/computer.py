"""Is the robot's computer ready: core, timing, disk and key."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from ...controller.link.keys import read_key
from ...controller.skill.file import SkillFile
from ...controller.supervisor.latch import latch_path
from ...controller.supervisor.pacer import Pacer
from ...controller.tasks.spec import PERIOD, RATE
from .finding import Finding, ok, problem, warning

MEGABYTE = 2**20
LEAST_ROOM, AMPLE_ROOM = 20 * MEGABYTE, 500 * MEGABYTE
SLOW_WRITE = 0.5  # s, which is how often a run is written


def core() -> Finding:
    try:
        from ...fastcore import VECTOR_PATH
    except ImportError as error:
        fix = "install a C compiler, then install Pacenote again"
        return problem("core", f"the compiled core does not load: {error}", fix)
    return ok("core", f"compiled, with {VECTOR_PATH} loops")


def timing() -> Finding:
    pacer = Pacer()
    for _ in range(RATE):
        pacer.wait()
    text = f"ticks came up to {pacer.late * 1000:.1f} ms late in one second"
    if pacer.late > PERIOD / 3:
        fix = "end other programs, or raise the priority as the systemd unit does with Nice="
        return warning("timing", text, fix)
    return ok("timing", text)


def disk(skill: Path) -> Iterator[Finding]:
    folder = skill.absolute().parent
    try:
        room, seconds = shutil.disk_usage(folder).free, _time_a_write(folder)
    except OSError as error:
        fix = "make that folder, and let the robot's user write in it"
        yield problem("disk", f"cannot write in {folder}: {error.strerror}", fix)
        return
    text = f"{room // MEGABYTE:,} MB free in {folder}; a write takes {seconds * 1000:.0f} ms"
    if room < AMPLE_ROOM:
        yield (problem if room < LEAST_ROOM else warning)("disk", text, "free some space")
    elif seconds > SLOW_WRITE:
        yield warning("disk", text, "keep the skill on a faster disk or card")
    else:
        yield ok("disk", text)
    if skill.exists():
        yield _skill(skill)


def _time_a_write(folder: Path) -> float:
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        start = time.monotonic()
        file.write(bytes(16_384))
        os.fsync(file.fileno())
        return time.monotonic() - start


def _skill(path: Path) -> Finding:
    try:
        with SkillFile(path) as skill:
            lessons = [each for each in skill.lessons() if not each.undone]
            for lesson in lessons:
                skill.ticks(lesson.run, lesson.start, lesson.stop)
            return ok("skill", f"{skill.task.name}, with {len(lessons)} lessons that read back")
    except (OSError, ValueError) as error:
        return problem("skill", error, "put back a copy of the skill, or name another file")


def key(path: Path) -> Iterator[Finding]:
    try:
        read_key(path)
    except FileNotFoundError as error:
        yield warning("key", str(error), f"pacenote pair --key {path} makes it and shows its code")
        return
    except OSError as error:
        yield problem("key", f"cannot read {path}: {error.strerror}", "run as the robot's user")
        return
    except ValueError as error:
        yield problem("key", error, "name another file, or remove this one and pair again")
        return
    if path.stat().st_mode & 0o077:
        yield problem("key", f"others can use {path} to drive the robot", f"chmod 600 {path}")
    else:
        yield ok("key", f"{path} is readable by its owner alone")
    if latch_path(path).exists():
        fix = "once it is safe, release it in the console or with pacenote arm --release"
        yield warning("key", "the emergency stop is latched", fix)
