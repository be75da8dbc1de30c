"""Start a simulated robot and open the console on it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..console.server import serve
from ..local_robot import LocalRobot


def configure(parser: ArgumentParser) -> None:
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
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: Namespace) -> None:
    if not arguments.driver.startswith("sim:"):
        raise ValueError("this is for simulators; for a real robot use `robot`, then `teach`")
    with LocalRobot(arguments.skill, driver=arguments.driver) as robot:
        serve(robot.address, robot.key, browser=not arguments.no_browser)
