"""The `pacenote` command. Only the command that is asked for gets imported."""

import argparse
import io
import os
import sys
from importlib import import_module
from typing import NoReturn

COMMANDS = {
    "demo": "watch a scripted person teach and coach a simulated robot",
    "robot": "run the supervisor on a robot or a simulator",
    "arm": "start or stop an autonomous robot, on its own computer",
    "doctor": "check that a robot and its computer are ready, without moving it",
    "pair": "get a robot's key to a laptop",
    "teach": "open the console: drive, watch and coach a robot",
    "console": "open the console on a simulated robot",
    "pull": "copy a robot's skill to this computer, or bring the copy up to date",
    "review": "open the console on a skill with no robot: look and advise",
    "push": "merge what was taught here into a robot's skill",
    "compose": "make a skill that selects among other skills",
    "evaluate": "score a skill on simulated tracks",
    "inspect": "show what a skill holds",
    "import": "add a log to a skill, as demonstrations",
    "undo": "take a lesson back, or restore it, with no robot running",
    "score": "predict a log with a skill, learning nothing",
    "export": "write a skill's runs, lessons and points as CSV",
    "emulate": "stand in for a real robot, on its own wire protocol",
    "calibrate": "measure a classic RMP's turn scale",
    "experiment": "run a simulated experiment over several seeds",
    "bench": "time Pacenote beside its peers",
}

EXTRAS = {
    "teach": ("aiohttp", "matplotlib", "tqdm"),
    "bags": ("rosbags",),
    "bench": ("scipy", "pykdtree", "napf", "faiss", "threadpoolctl"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {' '.join(message.splitlines())}\n")


def main(argv: list[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # users' names may be beyond its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    # Our matrices are small. More threads only slow the start, and spin beside the tick.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    parser = _Parser(prog="pacenote", description="Teach a robot by driving it, then coach it.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True, dest="command")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, add_help=False)
    name = parser.parse_args(argv[:1] or ["--help"]).command
    parser = _Parser(prog=f"pacenote {name}")
    try:
        command = import_module(f".commands.{name}", __package__)
        parser.description = command.__doc__
        command.configure(parser)
        command.run(parser.parse_args(argv[1:]))
    except ModuleNotFoundError as error:
        parser.error(_how_to_install(error))
    except OSError as error:
        parser.error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValueError as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _how_to_install(error: ModuleNotFoundError) -> str:
    if error.name == "pacenote.fastcore._core":
        return "the compiled core is missing; install a C compiler, then install Pacenote again"
    for extra, modules in EXTRAS.items():
        if (error.name or "").partition(".")[0] in modules:
            return f"this needs the {extra} extra; in Pacenote's folder: pip install '.[{extra}]'"
    raise error
