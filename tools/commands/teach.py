"""Open the console in a browser: drive a robot, watch it practise and coach it."""

import argparse

from ..console.server import serve
from .options import add_no_browser
from .robot_key import add_key, key_for


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("robot", metavar="ROBOT", help="HOST[:PORT]")
    add_key(parser)
    add_no_browser(parser)


def run(args: argparse.Namespace) -> None:
    serve(args.robot, key_for(args.robot, args.key), browser=not args.no_browser)
