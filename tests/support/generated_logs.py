"""Logs of known make, and the default learner on them."""

import numpy as np
from scipy.signal import lfilter

from pacenote.controller.policy.metric import fit_metric
from pacenote.controller.policy.recipe import Recipe
from pacenote.controller.tasks.spec import Action, Feature, TaskSpec
from pacenote.fastcore import LocalLinear, WeightedAverage


def lagged(values, ticks):
    return lfilter([1 / ticks], [1, 1 / ticks - 1], values, axis=0)


def wander(rng, rows, columns, ticks=10):
    """Smooth in time, like a robot's sensors."""
    values = lagged(lagged(rng.normal(size=(rows + 100, columns)), ticks), ticks)[100:]
    return values / values.std(axis=0)


def task_for(x, y, kind="position"):
    features = tuple(
        Feature(f"x{n}", "", each.min(), each.max() + (np.ptp(each) == 0), None)
        for n, each in enumerate(x.T)
    )
    actions = tuple(Action(f"y{n}", "", -1e9, 1e9, 1e9, 1, kind) for n in range(y.shape[1]))
    return TaskSpec("log", features, actions)


def fitted(x, y, kind="position"):
    return fit_metric(task_for(x, y, kind), Recipe(), x, y)


def learned(metric, x, y):
    model = LocalLinear(
        x.shape[1], y.shape[1], len(x), metric.neighbors, metric.scales, ridge=metric.ridge
    )
    model.learn(metric.warp(x), y)
    return model


def voted(metric, x, labels, queries):
    classes = np.unique(labels)
    model = WeightedAverage(x.shape[1], len(classes), len(x), metric.neighbors, metric.scales)
    model.learn(metric.warp(x), (labels == classes).astype(float))
    return classes[model.predict(metric.warp(queries)).argmax(axis=1), None]
