"""The tick learns at once, ahead of the disk. None of that may drive unless it is kept."""

from unittest import mock

import numpy as np
import pytest

from pacenote.controller.link import messages as m
from pacenote.controller.policy import trainer
from pacenote.controller.skill.runs import Control
from pacenote.controller.supervisor.closed_desk import ClosedDesk
from pacenote.controller.supervisor.pilot import Pilot
from support.live_base import eventually
from support.rig import SESSION, Rig, round_the_ring

STICK = round_the_ring(1.0)


@pytest.fixture
def rig(skill):
    with Rig(skill) as rig:
        yield rig


def points(rig):
    return len(rig.pilot.policy.model)


def test_a_late_stick_is_neither_obeyed_nor_learned(rig):
    rig.wait(10)
    run, before = rig.arm("teacher"), points(rig)
    for _ in range(20):
        tick, stops = rig.echo
        rig.authority.hear(SESSION, m.Pulse(tick, stops))
        rig.authority.hear(SESSION, m.Pulse(tick - 8, stops, STICK))
        rig.wait(1)
    assert (rig.authority.driver, points(rig)) == ("teacher", before)
    rig.stop()
    assert not np.any(rig.world.commands) and all(each.run != run for each in rig.lessons())


@pytest.mark.parametrize(("lost", "taught"), [("pad", 0), ("link", 2)])
def test_the_braking_after_a_loss_is_not_learned(rig, lost, taught):
    run = rig.arm("teacher")
    rig.hold(STICK, 20)
    before = points(rig)
    rig.hold(None, 20) if lost == "pad" else rig.wait(20)
    assert points(rig) == before + 2 * taught  # each with its mirror image
    rig.stop()
    assert rig.lessons()[-1].stop == 20 + taught
    assert (rig.ticks(run)["control"][20 + taught :] == Control.TEACHER).all()


def test_a_takeover_that_cannot_be_stored_never_drives_until_it_is(rig):
    rig.arm("policy")
    rig.hold(None, 15)
    rig.lessons()
    rig.skill._database.execute("PRAGMA query_only = ON")
    rig.hold(STICK, 20)
    rig.lessons()
    before = points(rig)
    rig.hold(STICK, 20)
    assert points(rig) == before
    with pytest.raises(ValueError, match="not saved: cannot use"):
        rig.pilot.resume(SESSION, rig.echo)
    rig.stop()
    with pytest.raises(ValueError, match="not saved"):
        rig.arm("policy")
    with rig.skill._lock:
        rig.skill._database.execute("PRAGMA query_only = OFF")
    eventually(lambda: rig.lessons() and not rig.desk.problem)
    assert (rig.lessons()[-1].kind, rig.lessons()[-1].stop) == ("takeover", 55)
    rig.arm("policy")


def test_driving_home_with_a_damaged_skill_teaches_the_policy_nothing(rig):
    desk = ClosedDesk(rig.skill.task, "it is damaged")
    rig.pilot = Pilot(rig.world, rig.pilot.task, desk.model, desk.record, keeper=desk)
    rig.authority = rig.pilot.authority
    rig.demonstrate(ticks=30)
    assert points(rig) == 0
    with pytest.raises(ValueError, match="it is damaged"):
        rig.arm("policy")


@pytest.mark.parametrize("change", ["undo the first", "undo the last", "switch"])
def test_a_failure_while_relearning_stops_the_policy_by_name_and_a_retry_mends_it(rig, change):
    run = rig.skill.runs()[-1].id
    last = rig.advise(run, 0, 30, "speed", "-")
    undone = rig.lessons()[1] if change == "undo the first" else last
    request = m.SetLearner("average") if change == "switch" else m.Undo(undone.id)
    rig.arm("policy")
    rig.hold(None, 10)
    with (
        mock.patch.object(trainer, "learn_lesson", side_effect=MemoryError),
        pytest.raises(ValueError, match="saved, but the lessons cannot be learned: MemoryError"),
    ):
        rig.desk.answer(request)
    rig.hold(None, 1)
    assert rig.authority.driver == "nobody"
    assert rig.authority.cause == rig.desk.problem == "the lessons cannot be learned: MemoryError"
    with pytest.raises(ValueError, match="cannot be learned"):
        rig.arm("policy")
    rig.arm("teacher")
    rig.stop()
    rig.desk.answer(request)
    assert rig.desk.problem is None
    rig.arm("policy")


def test_a_trial_prepared_before_an_undo_does_not_drive(rig):
    rig.desk.answer(m.PrepareTrial("advice"))
    rig.desk.answer(m.Undo(rig.lessons()[-1].id))
    with pytest.raises(ValueError, match="prepare the trial"):
        rig.desk.take_trial("advice")
