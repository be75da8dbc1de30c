"""A declared task's actions: what its author wrote, completed from the robot's actuators."""

import math
from dataclasses import replace

from ...drivers.interface import Actuator, Body
from .declaration import ActionEntry, Declaration, as_spelled, hint, under
from .spec import RATE, Action

STEP_SHARE = 0.05  # of an action's range
# What the mirror does to the channels whose meaning the drivers fix.
FLIPS = {"speed": False, "turn": True, "strafe": True}
LARGEST = 1e30  # ticks are recorded as float32


def declared_actions(declaration: Declaration, body: Body) -> tuple[Action, ...]:
    """In the robot's order, so that the order in the file does not matter."""
    actuators = {each.name: each for each in body.actuators}
    actions = []
    for entry in declaration.actions:
        entry = replace(entry, name=as_spelled(entry.name, actuators))
        with under(f"actions.{entry.name}"):
            if any(each.name == entry.name for each in actions):
                raise ValueError("it is given twice")
            actions.append(_action(entry, actuators, declaration.mirror))
    order = [*actuators, *sorted(each.name for each in actions)]
    return tuple(sorted(actions, key=lambda each: order.index(each.name)))


def flips(given: bool | None, channel: str, mirror: bool) -> bool:
    """A wrong guess would teach the opposite of every lesson, so none is made."""
    if given is None and mirror and channel not in FLIPS:
        raise ValueError("with mirror on, say whether it changes sign: flips = true or false")
    return FLIPS.get(channel, False) if given is None else given


def check_unit(given: str | None, unit: str) -> None:
    if given not in (None, unit):
        raise ValueError(f"unit is {given!r:.40}, but the robot's is {unit!r}; none is converted")


def check_range(low: float, high: float) -> None:
    if not math.isfinite(high - low):
        raise ValueError("give low and high; the robot states no range for it")
    if not -LARGEST < low < high < LARGEST:
        raise ValueError(f"low must be under high, and both within {LARGEST:g}")


def _action(entry: ActionEntry, actuators: dict[str, Actuator], mirror: bool) -> Action:
    actuator = _actuator(entry, actuators)
    check_unit(entry.unit, actuator.unit)
    low, high = (0.0, len(entry.labels) - 1.0) if entry.labels else (actuator.low, actuator.high)
    if entry.labels:
        if actuator.kind != "discrete" or len(set(entry.labels)) < max(len(entry.labels), 2):
            raise ValueError("labels are for a discrete action: two or more, all different")
        if entry.low not in (None, low) or entry.high not in (None, high):
            raise ValueError("labels set the range, so leave out low and high")
    low, high = _given(entry.low, low), _given(entry.high, high)
    check_range(low, high)
    if low < actuator.low or high > actuator.high:
        limits = f"{actuator.low:g} to {actuator.high:g}"
        raise ValueError(f"low and high, {low:g} to {high:g}, go beyond the robot's {limits}")
    if actuator.kind == "rate" and not low <= 0 <= high:
        raise ValueError("low and high must include 0, or the robot could not stop")
    max_change = min(_given(entry.max_change, (high - low) * RATE), actuator.max_change)
    step = _given(entry.step, STEP_SHARE * (high - low))
    if not (max_change > 0 and 0 < step <= high - low):
        raise ValueError("max_change and step must be above 0, and step within the range")
    mirrored = flips(entry.flips, entry.name, mirror)
    if mirror and mirrored and low != -high:
        raise ValueError("it flips in the mirror, so low must be minus high")
    limits = low, high, max_change, step
    return Action(
        entry.name, actuator.unit, *limits, actuator.kind, mirrored, entry.labels, entry.internal
    )


def _actuator(entry: ActionEntry, actuators: dict[str, Actuator]) -> Actuator:
    if entry.internal == (entry.name in actuators):
        raise ValueError(
            "it is internal, so it needs a name that no actuator has"
            if entry.internal
            else f"the robot has no such actuator; {hint(entry.name, actuators)}"
        )
    if not entry.internal:
        return actuators[entry.name]
    if not entry.labels and not _given(entry.low, 1) <= 0 <= _given(entry.high, -1):
        raise ValueError("internal state starts at 0: give labels, or a low and high around 0")
    kind = "discrete" if entry.labels else "position"
    return Actuator(entry.name, entry.unit or "", -math.inf, math.inf, math.inf, kind)


def _given(value: float | None, default: float) -> float:
    return default if value is None else value
