"""Get a robot's key to a laptop, offline.

On the robot, `pacenote pair` shows a code. On the laptop, `pacenote pair ROBOT` asks for it.
"""

import argparse
import sys
from pathlib import Path

from ...controller.link.keys import default_key_path, ensure_key, write_key
from ..console.pairing import code_to_key, key_to_code, paired_key_path

MAX_INPUT = 1000  # characters


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("robot", nargs="?", metavar="ROBOT", help="on the laptop: HOST[:PORT]")
    parser.add_argument("--key", type=Path, metavar="FILE", help="the key to show, or to write")


def run(args: argparse.Namespace) -> None:
    if args.robot is None:
        _show(args.key or default_key_path())
    else:
        _take(args.robot, args.key)


def _show(path: Path) -> None:
    code = key_to_code(ensure_key(path))
    print(
        f"This code is the key in {path}. Whoever has it can drive the robot.\n"
        "On the laptop, run `pacenote pair ROBOT` with this robot's address, and enter:\n",
        file=sys.stderr,
    )
    print(code)  # alone on standard output, so that it can be piped


def _take(robot: str, chosen: Path | None) -> None:
    path = chosen or paired_key_path(robot)
    if chosen and chosen.exists():  # it may be a robot's only copy, or no key at all
        raise FileExistsError(f"{chosen} exists already; remove it or choose another file")
    if sys.stdin.isatty():
        print("The code that `pacenote pair` shows on the robot: ", end="", flush=True)
        code = sys.stdin.readline(MAX_INPUT)
    else:
        code = sys.stdin.read(MAX_INPUT)
    write_key(path, code_to_key(code))
    option = f" --key {chosen}" if chosen else ""
    print(f"Paired. Next: pacenote teach {robot}{option}")
