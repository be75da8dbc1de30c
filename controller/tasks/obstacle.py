"""Drive past one obstacle and carry on as before. Either side will do."""

import math

import numpy as np

from ...drivers.interface import Body, Vector
from .driving import REACTION
from .spec import Feature, TaskSpec
from .task import Site, Task

REACH = 5.0  # m


class ObstacleTask(Task):
    """The `obstacle` sensor gives its centre, ahead and to the left. The way on is along x."""

    def __init__(self, body: Body, site: Site) -> None:
        super().__init__(body, site)
        self.require("obstacle", "obstacle", "pose")
        features = (
            Feature("obstacle ahead", "m", -REACH, REACH, None),
            Feature("obstacle left", "m", -REACH, REACH, None),
            Feature("heading", "rad", -math.pi, math.pi, None),
        )
        actions = self.action("speed", step=0.1), self.action("turn", step=0.2)
        self.spec = TaskSpec("obstacle", features, actions, reaction=REACTION)

    def observe(self, sensors: Vector) -> Vector:
        return np.array([*sensors[self.body.slots["obstacle"]], self.pose(sensors)[2]])
