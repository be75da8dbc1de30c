"""`pacenote robot` with a task unlike the racetrack: no wheels, and a head's path."""

import sys
from dataclasses import replace

import numpy as np

from pacenote.controller.tasks.catalog import TASKS
from pacenote.controller.tasks.spec import Feature, TaskSpec
from pacenote.controller.tasks.task import Task
from pacenote.tools.cli import main


class Puppet(Task):
    def __init__(self, body, *others):
        super().__init__(body, *others)
        actions = [self.action(each.name, 0.05) for each in body.actuators if each.kind != "rate"]
        actions[-1] = replace(actions[-1], kind="discrete")
        self.spec = TaskSpec("puppet", (Feature("first", "rad", -2.0, 2.0),), tuple(actions))

    def observe(self, sensors):
        return np.array(sensors[:1])

    def pose(self, sensors):
        return [sensors[1], sensors[0], 0.0]


if __name__ == "__main__":
    TASKS["puppet"] = Puppet
    main(["robot", "--task=puppet", "--driver=sim:aibo", "--listen=127.0.0.1:0", *sys.argv[1:]])
