"""Copy a robot's skill, or bring a copy up to date. What was taught to the copy stays in it."""

import argparse
from pathlib import Path

from ..sync import pull
from .sync_options import add_options, carry_out


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("robot", metavar="ROBOT", help="HOST[:PORT]")
    parser.add_argument("skill", metavar="SKILL", type=Path, help="the copy; made if missing")
    add_options(parser)


def run(args: argparse.Namespace) -> None:
    carry_out(pull, args, "lessons here that are not pushed yet")
