"""From a robot's settings to a supervisor that is ready to run."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...drivers.interface import Driver, Simulator
from ..link.address import parse_address
from ..link.keys import default_key_path, ensure_key
from ..link.server import LinkServer
from ..policy.recipe import Learner, Recipe
from ..skill.database import StorageError
from ..skill.file import SkillFile
from ..tasks.catalog import make_task
from ..tasks.task import Task
from .desk import ClosedDesk, Desk
from .latch import Latch
from .pilot import Pilot
from .supervisor import Supervisor

REQUESTS_PER_SECOND = 200

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    skill: Path
    task: str | None = None  # None: the skill's own, or the first that fits the robot
    learner: Learner | None = None  # of a new skill
    listen: str = "127.0.0.1"
    key: Path = field(default_factory=default_key_path)
    speed_cap: float | None = None  # m/s; None: walking pace on a real base, none in simulation
    lockstep: bool = False


@contextmanager
def assemble(driver: Driver, settings: Settings) -> Iterator[Supervisor]:
    if settings.lockstep and not isinstance(driver, Simulator):
        raise ValueError("only a simulated robot can run in lockstep")
    if settings.speed_cap is not None and not settings.speed_cap > 0:
        raise ValueError("the speed cap must be above zero")
    address = parse_address(settings.listen)
    task = make_task(settings.task or _taught_task(settings.skill), driver.body)
    with ExitStack() as parts:
        gap = 0.0 if settings.lockstep else 1 / REQUESTS_PER_SECOND
        link = parts.enter_context(closing(LinkServer(address, ensure_key(settings.key), gap)))
        latch = parts.enter_context(closing(Latch(Path(f"{settings.key}.estop"))))
        desk = _open_desk(task, settings, parts)
        pilot = Pilot(driver, task, desk.model, desk.record, settings.speed_cap, latch.latched)
        yield Supervisor(pilot, desk, link, latch, settings.lockstep)


def _taught_task(path: Path) -> str | None:
    try:
        with SkillFile(path) as skill:
            return skill.task.name
    except (OSError, ValueError):  # opening it in earnest will say why
        return None


def _open_desk(task: Task, settings: Settings, parts: ExitStack) -> Desk | ClosedDesk:
    recipe = Recipe(settings.learner) if settings.learner else Recipe()
    try:
        skill = parts.enter_context(SkillFile(settings.skill, create=(task.spec, recipe)))
        if settings.learner not in (None, skill.recipe.learner):
            raise ValueError(f"{skill.path} already has the learner {skill.recipe.learner}")
        task.spec = skill.task  # its mirror, steps and clamp are those it was taught with
        return parts.enter_context(closing(Desk(skill, settings.lockstep)))
    except StorageError as error:
        desk = ClosedDesk(task.spec, str(error))
        log.error("%s. The robot can still be driven by hand.", desk.problem)
        return desk
