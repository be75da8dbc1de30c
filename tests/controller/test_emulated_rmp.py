"""The whole robot through each RMP emulator, with wheel bias and slip, scored on the true pose."""

import math
import re

import numpy as np
import pytest

from pacenote.controller.supervisor.autonomy import Autonomy
from pacenote.drivers.emulator import FAULTS
from support.field import OVAL, Field, course
from support.rigs import EMULATORS

CAUSES = {
    "junk": "garbled",
    "torn": "garbled",
    "duplicated": "repeating|silent",
    "backlog": "silent",
    "silent": "silent",
    "unplugged": "disconnected|silent",
    "reboot": "silent|rebooted",
}


@pytest.fixture(params=["rmp", "rmp-udp"])
def field(request, tmp_path):
    with (
        EMULATORS[request.param]() as base,
        Field(tmp_path / "s", base, "route", speed_cap=2.0) as field,
    ):
        yield field
        assert not base.fallen


def test_teach_practise_advise_improve_and_run_alone(field):
    taught = field.teach_route(OVAL)
    before = field.follow()
    field.coach(runs=5)
    field.to_the_mark()
    after = field.finish(Autonomy("", laps=1).arm(field.pilot, field.echo).id, heartbeat=False)
    assert (before.outcome, after.outcome) == ("lap", "lap")
    assert after.seconds < 0.75 * before.seconds
    assert field.stray(taught) < 0.8
    assert not field.base.moving


def test_a_wire_fault_stops_it_by_name_and_it_arms_again(field):
    assert CAUSES.keys() == FAULTS.keys() - {"noisy"} | {"reboot"}
    field.teach_route(course(12))
    for fault, cause in CAUSES.items():
        field.to_the_mark()
        field.arm("policy")
        field.hold(None, 40)
        assert field.base.moving
        field.base.reboot() if fault == "reboot" else field.base.inject(fault)
        field.hold(None, 12)
        assert field.authority.driver == "nobody"
        with pytest.raises(ValueError, match=cause):
            field.arm("teacher")
        assert re.search(cause, field.authority.cause)
        field.hold(None, 18)
        field.base.inject(None)
        field.hold(None, 90)
        assert (field.pilot.fault, field.base.moving, field.world.speed) == (None, False, 0)
        with pytest.raises(ValueError, match="no start mark"):  # it moved while it was not heard
            field.arm("policy")
    assert field.follow().outcome == "arrived"


def test_it_rides_through_noise_and_the_pose_never_jumps(field):
    field.teach_route(course(12))
    field.base.inject("noisy")
    run = field.follow()
    steps = np.diff(field.ticks(run.id)["pose"][:, :2], axis=0)
    assert run.outcome == "arrived"
    assert max(map(math.hypot, *steps.T)) < 0.05


def test_a_reboot_at_rest_costs_the_mark(field):
    field.teach_route(course(8))
    field.to_the_mark()
    field.base.reboot()
    field.wait(90)
    assert (field.pilot.fault, field.task.locator.lacks) == (None, ("start",))
