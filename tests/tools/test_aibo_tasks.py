"""The Aibo tasks and the obstacle, taught by scripted teachers."""

import json

import numpy as np
import pytest

from pacenote.controller.policy.recipe import LEARNERS
from pacenote.controller.skill.runs import Lesson
from pacenote.drivers.aibo.emulator import AiboEmulator
from pacenote.tools.experiments import aibo, aibo_regression, aibo_trials, report
from pacenote.tools.experiments.aibo_trials import enrolled
from pacenote.tools.scripted.classroom import examine
from pacenote.tools.scripted.hands import Coded
from pacenote.tools.scripted.trials import BallTrack, TwoWay
from support.field import Field


@pytest.fixture(scope="module")
def acquire():
    with enrolled("acquire", 900, "coded") as pupil:
        for _ in range(2):
            pupil.room.demonstrate(pupil.new_trial(), pupil.new_hand())
        yield pupil


def practise(pupil):
    attempt = pupil.room.begin(pupil.new_trial())
    while attempt.trial.passed is None:
        attempt.tick()
    pupil.room.end(attempt)
    run = attempt.pilot.recorder.run
    return attempt.trial.passed, run, pupil.room.ticks(run.id, 0, run.ticks)


def test_internal_state_comes_back_on_the_next_tick_and_switches_once(acquire):
    passed, _, ticks = practise(acquire)
    state = ticks["applied"][:, -1]
    assert passed
    assert np.array_equal(ticks["observation"][1:, -1], state[:-1])
    assert (state[0], np.count_nonzero(np.diff(state)), state[-1]) == (0, 1, 1)


def test_no_learner_averages_a_discrete_output(acquire):
    points = acquire.room.model.points
    rng, sights = np.random.default_rng(0), points.inputs_at(points.ids())
    between = (sights + rng.permutation(sights)) / 2
    for learner in (*LEARNERS[1:], LEARNERS[0]):
        acquire.room.switch(learner=learner)
        model = acquire.room.model
        assert set(model.predict(between)[:, -1]) == {0, 1}
        assert {model.assess(sight, [0] * 7).action[-1] for sight in between} == {0, 1}


def test_the_obstacle_is_passed_where_averaging_hits_it():
    with enrolled("obstacle", 900, "coded") as pupil:
        pupil.watch_demonstrations()

        def outcomes(**recipe):
            pupil.room.switch(**recipe)
            return [examine(TwoWay(seed), pupil.task, pupil.room.model) for seed in range(4)]

        assert outcomes() == outcomes(learner="sogp") == ["passed"] * 4
        assert "failed" in outcomes(learner="average", conflict=None)


def test_advice_slows_the_goal_charge():
    with enrolled("goal-charge", 900, "coded") as pupil:
        room = pupil.room
        for _ in range(2):
            room.demonstrate(pupil.new_trial(), pupil.new_hand())
        _, run, before = practise(pupil)
        edits = room.operators.edits("speed", "-")
        room.put_lesson(Lesson("slower", "advice", run.id, 0, run.ticks, "speed", "-", edits=edits))
        room.switch()
        passed, _, after = practise(pupil)
    assert passed
    assert np.quantile(after["applied"][:, 0], 0.8) < 0.85 * np.quantile(
        before["applied"][:, 0], 0.8
    )


def test_ball_track_is_learned_over_the_wire(tmp_path):
    with AiboEmulator() as base, Field(tmp_path / "s", base, "ball-track") as field:

        def passes(driver, seed):
            trial, hand = BallTrack(seed, base.world), Coded(field.task)
            field.arm("teacher")
            field.hold((0.0, 0.0), 30, teach=False)
            trial.set_up()
            field.stop()
            field.arm(driver)
            while trial.passed is None:
                field.hold(hand(field.pilot.reading.values) if driver == "teacher" else None, 1)
                trial.step()
            field.stop()
            return trial.passed

        assert passes("teacher", 0) and passes("teacher", 1)
        assert passes("policy", 2)


def test_the_experiment_fills_its_tables(monkeypatch):
    def one_quick_case(trial, seeds, cases):
        case = ("trap", "coded") if trial is aibo_trials.demonstrated else ("local-linear", "noisy")
        return [{"seed": 0, **row} for row in trial(0, *case)]

    monkeypatch.setattr(aibo, "each_seed", one_quick_case)
    for module in (aibo, aibo_trials):
        monkeypatch.setattr(module, "EXAMS", 1)
    for module in (aibo, aibo_regression):
        monkeypatch.setattr(module, "SAMPLES_SEEN", (0, 50, 100))
    found = aibo.run(1)
    rows = json.loads(report.as_json("aibo", 1, found))["rows"]
    own = {row["table"]: row for row in rows if row["method"] == "local-linear"}
    assert own["Closed loop"]["coded_passed"] == 1
    assert 0 < own["Error and confidence"]["fold_mse"] < 0.1
    assert own["Speed against samples seen"]["at_100"] > 0
    taught = own["Goal-charge, taught by takeovers"]
    assert (taught["noisy_passed"], taught["most_driven"] <= 10) == (1, True)
    assert "Table I of" in report.as_text(found)
