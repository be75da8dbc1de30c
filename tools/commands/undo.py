"""Take a lesson back, or restore it. While a robot runs, use the console instead."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from ...controller.skill.copies import open_existing
from ...controller.skill.file import SkillFile
from ...controller.skill.runs import Lesson
from .options import add_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", type=Path)
    parser.add_argument("lesson", metavar="LESSON", nargs="?", help="its id; default: the newest")
    parser.add_argument("--redo", action="store_true", help="restore an undone lesson")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    with open_existing(args.skill) as skill:
        lesson = _set_undone(skill, args.lesson, not args.redo)
        number = skill.run(lesson.run).number
    if args.json:
        print(json.dumps({"lesson": lesson.id, "kind": lesson.kind, "undone": lesson.undone}))
    else:
        print(f"{'restored' if args.redo else 'undid'} {lesson.id}: {lesson.kind} on run {number}")


def _set_undone(skill: SkillFile, id: str | None, undone: bool) -> Lesson:
    """With no id, undo the newest lesson that stands, or restore the one after it."""
    lessons = skill.lessons()
    if id is None:
        standing = [place for place, each in enumerate(lessons) if not each.undone]
        after = standing[-1] + 1 if standing else 0
        found = lessons[:after][-1:] if undone else lessons[after:][:1]
        found = found or [each for each in lessons if each.undone != undone][-1:]
        if not found:
            raise ValueError(f"{skill.path} has no lesson to {'undo' if undone else 'redo'}")
    else:
        found = [each for each in lessons if each.id == id]
        if not found:
            raise ValueError(f"there is no lesson {id[:64]!r}; `pacenote inspect --all` lists them")
    lesson = replace(found[0], undone=undone)
    skill.put_lesson(lesson)
    return lesson
