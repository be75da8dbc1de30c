"""The task that a declaration describes, on one robot."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np

from ...drivers.interface import Body, Vector
from ..advice.operators import (
    CREDIT,
    DRIVING_OPERATORS,
    GOAL,
    MAX_NAME,
    WAS_THE_GOAL,
    Operator,
    Operators,
    is_fit_name,
)
from .actions import declared_actions
from .declaration import Declaration, InputEntry, under
from .inputs import Facts, Inputs, no_such_sensor
from .lane import seen_points
from .locator import Locator
from .positioning import FEATURES as GOAL_FEATURES
from .positioning import held_on, stands_still, would_rest_on
from .spec import RATE, Feature, TaskSpec
from .task import Lines, Site, Task

MAX_FEATURES = 512
MAX_ACTIONS = 64
MAX_OPERATORS = 50
MAX_REACTION = 2.0  # s
BLOCK = 4096  # rows at a time, so that working memory does not grow with a log
_UNSET = np.full((1, 3), np.nan)


class DeclaredTask(Task):
    """ValueError names the key of the declaration that is wrong, or that this robot cannot meet."""

    blindness = "an input has no value"

    def __init__(self, declaration: Declaration, body: Body, site: Site | None = None) -> None:
        site = site or Site()
        super().__init__(body, site)
        _check_outline(declaration)
        self.declaration = declaration
        actions = declared_actions(declaration, body)
        self._readers, features = [], []
        makers = Inputs(body, actions, declaration.mirror)
        for entry in (*declaration.inputs, *_state_inputs(declaration)):
            with under(f"inputs.{entry.name}"):
                made, read = makers.make(entry)
                if len(features := features + made) > MAX_FEATURES:
                    raise ValueError(f"a task has at most {MAX_FEATURES} features")
            self._readers.append(read)
        spec = TaskSpec(
            declaration.name,
            _paired(features),
            actions,
            mirror=declaration.mirror,
            reaction=declaration.reaction,
        )
        self.spec = replace(spec, operators=_operators(spec, declaration.operators))
        if any(entry.kind == "goal" for entry in declaration.inputs):
            self.locator = Locator(body, ("goal",), site.max_distance)
        with under("pose"):
            self._pose_columns = self._find_pose()
        driven = {each.name for each in actions if each.kind == "rate"} & body.slots.keys()
        self._speeds = [body.slots[name].start for name in ("speed", "turn") if name in driven]
        self._drives = len(self._speeds) == 2

    def observe_rows(
        self, sensors: Vector, previous: Vector | None = None, poses: Vector | None = None
    ) -> Vector:
        """An observation for each row of sensors; all NaN where the task is blind.

        `previous` holds the action applied before each row, and is zero by default. A task with a
        goal finds it in three more columns after the sensors, in the frame of `poses`.
        """
        if previous is None:
            previous = np.zeros((len(sensors), len(self.spec.actions)))
        if poses is None:
            poses = self.pose_rows(sensors)
        goals = sensors[:, self.body.width :]
        if self.locator and goals.shape[1] != 3:
            raise ValueError("no goal was recorded")
        observations = np.empty((len(sensors), len(self.spec.features)))
        for start in range(0, len(sensors), BLOCK):
            rows = slice(start, start + BLOCK)
            parts = (np.asarray(each[rows], float) for each in (sensors, previous, poses, goals))
            observations[rows] = self._read(Facts(*parts))
        observations[~np.isfinite(observations).all(axis=1)] = np.nan
        return observations

    def pose_rows(self, sensors: Vector) -> Vector:
        """The x, y and heading to draw for each row."""
        poses = np.zeros((len(sensors), 3))
        poses[:, : len(self._pose_columns)] = sensors[:, self._pose_columns]
        return np.nan_to_num(poses, copy=False)

    def observe(self, sensors: Vector) -> Vector | None:
        pose = goal = _UNSET
        if self.locator:
            pose, goal = np.array([self.locator.pose.values]), np.array([self.locator.record])
        previous = np.array([self.previous or [0.0] * len(self.spec.actions)])
        observation = self._read(Facts(sensors[None], previous, pose, goal))[0]
        return observation if np.isfinite(observation.sum()) else None

    def pose(self, sensors: Vector) -> list[float]:
        if self.locator:
            return super().pose(sensors)
        values = [0.0 if math.isnan(x) else x for x in sensors[self._pose_columns].tolist()]
        return values + [0.0] * (3 - len(values))

    def scan(self, sensors: Vector) -> Vector:
        if (borders := self.body.slots.get("borders")) and not len(sensors[borders]) % 2:
            return seen_points(sensors[borders])
        return super().scan(sensors)

    def scenery(self, world: Lines) -> Lines:
        """The world belongs in the picture only if the path drawn is the robot's own."""
        own = self.body.slots.get("pose")
        on_the_ground = own and list(self._pose_columns) == list(range(own.start, own.stop))
        return super().scenery(world) if self.locator or on_the_ground else {}

    def laps(self, sensors: Vector) -> float | None:
        progress = self.body.slots.get("progress")
        return float(sensors[progress.start]) if progress else None

    def is_stuck(self, sensors: Vector) -> bool:
        if self.declaration.may_wait or not self._drives:
            return False
        return stands_still(*sensors[self._speeds].tolist())

    def permitted(self, action: list[float]) -> list[float]:
        return held_on(self.locator and self.locator.goal, self.spec, action)

    def has_arrived(self, sensors: Vector) -> bool:
        return would_rest_on(self.locator and self.locator.goal, self.body, sensors)

    def _read(self, facts: Facts) -> Vector:
        return np.concatenate([read(facts) for read in self._readers], axis=1)

    def _find_pose(self) -> list[int]:
        slots, names = self.body.slots, self.declaration.pose
        if self.locator and names not in (None, ("pose",)):
            raise ValueError("a task with a goal draws where the robot is; leave this key out")
        if names is None:
            slot = slots.get("pose", slice(0, min(self.body.width, 2)))
            return list(range(slot.start, slot.stop))[:3]
        for name in set(names) - slots.keys():
            raise no_such_sensor(name, self.body)
        columns = [i for name in names for i in range(slots[name].start, slots[name].stop)]
        if len(columns) not in (2, 3):
            raise ValueError("its sensors must hold x and y, and may hold a heading")
        return columns


def _check_outline(declaration: Declaration) -> None:
    for key, most in ("actions", MAX_ACTIONS), ("inputs", MAX_FEATURES):
        if not 0 < len(getattr(declaration, key)) <= most:
            raise ValueError(f"{key}: a task needs 1 to {most} tables such as [{key}.speed]")
    if len(declaration.operators) > MAX_OPERATORS:
        raise ValueError(f"operators: a task has at most {MAX_OPERATORS}")
    names = {
        "name": [declaration.name],
        "inputs": [each.name for each in declaration.inputs],
        "actions": [each.name for each in declaration.actions],
        "labels": [label for each in declaration.actions for label in each.labels],
    }
    for key, name in [(kind, each) for kind in names for each in names[kind]]:
        if not is_fit_name(name):
            raise ValueError(f"{key}: {name!r:.40} is not 1 to {MAX_NAME} printable characters")
    if declaration.rate is not None and not 0.01 <= declaration.rate <= RATE:
        raise ValueError(f"rate must be from 0.01 to {RATE} a second; the robot ticks at {RATE}")
    if not 0 <= declaration.reaction <= MAX_REACTION:
        raise ValueError(f"reaction must be from 0 to {MAX_REACTION:g} seconds")


def _state_inputs(declaration: Declaration) -> list[InputEntry]:
    """Internal state that nothing read would be pointless, so it is an input by itself."""
    read = {each.source or each.name for each in declaration.inputs if each.kind == "action"}
    unread = {each.name for each in declaration.actions if each.internal} - read
    return [InputEntry(name, "action") for name in sorted(unread)]


def _paired(features: list[Feature]) -> tuple[Feature, ...]:
    """The features, once sure that each has its own name and that twins name each other."""
    name, count = Counter(each.name for each in features).most_common(1)[0]
    if count > 1:
        raise ValueError(f"inputs: two of them give a feature named {name!r}")
    named = {each.name: each for each in features}
    for each in features:
        twin = named.get(each.twin)
        if each.twin and not (twin and (twin.twin, twin.flips) == (each.name, each.flips)):
            raise ValueError(f"inputs.{each.name}: twin must name an input whose twin is this one")
    return tuple(features)


def _operators(spec: TaskSpec, declared: tuple[Operator, ...]) -> tuple[Operator, ...]:
    names = [each.name for each in Operators(spec.steps)]
    if len(set(names)) < 3 * len(spec.steps) + 1 or {CREDIT, GOAL} & spec.steps.keys():
        raise ValueError("actions: their names clash with those of the baseline operators")
    drives = {"speed", "turn"} <= spec.steps.keys()
    ready = [each for each in DRIVING_OPERATORS if drives and each.name not in names]
    if {each.name for each in GOAL_FEATURES} <= {each.name for each in spec.features}:
        ready.append(WAS_THE_GOAL)
    known = Operators(spec.steps, ready)
    for each in declared:
        with under(f"operators.{each.name}"):
            known = known.including(each)
    return tuple({each.name: each for each in (*ready, *declared)}.values())
