"""Drive one simulated lap of each track, from rest at its first point. Nothing is learned."""

import argparse
import json
from pathlib import Path

import numpy as np

from ...controller.skill.file import SkillFile
from ...drivers.sim.racetrack import HARD, STANDARD
from ...drivers.sim.track_file import read_track
from ..evaluation import TRACE_COLUMNS, drive_lap, in_words, load_model, summarise
from .options import add_json, add_simulator


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("skill", metavar="SKILL", type=Path)
    add("--track", metavar="CSV", type=Path, nargs="+", action="extend", required=True)
    add_simulator(parser)
    add("--trace", metavar="DIR", type=Path, help=f"write {TRACE_COLUMNS} per tick, a file a track")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    tracks = [(path.stem, read_track(path)) for path in args.track]
    traces = _trace_paths(args.trace, args.track) if args.trace else []
    model, variant = load_model(args.skill), HARD if args.hard else STANDARD
    with SkillFile(args.skill) as skill:
        origin = skill.origin
    laps = [drive_lap(model, name, track, variant, args.seed, origin) for name, track in tracks]
    for path, lap in zip(traces, laps, strict=False):
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, lap.trace, "%.6f", ",", header=TRACE_COLUMNS, comments="")
    summary = summarise(laps)
    if args.json:
        print(json.dumps(summary))
        return
    width = max(len("simulated mean"), *(len(lap.track) for lap in laps))
    for track in summary["tracks"]:
        ending = "" if track["outcome"] == "lap" else f" ({track['outcome']})"
        print(f"{track['track']:{width}}  {in_words(track)}{ending}")
    print(f"{'simulated mean':{width}}  {in_words(summary)}")


def _trace_paths(folder: Path, tracks: list[Path]) -> list[Path]:
    paths = [folder / f"{track.stem}.csv" for track in tracks]
    for path in paths:
        if paths.count(path) > 1:
            raise ValueError(f"two tracks are called {path.stem}, so their traces would collide")
        if path.exists() and not path.read_bytes().startswith(TRACE_COLUMNS.encode()):
            raise ValueError(f"a trace would overwrite {path}; choose another folder")
    return paths
