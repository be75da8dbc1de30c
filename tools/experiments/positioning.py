"""A-OPI on a simulated RMP: reaching a goal pose, and following a sinusoid."""

from functools import partial
from typing import TYPE_CHECKING

from ...controller.tasks.positioning import TOLERANCE
from . import positioning_trials as t
from .report import OWN_SIMULATION, Column, Plot, Report, Table
from .trials import Row, each_seed, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SEEDS = 5

PARKING = t.DEMONSTRATOR, t.BOLD, t.FIRST, t.MORE, t.MORE_BOLD, t.ONLY_GOAL, t.NO_GOAL, t.ADVICE
FOLLOWING = *t.PEOPLE, t.FIRST, t.MORE, t.MORE_BOLD, t.ADVICE, t.ALL_CAREFUL, t.CAREFUL_ADVICE
TRIALS = {"positioning": (t.parking, PARKING), "route": (t.following, FOLLOWING)}


def trial(seed: int, task: str, method: str) -> list[Row]:
    return TRIALS[task][0](seed, method)


def run(seeds: int) -> Report:
    cases = [(task, method) for task, (_, methods) in TRIALS.items() for method in methods]
    trials = each_seed(trial, seeds, cases)
    rows = summarise(trials, by=("task", "method"))
    method, seconds = Column("method", "method"), Column("seconds", "seconds", ".2f")
    taught = Column("lessons", "lessons", ".0f"), Column("points", "points", ".0f")
    goals = Table(
        "Reaching goals that were never practised",
        OWN_SIMULATION,
        [method, Column("done", "reached", ".1%"), seconds, *taught],
        [row for row in rows if row["task"] == "positioning"],
        f"Reached: truly at rest within {TOLERANCE} m and {TOLERANCE} rad. "
        "Seconds are of the goals reached. All people are scripted.",
    )
    error = Column("metres", "RMS error, m", ".3f")
    sinusoid = Table(
        "Following a sinusoid",
        OWN_SIMULATION,
        [method, Column("done", "finished", ".0%"), seconds, error, *taught],
        [row for row in rows if row["task"] == "route"],
        "The error is the true path's distance from the true sinusoid.",
    )
    settings = {
        "goals": {"first": t.FIRST_GOALS, "more": t.MORE_GOALS, "test": t.TEST_GOALS},
        "goal_distances": (t.NEAREST, t.FARTHEST),
        "tolerance": TOLERANCE,
        "passes": {"first": 1, "more": t.MORE_PASSES, "test": t.TEST_PASSES},
        "sinusoid": {"amplitude": t.AMPLITUDE, "wavelength": t.WAVELENGTH, "length": t.FINISH},
        "parkers": t.PARKERS,
        "drivers": t.DRIVERS,
    }
    plot = Plot("seeds", OWN_SIMULATION, partial(draw_seeds, trials), (12, 4.5))
    return Report(settings, trials, [goals, sinusoid], [plot])


def draw_seeds(trials: list[Row], figure: "Figure") -> None:
    goals, sinusoid = figure.subplots(1, 2)
    goals.set(title="Goals, a dot for each seed", xlabel="seconds", ylabel="share reached")
    sinusoid.set(title="Sinusoid", xlabel="seconds", ylabel="RMS error, m")
    for colour, method in enumerate(dict.fromkeys(PARKING + FOLLOWING)):
        for panel, task, key in (goals, "positioning", "done"), (sinusoid, "route", "metres"):
            rows = [row for row in trials if (row["task"], row["method"]) == (task, method)]
            marker = "x" if method in t.PEOPLE else "o"
            times, figures = ([row[name] for row in rows] for name in ("seconds", key))
            panel.plot(times, figures, marker, color=f"C{colour}", label=method)
    figure.legend(handles=goals.lines, loc="outside right center")
