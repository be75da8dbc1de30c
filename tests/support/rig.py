"""A pilot and a skill on the simulated racetrack, stepped by hand with no link or clock."""

from contextlib import ExitStack, closing

import numpy as np

from pacenote.controller.link import messages as m
from pacenote.controller.policy.recipe import Recipe
from pacenote.controller.skill.file import SkillFile
from pacenote.controller.skill.runs import new_id
from pacenote.controller.supervisor.desk import Desk
from pacenote.controller.supervisor.pilot import Pilot
from pacenote.controller.tasks.catalog import make_task
from pacenote.controller.tasks.spec import PERIOD
from pacenote.drivers.interface import Placement
from pacenote.drivers.sim.racetrack import Racetrack
from pacenote.drivers.sim.track import Track

RADIUS = 12.0
SESSION = "teacher"


def ring(radius=RADIUS):
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    return Track(radius * np.column_stack([np.sin(angles), 1 - np.cos(angles)]))


def round_the_ring(speed):
    return speed, speed / RADIUS


class Bench(Racetrack):
    """Remembers each command, and lets a test tamper with each reading."""

    def __init__(self):
        super().__init__(ring())
        self.commands, self.halts, self.tamper = [], 0, None

    def sense(self, now):
        reading = super().sense(now)
        if self.tamper:
            self.tamper(reading)
        return reading

    def command(self, values, now):
        self.commands.append(values.tolist())
        super().command(values, now)

    def halt(self):
        self.halts += 1


class Rig(ExitStack):
    def __init__(self, path, speed_cap=None, lockstep=True, **recipe):
        super().__init__()
        self.world = Bench()
        task = make_task("racetrack", self.world.body)
        create = task.spec, Recipe(**{"capacity": 4000} | recipe)
        self.skill = self.enter_context(SkillFile(path, create))
        self.desk = self.enter_context(closing(Desk(self.skill, lockstep)))
        desk = self.desk
        self.pilot = Pilot(self.world, task, desk.model, desk.record, speed_cap, keeper=desk)
        self.authority = self.pilot.authority
        self.wait(1)

    @property
    def echo(self):
        return self.authority.tick, self.authority.stops

    def wait(self, ticks):
        for _ in range(ticks):
            number = self.authority.tick + 1
            self.pilot.tick(number, number * PERIOD)

    def hold(self, action, ticks, teach=True):
        for _ in range(ticks):
            self.authority.hear(SESSION, m.Pulse(*self.echo, action, teach))
            self.wait(1)

    def arm(self, driver, **limits):
        return self.pilot.arm(SESSION, driver, self.echo, **limits).id

    def stop(self):
        self.pilot.stop("stopped by the teacher")
        self.wait(45)
        self.lessons()

    def place(self, track):
        self.world.place(Placement(track=track.centreline))
        self.wait(1)

    def demonstrate(self, speed=1.5, ticks=200, radius=RADIUS):
        self.place(ring(radius))
        run = self.arm("teacher")
        for _ in range(ticks):
            ramped = min(self.pilot.limiter.applied[0] + 0.1, speed)
            self.hold((speed, ramped / radius), 1)
        self.stop()
        return run

    def practise(self, ticks=150, radius=RADIUS):
        self.place(ring(radius))
        run = self.arm("policy")
        self.hold(None, ticks)
        self.stop()
        return run

    def advise(self, run, start, stop, operator, parameter):
        return self.desk.answer(m.Advise(new_id(), run, start, stop, operator, parameter))

    def lessons(self):
        return self.desk.answer(m.ListLessons()).lessons

    def ticks(self, run):
        return self.skill.ticks(run, 0, self.skill.run(run).ticks)

    def predictions(self, run):
        return self.desk.model().predict(self.ticks(run)["observation"].astype(float))
