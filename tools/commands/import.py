"""Add a log to a skill as one lesson: delimited text, a NumPy file, or a ROS 1 or ROS 2 bag."""

import argparse
import json
import shlex
from pathlib import Path

import numpy as np

from ...controller.policy.recipe import LEARNERS
from ...controller.tasks.task_file import read_task
from ..logs.choice import listing
from ..logs.importing import import_log
from ..logs.samples import Samples
from .log_options import add_log_options, log_from, print_sources, sources_as_json
from .options import add_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", type=Path, help="made if it is missing")
    parser.add_argument("file", metavar="FILE")
    add_log_options(parser)
    parser.add_argument("--task", metavar="TOML", type=Path, help="for a new skill")
    parser.add_argument("--learner", type=str.lower, choices=LEARNERS, help="for a new skill")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    declaration = read_task(args.task) if args.task else None
    samples, lesson = import_log(args.skill, log_from(args), declaration, args.learner)
    samples.notes.extend(_beyond_range(samples))
    if args.json:
        taken = {"samples": len(samples.ticks), "lesson": lesson.id}
        print(json.dumps(taken | sources_as_json(samples)))
        return
    print(f"{'took':9} {len(samples.ticks):,} rows")
    print_sources(samples)
    for action in samples.task.actions:
        values = listing(action.labels) or f"{action.low:.4g} to {action.high:.4g} {action.unit}"
        print(f"{'action':9} {action.name}: {values.strip()}")
    print(f"To take it back: pacenote undo {shlex.quote(str(args.skill))} {lesson.id}")


def _beyond_range(samples: Samples) -> list[str]:
    notes = []
    for action, values in zip(samples.task.actions, samples.ticks["asked"].T, strict=True):
        low, high = np.float32(action.low), np.float32(action.high)
        if count := np.count_nonzero((values < low) | (values > high)):
            notes.append(
                f"{count:,} rows ask for {action.name} outside {low:g} to {high:g}, "
                "which the skill never leaves"
            )
    return notes
