"""One seed of the Aibo experiment: a set of five demonstrations, and trials that none has seen."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np

from ...controller.policy.recipe import LEARNERS, Recipe
from ...controller.tasks.aibo import AIBO_TASKS
from ...controller.tasks.catalog import make_task
from ...controller.tasks.spec import PERIOD, RATE
from ...controller.tasks.task import Site, Task
from ..scripted.classroom import Attempt, Classroom, Hand, examine
from ..scripted.hands import Coded, Noisy
from ..scripted.trials import TRIALS, Trial
from .aibo_regression import errors, speeds
from .trials import Row

DEMONSTRATIONS, EXAMS = 5, 10
HANDS = ("coded", "noisy")
RECIPE = Recipe(capacity=5000)  # ample here, and quicker to copy than the default
STATELESS = "acquire, no state"
PLAIN = "plain averaging"

# Teaching by takeovers.
DRIVING_TICKS, PRACTICES = 10 * RATE, 6
STINT = RATE  # the teacher drives on for this long after the last fault
NOTICE = RATE // 4  # ticks for which a fault must last
WRONG = 0.15  # of an action's range


class Pupil:
    """A skill, and the trials of its seed."""

    def __init__(self, room: Classroom, task: Task, seed: int, hands: str) -> None:
        self.room, self.task, self._hands = room, task, hands
        self._exams = range(1000 * seed, 1000 * seed + EXAMS)
        self._lessons = count(self._exams.stop)
        self._rng = np.random.default_rng(seed)

    def new_trial(self) -> Trial:
        return TRIALS[self.task.spec.name](next(self._lessons))

    def new_hand(self, side: int = 1) -> Hand:
        if self._hands == "coded":
            return Coded(self.task, side)
        return Noisy(self.task, side, self._rng)

    def watch_demonstrations(self) -> None:
        """The obstacle is passed on alternate sides. A demonstration that fails is kept too."""
        two_way = self.task.spec.name == "obstacle"
        for number in range(DEMONSTRATIONS):
            side = -1 if two_way and number % 2 else 1
            self.room.demonstrate(self.new_trial(), self.new_hand(side))

    def exam(self) -> Row:
        trials = map(TRIALS[self.task.spec.name], self._exams)
        outcomes = Counter(examine(trial, self.task, self.room.model) for trial in trials)
        stopped = EXAMS - outcomes["passed"] - outcomes["failed"]
        return {"trials": EXAMS, "passed": outcomes["passed"], "stopped": stopped}


@contextmanager
def enrolled(name: str, seed: int, hands: str) -> Iterator[Pupil]:
    stateless = name == STATELESS
    body = TRIALS["acquire" if stateless else name](0).driver.body
    task = AIBO_TASKS["acquire"](body, Site(), state=()) if stateless else make_task(name, body)
    with (
        tempfile.TemporaryDirectory() as folder,
        Classroom(Path(folder, "aibo.skill"), task, RECIPE) as room,
    ):
        yield Pupil(room, task, seed, hands)


def demonstrated(seed: int, name: str, hands: str) -> list[Row]:
    """Every learner is derived from the same lessons, and takes the same trials."""
    rows, labels = [], {"task": name, "hands": hands}
    with enrolled(name, seed, hands) as pupil:
        room = pupil.room
        pupil.watch_demonstrations()
        for learner in (RECIPE.learner,) if name == STATELESS else LEARNERS:
            room.switch(learner=learner)
            rows.append({"part": "loop", "method": learner, **pupil.exam()})
        if name == "obstacle":
            for method, learner in ((PLAIN, "average"), ("sogp, no modes", "sogp")):
                room.switch(learner=learner, conflict=None)
                rows.append({"part": "loop", "method": method, **pupil.exam()})
        elif name in AIBO_TASKS and hands == "coded":
            sizes = {"inputs": len(room.task.features), "outputs": len(room.task.actions)}
            ticks = float(np.mean([run.ticks for run in room.runs()]))
            rows.append({"part": "size", "method": hands, **sizes, "ticks": ticks})
            rows += [{"part": "error", **row} for row in errors(room)]
            if seed == 0:
                rows += [{"part": "speed", **row} for row in speeds(room, _stream(pupil))]
    return [labels | row for row in rows]


def _stream(pupil: Pupil) -> Iterator[Attempt]:
    """Ever more demonstrations, which the skill does not keep."""
    while True:
        attempt, hand = pupil.room.begin(pupil.new_trial()), pupil.new_hand()
        while attempt.trial.passed is None:
            attempt.tick(hand(attempt.sensors))
        yield attempt


def interactive(seed: int, learner: str, hands: str) -> list[Row]:
    """Goal-charge from an empty skill, until the teacher's driving time or the practice is over."""
    with enrolled("goal-charge", seed, hands) as pupil:
        pupil.room.switch(learner=learner)
        left = DRIVING_TICKS
        for _ in range(PRACTICES):
            if left:
                left -= _supervise(pupil, left)
        taught = {"driven": (DRIVING_TICKS - left) * PERIOD, "lessons": len(pupil.room.lessons())}
        return [{"part": "interactive", "method": learner, "hands": hands} | taught | pupil.exam()]


def _supervise(pupil: Pupil, most: int) -> int:
    """One trial, taken over wherever the policy asks or goes wrong. Returns the ticks driven."""
    attempt, hand = pupil.room.begin(pupil.new_trial()), pupil.new_hand()
    slack = [WRONG * (each.high - each.low) for each in pupil.task.spec.actions]
    driven = faults = stint = 0
    while attempt.trial.passed is None and driven < most:
        pilot, wish = attempt.pilot, hand(attempt.sensors)
        wrong = attempt.driver == "policy" and (abs(np.subtract(wish, pilot.asked)) > slack).any()
        asks = not pilot.prediction or pilot.prediction.support > 1
        faults = faults + 1 if wrong or asks else 0
        stint = STINT if pilot.blocker or faults >= NOTICE else max(stint - 1, 0)
        driven += stint > 0
        attempt.tick(wish if stint else None)
    pupil.room.end(attempt)
    return driven
