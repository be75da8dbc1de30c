"""Whatever happens, in whatever order: no motion disarmed, no limit passed, no resuming unasked.

The machine keeps its own account of what was asked, and judges every command to the body by it.
"""

import math
import shutil
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from pacenote.controller.link import messages as m
from pacenote.controller.policy import trainer
from pacenote.controller.policy.recipe import LEARNERS
from pacenote.controller.tasks.spec import PERIOD
from pacenote.drivers.interface import Placement
from support.live_base import eventually
from support.rig import Rig, ring, round_the_ring
from support.sizes import sizes

CAP = 1.2
FRESH, TAUGHT = 7, 3  # ticks: 250 ms and 100 ms
SESSIONS = st.sampled_from(["ann", "ann", "ann", "bob"])
DRIVERS = st.sampled_from(["policy", "teacher"])
STICKS = st.sampled_from([None, None, round_the_ring(1.0)]) | st.tuples(*[st.floats(-99, 99)] * 2)
TICKS = st.sampled_from([20, 1, 4, 9])
PICK = st.integers(0, 99)
FAULTS = {
    "NaN": lambda reading: reading.values.__setitem__(0, math.nan),
    "silence": lambda reading: reading.stamps.__setitem__(2, -9.0),
    "base": lambda reading: setattr(reading, "fault", "battery empty"),
}


class AnyOrder(RuleBasedStateMachine):
    def __init__(self, skill, seen):
        super().__init__()
        self.parts, self.seen = ExitStack(), seen
        folder = Path(self.parts.enter_context(tempfile.TemporaryDirectory()))
        self.rig = self.parts.enter_context(Rig(shutil.copy(skill, folder / "s"), speed_cap=CAP))
        self.pilot, self.desk = self.rig.pilot, self.rig.desk
        self.now = self.rig.authority.tick
        self.delayed, self.jolted = [], False
        self.allowed, self.owner, self.latched = "nobody", None, False
        self.heard, self.stick, self.stops = 0, None, 0

    def teardown(self):
        with self.parts:
            self.repair()
            self.stop(emergency=False)
            self.desk.answer(m.SetLearner(self.rig.skill.recipe.learner))
            self.tick()
            run = self.rig.skill.runs()[0].id
            sights = self.rig.ticks(run)["observation"].astype(float)
            driving, derived = self.pilot.policy.model, trainer.Trainer(self.rig.skill).model
            assert len(driving) == len(derived)
            if len(derived):
                np.testing.assert_array_equal(driving.predict(sights), derived.predict(sights))

    # The account

    def sent(self):
        return self.rig.echo, self.stops

    def is_current(self, sent):
        (tick, _), stops = sent
        return self.now - tick <= FRESH and stops == self.stops

    def disarmed(self):
        self.allowed, self.owner, self.stick = "nobody", None, None
        self.stops += 1

    def tick(self, skipped=0):
        pilot, world = self.pilot, self.rig.world
        model, points = pilot.policy.model, len(pilot.policy.model)
        unsaved, failure = self.desk.problem, self.desk.failure
        self.now += 1 + skipped
        pilot.tick(self.now, self.now * PERIOD)
        driver = pilot.authority.driver
        self.seen[driver] += 1
        assert driver in ("nobody", self.allowed)
        if driver == "nobody" and self.allowed != "nobody":
            self.seen[f"stop: {pilot.authority.cause.split(':')[0]}"] += 1
            self.disarmed()
        if driver != "nobody":
            assert self.now - self.heard <= FRESH and skipped < 5
            assert not (self.latched or world.tamper or (failure and driver == "policy"))
        if pilot.policy.model is model and len(model) != points:
            self.seen["learned live"] += 1
            assert driver == "teacher" and self.now - self.heard <= TAUGHT and not unsaved
            assert self.stick.teach and self.now - self.stick.tick <= FRESH
        held = self.stick and self.stick.action and self.now - self.stick.tick <= FRESH
        self.judge(*world.commands[-2:], driver == "policy" or (driver == "teacher" and held))

    def judge(self, before, command, is_driven):
        actuators, task = self.rig.world.body.actuators, self.pilot.task.spec
        assert abs(command[0]) <= CAP
        for last, value, actuator, action in zip(
            before, command, actuators, task.actions, strict=True
        ):
            step = actuator.max_change * PERIOD + 1e-9
            assert action.low <= value <= action.high
            # After a fault or a stall it may drop at once to the speed that the body really has.
            start = (0.0, last) if self.pilot.fault or self.jolted else (last, last)
            assert min(start) - step <= value <= max(start) + step
            if not is_driven:
                assert abs(value) <= max(abs(last) - step + 2e-9, 0.0)

    # Messages, which act when they arrive

    def pulse(self, sent, session, action, teach=True):
        pulse = m.Pulse(*sent[0], action, teach)
        self.pilot.authority.hear(session, pulse)
        if session == self.owner and self.is_current(sent):
            self.heard, self.stick = self.now, pulse
            self.allowed = "teacher" if action else self.allowed

    def arm_request(self, sent, session, driver, trial=None):
        with suppress(ValueError):
            self.pilot.arm(session, driver, sent[0], trial=trial)
            assert self.allowed == "nobody" and self.is_current(sent) and not self.latched
            self.allowed, self.owner, self.heard = driver, session, self.now

    def resume_request(self, sent, session):
        with suppress(ValueError):
            self.pilot.resume(session, sent[0])
            assert session == self.owner and self.is_current(sent)
            self.allowed, self.stick = "policy", None

    def release_request(self, sent):
        with suppress(ValueError):
            self.pilot.authority.release(*sent[0])
            assert self.is_current(sent)
            self.latched = False

    def ask(self, request):
        with suppress(ValueError, OSError):
            self.desk.answer(request)
            self.seen[type(request).__name__] += 1

    # Driving

    @initialize(driver=DRIVERS)
    def set_off(self, driver):
        self.arm("ann", driver)

    @rule(session=SESSIONS, driver=DRIVERS)
    def arm(self, session, driver):
        self.arm_request(self.sent(), session, driver)
        self.hold(session, None if driver == "policy" else round_the_ring(1.0), True, 8)

    @rule(session=SESSIONS, action=STICKS, teach=st.booleans(), ticks=TICKS)
    def hold(self, session, action, teach, ticks):
        for _ in range(ticks):
            self.pulse(self.sent(), session, action, teach)
            self.tick()
        self.desk.answer(m.ListLessons())  # lets the threads beside the tick finish

    @rule(session=SESSIONS)
    def resume(self, session):
        self.resume_request(self.sent(), session)
        self.hold(session, None, True, 3)

    @rule(emergency=st.sampled_from([False, False, True]))
    def stop(self, emergency):
        self.pilot.stop("asked", emergency)
        self.latched |= emergency
        self.disarmed()

    @rule()
    def release(self):
        self.release_request(self.sent())

    # The link

    @rule(ticks=TICKS)
    def silence(self, ticks):
        self.hold("nobody's", None, True, ticks)

    @rule(session=SESSIONS)
    def disconnect(self, session):
        self.pilot.authority.leave(session)
        self.pilot.settle()
        if session == self.owner:
            self.disarmed()

    @rule(session=SESSIONS, driver=DRIVERS, action=STICKS)
    def delay(self, session, driver, action):
        sent = self.sent()
        self.delayed += [
            lambda: self.release_request(sent),
            lambda: self.arm_request(sent, session, driver),
            lambda: self.resume_request(sent, session),
            lambda: self.pulse(sent, session, action),
        ]

    @rule(count=st.integers(1, 8), backwards=st.booleans())
    def deliver(self, count, backwards):
        for arrive in self.delayed[-count:][:: -1 if backwards else 1]:
            arrive()
        self.silence(1)

    @rule(driver=DRIVERS, action=STICKS, by_a_stop=st.booleans())
    def overtake(self, driver, action, by_a_stop):
        """The race that matters most, which chance alone would seldom arrange."""
        self.delay("ann", driver, action)
        self.stop(emergency=False) if by_a_stop else self.hold("ann", None, True, FRESH + 1)
        self.deliver(4, backwards=False)

    # Faults

    @rule(fault=st.sampled_from(sorted(FAULTS)), ticks=TICKS)
    def fault(self, fault, ticks):
        self.rig.world.tamper = FAULTS[fault]
        self.hold("ann", None, True, ticks)
        self.rig.world.tamper = None
        self.hold("ann", None, True, 1)

    @rule(skipped=st.sampled_from([1, 3, 5, 60]))
    def stall(self, skipped):
        self.jolted = True
        self.tick(skipped)
        self.jolted = False

    @rule()
    def fail_the_disk(self):
        with self.rig.skill._lock:
            self.rig.skill._database.execute("PRAGMA query_only = ON")

    @rule(pick=PICK)
    def fail_to_relearn(self, pick):
        with mock.patch.object(trainer, "learn_lesson", side_effect=MemoryError):
            self.undo(pick)
        self.hold("ann", None, True, 1)

    @rule()
    def repair(self):
        with self.rig.skill._lock:
            self.rig.skill._database.execute("PRAGMA query_only = OFF")
        eventually(lambda: self.rig.lessons() and self.desk.problem == self.desk.failure)

    @rule()
    def carry_back(self):
        if self.allowed == "nobody":
            self.silence(30)
            self.rig.world.place(Placement(track=ring().centreline))

    # Lessons

    @rule(
        pick=PICK, operator=st.sampled_from(["speed", "turn", "credit"]), sign=st.sampled_from("+-")
    )
    def advise(self, pick, operator, sign):
        runs = self.rig.skill.runs()
        run = runs[pick % len(runs)]
        self.ask(m.Advise(f"{self.now} {pick}", run.id, 0, run.ticks, operator, sign))

    @rule(pick=PICK)
    def undo(self, pick):
        lessons = self.rig.lessons()
        lesson = lessons[-1 - pick % len(lessons)]
        self.ask(m.Undo(lesson.id, not lesson.undone))

    @rule(learner=st.sampled_from(LEARNERS))
    def switch_learner(self, learner):
        self.ask(m.SetLearner(learner))

    @rule(source=st.sampled_from(["demonstration", "advice"]))
    def trial(self, source):
        self.stop(emergency=False)
        self.ask(m.PrepareTrial(source))
        with suppress(ValueError):
            self.arm_request(self.sent(), "ann", "policy", self.desk.take_trial(source))
        self.hold("ann", None, True, 8)


@sizes("stories", 20, 1000)
def test_in_any_order_it_moves_only_as_allowed(taught_once, stories, report):
    seen = Counter()
    run_state_machine_as_test(
        lambda: AnyOrder(taught_once, seen),
        settings=settings(max_examples=stories, stateful_step_count=40),
    )
    report(dict(seen))
    assert {"policy", "teacher", "learned live", "Undo", "stop: lost the teacher"} <= set(seen)
