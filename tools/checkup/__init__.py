"""The checks of `pacenote doctor`. None moves the robot, or makes a key or a skill."""

from collections.abc import Iterator

from ...controller.supervisor.settings import Settings
from . import computer, robot
from .finding import Finding


def examine(settings: Settings) -> Iterator[Finding]:
    yield (core := computer.core())
    if core.level == "ok":
        from . import capacity  # which needs the core

        yield capacity.measure()
    yield computer.timing()
    yield from computer.disk(settings.skill)
    yield from computer.key(settings.key)
    yield from robot.port_and_robot(settings)
