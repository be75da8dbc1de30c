"""FPS: left, right and straight are taught as skills of their own, composed, and then coached."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from ...drivers.interface import Vector
from ...drivers.sim.racetrack import STANDARD
from ...drivers.sim.track import Track
from ..scripted.coaching import demonstrate_primitives, give_advice, watch_one_run
from ..scripted.critic import IN_A_BEND, Critic, follow
from ..scripted.demonstrator import primitives
from ..scripted.paddock import Paddock
from ..scripted.redriving import demonstrate_again, worst_stretch
from ..teacher import Teacher
from .circuits import EFFORT_COLUMNS, SCORE_COLUMNS, Circuits, scores
from .datasets import effort
from .report import OWN_SIMULATION, Column, Plot, Report, Table, draw_curves
from .trials import Row, in_parallel, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SEEDS = 5
TAKES_TRACK = True
CHECKPOINTS = 0, 5, 20  # practice runs of the composed skill
ROUNDS = 2  # in which a primitive practises each of its three tracks

PRIMITIVES = {"straight": slice(0, 3), "left": slice(3, None, 2), "right": slice(4, None, 2)}
FPS, UNREFINED = "primitives and feedback", "unrefined primitives and feedback"
MORE, FLAT = "primitives and more demonstrations", "one skill and feedback"
METHODS = MORE, FPS, UNREFINED, FLAT
ZERO_FEEDBACK = "zero feedback"  # unrefined primitives, before any run


@dataclass(frozen=True)
class LastRun:
    path: Vector
    curvature: Vector  # of the track, at each tick
    primitive: Vector  # counted from 1


def trial(
    seed: int, method: str, circuits: Circuits, checkpoints: tuple[int, ...]
) -> tuple[list[Row], LastRun]:
    rng, track, rows = np.random.default_rng([seed, 1]), circuits.practice, []
    with (
        TemporaryDirectory() as folder,
        Paddock(track, STANDARD, seed, Path(folder, "whole.skill")) as whole,
    ):
        for name, which in PRIMITIVES.items():
            if method == FLAT:
                _teach_primitive(whole.teacher, primitives()[which], method, rng)
                continue
            with Paddock(track, STANDARD, seed, Path(folder, f"{name}.skill")) as part:
                _teach_primitive(part.teacher, primitives()[which], method, rng)
            whole.teacher.add_primitive(name)
        for runs in range(max(checkpoints) + 1):
            if runs:
                _practise(whole.teacher, track, method, rng)
            if runs in checkpoints:
                model = whole.model()
                row = {"seed": seed, "method": method, "runs": runs, "points": len(model)}
                row |= scores(circuits.laps(model, STANDARD, seed)) | effort(whole.skill)
                rows.append(row)
        run, seen = watch_one_run(whole.teacher, track, rng)
    curvature = track.curvature(follow(track, seen)[0])
    return rows, LastRun(run["pose"][:, :2], curvature, run["primitive"])


def _teach_primitive(
    teacher: Teacher, tracks: list[Track], method: str, rng: np.random.Generator
) -> None:
    demonstrate_primitives(teacher, rng, tracks)
    for track in [] if method == UNREFINED else ROUNDS * tracks:
        _practise(teacher, track, method, rng)


def _practise(teacher: Teacher, track: Track, method: str, rng: np.random.Generator) -> None:
    run, seen = watch_one_run(teacher, track, rng)
    if method == MORE:
        demonstrate_again(teacher, track, worst_stretch(track, seen), rng)
    else:
        give_advice(teacher, run, seen, Critic(track, STANDARD, rng))


def run(seeds: int, circuits: Circuits) -> Report:
    jobs = [(seed, method, circuits, CHECKPOINTS) for method in METHODS for seed in range(seeds)]
    found = in_parallel(trial, jobs)
    trials = [row for rows, _ in found for row in rows]
    last = [run for job, (_, run) in zip(jobs, found, strict=True) if job[1] == FPS]
    rows = summarise(trials, by=("method", "runs"))
    laps = Table(
        "Circuits never practised",
        OWN_SIMULATION,
        [Column("runs", "runs", "d"), Column("method", "method"), *SCORE_COLUMNS, *EFFORT_COLUMNS],
        [
            row | {"method": ZERO_FEEDBACK}
            if (row["method"], row["runs"]) == (UNREFINED, 0)
            else row
            for row in sorted(rows, key=lambda row: row["runs"])
        ],
        "Runs are of the whole circuit; lessons and frames include the primitives' own.\n"
        "The advice paper, on its own track: 63.3% with feedback, 13.7% with more demonstrations.",
    )
    selection = Table(
        "Which primitive drove, in one more lap after the feedback",
        OWN_SIMULATION,
        [Column("place", "track"), *(Column(name, name, ".0%") for name in PRIMITIVES)],
        summarise((row for each in last for row in _selection(each)), by=("method", "place")),
    )
    settings = circuits.settings | {"checkpoints": CHECKPOINTS, "refining_rounds": ROUNDS}
    plot = Plot("laps", OWN_SIMULATION, partial(draw, rows, last[0]), (14, 4.5))
    return Report(settings, trials, [laps, selection], [plot])


def _selection(run: LastRun) -> list[Row]:
    places = {
        "straight": np.abs(run.curvature) <= IN_A_BEND,
        "left bend": run.curvature > IN_A_BEND,
        "right bend": run.curvature < -IN_A_BEND,
    }
    return [
        {"method": FPS, "place": place}
        | {name: np.mean(run.primitive[there] == n) for n, name in enumerate(PRIMITIVES, 1)}
        for place, there in places.items()
        if there.any()
    ]


def draw(rows: list[Row], last: LastRun, figure: "Figure") -> None:
    completed, speed, path = figure.subplots(1, 3)
    draw_curves(completed, rows, "completed", "share of the lap completed")
    draw_curves(speed, rows, "share_of_fastest", "share of the fastest speed")
    completed.legend(loc="lower right")
    for number, name in enumerate(PRIMITIVES, 1):
        path.plot(*last.path[last.primitive == number].T, ".", ms=3, c=f"C{number + 5}", label=name)
    path.set(title="Which primitive drove, for seed 0", aspect="equal", xlabel="m", ylabel="m")
    path.legend(markerscale=4)
