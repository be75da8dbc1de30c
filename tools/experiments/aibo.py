"""Grollman and Jenkins's six tasks on the simulated Aibo, and an obstacle with two ways round."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from ...controller.policy.recipe import LEARNERS
from ...controller.tasks.aibo import AIBO_TASKS
from ...controller.tasks.spec import PERIOD, RATE
from .aibo_regression import SAMPLES_SEEN
from .aibo_trials import (
    DEMONSTRATIONS,
    DRIVING_TICKS,
    EXAMS,
    HANDS,
    STATELESS,
    demonstrated,
    interactive,
)
from .report import OWN_SIMULATION, Column, Plot, Report, Table, reproduces
from .trials import INTERVAL, Row, each_seed, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SEEDS = 5
PAPER = "Grollman and Jenkins (2008)"
FIGURE_3, FIGURE_4 = (reproduces(f"Figure {number} of {PAPER}") for number in (3, 4))

# Quoted, not computed: Table I's inputs, outputs and data sets, and Table II's ratings out of 10.
PAPER_SIZES = {
    "head-tail": (8, 10, (494, 629, 525, 825, 981)),
    "ball-track": (20, 2, (526, 757, 718, 723, 1684)),
    "ball-approach": (21, 6, (805, 747, 829, 967, 938)),
    "trap": (3, 4, (236, 185, 517, 536, 373)),
    "acquire": (22, 7, (2037, 1329, 1458, 929, 762)),
    "goal-charge": (30, 23, (882, 826, 958, 1309, 944)),
}
PAPER_RATINGS = {
    "lwpr": dict(zip(PAPER_SIZES, (8, 4, 6, 10, 3, 3), strict=True)),
    "sogp": dict(zip(PAPER_SIZES, (6, 8, 9, 10, 6, 9), strict=True)),
}
TASK, METHOD = Column("task", "task"), Column("method", "learner")
FIGURES = {
    "training_mse": "MSE, training",
    "training_confidence": "confidence, training",
    "fold_mse": "MSE, five folds",
    "fold_confidence": "confidence, five folds",
}


def run(seeds: int) -> Report:
    trials = each_seed(demonstrated, seeds, product([*AIBO_TASKS, STATELESS, "obstacle"], HANDS))
    trials += each_seed(interactive, seeds, product(LEARNERS, HANDS))
    sizes, errors, speeds, loop, taught = (
        [row for row in trials if row["part"] == part]
        for part in ("size", "error", "speed", "loop", "interactive")
    )
    errors = summarise(errors, ("task", "method"))
    tables = [
        _size_table(sizes),
        _error_table(errors),
        _speed_table(speeds),
        *_loop_tables(loop),
        _interactive_table(taught),
    ]
    plots = [
        Plot("errors", FIGURE_3, partial(draw_errors, errors), (11, 7)),
        Plot("speed", FIGURE_4, partial(draw_speeds, speeds), (11, 6)),
    ]
    settings = {"demonstrations": DEMONSTRATIONS, "trials": seeds * EXAMS}
    return Report(settings | {"driving_seconds": DRIVING_TICKS * PERIOD}, trials, tables, plots)


def _size_table(trials: Sequence[Row]) -> Table:
    rows, columns = summarise(trials, ("task", "method")), [TASK]
    for row in rows:
        inputs, outputs, data_sets = PAPER_SIZES[row["task"]]
        row |= {"paper_inputs": inputs, "paper_outputs": outputs, "paper_ticks": np.mean(data_sets)}
        del row["inputs" + INTERVAL], row["outputs" + INTERVAL]
    for key in ("inputs", "outputs", "ticks"):
        columns += [Column(key, key, ".0f"), Column(f"paper_{key}", "paper", ".0f")]
    note = "Ticks are those of a mean demonstration. The paper's columns are quoted."
    return Table("The tasks", reproduces(f"Table I of {PAPER}"), columns, rows, note)


def _error_table(rows: Sequence[Row]) -> Table:
    columns = [Column(key, name, ".1e" if "mse" in key else ".0f") for key, name in FIGURES.items()]
    note = "Coded demonstrations; each action's range is -1 to 1. Confidence is the console's."
    return Table("Error and confidence", FIGURE_3, [TASK, METHOD, *columns], rows, note)


def _speed_table(trials: Sequence[Row]) -> Table:
    rows = [row | {f"at_{row['samples']}": row["per_second"]} for row in trials]
    columns = [Column(f"at_{seen}", f"to {seen}", ".0f") for seen in SAMPLES_SEEN[1:]]
    means = summarise(rows, ("task", "method"))
    kept = [{each.key: row[each.key] for each in (TASK, METHOD, *columns)} for row in means]
    note = f"Samples predicted and learned in a second of CPU time. A robot needs {RATE}."
    return Table("Speed against samples seen", FIGURE_4, [TASK, METHOD, *columns], kept, note)


def _loop_tables(trials: Sequence[Row]) -> list[Table]:
    rows = _totals(trials, ("task", "method"))
    for row in rows:
        row["paper_rating"] = PAPER_RATINGS.get(row["method"], {}).get(row["task"])
    note = (
        f"From {DEMONSTRATIONS} demonstrations. Stopped: the robot stopped itself, and so failed."
    )
    return [
        Table(
            "Closed loop",
            reproduces(f"Table II of {PAPER}"),
            [TASK, METHOD, *_outcome_columns(), Column("paper_rating", "paper, of 10", "d")],
            [row for row in rows if row["task"] != "obstacle"],
            f"{note} The last column is quoted: a person's rating, not a rate of success.",
        ),
        Table(
            "The two-way obstacle",
            OWN_SIMULATION,
            [METHOD, *_outcome_columns()],
            [row for row in rows if row["task"] == "obstacle"],
            f"{note} They go left and right by turns.",
        ),
    ]


def _interactive_table(trials: Sequence[Row]) -> Table:
    rows = _totals(trials, ("method",))
    for row in rows:
        driven = [each["driven"] for each in trials if each["method"] == row["method"]]
        row |= {"mean_driven": np.mean(driven), "most_driven": max(driven)}
    times = [Column(f"{each}_driven", f"{each} s driven", ".1f") for each in ("mean", "most")]
    return Table(
        "Goal-charge, taught by takeovers",
        reproduces(f"section III-D of {PAPER}"),
        [METHOD, *_outcome_columns(), *times],
        rows,
        "The skill starts empty. A scripted teacher takes over where it asks or goes wrong.",
    )


def _outcome_columns() -> list[Column]:
    return [
        Column(f"{hands}_{outcome}", f"{hands}: {outcome}", ".0%")
        for hands in HANDS
        for outcome in ("passed", "stopped")
    ]


def _totals(trials: Sequence[Row], by: Sequence[str]) -> list[Row]:
    """A row for each group, with both kinds of demonstrator side by side."""
    groups: dict[tuple[str, ...], Row] = {}
    for mean in summarise(trials, (*by, "hands")):
        labels = {key: mean[key] for key in by}
        row = groups.setdefault(tuple(labels.values()), labels | {"trials": mean["seeds"] * EXAMS})
        row |= {f"{mean['hands']}_{each}": mean[each] / EXAMS for each in ("passed", "stopped")}
    return list(groups.values())


def draw_errors(rows: Sequence[Row], figure: "Figure") -> None:
    for panel, letter, key in zip(figure.subplots(2, 2).flat, "abcd", FIGURES, strict=True):
        for number, learner in enumerate(LEARNERS):
            own = [row for row in rows if row["method"] == learner]
            places = np.arange(len(own)) + (number - 1.5) / 5
            intervals = [row[key + INTERVAL] or 0.0 for row in own]
            panel.bar(places, [row[key] for row in own], 0.2, yerr=intervals, label=learner)
        panel.set_xticks(range(len(AIBO_TASKS)), AIBO_TASKS, rotation=20)
        panel.set(title=f"({letter}) {FIGURES[key]}", yscale="log" if "mse" in key else "linear")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)


def draw_speeds(rows: Sequence[Row], figure: "Figure") -> None:
    for panel, task in zip(figure.subplots(2, 3, sharey=True).flat, AIBO_TASKS, strict=True):
        for learner in LEARNERS:
            own = [row for row in rows if (row["task"], row["method"]) == (task, learner)]
            panel.plot(*([row[key] for row in own] for key in ("samples", "per_second")), ".-")
        panel.axhline(RATE, color="k", linestyle=":")
        panel.set(title=task, xlabel="samples seen", ylabel="samples a second", yscale="log")
    figure.legend([*LEARNERS, f"{RATE} Hz"], loc="outside upper center", ncols=5)
