"""Start a simulated robot and open the console on it."""

import argparse
from pathlib import Path

import numpy as np

from ..console.server import serve
from ..local_robot import LocalRobot
from ..teacher import Teacher
from .options import add_no_browser

RUN_UP, FIRST_DRIVE = 8.0, 40.0  # m


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "skill",
        nargs="?",
        type=Path,
        default=Path("simulated.skill"),
        metavar="SKILL",
        help="keeps what you teach; made if missing (default: %(default)s)",
    )
    parser.add_argument(
        "--driver", default="sim:racetrack", metavar="SPEC", help="default: %(default)s"
    )
    parser.add_argument("--task", metavar="NAME_OR_FILE", help="default: as for `pacenote robot`")
    add_no_browser(parser)


def run(args: argparse.Namespace) -> None:
    if not args.driver.startswith("sim:"):
        raise ValueError("this is for simulators; for a real robot use `robot`, then `teach`")
    options = (f"--task={args.task}",) if args.task else ()
    with LocalRobot(args.skill, args.driver, options=options) as robot:
        with Teacher(robot.address, robot.key) as teacher:
            _stand_before_bends(teacher)
        serve(robot.address, robot.key, browser=not args.no_browser)


def _stand_before_bends(teacher: Teacher) -> None:
    """A first demonstration down a long straight would teach no steering."""
    if teacher.robot.task.name != "racetrack":
        return
    steps = np.diff(teacher.scenery()["centre"] @ [1, 1j])
    run_up, drive = (round(metres / np.abs(steps).mean()) for metres in (RUN_UP, FIRST_DRIVE))
    turned = np.cumsum(np.abs(np.angle(steps[1:] / steps[:-1])))
    if len(turned) > drive:
        at_first = turned[run_up : run_up - drive] - turned[:-drive]
        later = turned[drive:] - turned[run_up : run_up - drive]
        teacher.place(int(np.argmax(later - 10 * at_first)) / len(steps))
