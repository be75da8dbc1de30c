from dataclasses import replace

import numpy as np
import pytest

from pacenote.controller.policy.metric import fit_metric
from pacenote.controller.policy.model import Model
from pacenote.controller.policy.recipe import Recipe
from support.generated_logs import fitted, lagged, learned, task_for, voted, wander

SHOWN = 400


def curved(x):
    return np.sin(2 * x[:, :1]) + x[:, 1:2] * x[:, 2:3] / 2


def weights(metric, x):
    """The distance that a small step along each input makes, per spread."""
    steps = np.diag(x.std(axis=0) / 10)
    moves = [(metric.warp(x + step) - metric.warp(x)) / metric.scales for step in steps]
    return 10 * np.linalg.norm(moves, axis=2).mean(axis=1)


def baselines(x, y, queries):
    """The predictions of five nearest neighbours and of a linear fit, on standardised inputs."""
    moved = np.ptp(x, axis=0) > 0
    shown, asked = (
        np.c_[(each - x.mean(axis=0))[:, moved] / x.std(axis=0)[moved], np.ones(len(each))]
        for each in (x, queries)
    )
    nearest = np.linalg.norm(asked[:, None] - shown, axis=2).argsort(axis=1)[:, :5]
    return y[nearest].mean(axis=1), asked @ np.linalg.lstsq(shown, y, rcond=None)[0]


SLOPES = np.array([[1, -2, 0.5, 0.3, 0, 1]]).T
# From inputs and noise to a log; and the most that our error may be, over the better baseline's.
LOGS = {
    "linear": (lambda x, noise: (x, x @ SLOPES + noise), 1.05),
    "linear, beyond the data": (
        lambda x, noise: (x := x + np.linspace(0, 9, len(x))[:, None], x @ SLOPES + 0.01 * noise),
        1.15,
    ),
    "curved": (lambda x, noise: (x, curved(x) + 0.1 * noise), 0.5),
    "steps": (lambda x, noise: (x, (x[:, :1] > 0) + 1.0 * (x[:, 1:2] > 0.5)), 0.5),
    "heavy tails": (lambda x, noise: (np.exp(1.5 * x), curved(x) + 0.1 * noise), 0.8),
    "wild units and a constant": (
        lambda x, noise: ((x + 100) * [1e-6, 1e6, 1, 1e3, 1e-3, 0], curved(x) + 0.1 * noise),
        0.5,
    ),
    "all but a copy of one input": (lambda x, noise: (x, np.tanh(x[:, :1]) + 0.01 * noise), 0.1),
}


@pytest.mark.parametrize("kind", LOGS)
def test_the_default_learner_matches_or_beats_both_baselines(kind):
    rng, (make, most) = np.random.default_rng(0), LOGS[kind]
    x, y = make(rng.normal(size=(2 * SHOWN, 6)), rng.normal(size=(2 * SHOWN, 1)))
    shown, queries = (x[:SHOWN], y[:SHOWN]), x[SHOWN:]
    metric = fitted(*shown)
    guesses = learned(metric, *shown).predict(metric.warp(queries)), *baselines(*shown, queries)
    ours, *theirs = (np.square(each - y[SHOWN:]).mean() for each in guesses)
    assert ours < most * min(theirs)


def test_labels_have_no_order_and_their_border_may_slant():
    x = np.random.default_rng(0).normal(size=(2 * SHOWN, 6))
    classes = np.digitize(x @ SLOPES, [-1, 1])
    for numbers in ([0.0, 1, 2], [2.0, 0, 1]):
        labels = np.take(numbers, classes)
        metric = fitted(x[:SHOWN], labels[:SHOWN], "discrete")
        assert (voted(metric, x[:SHOWN], labels[:SHOWN], x[SHOWN:]) == labels[SHOWN:]).mean() > 0.95


def test_the_sonar_log_over_five_contiguous_folds(shared_data):
    log = np.loadtxt(shared_data / "logs/sensor_readings_24.data", str, delimiter=",", skiprows=1)
    x, right = log[:, :24].astype(float), 0
    labels = np.unique(log[:, 24], return_inverse=True)[1][:, None].astype(float)
    for fold in np.array_split(np.arange(len(x)), 5):
        shown = np.delete(x, fold, axis=0), np.delete(labels, fold, axis=0)
        task = task_for(*shown, "discrete")
        metric = fit_metric(task, Recipe(), *shown)
        model = Model(task, Recipe(), metric, shown[1])
        model.store(metric.warp(shown[0]), shown[1])
        right += np.sum(model.predict(x[fold]) == labels[fold])
    assert right / len(x) >= 0.92


@pytest.mark.parametrize("ticks", [0, 1, 8])
def test_an_echo_never_outweighs_the_cause(ticks):
    rng = np.random.default_rng(0)
    x = wander(rng, 900, 4, ticks=5)
    y = np.cos(x[:, :1]) + 0.2 * wander(rng, len(x), 1)
    x[:, 3:] = lagged(np.roll(y, 1), ticks) if ticks else y
    cause, *_, echo = weights(fit_metric(task_for(x, y), Recipe(), x, y), x)
    assert echo < (0.1 if ticks else 1.01) * cause


def test_familiar_frames_are_near_and_novel_ones_far_even_by_rank():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2 * SHOWN, 6))
    x, y = np.c_[np.exp(1.5 * x), np.zeros(len(x))], curved(x)
    metric = fitted(x[:SHOWN], y[:SHOWN])
    assert metric.bend is not None
    assert weights(metric, x)[3:6].max() < 0.3 * weights(metric, x)[:3].min()
    model = learned(metric, x[:SHOWN], y[:SHOWN])
    assert np.quantile(model.support(metric.warp(x[SHOWN:])), 0.95) < 0.6
    for column, value in ((0, x[:, 0].max() * 3), (0, -x[:, 0].max()), (6, 1.0)):
        novel = np.where(np.arange(7) == column, value, x[0])
        assert model.support(metric.warp(novel)) > 2
    assert np.array_equal(metric.warp(x[7]), metric.warp(x)[7])


@pytest.mark.parametrize("kind", ["rate", "discrete"])
@pytest.mark.parametrize("frames", [0, 1, 11, 12, 25])
def test_any_start_gives_a_usable_metric_and_always_the_same(frames, kind):
    x = np.c_[np.arange(30.0), np.zeros(30), np.arange(30) == 3]
    for y in (np.zeros((30, 1)), x[:, :1] // 8, x[:, 2:]):
        arguments = task_for(x, y, kind), Recipe(), x[:frames], y[:frames]
        metric = fit_metric(*arguments)
        assert np.isfinite(learned(metric, x, y).predict(metric.warp(x))).all()
    assert np.array_equal(fit_metric(*arguments).scales, metric.scales)


def test_declared_emphasis_is_kept_and_mirror_twins_weigh_the_same():
    x = np.random.default_rng(0).normal(size=(SHOWN, 4))
    y = np.sin(2 * x[:, :1]) + np.sin(2 * x[:, 1:2])
    task = task_for(x, y)
    features = [replace(each, emphasis=0.5) for each in task.features]
    declared = fit_metric(replace(task, features=tuple(features)), Recipe(), x, y)
    assert declared.scales == pytest.approx(2 * x.std(axis=0))
    assert (declared.neighbors, declared.ridge) == (Recipe.neighbors, Recipe.ridge)

    left, right, junk, _ = task.features
    mixed = replace(left, twin="x1"), replace(right, twin="x0"), junk, features[3]
    found = weights(fit_metric(replace(task, features=mixed, mirror=True), Recipe(), x, y), x)
    assert found[0] == pytest.approx(found[1], rel=0.1)
    assert found[2] < 0.2
    assert found[3] == pytest.approx(0.5)
