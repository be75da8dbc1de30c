"""What the commands that read a log share."""

import argparse
from pathlib import Path

from ..logs.choice import listing
from ..logs.reading import HOLD, Log
from ..logs.samples import Samples

MAX_HOLD = 600.0  # s


def add_log_options(parser: argparse.ArgumentParser) -> None:
    names = "comma-separated column names, numbers from 1, or runs such as 2-25 or S1..S24"
    parser.add_argument(
        "--observe", metavar="NAMES", help=f"{names}; of a bag, its laser and odometry topics"
    )
    parser.add_argument("--act", metavar="NAMES", help="likewise; of a bag, its command topic")
    parser.add_argument(
        "--hold",
        metavar="SECONDS",
        type=_seconds,
        default=HOLD,
        help=f"how long a bag's command stays in force, at most; default {HOLD}",
    )


def log_from(args: argparse.Namespace) -> Log:
    return Log(Path(args.file), args.observe, args.act, args.hold)


def print_sources(samples: Samples) -> None:
    lines = [(role, listing(names, 12)) for role, names in samples.sources.items() if names]
    lines += [("left out", f"{count:,} {reason}") for reason, count in samples.left_out.items()]
    for label, text in [*lines, *(("note", note) for note in samples.notes)]:
        print(f"{label:9} {text}")


def sources_as_json(samples: Samples) -> dict[str, object]:
    return {**samples.sources, "left_out": samples.left_out, "notes": samples.notes}


def _seconds(text: str) -> float:
    try:
        if 0 < (seconds := float(text)) <= MAX_HOLD:
            return seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a time above 0 and up to {MAX_HOLD:g} s")
