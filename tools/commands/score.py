"""Predict a log without learning it; or, with no FILE, compare the learners on the skill's own
demonstrations, a stretch of time at a time."""

import argparse
import json
from pathlib import Path
from typing import Any

from ...controller.policy.recipe import LEARNERS
from ...controller.skill.file import SkillFile
from ..logs.reading import read_log
from ..logs.scoring import score_folds, score_log
from .log_options import add_log_options, log_from, print_sources, sources_as_json
from .options import add_json, whole_number

FOLDS, MAX_FOLDS = 5, 100


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", type=Path)
    parser.add_argument("file", metavar="FILE", nargs="?")
    add_log_options(parser)
    parser.add_argument(
        "--folds", metavar="N", type=whole_number, help=f"with no FILE; default {FOLDS}"
    )
    parser.add_argument(
        "--learner", type=str.lower, choices=LEARNERS, help="with no FILE: score only this one"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    with SkillFile(args.skill) as skill:
        (_compare_learners if args.file is None else _predict_log)(skill, args)


def _predict_log(skill: SkillFile, args: argparse.Namespace) -> None:
    if args.folds is not None or args.learner:
        raise ValueError("--folds and --learner score the skill's own data, so leave out FILE")
    samples = read_log(log_from(args), skill)
    result = score_log(skill, samples)
    if args.json:
        print(json.dumps(result | sources_as_json(samples)))
        return
    print(f"{'scored':9} {result['samples']:,} rows")
    print_sources(samples)
    _print_figures({skill.recipe.learner: result}, result["mean"])


def _compare_learners(skill: SkillFile, args: argparse.Namespace) -> None:
    folds = FOLDS if args.folds is None else args.folds
    if args.observe is not None or args.act is not None:
        raise ValueError("--observe and --act choose columns of a FILE, so give one")
    if not 2 <= folds <= MAX_FOLDS:
        raise ValueError(f"--folds must be from 2 to {MAX_FOLDS}")
    own_first: list[Any] = sorted(LEARNERS, key=lambda name: name != skill.recipe.learner)
    result = score_folds(skill, [args.learner] if args.learner else own_first, folds)
    if args.json:
        print(json.dumps(result))
        return
    print(f"{result['samples']:,} rows in {folds} stretches of time, each predicted from the rest")
    _print_figures(result["learners"], result["mean"])


def _print_figures(scores: dict[str, Any], mean: dict[str, Any]) -> None:
    for action in mean["nmse"]:
        is_discrete = action in mean["accuracy"]
        print(f"\n{action:22} {'nMSE':>9} {'accuracy' if is_discrete else 'RMSE':>9}")
        usual = "the commonest value" if is_discrete else "the mean"
        for name, figures in (scores | {usual: mean}).items():
            nmse = "constant" if (value := figures["nmse"][action]) is None else f"{value:.3g}"
            if is_discrete:
                print(f"  {name:20} {nmse:>9} {figures['accuracy'][action]:9.1%}")
            else:
                print(f"  {name:20} {nmse:>9} {figures['rmse'][action]:9.3g}")
