"""Samples from a table of raw sensors, for a task that came from a file."""

import math
import re
from dataclasses import replace

import numpy as np

from ...controller.tasks.declaration import Declaration, under
from ...controller.tasks.declared import DeclaredTask
from ...controller.tasks.spec import PERIOD, Feature
from ...drivers.interface import Actuator, Body, Sensor
from .choice import ACTION, is_export, key
from .columns import Columns
from .raw import observed_ticks, sensors_read
from .samples import Samples
from .tabular import read_tabular


def task_on_columns(declaration: Declaration, columns: Columns) -> DeclaredTask:
    """On a body with the sensors that the task reads, in the table's order, and its actions."""
    units = {each.source or each.name: each.unit or "" for each in declaration.inputs}
    names = [*sensors_read(declaration), *(declaration.pose or ())]
    keys, places, sensors = [*map(key, columns.names)], {}, []
    for name in dict.fromkeys(names):
        found = [c for c, k in enumerate(keys) if re.fullmatch(rf"{re.escape(key(name))} \d+", k)]
        found = [keys.index(key(name))] if key(name) in keys else found
        if not found:
            raise ValueError(f"{columns.path} has no column {name}, or {name}_1, for the task")
        places[name] = found[0]
        sensors.append(Sensor(name, units.get(name, ""), PERIOD, len(found), gaps=True))
    actuators = []
    for each in declaration.actions:
        if not each.internal:
            rests = (each.low or 0.0) <= 0 <= (each.high or 0.0)
            kind = "discrete" if each.labels else "rate" if rests else "position"
            limits = -math.inf, math.inf, math.inf
            actuators.append(Actuator(each.name, each.unit or "", *limits, kind))
    body = Body("log", tuple(sorted(sensors, key=lambda s: places[s.name])), tuple(actuators))
    with under(f"the task {declaration.name}"):
        loose = DeclaredTask(declaration, body).spec.actions
    limited = (Actuator(a.name, a.unit, a.low, a.high, a.max_change, a.kind) for a in loose)
    names = [each.name for each in actuators]
    return DeclaredTask(
        declaration, replace(body, actuators=tuple(a for a in limited if a.name in names))
    )


def read_raw_table(
    columns: Columns, task: DeclaredTask, observe: str | None, act: str | None
) -> Samples | None:
    """None unless the table names every sensor that the task reads."""
    if is_export(columns) and any(each.kind != "sensor" for each in task.declaration.inputs):
        return None
    keys = {*map(key, columns.names)}
    # A lone column named like an action is that action, not the sensor that measures it.
    keys -= {key(each.name) for each in task.spec.actions if key(ACTION + each.name) not in keys}
    channels = {each: _channels(each, keys) for each in task.body.sensors}
    present = {each: names for each, names in channels.items() if {*map(key, names)} <= keys}
    if not {*sensors_read(task.declaration)} <= {each.name for each in present}:
        return None
    features = [
        Feature(name, "", -math.inf, math.inf) for each in present.values() for name in each
    ]
    read = sensors_read(task.declaration)
    optional = {n for s, names in present.items() if s.gaps or s.name not in read for n in names}
    raw = read_tabular(
        columns, replace(task.spec, features=tuple(features)), observe, act, optional
    )
    sensors = np.full((len(raw.ticks), task.body.width), np.nan, np.float32)
    start = 0
    for sensor in present:
        values = raw.ticks["observation"][:, start : (start := start + sensor.size)]
        values = sensor.laser.returns(values) if sensor.laser else values
        sensors[:, task.body.slots[sensor.name]] = np.where(np.isfinite(values), values, np.nan)
    with under(columns.path):
        ticks = observed_ticks(task, raw.ticks["t"], sensors, raw.ticks["asked"])
    return replace(raw, task=task.spec, ticks=ticks, sensors=sensors, declared=task)


def _channels(sensor: Sensor, keys: set[str]) -> list[str]:
    if sensor.size == 1:
        return [sensor.name]
    first = 0 if key(f"{sensor.name}_0") in keys else 1
    return [f"{sensor.name}_{first + i}" for i in range(sensor.size)]
