"""Write a skill's runs, lessons and derived data set as CSV. A robot may be using it meanwhile."""

import argparse
import json
from pathlib import Path

from ...controller.skill.file import SkillFile
from ..logs.exporting import export_skill
from .options import add_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", type=Path)
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="new or empty")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    with SkillFile(args.skill) as skill:
        rows = export_skill(skill, args.folder)
    if args.json:
        print(json.dumps({"folder": str(args.folder), "rows": rows}))
        return
    for name, count in rows.items():
        print(f"{args.folder / name}: {count:,} {'row' if count == 1 else 'rows'}")
