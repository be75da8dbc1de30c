"""The lesson that a request asks for, or ValueError saying why not. Nothing is stored here."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ..advice.operators import CREDIT
from ..link import messages as m
from ..policy.frames import observed
from ..policy.sources import measure
from ..skill.file import SkillFile
from ..skill.runs import Control, Lesson, Ticks

# Given ticks and the source on trial, each lesson and source's share in driving them.
Explain = Callable[[Ticks, str], dict[tuple[str, str], float]]

RATED_TICKS = 200  # of a run, from which the sources' shares in it are taken


def check_name(teacher: str) -> None:
    if len(teacher) > m.MAX_NAME:
        raise ValueError(f"a teacher's name has at most {m.MAX_NAME} characters")


def advice(skill: SkillFile, request: m.Advise) -> Lesson:
    if not 0 < len(request.id) <= m.MAX_NAME:
        raise ValueError(f"a lesson's id needs 1 to {m.MAX_NAME} characters")
    check_name(request.teacher)
    if known := skill.lesson(request.id):
        if any(getattr(known, name) != value for name, value in vars(request).items()):
            raise ValueError(f"another lesson already has the id {request.id!r}")
        return known
    edits = skill.operators.edits(request.operator, request.parameter)
    if not observed(skill.ticks(request.run, request.start, request.stop)).any():
        raise ValueError("the robot saw nothing to go by in that segment")
    kind = "credit" if request.operator == CREDIT else "advice"
    return Lesson(kind=kind, edits=edits, **vars(request))


def rating(skill: SkillFile, request: m.Rate, explain: Explain) -> Lesson:
    run = skill.run(request.run)
    reward = measure(skill.task, run) if request.reward is None else request.reward
    if not 0 <= reward <= 1:
        raise ValueError(f"a rating lies between 0 and 1, not at {reward:g}")
    if not run.outcome:
        raise ValueError("a run can be rated once it has ended")
    if known := skill.lesson(id := f"rating of {run.id}"):
        return replace(known, reward=reward, undone=False)
    ticks = skill.ticks(run.id, 0, run.ticks)
    ticks = ticks[ticks["control"] == Control.POLICY]
    shares: dict[str, float] = defaultdict(float)
    sample = ticks[:: 1 + len(ticks) // RATED_TICKS]
    for (_, source), share in explain(sample, run.on_trial).items():
        shares[source] += share
    if not shares:
        raise ValueError("the policy did not drive in that run, so there is nothing to rate")
    return Lesson(id, "rating", run.id, 0, run.ticks, reward=reward, shares=dict(shares))


def undone(skill: SkillFile, request: m.Undo) -> Lesson:
    if lesson := skill.lesson(request.lesson):
        return replace(lesson, undone=request.undone)
    raise ValueError(f"there is no lesson {request.lesson[: m.MAX_NAME]!r}")
