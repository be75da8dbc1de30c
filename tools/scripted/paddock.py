"""A racetrack robot in lockstep and its teacher, in one process and with no sockets between."""

import asyncio
import itertools
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from ...controller.link import messages as m
from ...controller.link.server import LinkServer
from ...controller.policy.model import Model
from ...controller.policy.recipe import Recipe
from ...controller.skill.file import SkillFile
from ...controller.supervisor.desk import Desk
from ...controller.supervisor.latch import Latch
from ...controller.supervisor.pilot import Pilot
from ...controller.supervisor.supervisor import Supervisor
from ...controller.tasks.catalog import make_task
from ...controller.tasks.task import Task
from ...drivers.interface import Body
from ...drivers.sim.racetrack import Racetrack, Variant
from ...drivers.sim.track import Track
from ..connection import Connection
from ..teacher import Teacher
from .stepping import SESSION


class Paddock(ExitStack):
    """The supervisor, pilot, desk and teacher are the product's own; only the link is not."""

    def __init__(
        self, track: Track, variant: Variant, seed: int, skill: Path | None = None
    ) -> None:
        """The skill is thrown away at the end, unless it is given a path."""
        super().__init__()
        self.track, self.variant = track, variant
        world, folder = Racetrack(track, variant, seed), self.enter_context(TemporaryDirectory())
        task = self.task_for(world.body)
        path = skill or Path(folder, "skill")
        self.skill = self.enter_context(SkillFile(path, (task.spec, Recipe())))
        self._desk = self.enter_context(closing(Desk(self.skill, True, task)))
        latch = self.enter_context(closing(Latch(Path(folder, "latch"))))
        pilot = Pilot(world, task, self.model, self._desk.record)
        self.teacher: Teacher = _Beside(
            lambda link: Supervisor(pilot, self._desk, link, latch, lockstep=True)
        )

    def task_for(self, body: Body) -> Task:
        return make_task("racetrack", body)

    def model(self) -> Model:
        return self._desk.model()


class _Shortcut:
    """Both ends of the link: the robot's `LinkServer` and the teacher's `Connection`."""

    session = SESSION

    def __init__(self, robot: Callable[[LinkServer], Supervisor]) -> None:
        self._robot = robot(cast(LinkServer, self))
        self._newest: m.Telemetry | None = None
        self._stopped = -1
        self.send(m.Pulse(0, 0, advance=1))

    def watchers(self) -> bool:
        return True

    def broadcast(self, telemetry: m.Telemetry) -> None:
        self._newest = telemetry

    def receive(self, timeout: float) -> m.Telemetry | None:
        newest, self._newest = self._newest, None
        return newest

    def send(self, message: m.Pulse | m.Stop) -> None:
        if isinstance(message, m.Pulse):
            self._robot.hear(SESSION, message)
        elif message.serial != self._stopped:
            self._stopped = message.serial
            self._robot.stop(message.emergency)

    def request(self, message: object, timeout: float) -> Any:
        return asyncio.run(self._robot.answer(SESSION, message))


class _Beside(Teacher):
    def __init__(self, robot: Callable[[LinkServer], Supervisor]) -> None:
        self.name, self.telemetry = "", None
        self._link = cast(Connection, _Shortcut(robot))
        self._timeout, self._serials = 5.0, itertools.count()
        self.robot = self.describe()
