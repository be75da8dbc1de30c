"""DWL: a good, a middling and a bad teacher are put on trial, and their weights are learned."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from ...controller.skill.runs import LAP
from ...drivers.sim.racetrack import STANDARD, fastest_speed
from ...drivers.sim.track import Track
from ..run import Run
from ..scripted.coaching import coach_one_run, demonstrate_primitives, watch_one_run
from ..scripted.critic import Critic
from ..scripted.paddock import Paddock
from .circuits import SCORE_COLUMNS, Circuits, scores
from .report import OWN_SIMULATION, Column, Plot, Report, Table, draw_curves
from .trials import Row, each_seed, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SEEDS = 5
TAKES_TRACK = True
ROUNDS = 3  # in each of which every source has one run on trial
CHECKPOINTS = 5, 20  # runs of ordinary coaching
STARS, MISJUDGED = 5, 0.5  # a scripted teacher's scale, and their error in stars

TEACHERS: dict[str, dict[str, float]] = {
    "good": {"speed": 3.0, "sideways": 2.0},
    "middling": {},  # the standard demonstrator
    "bad": {"speed": 4.0, "sideways": 8.0, "aim_error": 0.6},  # never slows, and wanders
}
EQUAL = "equal weights"
MEASURED, STARRED = "weights from the task's measure", "weights from a teacher's stars"
ALONE = {f"{name} alone": name for name in TEACHERS}
UNRATED, RATED = "coaching", "coaching, every run rated"


def trial(
    seed: int, method: str, circuits: Circuits, checkpoints: tuple[int, ...], rounds: int
) -> list[Row]:
    rng = np.random.default_rng([seed, 1])
    with Paddock(circuits.practice, STANDARD, seed) as paddock:
        examine = partial(_examine, paddock, circuits, seed)
        if method in (UNRATED, RATED):
            coached = _coach(paddock, method, max(checkpoints), rng)
            rows = [{"runs": runs} | examine() for runs in coached if runs in checkpoints]
        else:
            for number, (name, manner) in enumerate(TEACHERS.items()):
                if ALONE.get(method, name) == name:  # the same driving, alone or among the others
                    paddock.teacher.name, own = name, np.random.default_rng([seed, 2, number])
                    demonstrate_primitives(paddock.teacher, own, (), **manner)
            weighed = method in (MEASURED, STARRED)
            rows = list(_try_each(paddock, method, rounds, rng)) if weighed else [{"runs": 0}]
            rows[-1] |= examine()
    return [{"method": method} | row for row in rows]


def _coach(paddock: Paddock, method: str, runs: int, rng: np.random.Generator) -> Iterator[int]:
    teacher, track = paddock.teacher, paddock.track
    demonstrate_primitives(teacher, rng)
    for number in range(1, runs + 1):
        run, _ = coach_one_run(teacher, track, Critic(track, STANDARD, rng), rng)
        if method == RATED:
            teacher.rate(run.id)
        yield number


def _try_each(
    paddock: Paddock, method: str, rounds: int, rng: np.random.Generator
) -> Iterator[Row]:
    """The weights after each run. Every round tries the sources in a new order."""
    teacher, track = paddock.teacher, paddock.track
    order = rng.permuted([[each.name for each in teacher.sources()]] * rounds, axis=1)
    for runs, source in enumerate(order.ravel().tolist(), 1):
        run, _ = watch_one_run(teacher, track, rng, on_trial=source)
        teacher.rate(run.id, stars(run, track, rng) if method == STARRED else None)
        weights = (each.weight for each in teacher.sources())
        yield {"runs": runs} | dict(zip(TEACHERS, weights, strict=True))


def stars(run: Run, track: Track, rng: np.random.Generator) -> float:
    """A person's rating, from 0 to 1: one star for a failure, and more for a quicker lap."""
    pace = run.info.distance / run.info.seconds / fastest_speed(track, STANDARD)
    deserved = 2 + (STARS - 2) * pace if run.outcome == LAP else 1
    return (min(max(round(rng.normal(deserved, MISJUDGED)), 1), STARS) - 1) / (STARS - 1)


def _examine(paddock: Paddock, circuits: Circuits, seed: int) -> Row:
    laps = circuits.laps(paddock.model(), STANDARD, seed)
    return scores(laps) | {"score": fmean(lap.completed * lap.share_of_fastest for lap in laps)}


def run(seeds: int, circuits: Circuits) -> Report:
    methods = UNRATED, RATED, MEASURED, STARRED, EQUAL, *ALONE
    trials = each_seed(trial, seeds, [(each, circuits, CHECKPOINTS, ROUNDS) for each in methods])
    good = {row["seed"]: row["score"] for row in trials if row["method"] == "good alone"}
    for row in trials:
        if "score" in row and row["method"] not in (UNRATED, RATED) and good[row["seed"]]:
            row["of_the_good"] = row["score"] / good[row["seed"]]
        if "good" in row:
            row["in_order"] = row["good"] > row["middling"] > row["bad"]
    rows = summarise(trials, by=("method", "runs"))
    scored = [row for row in rows if "score" in row]
    method, runs = Column("method", "method"), Column("runs", "runs", "d")
    driving = Table(
        "Three scripted teachers, on circuits never practised",
        OWN_SIMULATION,
        [method, runs, *SCORE_COLUMNS, Column("of_the_good", "of good's score", ".1%")],
        [row for row in scored if row["method"] not in (UNRATED, RATED)],
        "A lap's score is the share completed times the share of the fastest speed.",
    )
    weights = Table(
        "The weights that they earned",
        OWN_SIMULATION,
        [
            method,
            *(Column(name, name, ".2g") for name in TEACHERS),
            Column("in_order", "seeds in that order", ".0%"),
        ],
        [row for row in scored if "good" in row],
    )
    coaching = Table(
        "Rating the runs of ordinary coaching",
        OWN_SIMULATION,
        [method, runs, *SCORE_COLUMNS],
        [row for row in scored if row["method"] in (UNRATED, RATED)],
    )
    settings = circuits.settings | {
        "teachers": TEACHERS,
        "rounds_on_trial": ROUNDS,
        "stars": {"scale": STARS, "error": MISJUDGED},
        "checkpoints": CHECKPOINTS,
    }
    plot = Plot("weights", OWN_SIMULATION, partial(draw_weights, trials), (10, 4))
    return Report(settings, trials, [driving, weights, coaching], [plot])


def draw_weights(trials: list[Row], figure: "Figure") -> None:
    for panel, method in zip(figure.subplots(1, 2), (MEASURED, STARRED), strict=True):
        weights = [
            {"method": name, "runs": row["runs"], "weight": row[name]}
            for name in TEACHERS
            for row in trials
            if row["method"] == method
        ]
        draw_curves(panel, summarise(weights, by=("method", "runs")), "weight", "weight")
        panel.set(title=method.capitalize(), xlabel="runs on trial")
        panel.legend()
