"""A robot's settings, and the TOML file that may hold them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...drivers.catalog import parse_spec
from ...drivers.interface import Body
from ..link.address import parse_address
from ..link.keys import default_key_path
from ..policy.recipe import LEARNERS, Learner
from ..skill.file import SkillFile
from ..tasks.catalog import make_task, name_or_file
from ..tasks.declaration import Declaration, under
from ..tasks.task import Site, Task
from ..tasks.toml_file import known_keys, read_toml


@dataclass(frozen=True)
class Settings:
    skill: Path
    driver: str
    task: str | Path | None = None  # None: the skill's own, or the first that fits the robot
    learner: Learner | None = None  # None: the skill's own
    listen: str = "127.0.0.1"
    key: Path = field(default_factory=default_key_path)
    speed_cap: float | None = None  # m/s; None: walking pace on a real base, none in simulation
    stop_zone: bool = True  # of a robot with a laser
    max_distance: float = Site.max_distance
    max_stray: float = Site.max_stray
    centreline: Path | None = None
    autonomous: bool = False
    seconds: float | None = None  # the limits of an autonomous run that is given none
    laps: float | None = None
    lockstep: bool = False

    def task_for(self, body: Body) -> Task:
        site = Site(self.max_distance, self.max_stray, self.centreline)
        return make_task(self.task or taught_task(self.skill), body, site)


def taught_task(path: Path) -> str | Declaration | None:
    try:
        with SkillFile(path) as skill:
            return skill.origin
    except (OSError, ValueError):  # opening it in earnest will say why
        return None


def positive(value: Any) -> float:
    if type(value) not in (int, float) or not 0 < value < 1e9:
        raise ValueError(f"it must be a number above zero, not {value!r:.40}")
    return float(value)


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"it must be true or false, without quotes, not {value!r:.40}")
    return value


def _text(check: Callable[[str], object] = str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if not (isinstance(value, str) and value.strip()):
            raise ValueError(f"it must be text in quotes, not {value!r:.40}")
        check(value)
        return value

    return read


def _path(value: Any) -> Path:
    return Path(_text()(value)).expanduser()


def _learner(value: Any) -> str:
    if str(value).lower() not in LEARNERS:
        raise ValueError(f"it must be one of {', '.join(LEARNERS)}, not {value!r:.40}")
    return value.lower()


READERS: dict[str, Callable[[Any], Any]] = {
    "skill": _path,
    "driver": _text(parse_spec),
    "task": lambda value: name_or_file(_text()(value)),
    "learner": _learner,
    "listen": _text(parse_address),
    "key": _path,
    "speed_cap": positive,
    "stop_zone": _flag,
    "max_distance": positive,
    "max_stray": positive,
    "centreline": _path,
    "autonomous": _flag,
    "seconds": positive,
    "laps": positive,
}


def read_settings(path: Path) -> dict[str, Any]:
    """The settings that a file gives. Its paths count from its own folder."""
    settings: dict[str, Any] = {}
    table = read_toml(path)
    with under(path):
        for key, value in known_keys(table, READERS, "setting"):
            with under(key):
                found = READERS[key](value)
            settings[key] = path.parent / found if isinstance(found, Path) else found
    return settings
