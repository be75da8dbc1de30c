"""`racetrack` on an emulated RMP, with borders or a fix from another process over the bridge."""

from contextlib import contextmanager
from urllib.parse import quote

import numpy as np
import pytest

from pacenote.controller.tasks.catalog import make_task
from pacenote.controller.tasks.task import Site
from pacenote.drivers.bridge.emulator import BridgeEmulator
from pacenote.drivers.catalog import open_driver
from pacenote.drivers.interface import Body, Driver, Reading, Sensor
from pacenote.drivers.rmp_udp.emulator import RmpUdpEmulator
from pacenote.drivers.sim.border_sensor import PAIRS, BorderSensor
from pacenote.drivers.sim.plane import Plane
from support.field import OVAL, Field


class Onlooker(Driver):
    """A sensor process that watches the true pose."""

    def __init__(self, plane, sensor):
        self.plane, self.body = plane, Body("onlooker", (sensor,), ())
        self.values, self.ticks = np.full(sensor.size, np.nan), 0

    def sense(self, now):
        self.ticks += 1
        self.look(*self.plane.truth[:3])
        return Reading(self.values, [now])

    def command(self, values, now):
        pass

    def halt(self):
        pass


class Beacon(Onlooker):
    def __init__(self, plane):
        super().__init__(plane, Sensor("fix", "m, m, rad", 1 / 30, 3, gaps=True))
        self.working = True

    def look(self, *pose):
        if self.working and self.ticks % 15 == 0:
            self.values[:] = pose


class Laser(Onlooker):
    def __init__(self, plane):
        super().__init__(plane, Sensor("borders", "m", 1 / 30, 4 * PAIRS, gaps=True))
        self.sensor, self.along = BorderSensor(OVAL, 1.0, np.random.default_rng(0)), 0.0

    def look(self, x, y, heading):
        self.along, _ = OVAL.locate(x, y, self.along)
        pairs = self.values.view(np.complex128).reshape(PAIRS, 2)
        self.sensor.look(complex(x, y), np.exp(1j * heading), self.along, self.ticks, pairs)


@contextmanager
def racetrack(skill, kind, site=None):
    plane = Plane(drift=10)
    with RmpUdpEmulator(plane) as base, BridgeEmulator(kind(plane)) as source:
        spec = f"{base.spec}?sensors={quote(source.spec)}"
        driver = open_driver(spec, lambda: (source.step(), base.step())[1])
        with Field(skill, base, None, site, driver=driver, beside=[source]) as field:
            assert field.task.spec.name == "racetrack"
            yield field, source.world


@pytest.fixture
def site(tmp_path):
    np.savetxt(tmp_path / "oval.csv", OVAL.centreline, delimiter=",", header="x, y")
    return Site(max_distance=3, centreline=tmp_path / "oval.csv")


def test_by_borders_it_laps_however_odometry_drifts(tmp_path):
    with racetrack(tmp_path / "s", Laser) as (field, _):
        field.drive(OVAL)
        assert field.finish(field.arm("policy", seconds=30)).outcome == "time is up"
        assert field.stray(OVAL.centreline) < 0.6


def test_by_a_fix_it_laps_and_without_new_ones_it_stops_after_the_set_distance(tmp_path, site):
    with racetrack(tmp_path / "s", Beacon, site) as (field, beacon):
        field.drive(OVAL)
        assert field.finish(field.arm("policy", laps=1)).outcome == "lap"
        assert field.stray(OVAL.centreline) < 0.6
        field.base.reboot()
        beacon.working, beacon.values[:] = False, np.nan
        field.wait(90)
        with pytest.raises(ValueError, match="no pose fix"):
            field.arm("policy")
        beacon.working = True
        field.wait(20)
        beacon.working = False  # it goes on sending its last fix
        run = field.finish(field.arm("policy", laps=1))
        assert run.outcome == "odometry has drifted for 3 m; it needs a new pose fix"
        assert run.distance == pytest.approx(3, abs=0.1)


def test_a_base_with_odometry_alone_is_told_what_racetrack_needs(site):
    assert make_task(None, Plane.body).spec.name == "route"
    with pytest.raises(ValueError, match=r"a borders sensor.*or a fix sensor"):
        make_task("racetrack", Plane.body)
    with pytest.raises(ValueError, match="fix"):
        make_task(None, Plane.body, site)
