"""Start or stop a robot that runs with --autonomous on this computer. It moves at once."""

import argparse
import math
from pathlib import Path

from ...controller.link.keys import default_key_path
from ...controller.supervisor.settings import read_settings
from ...controller.supervisor.ticket import read_ticket
from ..teacher import Teacher
from .robot_options import above_zero


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--config", metavar="FILE", type=Path, help="the robot's settings, to find its key")
    add("--key", metavar="FILE", type=Path, help="the robot's pairing key")
    add("--seconds", metavar="S", type=above_zero, help="stop after this long")
    add("--laps", metavar="N", type=above_zero, help="stop after this many laps")
    add("--mark", action="store_true", help="the robot stands on the start mark")
    add(
        "--goal",
        nargs=3,
        type=float,
        metavar=("AHEAD", "LEFT", "DEGREES"),
        help="from where the robot stands, in metres and degrees to the left",
    )
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--stop", action="store_true", help="stop the robot instead")
    instead("--release", action="store_true", help="only unlatch the emergency stop")
    instead("--status", action="store_true", help="only say how the robot stands")


def run(args: argparse.Namespace) -> None:
    if (args.release or args.status) and (args.seconds or args.laps or args.mark or args.goal):
        raise ValueError("--release and --status take no limit, mark or goal")
    settings = read_settings(args.config) if args.config and not args.key else {}
    key = args.key or settings.get("key") or default_key_path()
    address, ticket = read_ticket(key)
    with Teacher(address, key) as robot:
        if args.stop:
            robot.stop()
            print("Stopped.")
        elif args.release:
            robot.release()
            print("Released, and still disarmed.")
        elif args.status:
            print(_status(robot))
        else:
            _arm(robot, ticket, args)


def _arm(robot: Teacher, ticket: str, args: argparse.Namespace) -> None:
    if args.mark:
        robot.mark_start()
    if args.goal:
        ahead, left, degrees = args.goal
        robot.set_goal(ahead, left, math.radians(degrees), relative=True)
    robot.arm_alone(ticket, args.seconds, args.laps)
    print("Armed, and driving alone. To stop it, give this command --stop.")


def _status(robot: Teacher) -> str:
    now = robot.pulse(ticks=0)
    if now.driver != "nobody":
        return f"The {now.driver} drives."
    obstacle = "the emergency stop is latched" if now.emergency else now.fault or now.blocker
    return f"Disarmed: {now.cause}. " + (f"Not ready: {obstacle}." if obstacle else "Ready.")
