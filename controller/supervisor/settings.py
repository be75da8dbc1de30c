"""A robot's settings, and the TOML file that may hold them."""

import difflib
import tomllib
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
from ..tasks.catalog import make_task, task_named
from ..tasks.task import Site, Task

MAX_BYTES = 65_536


@dataclass(frozen=True)
class Settings:
    skill: Path
    driver: str
    task: str | None = None  # None: the skill's own, or the first that fits the robot
    learner: Learner | None = None  # of a new skill
    listen: str = "127.0.0.1"
    key: Path = field(default_factory=default_key_path)
    speed_cap: float | None = None  # m/s; None: walking pace on a real base, none in simulation
    max_distance: float = Site.max_distance
    max_stray: float = Site.max_stray
    centreline: Path | None = None
    autonomous: bool = False
    seconds: float | None = None  # the limits of an autonomous run that is given none
    laps: float | None = None
    lockstep: bool = False

    def task_for(self, body: Body) -> Task:
        site = Site(self.max_distance, self.max_stray, self.centreline)
        return make_task(self.task or self._taught_task(), body, site)

    def _taught_task(self) -> str | None:
        try:
            with SkillFile(self.skill) as skill:
                return skill.task.name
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
    "task": _text(task_named),
    "learner": _learner,
    "listen": _text(parse_address),
    "key": _path,
    "speed_cap": positive,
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
    for written, value in _read_toml(path).items():
        key = written.lower().replace("-", "_")
        if key not in READERS:
            near = difflib.get_close_matches(key, READERS, 1)
            hint = f"did you mean {near[0]}?" if near else f"there are {', '.join(READERS)}"
            raise ValueError(f"{path}: there is no setting {written!r:.40}; {hint}")
        try:
            if key in settings:
                raise ValueError("it is given twice")
            found = READERS[key](value)
        except ValueError as error:
            raise ValueError(f"{path}: {written}: {error}") from None
        settings[key] = path.parent / found if isinstance(found, Path) else found
    return settings


def _read_toml(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"{path} is over {MAX_BYTES} bytes, too large for a settings file")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
