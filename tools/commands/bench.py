"""Time Pacenote beside its peers, on this computer, in one run."""

import argparse
import json
from pathlib import Path

from ..bench import command
from ..bench.options import Options
from .options import add_json

LOG_BESIDE_CHECKOUT = Path(__file__).parents[3] / "shared/data/logs/sensor_readings_24.data"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "subjects", metavar="SUBJECT", nargs="*", help=f"default: {' '.join(command.SUBJECTS)}"
    )
    parser.add_argument(
        "--long",
        action="store_true",
        help="also the largest sizes and longest runs; under an hour in all",
    )
    parser.add_argument(
        "--log",
        metavar="CSV",
        type=Path,
        default=LOG_BESIDE_CHECKOUT if LOG_BESIDE_CHECKOUT.exists() else None,
        help="real sensor readings to search, under one header line",
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    result = command.run(args.subjects, Options(args.long, args.log))
    print(json.dumps(result) if args.json else command.render(result))
