"""From a robot's settings to a supervisor that is ready to run."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from ...drivers.interface import Driver, Simulator
from ..link.address import parse_address
from ..link.keys import ensure_key
from ..link.server import LinkServer
from ..policy.recipe import Recipe
from ..skill.database import StorageError
from ..skill.fitting import open_skill
from ..tasks.task import Task
from .autonomy import Autonomy
from .closed_desk import ClosedDesk
from .desk import Desk, cannot_learn
from .latch import Latch, latch_path
from .pilot import Pilot
from .settings import Settings
from .supervisor import Supervisor
from .ticket import issue_ticket

REQUESTS_PER_SECOND = 200

log = logging.getLogger(__name__)


@contextmanager
def assemble(driver: Driver, settings: Settings) -> Iterator[Supervisor]:
    if settings.lockstep and not isinstance(driver, Simulator):
        raise ValueError("only a simulated robot can run in lockstep")
    address = parse_address(settings.listen)
    task = settings.task_for(driver.body)
    with ExitStack() as parts:
        gap = 0.0 if settings.lockstep else 1 / REQUESTS_PER_SECOND
        link = parts.enter_context(closing(LinkServer(address, ensure_key(settings.key), gap)))
        latch = parts.enter_context(closing(Latch(latch_path(settings.key))))
        autonomy = None
        if settings.autonomous:
            ticket = parts.enter_context(issue_ticket(settings.key, link.address))
            autonomy = Autonomy(ticket, settings.seconds, settings.laps)
        desk = _open_desk(task, settings, parts)
        pilot = Pilot(
            driver,
            task,
            desk.model,
            desk.record,
            speed_cap=settings.speed_cap,
            emergency=latch.latched,
            stop_zone=settings.stop_zone,
            keeper=desk,
        )
        yield Supervisor(pilot, desk, link, latch, settings.lockstep, autonomy)


def _open_desk(task: Task, settings: Settings, parts: ExitStack) -> Desk | ClosedDesk:
    recipe = Recipe(settings.learner) if settings.learner else Recipe()
    try:
        skill = parts.enter_context(open_skill(settings.skill, task, recipe))
        if settings.learner and settings.learner != skill.recipe.learner:
            log.warning(
                "The learner was %s, and is now %s.", skill.recipe.learner, settings.learner
            )
            skill.put_recipe(replace(skill.recipe, learner=settings.learner))
    except StorageError as error:
        return _closed_desk(task, str(error))
    task.spec = skill.task  # its mirror, steps and clamp are those it was taught with
    try:
        return parts.enter_context(closing(Desk(skill, settings.lockstep, task)))
    except Exception as error:  # no lesson may keep the robot from being driven home
        return _closed_desk(task, cannot_learn(error))


def _closed_desk(task: Task, problem: str) -> ClosedDesk:
    desk = ClosedDesk(task.spec, problem)
    log.error("%s. The robot can still be driven by hand.", desk.problem)
    return desk
