"""The stop zone, on a simulated base whose laser is slow, uneven and mostly empty."""

import math
from dataclasses import replace

import numpy as np
import pytest

from pacenote.controller.safety.limiter import Limiter
from pacenote.controller.safety.stop_zone import StopZone
from pacenote.controller.tasks.catalog import make_task
from pacenote.controller.tasks.spec import Action, TaskSpec
from pacenote.drivers.interface import Actuator, Laser, Reading
from pacenote.drivers.laser_base import laser_body
from pacenote.drivers.sim.corridor import Corridor
from support.corridor import EXAMPLE
from support.field import Field

BODY = laser_body("base", Laser(-math.pi, math.pi / 180, reach=20, radius=0.3), 360, speed=3)


class Watcher:
    """A stop zone alone, on a base that already moves as it is asked to."""

    def __init__(self, action, body=BODY, on=True):
        actions = [Action(a.name, a.unit, a.low, a.high, a.max_change, 1) for a in body.actuators]
        limiter = Limiter(body, TaskSpec("any", (), tuple(actions)), None)
        for _ in range(100):
            limiter.command(action)
        self.zone, self.action, self.now = StopZone(body, limiter, on), action, 0.0
        self.reading = Reading(np.zeros(body.width), [0.0] * 4)
        self.reading.values[:2] = action[:2]

    def sees(self, distance=math.nan, degrees=0, age=0.0):
        self.now += 1 / 30
        self.reading.values[5:] = np.nan
        self.reading.values[5 + (degrees + 180) % 360] = distance
        self.reading.stamps[3] = self.now - age
        return self.zone.watch(self.reading, self.now, self.action, 1.0)


def length(speed, age=0.0):
    return max(d for d in np.arange(0.4, 5, 0.1) if Watcher((speed, 0)).sees(d, age=age)) - 0.3


def test_it_grows_with_speed_and_with_the_age_of_the_scan():
    assert [length(speed) for speed in (0.5, 1, 2)] == pytest.approx([0.7, 1.5, 4.0], abs=0.11)
    assert length(1, age=0.5) == pytest.approx(1.8, abs=0.11)


@pytest.mark.parametrize(
    ("action", "distance", "degrees", "cause"),
    [
        ((0.5, 0), 0.8, 0, "0.5 m ahead"),
        ((-0.5, 0), 0.8, 180, "0.5 m behind"),
        ((0.5, 1.5), 0.6, 60, "0.3 m to the left"),
        ((0.5, -1.5), 0.6, 60, None),
        ((0.5, 0), 0.4, 80, None),  # a doorpost
        ((0.5, 0), 0.32, 180, None),
        ((-0.5, 0), 0.32, 0, None),
        ((0, 1.5), 0.32, 0, None),
        ((0.01, 0), 0.01, 0, "0.0 m ahead"),  # too close to measure
    ],
)
def test_it_lies_the_way_that_the_robot_goes(action, distance, degrees, cause):
    assert Watcher(action).sees(distance, degrees) == (
        cause and f"something is in the stop zone, {cause}"
    )


def test_it_covers_a_base_that_strafes_or_rolls_on_unasked():
    body = replace(BODY, actuators=(*BODY.actuators, Actuator("strafe", "m/s", -1, 1, 1)))
    assert "to the right" in Watcher((0, 0, -0.5), body).sees(0.8, -90)
    rolling = Watcher((0, 0))
    rolling.reading.values[0] = 0.5
    assert "ahead" in rolling.sees(0.8)


@pytest.mark.parametrize(
    ("first", "step", "beams", "forward", "backward"),
    [(-180, 1, 360, 1, 1), (0, 1, 360, 1, 1), (135, -1, 271, 1, 0.3), (90, 1, 181, 0.3, 1)],
)
def test_it_creeps_where_no_laser_looks(first, step, beams, forward, backward):
    laser = Laser(math.radians(first), math.radians(step), reach=20, radius=0.3)
    zone = Watcher((0, 0), laser_body("base", laser, beams, speed=3)).zone
    assert (zone.pace((1, 0.5)), zone.pace((-1, 0.5))) == (forward, backward)
    assert zone.pace((0.2, 1)) == zone.pace((-0.2, 1)) == zone.pace((0, 1)) == 1


def test_a_teacher_reverses_slowly_with_a_forward_laser(tmp_path):
    world, ahead = Corridor(), Laser(-math.pi / 2, math.pi / 360, reach=5, radius=0.01)
    world.body = laser_body("base", ahead, 360, speed=1, odometry_period=1 / 30)
    with Field(tmp_path / "s", world, "positioning") as field:
        field.arm("teacher")
        field.hold((-1, 0), 45)
        assert world.speed == pytest.approx(-0.3, abs=0.02)


def test_what_one_scan_saw_outlasts_two_that_miss_it():
    watcher = Watcher((0.2, 0))
    assert [bool(watcher.sees(d)) for d in (0.5, *[math.nan] * 3)] == [True, True, True, False]


def test_a_laser_that_it_cannot_use_is_refused_unless_it_is_turned_off():
    body = replace(BODY, actuators=tuple(Actuator(n, "m/s", -1, 1, 1) for n in ("left", "right")))
    with pytest.raises(ValueError, match="no speed actuator"):
        Watcher((0.5, 0.5), body)
    assert Watcher((0.5, 0), on=False).sees(0.4) is None


@pytest.mark.parametrize(("seed", "speed"), [(0, 0.3), (1, 0.6), (2, 1.0)])
def test_someone_steps_in_front_of_a_teacher_on_a_built_in_task(tmp_path, seed, speed):
    with Field(tmp_path / "s", Corridor(seed), "positioning") as field:
        world = field.world
        run = field.arm("teacher")
        field.hold((speed, 0), 40)
        world.person = complex(world.truth[0] + 0.4 + 1.2 * speed, world.truth[1])
        field.hold((speed, 0), 75)
        assert "stop zone" in field.authority.cause and world.speed == 0
        assert world.clearance > 0.1 and not world.bumps
        field.lessons()
        assert field.skill.run(run).outcome == field.authority.cause

        person, world.person, place = world.person, None, world.truth[:2]
        field.hold((speed, 0), 40)
        assert world.truth[:2] == place  # they have gone, and the stick is still forward

        world.person = complex(place[0] + 0.33, person.imag)
        field.wait(30)
        field.arm("teacher")
        field.hold((speed, 0), 10)
        assert (field.authority.driver, world.truth[:2]) == ("nobody", place)
        field.arm("teacher")
        field.hold((0, 1), 10)
        field.hold((-0.2, 0), 30)
        assert field.authority.driver == "teacher" and world.truth[0] < place[0] - 0.1


def test_the_simulated_laser_is_as_poor_as_it_is_said_to_be():
    world, scans = Corridor(), {}
    for tick in range(900):
        world.command(np.zeros(2), tick / 30)
        reading = world.sense(tick / 30)
        scans[reading.stamps[3]] = reading.values[5:].copy()
    gaps, beside = np.diff(list(scans)[1:]), np.array(list(scans.values()))[:, 60:120]
    assert (gaps.mean(), np.isnan(beside).mean()) == pytest.approx((0.2, 0.65), abs=0.03)
    assert gaps.min() < 0.1 and gaps.max() > 0.3
    assert len(make_task(EXAMPLE, world.body).scan(reading.values)) > 50
