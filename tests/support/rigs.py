"""Each driver with its emulator or simulator, ticked by hand."""

from contextlib import contextmanager

import numpy as np

from pacenote.drivers.aibo.emulator import AiboEmulator
from pacenote.drivers.bridge.emulator import BridgeEmulator
from pacenote.drivers.catalog import open_driver
from pacenote.drivers.rmp.emulator import RmpEmulator
from pacenote.drivers.rmp_udp.emulator import RmpUdpEmulator

EMULATORS = {
    "rmp": RmpEmulator,
    "rmp-udp": RmpUdpEmulator,
    "aibo": AiboEmulator,
    "bridge": BridgeEmulator,
    "bridge-serial": lambda: BridgeEmulator(serial=True),
}
SIMULATORS = ["sim:racetrack", "sim:plane", "sim:aibo"]


class Rig:
    def __init__(self, driver, emulator=None):
        self.driver, self.emulator = driver, emulator
        self.world = emulator.world if emulator else driver
        self.now = 0.0
        self.faults, self.poses = [], []

    def tick(self, **asked):
        self.now = self.emulator.step() if self.emulator else self.now + 1 / 30
        self.reading = self.driver.sense(self.now)
        self.faults.append(self.reading.fault)
        if "pose" in self.driver.body.slots:
            self.poses.append(self["pose"].copy())
        actuators = self.driver.body.actuators
        values = [min(max(asked.get(a.name, 0.0), a.low), a.high) for a in actuators]
        self.driver.command(np.array(values), self.now)

    def run(self, seconds, **asked):
        """Returns the faults named meanwhile."""
        start = len(self.faults)
        for _ in range(round(seconds * 30)):
            self.tick(**asked)
        return set(self.faults[start:]) - {None}

    def __getitem__(self, sensor):
        values = self.reading.values[self.driver.body.slots[sensor]]
        return values if len(values) > 1 else values[0]


@contextmanager
def rig_for(robot, options=""):
    """A rig at rest and ready, from a name in EMULATORS or SIMULATORS, or from an emulator."""
    if robot in SIMULATORS:
        rig = Rig(open_driver(robot))
        rig.run(0.5)
        yield rig
        return
    with EMULATORS[robot]() if robot in EMULATORS else robot as emulator:
        rig = Rig(emulator.open(options), emulator)
        try:
            rig.run(0.5)
            yield rig
        finally:
            rig.driver.close()
