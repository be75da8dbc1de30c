"""The client that a console, a script or a scripted teacher uses to teach a robot."""

import itertools
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..controller.advice.operators import Operator
from ..controller.link import messages as m
from ..controller.link.address import parse_address
from ..controller.link.keys import default_key_path, read_key
from ..controller.link.signing import LinkError, VersionError, WrongKeyError
from ..controller.policy.recipe import Learner
from ..controller.records import from_plain
from ..controller.skill.runs import Lesson, RunInfo, new_id, tick_layout
from ..controller.tasks.spec import PERIOD
from .connection import Connection
from .run import Run

Sticks = Callable[[m.Telemetry], Sequence[float] | None]

LOCKSTEP_STRIDE = 7  # the most ticks that one heartbeat covers
STOP_COPIES = 3  # datagrams, since any one may be lost
PATIENCE = 120.0  # seconds for a reply that may wait on rebuilding the model


class RefusedError(ValueError):
    """The robot understood, and said no. Nothing changed."""


class Teacher:
    """A connection to one robot.

    Nothing beats in the background: the robot moves only while the caller keeps calling `pulse`,
    as `practice` and `demonstrate` do. A program that hangs or dies stops the robot.
    """

    def __init__(
        self,
        robot: str,
        key: str | os.PathLike[str] | None = None,
        timeout: float = 5.0,
        name: str = "",
    ) -> None:
        """Lessons carry `name`, so that the robot can weigh one teacher against another."""
        self.name = name
        self._address = parse_address(robot)
        self._key = read_key(key or default_key_path())
        self._timeout = timeout
        self._serials = itertools.count()
        self._connecting = threading.Lock()
        self._link = Connection(self._address, self._key, timeout)
        self.telemetry: m.Telemetry | None = None
        self.robot = self.describe()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """If this teacher was driving, the robot stops."""
        self._link.close()

    # Whole runs

    def practice(
        self, seconds: float | None = None, laps: float | None = None, on_trial: str = ""
    ) -> Run:
        """Let the policy drive until time or laps are up, or it stops; return once at rest.

        A source that is `on_trial` drives this run wherever it can, so that a rating judges it.
        """
        if seconds is None and laps is None:
            raise ValueError("practice needs a limit: give seconds or laps")
        run = self.arm("policy", seconds, laps, on_trial)
        return self._follow(run, lambda telemetry: self.pulse(ticks=LOCKSTEP_STRIDE))

    def demonstrate(self, sticks: Sticks, seconds: float | None = None, teach: bool = True) -> Run:
        """Drive and teach. `sticks` gives each tick's action, or None to end the run."""

        def drive(telemetry: m.Telemetry) -> m.Telemetry:
            action = sticks(telemetry)
            if action is None:
                self.stop()
            return self.pulse(action, teach)

        return self._follow(self.arm("teacher", seconds=seconds), drive)

    def _follow(self, run: RunInfo, step: Callable[[m.Telemetry], m.Telemetry]) -> Run:
        try:
            telemetry = self.pulse(ticks=0)
            while telemetry.run != run.id:
                telemetry = self.pulse(ticks=0)
            while telemetry.run == run.id and telemetry.driver != "nobody":
                telemetry = step(telemetry)
        except BaseException:
            with suppress(LinkError):
                self.stop()
            raise
        while telemetry.moving and telemetry.driver == "nobody":
            telemetry = self.pulse(ticks=LOCKSTEP_STRIDE)
        return self.run(run.id)

    # Driving, tick by tick

    def arm(
        self,
        driver: Literal["teacher", "policy"],
        seconds: float | None = None,
        laps: float | None = None,
        on_trial: str = "",
    ) -> RunInfo:
        if on_trial:
            self.ask(m.PrepareTrial(on_trial))
        return self.request(m.Arm(*self._fresh_echo(), driver, seconds, laps, self.name, on_trial))

    def resume(self) -> None:
        self.request(m.Resume(*self._echo()))

    def mark_start(self) -> None:
        """Say that the robot, at rest, stands on the start mark."""
        self.request(m.MarkStart(*self._fresh_echo()))

    def set_goal(self, x: float, y: float, heading: float, relative: bool = False) -> None:
        """In the frame of telemetry's pose or, if `relative`, in the robot's own."""
        self.request(m.SetGoal(*self._fresh_echo(), (x, y, heading), relative))

    def arm_alone(
        self, ticket: str, seconds: float | None = None, laps: float | None = None
    ) -> RunInfo:
        """Begin a run that needs no heartbeat. Only the robot's own computer has the ticket."""
        return self.request(m.ArmAlone(*self._fresh_echo(), ticket, seconds, laps))

    def release(self) -> None:
        self.request(m.Release(*self._fresh_echo()))

    def stop(self, emergency: bool = False) -> None:
        """Stop the robot, whoever drives. An emergency stop holds until `release`."""
        stop = m.Stop(next(self._serials), emergency)
        for _ in range(STOP_COPIES):
            self.send(stop)
        self.ask(stop)

    def pulse(
        self, action: Sequence[float] | None = None, teach: bool = True, ticks: int = 1
    ) -> m.Telemetry:
        """Send a heartbeat, with sticks if `action` is given, and wait for the next telemetry.

        A robot in lockstep runs `ticks` ticks meanwhile; any other runs in real time.
        """
        if action is not None and len(action) != len(self.robot.task.actions):
            names = ", ".join(each.name for each in self.robot.task.actions)
            raise ValueError(f"an action needs one number each for {names}")
        tick, stops = self._echo()
        pulse = _checked(m.Pulse(tick, stops, None if action is None else (*action,), teach, ticks))
        awaited = tick + ticks if self.robot.lockstep and tick >= 0 else 0
        deadline = time.monotonic() + self._timeout
        while time.monotonic() < deadline:
            self.send(pulse)
            while telemetry := self.watch(1.0 if self.robot.lockstep else 1.5 * PERIOD):
                if telemetry.tick >= awaited:
                    return telemetry
        self.request(m.Describe(), self._timeout)  # tells a dead link from a blocked port
        raise LinkError(f"the robot answers over TCP but not UDP; open UDP port {self._address[1]}")

    def _echo(self) -> tuple[int, int]:
        return (self.telemetry.tick, self.telemetry.stops) if self.telemetry else (-1, -1)

    def _fresh_echo(self) -> tuple[int, int]:
        self.describe()  # reconnects if the link was lost
        self.watch(0.0)
        self.pulse(ticks=0)
        return self._echo()

    # Coaching

    def advise(
        self, run: str, start: int, stop: int, operator: str, parameter: str, id: str | None = None
    ) -> Lesson:
        """Advise on ticks `start` to `stop - 1`; returns once it is stored and in effect."""
        return self.ask(m.Advise(id or new_id(), run, start, stop, operator, parameter, self.name))

    def preview(
        self, run: str, start: int, stop: int, operator: str, parameter: str
    ) -> NDArray[np.float32]:
        """The actions that this advice would teach, a row per tick."""
        reply = self.ask(m.Preview(run, start, stop, operator, parameter))
        return np.frombuffer(reply.values, "<f4").reshape(stop - start, -1)

    def undo(self, lesson: str) -> Lesson:
        return self.ask(m.Undo(lesson))

    def redo(self, lesson: str) -> Lesson:
        return self.ask(m.Undo(lesson, undone=False))

    def define(self, operator: Operator) -> None:
        self.ask(m.Define(operator))

    def explain(self, run: str, tick: int) -> dict[str, float]:
        """Each lesson's share in what the robot would now do at that tick."""
        return self.ask(m.Explain(run, tick)).shares

    def rate(self, run: str, reward: float | None = None) -> Lesson:
        """Say how a run went, from 0 to 1, or leave it to the task's own measure."""
        return self.ask(m.Rate(run, reward))

    def set_learner(self, name: Learner) -> None:
        """Derive the model anew from the same lessons; returns once that is done."""
        self.ask(m.SetLearner(name))

    # Composing. A change stops the policy, if it is driving.

    def primitives(self) -> m.Primitives:
        """Those in the skill, and the names of the skills beside it that could be added."""
        return self.ask(m.ListPrimitives())

    def add_primitive(self, name: str) -> None:
        """Copy in NAME.skill from the folder of the robot's skill, or bring it up to date."""
        self.ask(m.AddPrimitive(name))

    def undo_primitive(self, name: str) -> None:
        self.ask(m.UndoPrimitive(name))

    def redo_primitive(self, name: str) -> None:
        self.ask(m.UndoPrimitive(name, undone=False))

    # Looking

    def sources(self) -> list[m.Source]:
        """Each teacher's each kind of lesson, and the weight that ratings have earned it."""
        return list(self.ask(m.ListSources()).sources)

    def describe(self) -> m.Description:
        return self.ask(m.Describe(), self._timeout)

    def operators(self) -> list[Operator]:
        return list(self.describe().operators)

    def lessons(self, undone: bool = False) -> list[Lesson]:
        """The lessons in force, oldest first; with `undone`, those that were undone too."""
        return [each for each in self.ask(m.ListLessons()).lessons if undone or not each.undone]

    def runs(self) -> list[RunInfo]:
        return list(self.ask(m.ListRuns()).runs)

    def run(self, id: str) -> Run:
        pages = list(self._pages(id))
        data = b"".join(page.ticks for page in pages)
        return Run(pages[-1].run, np.frombuffer(data, tick_layout(self.robot.task)))

    def _pages(self, run: str) -> Iterator[m.TickPage]:
        for start in itertools.count(0, m.TICKS_PER_PAGE):
            yield (page := self.ask(m.GetTicks(run, start)))
            if start + m.TICKS_PER_PAGE >= page.run.ticks:
                return

    def scenery(self) -> dict[str, NDArray[np.float32]]:
        lines = self.ask(m.GetScenery()).lines
        return {name: np.frombuffer(data, "<f4").reshape(-1, 2) for name, data in lines.items()}

    def place(
        self, along: float = 0.0, track: ArrayLike | None = None, closed: bool = True
    ) -> None:
        """Stand a simulated robot a share `along` its own track, or along a given centreline."""
        rows = None if track is None else np.asarray(track, float).tolist()
        self.ask(m.Place(along, rows, closed))

    # Messages as they are, for a relay such as the console

    @property
    def session(self) -> str:
        """Telemetry's `owner` equals this while this teacher has the robot."""
        return self._link.session

    def send(self, message: m.Pulse | m.Stop) -> None:
        self._link.send(message)

    def watch(self, timeout: float) -> m.Telemetry | None:
        """Wait for telemetry, which flows for a second after each pulse."""
        telemetry = self._link.receive(timeout)
        self.telemetry = telemetry or self.telemetry
        return telemetry

    def request(self, message: object, timeout: float | None = None) -> Any:
        """Send a request once. For those that must not arrive late, such as Arm."""
        reply = self._link.request(_checked(message), timeout or self._timeout)
        if isinstance(reply, m.Refusal):
            raise RefusedError(reply.reason)
        return reply

    def ask(self, message: object, timeout: float = PATIENCE) -> Any:
        """Send a request that is harmless to repeat, again on a new link if this one is lost."""
        link = self._link
        with suppress(LinkError):
            return self.request(message, timeout)
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                link = self.reconnect(link.session)
                return self.request(message, timeout)
            except LinkError as error:
                if isinstance(error, WrongKeyError | VersionError) or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def reconnect(self, lost: str) -> Connection:
        """Replace the session `lost`, unless another thread has. This never resumes driving."""
        with self._connecting:
            if self._link.session == lost:
                self._link.close()
                self._link = Connection(self._address, self._key, self._timeout)
                self.telemetry = None
            return self._link


def _checked(message: Any) -> Any:
    """Catch a wrong type or a NaN before sending, and turn NumPy numbers into plain ones."""
    return from_plain(type(message), message)
