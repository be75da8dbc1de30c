"""Open the console in a browser: drive a robot, watch it practise and coach it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...controller.link.keys import default_key_path
from ..console.pairing import paired_key_path
from ..console.server import serve


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("robot", metavar="ROBOT", help="HOST[:PORT]")
    parser.add_argument("--key", type=Path, metavar="FILE", help="default: from `pacenote pair`")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: Namespace) -> None:
    robot = arguments.robot
    serve(robot, arguments.key or _known_key(robot), browser=not arguments.no_browser)


def _known_key(robot: str) -> Path:
    # The second is the key of a robot that runs on this same computer.
    for path in (paired_key_path(robot), default_key_path()):
        if path.exists():
            return path
    raise FileNotFoundError(
        f"not paired with {robot}; run `pacenote pair` on the robot, "
        f"then `pacenote pair {robot}` here"
    )
