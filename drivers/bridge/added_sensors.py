"""Sensors from another process, such as border points or a pose fix, beside any base."""

import numpy as np

from ..interface import Body, Driver, Reading, Vector


class AddedSensors(Driver):
    def __init__(self, base: Driver, source: Driver) -> None:
        if source.body.actuators:
            raise ValueError(f"{source.body.name} adds sensors, so it must declare no actuators")
        if shared := sorted(base.body.slots.keys() & source.body.slots.keys()):
            raise ValueError(f"{base.body.name} and {source.body.name} both have {shared[0]}")
        self.base, self.source = base, source
        sensors = base.body.sensors + source.body.sensors
        self.body = Body(base.body.name, sensors, base.body.actuators)

    def sense(self, now: float) -> Reading:
        base, added = self.base.sense(now), self.source.sense(now)
        fault = base.fault
        if added.fault:
            self.base.halt()
            fault = f"sensors from {self.source.body.name}: {added.fault}"
        return Reading(
            np.concatenate((base.values, added.values)),
            base.stamps + added.stamps,
            fault,
            base.battery,
            base.epoch,
            base.button or added.button,
        )

    def command(self, values: Vector, now: float) -> None:
        self.base.command(values, now)

    def halt(self) -> None:
        self.base.halt()

    def close(self) -> None:
        self.base.close()
        self.source.close()
