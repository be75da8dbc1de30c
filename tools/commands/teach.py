"""Open the console in a browser: drive a robot, watch it practise and coach it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..console.server import serve
from .robot_key import known_key


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("robot", metavar="ROBOT", help="HOST[:PORT]")
    parser.add_argument("--key", type=Path, metavar="FILE", help="default: from `pacenote pair`")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: Namespace) -> None:
    robot = arguments.robot
    serve(robot, arguments.key or known_key(robot), browser=not arguments.no_browser)
