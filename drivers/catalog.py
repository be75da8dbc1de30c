"""From a SPEC such as `rmp:/dev/ttyUSB0?model=200` to an open driver, loading no other."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from math import isfinite
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .ground import TICK
from .interface import Driver

Pause = Callable[[], float]


def _flag(text: str) -> bool:
    return bool(("0", "1", "false", "true", "no", "yes").index(text.lower()) % 2)


def _whole(text: str) -> int:
    if int(text) < 0:
        raise ValueError
    return int(text)


def _number(text: str) -> float:
    if not isfinite(float(text)):
        raise ValueError
    return float(text)


def _ports(text: str) -> list[int]:
    return [_whole(port) for port in text.split(",")]


def _file(text: str) -> Path:
    return Path(text).expanduser()


_EXPECTED = {_flag: "0 or 1", _whole: "a whole number", _number: "a number", _ports: "port numbers"}

# Each driver's form, and how to read its options. Real robots also take `sensors`.
DRIVERS: dict[str, tuple[str, dict[str, Callable[[str], Any]]]] = {
    "sim:racetrack": ("sim:racetrack", {"track": _file, "hard": _flag, "seed": _whole}),
    "sim:plane": ("sim:plane", {"seed": _whole}),
    "sim:corridor": ("sim:corridor", {"seed": _whole}),
    "sim:aibo": ("sim:aibo", {"seed": _whole}),
    "rmp": ("rmp:DEVICE?model=200", {"model": str, "turn_scale": _number, "gains": str}),
    "rmp-udp": ("rmp-udp:HOST[:PORT]", {"local_port": _whole, "balancing": _flag}),
    "aibo": ("aibo:HOST", {"ball": str, "ports": _ports}),
    "bridge": ("bridge:HOST:PORT or bridge:DEVICE", {"key": _file, "baud": _whole}),
}


def sleep_a_tick() -> float:
    time.sleep(TICK)
    return time.monotonic()


def open_driver(spec: str, pause: Pause = sleep_a_tick) -> Driver:
    """Open the body that `spec` names, without moving it; ValueError or OSError says why not.

    While it waits for a robot's first answer it calls `pause`, which lets a tick pass and returns
    the time.
    """
    name, address, options = parse_spec(spec)
    extra = options.pop("sensors", None)
    with ExitStack() as opened:
        driver = _open(name, address, options, pause)
        if extra is not None:
            from .bridge.added_sensors import AddedSensors

            opened.callback(driver.close)
            if parse_spec(extra)[0] != "bridge":
                raise ValueError(f"sensors={extra} must name a bridge, as in bridge:HOST:PORT")
            source = open_driver(extra, pause)
            opened.callback(source.close)
            driver = AddedSensors(driver, source)
        opened.pop_all()
    return driver


def parse_spec(spec: str) -> tuple[str, str, dict[str, Any]]:
    """The driver's name, the robot's address and the options, checked."""
    target, _, query = spec.strip().partition("?")
    name, _, address = target.partition(":")
    name = name.lower()
    if name == "sim":
        name, address = target.lower(), ""
    if name not in DRIVERS:
        forms = ", ".join(form for form, _ in DRIVERS.values())
        raise ValueError(f"unknown driver {target!r}; choose from {forms}")
    form, readers = DRIVERS[name]
    if not name.startswith("sim:"):
        readers = readers | {"sensors": str}
        if not address:
            raise ValueError(f"{name} needs the robot's address, as in {form}")
    options: dict[str, Any] = {}
    for pair in filter(None, query.split("&")):
        key, _, text = map(unquote, pair.partition("="))
        if key not in readers:
            raise ValueError(f"{name} has no option {key!r}; it has {', '.join(readers)}")
        if key in options or not text:
            raise ValueError(f"give option {key} of {name} exactly one value")
        try:
            options[key] = readers[key](text)
        except ValueError:
            expected = _EXPECTED.get(readers[key], "valid")
            raise ValueError(f"option {key} of {name} must be {expected}, not {text!r}") from None
    return name, unquote(address), options


def _open(name: str, address: str, options: dict[str, Any], pause: Pause) -> Driver:
    match name:
        case "sim:racetrack":
            return _racetrack(**options)
        case "sim:plane":
            from .sim.plane import Plane

            return Plane(**options)
        case "sim:corridor":
            from .sim.corridor import Corridor

            return Corridor(**options)
        case "sim:aibo":
            from .sim.aibo import AiboWorld

            return AiboWorld(**options)
        case "rmp":
            from .rmp.driver import Rmp as Robot
        case "rmp-udp":
            from .rmp_udp.driver import RmpUdp as Robot
        case "aibo":
            from .aibo.driver import Aibo as Robot
        case _:
            from .bridge.driver import Bridge as Robot
    return Robot(address, **options).open(pause)


def _racetrack(track: Path | None = None, hard: bool = False, seed: int = 0) -> Driver:
    from .sim.circuits import default_track
    from .sim.racetrack import HARD, STANDARD, Racetrack
    from .sim.track_file import read_track

    layout = read_track(track) if track else default_track()
    return Racetrack(layout, HARD if hard else STANDARD, seed)
