"""Grollman and Jenkins's six tasks for the Aibo.

As in their paper, a task that uses the camera is given every blob, whether it matters or not.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...drivers.interface import Body, Vector
from .driving import REACTION
from .spec import Action, Feature, TaskSpec
from .task import Site, Task

WALK = ("speed", "strafe", "turn")
NECK = ("head_tilt", "head_pan", "head_nod")
TAIL = ("tail_tilt", "tail_pan")
JOINTS = (*NECK, *TAIL, "mouth")
BLOBS = ("ball", "goal")

STEPS = {"speed": 0.02, "strafe": 0.02, "turn": 0.2}
JOINT_STEP = 0.1  # rad
UNSEEN_SIZE = -0.5  # well apart from a far blob's, so that no plane is fitted across the two
HALF_VIEW = np.array([0.48, 0.38])  # rad, across and up

# Under the chin the ball cannot be seen, so `acquire` has to remember that it has it.
TRAPPING = Action("trapping", "", 0, 1, 1, 1, "discrete", labels=("no", "yes"), internal=True)


class AiboTask(Task):
    """The robot has no odometry, so its path is where its head points, and its scan the blobs."""

    def __init__(
        self,
        body: Body,
        site: Site,
        name: str,
        inputs: Sequence[str],
        outputs: Sequence[str],
        state: Sequence[Action] = (),
    ) -> None:
        super().__init__(body, site)
        self.require(name, *dict.fromkeys([*inputs, *NECK, *BLOBS]))
        features = [each for sensor in inputs for each in self._features(sensor)]
        features += [Feature(each.name, each.unit, each.low, each.high) for each in state]
        actions = [self.action(each, STEPS.get(each, JOINT_STEP)) for each in outputs]
        self.spec = TaskSpec(name, tuple(features), (*actions, *state), reaction=REACTION)
        self._unseen = np.array([UNSEEN_SIZE * each.name.endswith("size") for each in features])
        self._state = slice(len(actions), None)
        self._inputs, self._neck, self._blobs = map(self._columns, (inputs, NECK, BLOBS))

    def observe(self, sensors: Vector) -> Vector:
        observation = np.append(sensors[self._inputs], self.previous[self._state])
        return np.where(np.isnan(observation), self._unseen, observation)

    def pose(self, sensors: Vector) -> list[float]:
        tilt, pan, nod = sensors[self._neck].tolist()
        return [-pan, tilt + nod, 0.0]

    def scan(self, sensors: Vector) -> Vector:
        centres = sensors[self._blobs].reshape(-1, 3)[:, :2]
        return centres[np.isfinite(centres[:, 0])] * HALF_VIEW * [-1, 1]

    def scenery(self, world: dict[str, Vector]) -> dict[str, Vector]:
        return {}

    def _columns(self, sensors: Sequence[str]) -> np.ndarray:
        return np.r_[tuple(self.body.slots[name] for name in sensors)]

    def _features(self, name: str) -> list[Feature]:
        sensor = next(each for each in self.body.sensors if each.name == name)
        if name in BLOBS:
            parts = ("x", sensor.low), ("y", sensor.low), ("size", UNSEEN_SIZE)
            return [
                Feature(f"{name} {part}", sensor.unit, low, sensor.high, None)
                for part, low in parts
            ]
        return [Feature(name, sensor.unit, sensor.low, sensor.high, None)]


_CHANNELS = {
    "head-tail": ((*JOINTS, "chest"), (*WALK, *NECK, "mouth")),  # a hand moves the tail
    "ball-track": ((*BLOBS, "head_tilt", "head_pan"), ("head_tilt", "head_pan")),
    "ball-approach": ((*BLOBS, *NECK), (*WALK, *NECK)),
    "trap": (("chest", "head_tilt", "mouth"), ("head_tilt", "head_nod", "mouth", "tail_pan")),
    "acquire": ((*BLOBS, *NECK), (*WALK, *NECK)),
    "goal-charge": ((*BLOBS, *JOINTS, "chest"), (*WALK, *JOINTS)),
}
AIBO_TASKS: dict[str, partial[AiboTask]] = {
    name: partial(
        AiboTask, name=name, inputs=inputs, outputs=outputs, state=[TRAPPING] * (name == "acquire")
    )
    for name, (inputs, outputs) in _CHANNELS.items()
}
