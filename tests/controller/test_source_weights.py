import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote.controller.link import messages as m
from pacenote.controller.policy import sources
from pacenote.controller.policy.sources import Standings, heat_of, measure
from pacenote.controller.policy.trainer import Trainer
from pacenote.controller.skill.runs import RunInfo
from support.rig import Rig

RUN = RunInfo("run", "policy", 0.0, (0.0, -3.0), (4.0, 3.0), number=5, seconds=10.0, distance=20.0)
shares = st.dictionaries(st.sampled_from("abc"), st.floats(0, 1), min_size=1)
ratings = st.lists(st.tuples(st.floats(0, 1), shares, st.sampled_from("xy")), max_size=12)


def after(*runs):
    standings = Standings()
    for run in runs:
        standings = standings.after(*run)
    return standings


def test_sources_stay_in_order_however_far_behind_they_fall():
    rewards = {"good": 0.9, "middling": 0.6, "bad": 0.0}
    standings = after(*50 * [(reward, {name: 1.0}) for name, reward in rewards.items()])
    good, middling, bad = map(standings.weight, rewards)
    assert good == standings.weight("never rated") == 1
    assert 0.01 > middling > bad >= sources.LEAST_WEIGHT


def test_a_small_gap_counts_only_once_it_has_been_repeated():
    round = [(0.80, {"a": 1.0}), (0.77, {"b": 1.0})]
    assert after(*round).weight("b") > 0.9
    assert after(*50 * round).weight("b") < 0.02


def test_a_source_that_barely_drove_is_barely_judged():
    assert after((0.9, {"a": 1.0}), (0.0, {"a": 0.9995, "b": 0.0005})).weight("b") > 0.99


def test_runs_in_different_heats_neither_rank_sources_nor_dilute_a_trial():
    coaching = [(0.5 + n / 20, {"a": 1 - n / 10, "b": n / 10}, f"heat {n}") for n in range(10)]
    trials = [(0.9, {"a": 1.0}), (0.7, {"b": 1.0})]
    assert after(*coaching).weight("a") == 1
    assert after(*trials, *coaching).weight("b") == after(*trials).weight("b") < 0.1


def test_a_heat_ends_with_each_lesson_but_trials_share_one():
    taught_on = np.array([1, 3, 6])
    third, fourth, fifth, sixth, seventh = (
        heat_of(replace(RUN, number=number), taught_on) for number in range(3, 8)
    )
    assert third != fourth == fifth == sixth != seventh
    assert heat_of(replace(RUN, on_trial="a"), taught_on) == sources.TRIALS


@given(ratings)
def test_weights_are_bounded_and_survive_a_snapshot(runs):
    standings = after(*runs)
    restored = Standings(**json.loads(json.dumps(vars(standings))))
    for source in "abc":
        assert 0.99 * sources.LEAST_WEIGHT < standings.weight(source) <= 1
    assert restored.after(1.0, {"a": 1.0}, "x") == standings.after(1.0, {"a": 1.0}, "x")


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path / "s") as rig:
        rig.demonstrate()
        yield rig


def test_the_measure_is_nothing_for_a_failure_and_rises_with_pace(rig):
    task = rig.skill.task
    assert measure(task, replace(RUN, outcome="left the track")) == 0
    assert measure(task, replace(RUN, outcome="lap")) == 0.75
    assert measure(task, replace(RUN, outcome="lap", distance=50.0)) == 1


def test_rating_ordinary_coaching_leaves_the_demonstrations_their_weight(rig):
    for reward in 0.2, 0.6, 1.0:
        run = rig.practise()
        rig.advise(run, 0, 140, "both", "+")
        rig.desk.answer(m.Rate(run, reward))
    assert [each.weight for each in rig.desk.answer(m.ListSources()).sources] == [1, 1]


def test_undoing_a_rating_gives_back_the_weights_and_relearning_repeats_them(rig):
    first = rig.practise()
    rig.advise(first, 0, 140, "both", "+")
    before = rig.predictions(first)
    rig.desk.answer(m.Rate(rig.practise(ticks=8), 1.0))
    rating = rig.desk.answer(m.Rate(rig.practise(radius=2.0), 0.0))
    rated = rig.predictions(first)
    assert not np.array_equal(rated, before)
    observations = rig.ticks(first)["observation"].astype(float)
    assert np.array_equal(Trainer(rig.skill).model.predict(observations), rated)
    rig.desk.answer(m.Undo(rating.id))
    assert np.array_equal(rig.predictions(first), before)
