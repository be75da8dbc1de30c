"""Options that several commands share."""

import argparse


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0")
    return int(text)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_no_browser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def add_simulator(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--hard", action="store_true", help="narrow track, less grip, late commands"
    )
    parser.add_argument("--seed", metavar="N", type=whole_number, default=0, help="default 0")
