"""Merge a skill's lessons into a robot's. If its policy is driving, that stops it."""

import argparse
from pathlib import Path

from ..sync import push
from .sync_options import add_options, carry_out


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", type=Path)
    parser.add_argument("robot", metavar="ROBOT", help="HOST[:PORT]")
    add_options(parser)


def run(args: argparse.Namespace) -> None:
    carry_out(push, args, "lessons on the robot that are not pulled yet")
