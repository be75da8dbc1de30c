"""Finding the key of a robot that a command is aimed at."""

from pathlib import Path

from ...controller.link.keys import default_key_path
from ..console.pairing import paired_key_path


def known_key(robot: str) -> Path:
    # The second is the key of a robot that runs on this same computer.
    for path in (paired_key_path(robot), default_key_path()):
        if path.exists():
            return path
    raise FileNotFoundError(
        f"not paired with {robot}; run `pacenote pair` on the robot, "
        f"then `pacenote pair {robot}` here"
    )
