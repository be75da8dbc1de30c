"""Driving a pilot in this process, in simulated time, as the link and the pacer would."""

from collections.abc import Sequence

from ...controller.link.messages import Pulse
from ...controller.supervisor.pilot import Pilot
from ...controller.tasks.spec import PERIOD

SESSION = "scripted teacher"


def echo(pilot: Pilot) -> tuple[int, int]:
    """What a teacher who has seen the newest telemetry sends back."""
    return pilot.authority.tick, pilot.authority.stops


def step(pilot: Pilot) -> None:
    number = pilot.authority.tick + 1
    pilot.tick(number, number * PERIOD)


def pulse_and_step(pilot: Pilot, sticks: Sequence[float] | None) -> None:
    pilot.authority.hear(SESSION, Pulse(*echo(pilot), None if sticks is None else tuple(sticks)))
    step(pilot)
