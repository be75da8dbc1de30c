"""Samples from a bag: its robot as a body, and its messages as that body's ticks."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...controller.tasks.declaration import ActionEntry, Declaration, InputEntry, under
from ...controller.tasks.declared import DeclaredTask
from ...drivers.ground import MAX_SPEED, MAX_TURN
from ...drivers.interface import Body, Laser, Vector
from ...drivers.laser_base import laser_body
from .alignment import newest, period, spread, ticks_per_command
from .bag import MAX_VALUES, Bag, read_bag
from .raw import observed_ticks, sensors_read
from .samples import Samples, nothing_left, sift
from .scans import beam_rows, facing, facing_as, laser_of
from .topics import COMMANDS, LASER, ODOMETRY

SECTOR = 30.0  # degrees, about, in the default task
LEAST_RANGE = 0.1  # m/s or rad/s, of an action that the log never used

_COLUMNS = {"speed": slice(0, 1), "turn": slice(1, 2), "pose": slice(2, 5)}


def read_bag_samples(
    path: Path,
    task: DeclaredTask | Declaration | None,
    observe: str | None,
    act: str | None,
    hold: float,
) -> Samples:
    bag = read_bag(path, observe, act)
    commands = np.array(bag.streams[COMMANDS].values)
    end = max(stream.times[-1] for stream in bag.streams.values())
    first, counts, unheld = ticks_per_command(bag.streams[COMMANDS].times, hold, end)
    with under(path):
        body = task.body if isinstance(task, DeclaredTask) else _body(bag)
        if counts.sum() * body.width > MAX_VALUES:
            raise ValueError(
                f"its ticks are past the limit of {4 * MAX_VALUES / 1e9:g} GB; split it"
            )
        sources = _sensor_sources(bag, body, isinstance(task, DeclaredTask))

    times, index = spread(first, counts)
    asked, sideways = commands[index, :2], commands[index, 2]
    possible = np.abs(asked) <= (MAX_SPEED, MAX_TURN)
    faults = {"with an impossible command": ~(possible[:, 0] & possible[:, 1])}
    latest = {}
    for role in sorted(bag.streams.keys() - {COMMANDS}):
        stream = bag.streams[role]
        latest[role], faults[f"with no recent {stream.topic}"] = newest(stream.times, times)
    if ODOMETRY in latest:
        sound = np.isfinite(np.sum(bag.streams[ODOMETRY].values, axis=1))
        faults["with impossible odometry"] = ~sound[latest[ODOMETRY]]
    # Learning the wait would teach the robot to sit still. Later stops are kept.
    faults["before the robot set off"] = ~np.logical_or.accumulate(asked.any(axis=1))
    kept, left_out = sift(len(times), dict(sorted(faults.items())))
    if unheld:
        left_out[f"more than {hold:g} s after a command"] = unheld
    if not kept.any():
        raise nothing_left(path, left_out)

    sensors = np.full((np.count_nonzero(kept), body.width), np.nan, np.float32)
    for name, (role, rows) in sources.items():
        sensors[:, body.slots[name]] = rows[latest[role][kept]]
    asked = asked[kept]
    with under(path):
        if not isinstance(task, DeclaredTask):
            task = DeclaredTask(_pinned(task or _usual_task(body), asked), body)
        if lacking := [name for name in sensors_read(task.declaration) if name not in sources]:
            raise ValueError(f"it has nothing for the task's {', '.join(lacking)}")
        ticks = observed_ticks(task, times[kept], sensors, asked[:, _action_columns(task)])

    notes = [f"aligned at 30 Hz by time of arrival; a command holds for up to {hold:g} s"]
    if LASER in bag.streams and bag.mount is None:
        notes.append("no transform places the laser: it faces ahead, or as the skill's own does")
    if LASER in bag.streams and bag.mount is not None:
        (yaw, sense), (x, y) = facing(bag.mount), bag.mount[:2, 3]
        hanging = ", upside down" if sense < 0 else ""
        notes.append(f"the laser is at x {x:.3f} m, y {y:.3f} m, yaw {yaw:.4f} rad{hanging}")
    if sideways[kept].any():
        notes.append("sideways commands (linear.y) are not learned")
    used = {
        "observed": [each.topic for role, each in bag.streams.items() if role != COMMANDS],
        "acted": [bag.streams[COMMANDS].topic],
        "unused": bag.unused,
    }
    return Samples(task.spec, ticks, sensors, used, left_out, notes, task)


def _body(bag: Bag) -> Body:
    """The ROS 2 node's, less what the bag lacks. The task, not the body, limits the actions."""
    periods = {role: period(stream.times) for role, stream in bag.streams.items()}
    laser, beams = Laser(0.0, 1.0, 1.0, 1.0), 1
    if LASER in bag.streams:
        laser, beams = laser_of(bag.streams[LASER].values, bag.mount)
    pace = periods.get(ODOMETRY, 1.0), periods.get(LASER, 1.0)
    body = laser_body("ros2", laser, beams, MAX_SPEED, MAX_TURN, *pace)
    present = [each for each in body.sensors if (LASER if each.laser else ODOMETRY) in bag.streams]
    return replace(body, sensors=tuple(present))


def _sensor_sources(bag: Bag, body: Body, is_known: bool) -> dict[str, tuple[str, np.ndarray]]:
    """For each sensor that the bag can fill: its stream, and a row for each message."""
    sources = {}
    if ODOMETRY in bag.streams:
        odometry = np.array(bag.streams[ODOMETRY].values)
        # From where it began, since float32 would blur a map's large coordinates.
        odometry[:, 2:4] -= odometry[np.isfinite(odometry).all(axis=1).argmax(), 2:4]
        sources = {name: (ODOMETRY, odometry[:, at]) for name, at in _COLUMNS.items()}
    if LASER in bag.streams and body.lasers:
        (sensor, _), scans = body.lasers[0], bag.streams[LASER].values
        if len(body.lasers) > 1:
            raise ValueError("the skill's robot has several lasers, and a bag gives only one")
        guess = is_known and bag.mount is None
        yaw, sense = facing_as(sensor, scans[0]) if guess else facing(bag.mount)
        sources[sensor.name] = LASER, beam_rows(scans, yaw, sense, sensor)
    return {name: source for name, source in sources.items() if name in body.slots}


def _usual_task(body: Body) -> Declaration:
    """Measured speeds mostly echo the command, so they are inputs only when there is no laser."""
    inputs = InputEntry("speed"), InputEntry("turn")
    for sensor, laser in body.lasers:
        right, left = np.sort(np.degrees(laser.angles(sensor.size)[[0, -1]])).tolist()
        turns = 360 * round((right + left) / 720)
        right, left = round(right - turns, 2), round(left - turns, 2)
        if left - right > 360 - SECTOR / 2:
            right, left = -180 - SECTOR / 2, 180 - SECTOR / 2  # so that one looks straight ahead
        count = min(max(math.ceil((left - right) / SECTOR), 9), max(sensor.size // 2, 1))
        inputs = (InputEntry("range", "sectors", degrees=(right, left), count=count),)
    return Declaration("bag", inputs, (ActionEntry("speed"), ActionEntry("turn")))


def _pinned(declaration: Declaration, asked: Vector) -> Declaration:
    """Where a task gives no range, the robot is trusted with what it did in the log."""
    actions = []
    for entry in declaration.actions:
        if entry.name in ("speed", "turn"):
            values = asked[:, int(entry.name == "turn")]
            low, high = min(float(values.min()), 0.0), max(float(values.max()), LEAST_RANGE)
            if entry.name == "turn":
                high = -entry.low if entry.low is not None else max(-low, high)
                low = -high if entry.high is None else -entry.high
            low, high = (
                a if a is not None else b for a, b in ((entry.low, low), (entry.high, high))
            )
            entry = replace(entry, low=low, high=high)
        actions.append(entry)
    return replace(declaration, actions=tuple(actions))


def _action_columns(task: DeclaredTask) -> list[int]:
    if others := [each.name for each in task.spec.actions if each.name not in ("speed", "turn")]:
        raise ValueError(f"it commands speed and turn, but not the task's {', '.join(others)}")
    return [int(each.name == "turn") for each in task.spec.actions]
