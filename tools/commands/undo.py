"""Take a lesson back, or restore it. While a robot runs, use the console instead."""

import argparse
import json
from pathlib import Path

from ...controller.skill.copies import open_existing
from ..logs.editing import set_undone
from .options import add_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", type=Path)
    parser.add_argument("lesson", metavar="LESSON", nargs="?", help="its id; default: the newest")
    parser.add_argument("--redo", action="store_true", help="restore an undone lesson")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    with open_existing(args.skill) as skill:
        lesson = set_undone(skill, args.lesson, not args.redo)
        number = skill.run(lesson.run).number
    if args.json:
        print(json.dumps({"lesson": lesson.id, "kind": lesson.kind, "undone": lesson.undone}))
    else:
        print(f"{'restored' if args.redo else 'undid'} {lesson.id}: {lesson.kind} on run {number}")
