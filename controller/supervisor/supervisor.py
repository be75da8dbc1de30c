"""Joins pilot, link and skill, and runs the tick: in real time, or in lockstep with a client."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np

from ...drivers.interface import Placement, Simulator
from ..link import messages as m
from ..link.server import LinkServer
from ..safety.authority import EMERGENCY_STOP
from ..tasks.spec import PERIOD, RATE
from .autonomy import Autonomy, Button
from .closed_desk import ClosedDesk
from .desk import Desk
from .latch import Latch
from .lessons import check_name
from .pacer import Pacer
from .pilot import Pilot
from .service import Service
from .telemetry import telemetry
from .watchdog import Watchdog

MAX_ADVANCE = 10 * RATE  # ticks for one pulse, in lockstep


class Supervisor:
    """The link's thread and the tick share the pilot under one lock, each for microseconds."""

    def __init__(
        self,
        pilot: Pilot,
        desk: Desk | ClosedDesk,
        link: LinkServer,
        latch: Latch,
        lockstep: bool,
        autonomy: Autonomy | None = None,
    ) -> None:
        self.pilot, self.desk, self.link = pilot, desk, link
        self._latch, self._lockstep, self._autonomy = latch, lockstep, autonomy
        self._button = Button(pilot, autonomy)
        self._pacer = Pacer()
        self._lock = threading.Lock()
        self._workers = ThreadPoolExecutor(2, "desk")
        self._quitting = False
        self._failure: BaseException | None = None
        if isinstance(desk, Desk):
            desk.stop_policy = self._stop_policy

    def run(self) -> None:
        """Serve until `quit`, then bring the robot to rest."""
        with self._workers, closing(self.link):
            number, now = (1, PERIOD) if self._lockstep else self._pacer.wait()
            self._tick(number, now)
            self.link.start(self)
            try:
                if self._lockstep:
                    self._wait_in_lockstep()
                else:
                    self._run_in_real_time()
            except BaseException:
                self.pilot.driver.halt()
                raise
            finally:
                self._quitting = True
                with self._lock:
                    self.pilot.stop("the robot's program ended")

    def quit(self) -> None:
        """Safe in a signal handler."""
        self._quitting = True

    def _run_in_real_time(self) -> None:
        with closing(Watchdog(self.pilot.driver.halt)) as watchdog, closing(Service()) as service:
            while not self._quitting or self.pilot.limiter.moving:
                self._tick(*self._pacer.wait())
                watchdog.feed()
                service.feed(self.pilot)
                self._report()

    def _wait_in_lockstep(self) -> None:
        while not self._quitting:
            time.sleep(PERIOD)
        if self._failure:
            raise self._failure

    def _tick(self, number: int, now: float) -> None:
        with self._lock:
            if self._quitting:
                self.pilot.stop("the robot is shutting down")
            self.pilot.tick(number, now)
            self._button.watch()

    def _step(self, ticks: int) -> None:
        try:
            first = self.pilot.authority.tick + 1
            for number in range(first, first + ticks):
                self._tick(number, number * PERIOD)
        except Exception as error:  # on the link's thread, so pass it to `run`
            self._failure, self._quitting = error, True

    def _report(self) -> None:
        if self.link.watchers():
            with self._lock:
                report = telemetry(self.pilot, self.desk, self._pacer)
            self.link.broadcast(report)

    def _stop_policy(self) -> None:
        with self._lock:
            if self.pilot.authority.driver == "policy":
                self.pilot.stop("the skill was changed")

    # Called by the link

    def hear(self, session: str, pulse: m.Pulse) -> None:
        if pulse.action is not None and len(pulse.action) != len(self.pilot.task.spec.actions):
            return
        with self._lock:
            self.pilot.authority.hear(session, pulse)
        if self._lockstep:
            if pulse.tick >= 0:
                self._step(min(pulse.tick + pulse.advance - self.pilot.authority.tick, MAX_ADVANCE))
            self._report()

    def stop(self, emergency: bool) -> None:
        with self._lock:
            self.pilot.stop(EMERGENCY_STOP if emergency else "stopped by the teacher", emergency)
        self._latch.set(self.pilot.authority.emergency)

    def leave(self, session: str) -> None:
        with self._lock:
            self.pilot.authority.leave(session)
            self.pilot.settle()

    async def answer(self, session: str, request: object) -> object:
        pilot = self.pilot
        match request:
            case m.Describe():
                return self._description()
            case m.Arm(tick, stops, driver, seconds, laps, teacher, on_trial):
                check_name(teacher)
                trial = self.desk.take_trial(on_trial) if on_trial else None
                with self._lock:
                    return pilot.arm(session, driver, (tick, stops), seconds, laps, teacher, trial)
            case m.ArmAlone(tick, stops, ticket, seconds, laps):
                if not self._autonomy:
                    raise ValueError("the robot was started without --autonomous")
                self._autonomy.check(ticket)
                with self._lock:
                    return self._autonomy.arm(pilot, (tick, stops), seconds, laps)
            case m.MarkStart(tick, stops):
                with self._lock:
                    pilot.authority.require_current(tick, stops)
                    pilot.mark("start")
            case m.SetGoal(tick, stops, pose, relative):
                with self._lock:
                    pilot.authority.require_current(tick, stops)
                    pilot.mark("goal", pose, relative)
            case m.Resume(tick, stops):
                with self._lock:
                    pilot.resume(session, (tick, stops))
            case m.Release(tick, stops):
                with self._lock:
                    pilot.authority.release(tick, stops)
                self._latch.set(False)
                await asyncio.wrap_future(self._latch.stored)
            case m.Stop(emergency=emergency):  # the link has obeyed it already
                if emergency:
                    await asyncio.wrap_future(self._latch.stored)
            case m.Place():
                self._place(request)
            case m.GetScenery():
                world = pilot.driver.scenery() if isinstance(pilot.driver, Simulator) else {}
                lines = pilot.task.scenery(world)
                return m.Scenery({name: xy.astype("<f4").tobytes() for name, xy in lines.items()})
            case _:
                return await asyncio.wrap_future(self._workers.submit(self.desk.answer, request))
        return m.Done()

    def _description(self) -> m.Description:
        pilot = self.pilot
        return m.Description(
            robot=pilot.driver.body.name,
            simulated=isinstance(pilot.driver, Simulator),
            lockstep=self._lockstep,
            task=pilot.task.spec,
            learner=self.desk.model().recipe.learner,
            operators=tuple(self.desk.operators),
            low=pilot.limiter.low,
            high=pilot.limiter.high,
            marks=pilot.task.locator.takes if pilot.task.locator else (),
            autonomous=self._autonomy is not None,
        )

    def _place(self, request: m.Place) -> None:
        pilot = self.pilot
        if not isinstance(pilot.driver, Simulator):
            raise ValueError("only a simulated robot can be placed")
        if request.track is not None and any(len(row) != 2 for row in request.track):
            raise ValueError("a track is rows of x and y")
        track = None if request.track is None else np.array(request.track).reshape(-1, 2)
        with self._lock:
            if pilot.authority.driver != "nobody":
                raise ValueError("stop the robot before placing it")
            pilot.driver.place(Placement(request.along, track, request.closed))
            pilot.start_afresh(pilot.driver.sense(0.0))
        if self._lockstep:
            self._step(1)
