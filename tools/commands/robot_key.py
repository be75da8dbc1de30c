"""Finding the key of a robot that a command is aimed at."""

import argparse
from pathlib import Path

from ...controller.link.keys import default_key_path
from ..console.pairing import paired_key_path


def add_key(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--key", type=Path, metavar="FILE", help="default: from `pacenote pair`")


def key_for(robot: str, given: Path | None) -> Path:
    if given:
        return given
    # The second is the key of a robot that runs on this same computer.
    for path in (paired_key_path(robot), default_key_path()):
        if path.exists():
            return path
    raise FileNotFoundError(
        f"not paired with {robot}; run `pacenote pair` on the robot, "
        f"then `pacenote pair {robot}` here"
    )
