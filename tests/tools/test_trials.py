"""The success tests themselves, with no learner."""

import numpy as np
import pytest

from pacenote.controller.policy.metric import Metric
from pacenote.controller.policy.model import Model
from pacenote.controller.policy.recipe import Recipe
from pacenote.controller.tasks.catalog import make_task
from pacenote.tools.scripted.classroom import Attempt
from pacenote.tools.scripted.hands import Coded, Noisy
from pacenote.tools.scripted.trials import TRIALS

pytestmark = pytest.mark.parametrize("name", TRIALS)


def drive(name, seed, make_hand):
    trial = TRIALS[name](seed)
    task = make_task(name, trial.driver.body)
    empty = Model(task.spec, Recipe(capacity=100), Metric(np.ones(len(task.spec.features)), 1, 0.0))
    attempt, hand, actions = Attempt(trial, task, lambda: empty), make_hand(task), []
    while trial.passed is None:
        actions.append(hand(attempt.sensors))
        attempt.tick(actions[-1])
    return trial.passed, np.array(actions)


def test_both_demonstrators_pass(name):
    assert drive(name, 0, Coded)[0]
    assert drive(name, 1, lambda task: Noisy(task, -1, np.random.default_rng(1)))[0]


def test_standing_still_and_constant_actions_fail(name):
    shown = drive(name, 0, Coded)[1]
    constants = np.zeros_like(shown[0]), shown.mean(axis=0), shown[len(shown) // 2], shown[-1]
    for seed, action in enumerate(constants, start=1):
        assert not drive(name, seed, lambda task, held=action: lambda sensors: held)[0]
