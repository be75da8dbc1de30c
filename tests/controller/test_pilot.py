import math

import numpy as np
import pytest

from pacenote.controller.safety.caution import pace
from pacenote.controller.skill.runs import Control
from pacenote.controller.supervisor.pacer import Pacer
from pacenote.controller.tasks.spec import PERIOD
from support.rig import SESSION, Rig, round_the_ring


def test_it_starts_disarmed_and_an_empty_skill_cannot_drive(rig):
    rig.hold((2.0, 1.0), 10)
    with pytest.raises(ValueError, match="skill is empty"):
        rig.arm("policy")
    assert not np.any(rig.world.commands)


def test_the_policy_drives_as_it_was_shown_until_time_is_up(taught):
    run = taught.arm("policy", seconds=4)
    taught.hold(None, 130)
    taught.lessons()
    assert (taught.skill.run(run).outcome, taught.skill.run(run).ticks) == ("time is up", 120)
    assert taught.ticks(run)["applied"][-1] == pytest.approx(round_the_ring(1.5), abs=0.02)


def test_braking_begins_within_300_ms_of_silence_and_heartbeats_resume_nothing(taught):
    taught.arm("policy")
    taught.hold(None, 60)
    taught.wait(8)
    assert taught.authority.cause == "lost the teacher"
    assert taught.world.commands[-1][0] == pytest.approx(taught.world.commands[-2][0] - 0.1)
    taught.hold(None, 30)
    assert taught.world.commands[-1] == [0, 0]


def test_a_takeover_is_smooth_is_learned_and_never_hands_back_by_itself(taught):
    run = taught.arm("policy")
    taught.hold(None, 40)
    taught.hold((99.0, -99.0), 5)
    taught.hold(None, 40)
    assert (taught.authority.driver, taught.world.commands[-1]) == ("teacher", [0, 0])
    taught.pilot.resume(SESSION, taught.echo)
    taught.hold(None, 5)
    takeover = taught.lessons()[-1]
    assert (takeover.kind, takeover.run, takeover.start, takeover.stop) == ("takeover", run, 40, 45)
    assert (np.abs(np.diff(taught.world.commands, axis=0)) <= [0.1 + 1e-9, 0.2 + 1e-9]).all()


def test_driving_without_teaching_is_recorded_and_not_learned(rig):
    run = rig.arm("teacher")
    rig.hold(round_the_ring(1.0), 40, teach=False)
    rig.stop()
    assert (rig.ticks(run)["control"] == Control.TEACHER).all()
    assert rig.lessons() == ()


def spoil(index, value):
    return lambda reading: reading.values.__setitem__(index, value)


@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (spoil(0, math.nan), "the speed sensor gave an impossible value, nan"),
        (spoil(8, math.inf), "the borders sensor gave an impossible value, inf"),
        (lambda reading: reading.stamps.__setitem__(2, 0.0), "the pose sensor is silent"),
        (lambda reading: setattr(reading, "fault", "battery empty"), "battery empty"),
    ],
)
def test_a_bad_sensor_or_a_fault_stops_it_by_name_and_the_next_good_tick_works(
    taught, tamper, cause
):
    taught.arm("policy")
    taught.hold(None, 30)
    taught.world.tamper = tamper
    taught.hold(None, 30)
    assert (taught.authority.cause, taught.world.commands[-1]) == (cause, [0, 0])
    with pytest.raises(ValueError, match=cause):
        taught.arm("teacher")
    taught.world.tamper = None
    taught.wait(1)
    assert np.isfinite(taught.ticks(taught.practise(30))["observation"]).all()
    assert np.isfinite(taught.world.commands).all()


def test_with_no_track_in_sight_only_the_teacher_can_drive(taught):
    taught.arm("policy")
    taught.world.tamper = spoil(taught.world.body.slots["borders"], math.nan)
    taught.hold(None, 30)
    assert taught.authority.cause == "cannot see the track"
    points = len(taught.desk.model())
    taught.demonstrate(ticks=20)
    assert taught.world.commands[-46][0] == 1.5
    assert len(taught.desk.model()) == points


def test_a_crashed_robot_is_not_driven_on_by_the_ramp_down(rig):
    rig.arm("teacher")
    while rig.authority.driver == "teacher":
        rig.hold((3.0, -1.0), 1)
    assert rig.authority.cause == "left the track"
    rig.wait(5)
    assert rig.world.truth[3:] == (0, 0)


def test_after_a_stall_it_is_disarmed(taught):
    taught.arm("policy")
    taught.hold(None, 30)
    taught.pilot.tick(taught.authority.tick + 6, 100.0)
    assert (taught.authority.driver, taught.authority.cause) == (
        "nobody",
        "the control loop stalled",
    )


def test_far_from_its_lessons_the_policy_crawls_and_then_stops(taught):
    run = taught.practise(40, radius=2.0)
    ticks = taught.ticks(run)
    assert taught.skill.run(run).outcome == "no support"
    assert len(ticks) < 15
    assert ticks["applied"][-1, 0] == pytest.approx(0.3 * ticks["asked"][-1, 0])


def test_pace_falls_from_the_kappa_3_threshold_to_30_percent():
    assert [pace(s) for s in (0, 1, 2, 3, 99)] == pytest.approx([1, 1, 0.65, 0.3, 0.3])


def test_a_speed_cap_slows_the_policy_along_the_same_path(tmp_path):
    with Rig(tmp_path / "s") as rig:
        rig.demonstrate()
    with Rig(tmp_path / "s", speed_cap=0.5) as rig:
        ticks = rig.ticks(rig.practise(60))
    assert ticks["applied"][:, 0].max() == 0.5
    assert ticks["applied"][-1] == pytest.approx(round_the_ring(0.5), abs=0.005)


def test_the_pacer_keeps_absolute_deadlines_and_skips_missed_ticks():
    clock = [50.0]
    pacer = Pacer(lambda: clock[0], lambda seconds: clock.__setitem__(0, clock[0] + seconds + 1e-3))
    for _ in range(301):
        number, now = pacer.wait()
    assert (number, now) == (301, pytest.approx(60.001))
    clock[0] += 10.5 * PERIOD
    assert [pacer.wait()[0], pacer.wait()[0], pacer.missed] == [311, 312, 9]
    assert pacer.late == pytest.approx(9.5 * PERIOD + 0.002)
