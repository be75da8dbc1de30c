"""Run a simulated experiment over several seeds, and print its tables."""

import argparse
import sys
import tempfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from ..experiments import EXPERIMENTS
from ..experiments.report import Report, as_json, as_text, write_plot, write_trials
from .options import add_json, whole_number

MOST_SEEDS = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    names = "; ".join(f"{name}: {summary}" for name, summary in EXPERIMENTS.items())
    add("name", metavar="NAME", choices=EXPERIMENTS, help=names)
    add("--seeds", metavar="N", type=whole_number, help="each experiment has its own default")
    add("--track", metavar="CSV", type=Path, help="the circuit to practise on; default: generated")
    add("--score-on", metavar="CSV", type=Path, nargs="+", default=[], help="default: generated")
    add("--out", metavar="DIR", type=Path, help="write settings, tables, per-seed rows and plots")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    experiment = import_module(f"..experiments.{args.name}", __package__)
    seeds = experiment.SEEDS if args.seeds is None else args.seeds
    takes_track = getattr(experiment, "TAKES_TRACK", False)
    if not 1 <= seeds <= MOST_SEEDS:
        raise ValueError(f"--seeds must be from 1 to {MOST_SEEDS}, not {seeds}")
    if (args.track or args.score_on) and not takes_track:
        option = "--track" if args.track else "--score-on"
        raise ValueError(f"the {args.name} experiment has no track, so {option} does not apply")
    if args.out:
        # Find out now, not after minutes of work, whether the folder can be written.
        args.out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=args.out).close()
    if takes_track:
        from ..experiments.circuits import Circuits

        report = experiment.run(seeds, Circuits.read(args.track, args.score_on))
    else:
        report = experiment.run(seeds)
    print(as_json(args.name, seeds, report) if args.json else as_text(report), flush=True)
    if args.out:
        _write(args.out, args.name, seeds, report)


def _write(folder: Path, name: str, seeds: int, report: Report) -> None:
    (folder / f"{name}.json").write_text(as_json(name, seeds, report) + "\n", "utf-8")
    (folder / f"{name}.txt").write_text(as_text(report) + "\n", "utf-8")
    write_trials(folder / f"{name}-seeds.csv", report.trials)
    if find_spec("matplotlib"):
        for plot in report.plots:
            write_plot(folder / f"{name}-{plot.name}.png", plot)
    elif report.plots:
        print("Plots need the teach extra: pip install '.[teach]'", file=sys.stderr)
