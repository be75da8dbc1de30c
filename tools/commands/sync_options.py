"""What `pull` and `push` share."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

from ..sync import Progress, Transfer
from ..teacher import Teacher
from .options import add_json
from .robot_key import add_key, key_for


def add_options(parser: argparse.ArgumentParser) -> None:
    add_key(parser)
    add_json(parser)


def carry_out(
    move: Callable[[Teacher, Path, Progress], Transfer], args: argparse.Namespace, left: str
) -> None:
    """`left` is what to say of the lessons that only the receiver has."""
    with Teacher(args.robot, key_for(args.robot, args.key)) as teacher:
        done = move(teacher, args.skill, _show)
    if args.json:
        print(json.dumps(vars(done)))
        return
    print(
        f"new lessons: {done.lessons}, changed lessons: {done.changed}, "
        f"runs: {done.runs}, operators: {done.operators}"
    )
    if done.left:
        print(f"{left}: {done.left}")
    for each in done.conflicts:
        print(f"{each} differs, and each side keeps its own; change it once more on one to decide")


def _show(share: float) -> None:
    if sys.stderr.isatty():
        print(f"{share:.0%}", end="\r", file=sys.stderr, flush=True)
