"""A robot's settings as options, which `robot` and `doctor` share."""

import argparse
from pathlib import Path
from typing import Any

from ...controller.policy.recipe import LEARNERS
from ...controller.supervisor.settings import READERS, Settings, positive, read_settings


def above_zero(text: str) -> float:
    try:
        return positive(float(text))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above zero") from None


def add_settings(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("skill", metavar="SKILL", nargs="?", type=Path, help="the skill file; made if missing")
    add("--config", metavar="FILE", type=Path, help="these settings as TOML; options win")
    add("--driver", metavar="SPEC", help="the body, such as sim:racetrack")
    add("--task", metavar="NAME_OR_FILE", help="default: the skill's own, or the first that fits")
    add("--learner", choices=LEARNERS, help=f"default: the skill's own, or {LEARNERS[0]}")
    add(
        "--listen",
        metavar="HOST[:PORT]",
        help="default: this computer only; 0.0.0.0 lets a laptop connect",
    )
    add("--key", metavar="FILE", type=Path, help="the pairing key; made if missing")
    add("--speed-cap", metavar="M_PER_S", type=above_zero, help="default: 1 on a real base")
    add(
        "--stop-zone",
        action=argparse.BooleanOptionalAction,
        help="stop for whatever a laser sees in the way; on by default",
    )
    add(
        "--max-distance",
        metavar="M",
        type=above_zero,
        help=f"to drive on odometry after a mark or fix; default {Settings.max_distance:g}",
    )
    add(
        "--max-stray",
        metavar="M",
        type=above_zero,
        help=f"to either side of a route; default {Settings.max_stray:g}",
    )
    add("--centreline", metavar="CSV", type=Path, help="of a racetrack driven by a pose fix")
    add(
        "--autonomous",
        action=argparse.BooleanOptionalAction,
        help="let `pacenote arm` or the robot's button start a run with no teacher",
    )
    add("--seconds", metavar="S", type=above_zero, help="the default limit of such a run")
    add("--laps", metavar="N", type=above_zero, help="the same, in laps")


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    options = {key: value for key in READERS if (value := getattr(args, key)) is not None}
    return (read_settings(args.config) if args.config else {}) | options
