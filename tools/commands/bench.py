"""Time Pacenote beside its peers, on this computer, in one run."""

import argparse
import json

from ..bench import command
from .options import add_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("subjects", metavar="SUBJECT", nargs="*", help="default: all")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    result = command.run(args.subjects or None)
    print(json.dumps(result) if args.json else command.render(result))
