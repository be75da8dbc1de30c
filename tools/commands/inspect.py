"""Show what a skill holds. It may be in use by a robot meanwhile."""

import argparse
import json
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from ...controller.skill.database import FORMAT
from ...controller.skill.file import SkillFile
from ...controller.skill.primitives import primitives
from ...controller.tasks.task_file import task_text
from .options import add_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", type=Path)
    parser.add_argument("--all", action="store_true", help="list every run and lesson")
    parser.add_argument("--task", action="store_true", help="print its task file, to edit")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    with SkillFile(args.skill) as skill:
        declaration = skill.blueprint and skill.blueprint.declaration
        if args.json:
            lists = {"operators": skill.operators, "runs": skill.runs(), "lessons": skill.lessons()}
            settings = {
                "format": FORMAT,
                "task": asdict(skill.task),
                "task_file": declaration and task_text(declaration),
                "recipe": asdict(skill.recipe),
            }
            print(json.dumps(settings | {key: [*map(asdict, each)] for key, each in lists.items()}))
            return
        if args.task:
            if not declaration:
                raise ValueError(f"{skill.task.name} is a built-in task, and has no file")
            sys.stdout.buffer.write(task_text(declaration).encode())  # TOML is UTF-8 everywhere
            return
        _print_summary(skill)
        if args.all:
            _print_history(skill)


def _print_summary(skill: SkillFile) -> None:
    task, runs = skill.task, skill.runs()
    kinds = Counter("undone" if each.undone else each.kind for each in skill.lessons())
    lines = {
        "task": task.name + (", from a file (--task prints it)" if skill.blueprint else ""),
        "learner": f"{skill.recipe.learner}, with room for {skill.recipe.capacity:,} points",
        "inputs": ", ".join(each.name for each in task.features),
        "actions": ", ".join(f"{a.name} ({a.low:g} to {a.high:g} {a.unit})" for a in task.actions),
        "operators": ", ".join(each.name for each in skill.operators),
        "runs": f"{len(runs)}, {sum(each.seconds for each in runs) / 60:.1f} minutes in all",
        "lessons": ", ".join(f"{count} {kind}" for kind, count in kinds.items()) or "none",
    }
    if names := primitives(skill.lessons()):
        lines["primitives"] = ", ".join(names)
    for label, text in lines.items():
        print(f"{label:10} {text}")


def _print_history(skill: SkillFile) -> None:
    history = {
        run.id: [
            f"\nrun {run.number} ({run.id}): {run.began_with}, {run.ticks} ticks, "
            f"{run.distance:.0f} m, {run.outcome or 'going on'}"
        ]
        for run in skill.runs()
    }
    for lesson in skill.lessons():
        what = f"{lesson.operator} {lesson.parameter}" if lesson.operator else lesson.kind
        what += f" by {lesson.teacher!r}" if lesson.teacher else ""
        state = ", undone" if lesson.undone else ""
        history[lesson.run].append(f"  {what} on {lesson.start}:{lesson.stop} ({lesson.id}{state})")
    for lines in history.values():
        print(*lines, sep="\n")
