"""The button on an emulated bridge robot."""

from contextlib import contextmanager

import pytest

from pacenote.controller.supervisor.autonomy import LONG_PRESS, STAND_CLEAR, Autonomy
from pacenote.controller.supervisor.ticket import issue_ticket, read_ticket
from pacenote.drivers.bridge.emulator import BridgeEmulator
from support.field import Field, course

ONE_LAP = Autonomy("ticket", laps=1)


@contextmanager
def taught_robot(skill, autonomy=ONE_LAP):
    with BridgeEmulator() as base, Field(skill, base, "route", autonomy=autonomy) as field:
        field.teach_route(course(9))
        field.to_the_mark()
        yield field


def press(field, ticks=3):
    field.base.button = True
    field.wait(ticks)
    field.base.button = False
    field.wait(2)


def stays_still(field):
    field.path = []
    field.wait(2 * STAND_CLEAR)
    return len(set(field.path)) == 1


def test_a_long_press_marks_a_short_one_starts_after_a_pause_and_another_stops(tmp_path):
    with taught_robot(tmp_path / "s") as field:
        field.task.locator.forget()
        press(field)
        assert stays_still(field) and "no start mark" in field.authority.cause
        press(field, LONG_PRESS + 5)
        assert stays_still(field) and not field.task.locator.lacks
        press(field)
        field.wait(STAND_CLEAR - 5)
        assert field.authority.driver == "nobody"
        field.wait(45)
        assert field.base.moving
        press(field, LONG_PRESS + 5)
        assert stays_still(field) and field.authority.cause == "stopped by the button"
        assert field.task.locator.pose.position.real > 0.5  # that press marked nothing


@pytest.mark.parametrize("event", ["press", "stop", "fault"])
def test_anything_in_the_pause_calls_the_run_off(tmp_path, event):
    with taught_robot(tmp_path / "s") as field:
        press(field)
        if event == "fault":
            field.base.inject("silent")
            field.wait(10)
            field.base.inject(None)
        else:
            press(field) if event == "press" else field.pilot.stop("stopped by the teacher")
        assert stays_still(field)


@pytest.mark.parametrize("autonomy", [None, Autonomy("ticket")])
def test_without_the_mode_or_a_limit_the_button_only_stops(tmp_path, autonomy):
    with taught_robot(tmp_path / "s", autonomy) as field:
        press(field)
        assert stays_still(field)
        field.arm("teacher")
        field.base.button = True
        field.hold((0.5, 0.0), 2)
        assert field.authority.cause == "stopped by the button"


def test_a_button_that_is_down_at_start_up_asks_for_nothing(tmp_path):
    with BridgeEmulator() as base:
        base.button = True
        with Field(tmp_path / "s", base, "route", autonomy=ONE_LAP) as field:
            press(field, LONG_PRESS + 5)
            assert stays_still(field) and field.task.locator.lacks
            assert field.authority.cause == "not armed yet"


def test_a_ticket_is_private_new_each_time_and_for_one_robot(tmp_path):
    key, tickets = tmp_path / "pair.key", set()
    for _ in range(2):
        with issue_ticket(key, "0.0.0.0:7") as ticket:
            with pytest.raises(OSError, match="its own key"), issue_ticket(key, "0.0.0.0:8"):
                pass
            assert read_ticket(key) == ("127.0.0.1:7", ticket)
            tickets.add(ticket)
        with pytest.raises(ValueError, match="no robot"):
            read_ticket(key)
    assert len(tickets) == 2
    assert (tmp_path / "pair.key.ticket").stat().st_mode & 0o077 == 0
