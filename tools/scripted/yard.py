"""A simulated base on open ground, taught and watched in this process by the robot's own tick."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...controller.link import messages as m
from ...controller.policy.recipe import Recipe
from ...controller.skill.file import Chunk, SkillFile
from ...controller.skill.runs import new_id
from ...controller.supervisor.desk import Desk
from ...controller.supervisor.pilot import Pilot
from ...controller.tasks.catalog import make_task
from ...drivers.ground import Pose
from ...drivers.interface import Placement
from ...drivers.sim.plane import Plane
from .critic import Advice
from .onlooker import Watched
from .stepping import SESSION, echo, pulse_and_step, step

# From the true pose, speed and turn rate to the sticks, or to None when the person has finished.
Hand = Callable[[Pose, float, float], tuple[float, float] | None]

PATIENCE = 30.0  # s for one run
CAPACITY = 20_000  # points; more than any teaching here stores


class Yard(ExitStack):
    """Each run starts from rest at the origin. The seed draws the base's wheels and their slip."""

    def __init__(self, task: str, seed: int) -> None:
        super().__init__()
        self.world = Plane(seed)
        self.task = make_task(task, self.world.body)
        path = Path(self.enter_context(TemporaryDirectory())) / "skill"
        self.skill = self.enter_context(
            SkillFile(path, (self.task.spec, Recipe(capacity=CAPACITY)))
        )
        self.desk = self.enter_context(closing(Desk(self.skill, True, self.task)))
        self._pilot = Pilot(self.world, self.task, self.desk.model, self._record)
        self._keeping = True

    @property
    def pose(self) -> Pose:
        return Pose(*self.world.truth[:3])

    def drive(self, mark: Pose, hand: Hand | None = None, keep: bool = True) -> Watched:
        """One run, by `hand` or else by the policy, until the base is at rest again.

        `mark` is the goal or the start mark. The skill learns nothing of a run it does not `keep`.
        """
        pilot, authority, world = self._pilot, self._pilot.authority, self.world
        world.place(Placement())
        step(pilot)
        assert self.task.locator
        pilot.mark(self.task.locator.takes[0], mark.values)
        self._keeping, rows = keep, []
        pilot.arm(SESSION, "teacher" if hand else "policy", echo(pilot), PATIENCE)
        while authority.driver != "nobody":
            rows.append(world.truth)
            sticks = hand and hand(self.pose, *rows[-1][3:])
            if hand and not sticks:
                pilot.stop("stopped by the teacher")
            pulse_and_step(pilot, sticks)
        while pilot.limiter.moving:
            step(pilot)
        self.desk.answer(m.ListRuns())  # it answers once the run is stored and learned
        truth = np.array(rows[:-1] or rows)  # the tick that stops a run is no part of it
        return Watched(truth[:, :3], truth[:, 3], truth[:, 4], authority.cause)

    def advise(self, advice: Iterable[Advice]) -> None:
        """On the last run."""
        assert self._pilot.recorder
        run = self._pilot.recorder.run.id
        for each in advice:
            self.desk.answer(m.Advise(new_id(), run, **vars(each)))

    def _record(self, chunk: Chunk) -> bool:
        return self._keeping and self.desk.record(chunk)
