from dataclasses import replace

import numpy as np
import pytest

from pacenote.controller.policy.driven_metric import fit_driven_metric
from pacenote.controller.policy.model import Model
from pacenote.controller.policy.recipe import Recipe
from pacenote.controller.tasks.spec import Action, Feature, TaskSpec
from support.generated_logs import lagged, learned, task_for, wander


def test_an_echo_and_an_idler_count_for_less_than_the_cause():
    rng = np.random.default_rng(0)
    x = wander(rng, 900, 3, ticks=5)
    y = np.cos(x[:, :1])
    x[:, 2:] = lagged(np.roll(y, 1), 3)
    task = task_for(x, y)
    task = replace(task, features=(*task.features[:2], replace(task.features[2], name="y0")))
    cause, idler, echo = x.std(axis=0) / fit_driven_metric(task, Recipe(), x, y).scales
    assert (cause, idler, echo) == pytest.approx((1, 0.1, 0.3), rel=0.1)


def test_a_target_that_is_a_step_from_its_echo_keeps_that_input():
    rng = np.random.default_rng(0)
    ball = wander(rng, 1500, 1, ticks=20) + 0.1 * rng.normal(size=(1500, 1))
    head = np.roll(ball, 1)
    x = np.c_[ball - head, head, wander(rng, len(ball), 2)]
    metric = fit_driven_metric(task_for(x, ball), Recipe(), x[:1000], ball[:1000])
    model = learned(metric, x[:1000:5], ball[:1000:5])
    assert np.abs(model.predict(x[1000:]) - ball[1000:]).mean() < 0.02


def test_a_joint_that_is_sensed_and_commanded_keeps_its_slope():
    x = wander(np.random.default_rng(0), 3000, 2, ticks=3)
    y = np.sin(6 * x[:, :1])
    task = task_for(x, y)
    joint = replace(task, features=(task.features[0], replace(task.features[1], name="y0")))
    free, following = (fit_driven_metric(each, Recipe(), x, y) for each in (task, joint))
    assert free.neighbors < 60
    assert (following.neighbors, following.ridge) == (60, 0.001)


def test_noise_on_a_still_input_is_not_magnified():
    x = np.random.default_rng(0).uniform(-1, 1, (400, 3))
    task = task_for(x, x[:, :1])
    x *= [0.1, 1, 0.001]
    scales = fit_driven_metric(task, Recipe(), x, np.cos(30 * x[:, :1])).scales
    assert (scales > [0.15, 0.5, 0.49]).all()


@pytest.mark.parametrize("kind", ["rate", "discrete"])
@pytest.mark.parametrize("frames", [0, 1, 55, 60, 90])
def test_any_start_gives_a_usable_metric_and_always_the_same(frames, kind):
    x = np.c_[np.arange(90.0), np.zeros(90), np.arange(90) == 5]
    for y in (np.zeros((90, 1)), x[:, :1] // 8, x[:, 2:]):
        arguments = task_for(x, y, kind), Recipe(), x[:frames], y[:frames]
        metric = fit_driven_metric(*arguments)
        assert np.isfinite(learned(metric, x, y).predict(x)).all()
    assert np.array_equal(fit_driven_metric(*arguments).scales, metric.scales)


def switching(sights):
    """The model of a teacher who leaves state 0 on the last of every 100 frames."""
    features = *(Feature(name, "", -1, 1, None) for name in "ab"), Feature("state", "", 0, 1)
    task = TaskSpec("t", features, (Action("state", "", 0, 1, 1, 1, "discrete", internal=True),))
    actions = (np.arange(len(sights))[:, None] % 100 == 99).astype(float)
    sights = np.c_[sights, np.zeros(len(sights))]
    metric = fit_driven_metric(task, Recipe(), sights, actions)
    model = Model(task, Recipe(capacity=1000), replace(metric, scales=np.ones(3)), actions)
    model.store(sights, actions)
    return model


def test_a_switch_that_is_nearest_by_chance_waits_until_it_is_due_and_no_longer():
    nearing = np.linspace(1, 0, 100)
    # The teacher swerves as they switch, so the switching frames stand out to the side.
    swerves = np.r_[np.zeros(99), 0.3], np.r_[np.zeros(99), -0.3]
    model = switching(np.vstack([np.c_[nearing, swerve] for swerve in swerves]))
    early, due = np.array([[0.1, 0.3, 0], [-0.02, 0.3, 0]])
    assert model.predict(early) == 1
    assert [model.assess(sight, [0]).action for sight in (early, due)] == [[0], [1]]
    overdue = np.array([-0.1, 0, 0])
    assert (model.predict(overdue), model.assess(overdue, [0]).action) == (0, [1])
    model.store(np.array([[0.1, 1.5, 0]]), np.ones((1, 1)))
    assert model.assess(np.array([0.1, 1.5, 0]), [0]).action == [1]


def test_a_switch_out_of_the_blue_has_no_countdown():
    assert not switching(np.random.default_rng(0).uniform(-1, 1, (300, 2))).metric.countdowns
