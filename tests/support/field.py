"""A pilot and a skill on an emulated base, byte for byte over its wire, stepped by hand."""

import math
from contextlib import ExitStack, closing

import numpy as np

from pacenote.controller.policy.recipe import Recipe
from pacenote.controller.skill.fitting import open_skill
from pacenote.controller.supervisor.autonomy import Button
from pacenote.controller.supervisor.desk import Desk
from pacenote.controller.supervisor.pilot import Pilot
from pacenote.controller.tasks.catalog import make_task
from pacenote.controller.tasks.locator import moved, seen_from
from pacenote.controller.tasks.spec import PERIOD
from pacenote.drivers.ground import Pose
from pacenote.drivers.interface import Placement
from pacenote.drivers.sim.racetrack import STANDARD
from pacenote.drivers.sim.track import Track, as_rows
from pacenote.tools.scripted.critic import Critic, Seen
from pacenote.tools.scripted.demonstrator import Demonstrator
from pacenote.tools.scripted.parker import Parker
from support.rig import Rig


def course(*legs, closed=False):
    """A track from the origin, of straights (metres) and bends (radius, degrees to the left)."""
    turns = []
    for leg in legs:
        length = leg[0] * math.radians(abs(leg[1])) if isinstance(leg, tuple) else leg
        steps = round(length / 0.02)
        turns += [math.radians(leg[1]) / steps if isinstance(leg, tuple) else 0.0] * steps
    points = np.cumsum([0, *(0.02 * np.exp(1j * np.cumsum(turns)))])[::10]
    return Track(as_rows(points[:-1] if closed else points), closed)


OVAL = course(4, (2, 180), 4, (2, 180), closed=True)
EIGHT = course(2, (2, 270), 4, (2, -270), 2, closed=True)
# The scripted person stops 4.3 m short of an open track's end.
DOGLEG = course(3, (2, 90), 2, (2.5, -90), 7.3)
OVERLAP = course(3, (1.8, 360), 7.3)


class Field(Rig):
    """`base` is an emulator, or a simulator with no wire. `path` holds the true x and y."""

    def __init__(
        self, skill, base, task, site=None, speed_cap=None, autonomy=None, driver=None, beside=()
    ):
        ExitStack.__init__(self)
        self.base, self.world = base, getattr(base, "world", base)
        self._step = getattr(base, "step", None)
        driver = driver or (base.open() if self._step else base)
        self.callback(driver.close)
        self.task = make_task(task, driver.body, site)
        self.skill = self.enter_context(open_skill(skill, self.task, Recipe(capacity=20_000)))
        self.desk = self.enter_context(closing(Desk(self.skill, True, self.task)))
        self.pilot = Pilot(driver, self.task, self.desk.model, self.desk.record, speed_cap)
        self.authority, self.button = self.pilot.authority, Button(self.pilot, autonomy)
        self.beside, self.path = beside, []
        self.wait(20)

    def wait(self, ticks):
        for _ in range(ticks):
            number = self.authority.tick + 1
            for emulator in self.beside:
                emulator.step()
            self.pilot.tick(number, self._step() if self._step else number * PERIOD)
            self.button.watch()
            self.path.append(self.world.truth[:2])

    def carry_home(self):
        """To the true start mark. An emulated base's wheels, and so its odometry, do not turn."""
        self.world.place(Placement())
        self.wait(15)  # a bridge robot's odometry does jump, which is a passing fault

    def to_the_mark(self):
        self.carry_home()
        self.pilot.mark("start")

    def finish(self, run, heartbeat=True):
        """Let a run go on until it ends and the robot is at rest."""
        self.path = []
        while self.authority.driver != "nobody":
            self.hold(None, 1) if heartbeat else self.wait(1)
        self.stop()
        return self.skill.run(run)

    def follow(self, **limits):
        self.to_the_mark()
        return self.finish(self.arm("policy", **{"laps": 1, "seconds": 200} | limits))

    def drive(self, track, speed=0.8, seed=0, teach=True):
        """A scripted person, who sees the true pose, drives `track` and brakes by hand."""
        person = Demonstrator(track, np.random.default_rng(seed), speed=speed)
        run, self.path = self.arm("teacher"), []
        while not person.finished and self.authority.driver == "teacher":
            self.hold(person.keys(self.world.truth[:3], self.world.truth[3]), 1, teach)
        self.hold((0.0, 0.0), 30, teach)
        self.stop()
        return run

    def teach_route(self, track, **options):
        """Returns the path that was truly driven."""
        self.to_the_mark()
        self.drive(track, **options)
        return np.array(self.path)

    def coach(self, runs, seed=0):
        """The scripted critic sees what a console shows: odometry beside the route."""
        route = self.task.scenery({})["route"]
        track = Track(route, closed=np.allclose(route[0], route[-1]))
        critic = Critic(track, STANDARD, np.random.default_rng(seed))
        flat_out = 0.9 * self.pilot.limiter.high[0]
        for _ in range(runs):
            run = self.follow()
            ticks = self.ticks(run.id)
            speed, turn = ticks["observation"][:, :2].astype(float).T
            seen = Seen(ticks["pose"].astype(float), speed, turn, ticks["kappa"], 0, run.outcome)
            for advice in critic.review(seen):
                if speed[advice.start : advice.stop].mean() > flat_out and advice.parameter == "+":
                    continue  # the critic knows the simulator's top speed, and not this robot's
                self.advise(run.id, advice.start, advice.stop, advice.operator, advice.parameter)

    def stray(self, taught):
        """The farthest that the true path has been from the one that was taught."""
        path, taught = (np.array(each)[::2] @ [1, 1j] for each in (self.path, taught))
        return np.abs(path[:, None] - taught).min(axis=1).max()

    def set_goal(self, rng):
        """Somewhere 1.5 to 4 m ahead. Returns it as a true pose."""
        bearing = rng.uniform(-1, 1)
        place = rng.uniform(1.5, 4) * np.exp(1j * bearing)
        step = Pose(place.real, place.imag, bearing + rng.uniform(-1, 1))
        self.pilot.mark("goal", step.values)
        return moved(Pose(*self.world.truth[:3]), step)

    def miss(self, goal):
        """The true goal in the robot's true frame."""
        return seen_from(Pose(*self.world.truth[:3]), goal)

    def park(self, goal, rng):
        run, person = self.arm("teacher", seconds=30), Parker(rng)
        while self.authority.driver == "teacher":
            self.hold(person.keys(self.miss(goal), *self.world.truth[3:]), 1)
        self.stop()
        return self.skill.run(run)
