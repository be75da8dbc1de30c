import pytest

from pacenote.controller.safety.limiter import Limiter
from pacenote.controller.tasks.spec import Action, TaskSpec
from pacenote.drivers.interface import Actuator, Body


def test_the_speed_cap_holds_for_every_speed_and_keeps_the_path():
    units = {"left": "m/s", "right": "m/s", "brush": "rad/s"}
    body = Body("mower", (), tuple(Actuator(*each, -4, 4, 1000) for each in units.items()))
    task = TaskSpec("mow", (), tuple(Action(*each, -4, 4, 1000, 0.1) for each in units.items()))
    limiter = Limiter(body, task, speed_cap=1.0)
    assert (limiter.low, limiter.high) == ((-1, -1, -4), (1, 1, 4))
    assert limiter.command([4.0, 2.0, 0.0]) == pytest.approx([1.0, 0.5, 0.0])
