"""A supervisor with no body: a skill can be looked at and advised, and nothing can drive."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from ..link import messages as m
from ..link.keys import ensure_key
from ..link.server import LinkServer
from ..skill.copies import open_existing
from ..tasks.spec import RATE
from .desk import Desk

NO_ROBOT = "there is no robot; this is a copy of its skill"


@contextmanager
def reviewing(path: Path, key: Path) -> Iterator[str]:
    """Serve an existing skill on a free loopback port, and give that address."""
    with (
        open_existing(path) as skill,
        closing(Desk(skill, lockstep=False)) as desk,
        closing(LinkServer(("127.0.0.1", 0), ensure_key(key), 0.0)) as link,
    ):
        link.start(Reviewer(desk, link))
        yield link.address


class Reviewer:
    def __init__(self, desk: Desk, link: LinkServer) -> None:
        self._desk, self._link = desk, link
        self._began = time.monotonic()

    def hear(self, session: str, pulse: m.Pulse) -> None:
        model = self._desk.model()
        rest = (0.0,) * len(model.task.actions)
        report = m.Telemetry(
            tick=int((time.monotonic() - self._began) * RATE),
            stops=0,
            driver="nobody",
            owner=None,
            cause=NO_ROBOT,
            emergency=False,
            fault=NO_ROBOT,
            storage=self._desk.problem,
            run=None,
            run_ticks=0,
            teaching=False,
            moving=False,
            pose=None,
            asked=rest,
            applied=rest,
            support=None,
            kappa=None,
            scan=b"",
            battery=None,
            missed=0,
            late=0.0,
            points=len(model),
            capacity=model.recipe.capacity,
            revision=self._desk.revision,
            blocker=NO_ROBOT,
            relearning=model.relearning,
        )
        self._link.broadcast(report)

    def stop(self, emergency: bool) -> None:
        """Nothing moves."""

    def leave(self, session: str) -> None:
        """No session owns anything."""

    async def answer(self, session: str, request: object) -> object:
        match request:
            case m.Describe():
                return self._description()
            case m.GetScenery():
                return self._scenery()
            case m.Stop():
                return m.Done()
            case m.Arm() | m.ArmAlone() | m.Resume() | m.Release():
                raise ValueError(NO_ROBOT)
            case m.MarkStart() | m.SetGoal() | m.Place():
                raise ValueError(NO_ROBOT)
        return await asyncio.to_thread(self._desk.answer, request)

    def _description(self) -> m.Description:
        skill = self._desk.skill
        return m.Description(
            robot=skill.path.name,
            simulated=False,
            lockstep=False,
            task=skill.task,
            learner=skill.recipe.learner,
            operators=tuple(skill.operators),
            low=tuple(each.low for each in skill.task.actions),
            high=tuple(each.high for each in skill.task.actions),
            offline=True,
        )

    def _scenery(self) -> m.Scenery:
        skill = self._desk.skill
        routes = {route.lesson: route.points for route in skill.routes()}
        standing = [routes[x.id] for x in skill.lessons() if x.id in routes and not x.undone]
        return m.Scenery({"route": np.array(standing[0], "<f4").tobytes()} if standing else {})
