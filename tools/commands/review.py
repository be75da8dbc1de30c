"""Open the console on a skill with no robot. You can look, advise and undo; nothing drives."""

import argparse
import tempfile
from pathlib import Path

from ...controller.supervisor.reviewer import reviewing
from ..console.server import serve
from .options import add_no_browser


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill", metavar="SKILL", type=Path, help="as `pacenote pull` made it")
    add_no_browser(parser)


def run(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        key = Path(folder) / "pair.key"
        with reviewing(args.skill, key) as address:
            serve(address, key, browser=not args.no_browser)
