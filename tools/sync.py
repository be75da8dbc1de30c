"""Pulling a robot's skill to a laptop, and pushing what was taught there back."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..controller.link import messages as m
from ..controller.skill.contents import (
    Contents,
    Page,
    check_alike,
    conflicts,
    news,
    paged,
    route_runs,
)
from ..controller.skill.copies import discard_draft, draft_path, drafted, open_like
from ..controller.skill.file import SkillFile
from ..controller.skill.parcel import pack
from ..controller.skill.runs import RunInfo
from .teacher import Teacher

PART_TIMEOUT = 20.0  # s for one page or part, after which it is asked for again on a new link

Progress = Callable[[float], object]  # is told the share that is done


@dataclass(frozen=True)
class Transfer:
    runs: int  # that arrived
    lessons: int  # that were new
    changed: int  # lessons that were undone, restored or rated again
    operators: int
    left: int  # lessons that the receiver has and the sender lacks, or has in an older state
    conflicts: list[str]  # changed on both sides, so each kept its own


def pull(teacher: Teacher, path: Path, progress: Progress = lambda share: None) -> Transfer:
    """Make or update a copy. Lessons arrive all at once; a broken pull keeps its finished runs."""
    theirs: Contents = teacher.ask(m.GetContents())
    if path.exists():
        with SkillFile(path) as skill:
            _check_is_copy(path, skill.contents(), theirs)
    elif not _can_carry_on(draft_path(path), theirs):
        discard_draft(path)
    with (open_like if path.exists() else drafted)(path, theirs) as skill:
        mine = skill.contents()
        new = news(mine, theirs)
        done, total = 0, sum(run.ticks for run in new.runs)

        def page(run: str, start: int, stop: int) -> Page:
            progress((done + start) / total)
            return teacher.ask(m.GetPage(run, start, stop), PART_TIMEOUT)

        def pages(run: RunInfo) -> Iterator[Page]:
            nonlocal done
            yield from paged(theirs.task, run, page)
            done += run.ticks

        with_routes = route_runs(new, new.routes)
        for run in new.runs:
            if run.id not in with_routes:
                skill.merge(replace(theirs.emptied(), runs=(run,)), pages)
        skill.merge(theirs, pages)
        skill.line_up_with(theirs)
        skill.put_recipe(theirs.recipe)
    return _transfer(mine, theirs, new)


def push(teacher: Teacher, path: Path, progress: Progress = lambda share: None) -> Transfer:
    """Merge a skill into the robot's, wholly or not at all. A broken push carries on."""
    with SkillFile(path) as skill, tempfile.TemporaryFile() as parcel:
        ours, robots = skill.contents().without_unused_runs(), teacher.ask(m.GetContents())
        _check_same_task(robots, ours)
        if (new := news(robots, ours)) != new.emptied():
            pack(new, skill.pages, parcel)
            size = parcel.tell()
            parcel.seek(0)
            digest = hashlib.file_digest(parcel, "sha256").hexdigest()
            held = teacher.ask(m.Upload(digest, size), PART_TIMEOUT).held
            while held < size:
                progress(held / size)
                parcel.seek(offset := held)
                part = m.Upload(digest, size, offset, parcel.read(m.UPLOAD_BYTES))
                if (held := teacher.ask(part, PART_TIMEOUT).held) <= offset:
                    raise ValueError("someone else is pushing to this robot; try again after them")
            teacher.ask(m.Merge(digest))
    return _transfer(robots, ours, new)


def _check_same_task(mine: Contents, theirs: Contents) -> None:
    if mine.task.name != theirs.task.name:
        raise ValueError(
            f"one skill's task is {mine.task.name}, and the other's {theirs.task.name}"
        )
    check_alike(mine, theirs)


def _check_is_copy(path: Path, mine: Contents, theirs: Contents) -> None:
    _check_same_task(mine, theirs)
    shared = {run.id for run in mine.runs} & {run.id for run in theirs.runs}
    if mine.lessons and theirs.lessons and not shared:
        raise ValueError(f"{path} is another skill than the robot's; pull to a new file")


def _can_carry_on(draft: Path, theirs: Contents) -> bool:
    """Whether an unfinished first pull was of this same skill."""
    with suppress(OSError, ValueError), SkillFile(draft) as skill:
        held = skill.contents()
        same_runs = {run.id for run in held.runs} <= {run.id for run in theirs.runs}
        return same_runs and held.emptied() == theirs.emptied()
    return False


def _transfer(receiver: Contents, sender: Contents, new: Contents) -> Transfer:
    known = {lesson.id: lesson for lesson in receiver.lessons}
    return Transfer(
        runs=len(new.runs),
        lessons=sum(each.id not in known for each in new.lessons),
        changed=sum(known.get(each.id, each) != each for each in new.lessons),
        operators=len(new.operators),
        left=len(news(sender, receiver).lessons),
        conflicts=conflicts(receiver, sender),
    )
