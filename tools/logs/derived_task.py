"""The task of a skill that was made from a table's columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...controller.tasks.spec import RATE, Action, Feature, TaskSpec

NAME = "table"
MARGIN = 0.25  # of the values' span: how far past them an action may be predicted
STEP = 0.05  # of that span, for the step operator


def derive_task(features: Sequence[str], actions: Sequence[str]) -> TaskSpec:
    """Its ranges are empty until `covering` has seen values."""
    return TaskSpec(
        NAME,
        tuple(Feature(name, "", np.inf, -np.inf, emphasis=None) for name in features),
        tuple(Action(name, "", np.inf, -np.inf, 0.0, 0.0) for name in actions),
    )


def is_derived(task: TaskSpec) -> bool:
    return task.name == NAME


def emptied(task: TaskSpec) -> TaskSpec:
    """The same channels and labels, before any value was seen."""
    blank = derive_task([each.name for each in task.features], [each.name for each in task.actions])
    actions = zip(task.actions, blank.actions, strict=True)
    return replace(blank, actions=tuple(old if old.labels else new for old, new in actions))


def with_labels(action: Action, labels: Sequence[str]) -> Action:
    high = max(len(labels) - 1.0, 1.0)
    return Action(action.name, "", 0.0, high, high * RATE, 1.0, "discrete", labels=tuple(labels))


def covering(task: TaskSpec, observations: np.ndarray, actions: np.ndarray) -> TaskSpec:
    """Actions widen to hold every import. Inputs, which nothing clips, keep their first ranges."""
    features = task.features
    if features[0].low > features[0].high:
        ends = zip(features, *_ends(observations), strict=True)
        features = tuple(_ranged(*each) for each in ends)
    widened = tuple(_widened(*each) for each in zip(task.actions, *_ends(actions), strict=True))
    return replace(task, features=features, actions=widened)


def _ends(values: np.ndarray) -> tuple[list[float], list[float]]:
    """As they are stored."""
    low, high = np.array([values.min(axis=0), values.max(axis=0)], np.float32).tolist()
    return low, high


def _ranged(feature: Feature, low: float, high: float) -> Feature:
    slack = 0.0 if high > low else max(abs(low), 1.0) / 2
    return replace(feature, low=low - slack, high=high + slack)


def _widened(action: Action, least: float, most: float) -> Action:
    if action.kind == "discrete" or action.low <= least <= most <= action.high:
        return action
    span = most - least or abs(most) or 1.0
    low, high = least - MARGIN * span, most + MARGIN * span
    # What was never reversed is not predicted in reverse.
    low, high = (
        (max(low, 0.0), high) if least >= 0 else (low, min(high, 0.0) if most <= 0 else high)
    )
    low, high = min(low, action.low), max(high, action.high)
    return replace(
        action,
        low=low,
        high=high,
        max_change=(high - low) * RATE,
        step=action.step or STEP * span,
        kind="rate" if low <= 0 <= high else "position",
    )
