"""Advice against other ways to teach a simulated racetrack, with scripted teachers."""

from collections import Counter
from functools import partial

import numpy as np

from ...drivers.sim.racetrack import HARD, STANDARD
from ..scripted.redriving import RUN_UP, STRETCH
from . import literal
from . import racetrack_plots as plots
from . import racetrack_trials as t
from .circuits import EFFORT_COLUMNS, SCORE_COLUMNS, Circuits
from .forewarning import EARLIEST, KAPPAS, LATEST
from .report import OWN_SIMULATION, Column, Plot, Report, Table, reproduces
from .trials import Row, in_parallel, summarise

SEEDS = 3
TAKES_TRACK = True
CHECKPOINTS = 0, 5, 10, 20  # practice runs

SAME_LEARNER = t.ADVICE, t.WRONG_SIGNS, t.MORE, t.TAKEOVERS, t.BOLD, t.REPLAY, t.TUNED_REPLAY
METHODS = *SAME_LEARNER, *t.LITERAL
# The slowest come first, so that no core is left alone with one at the end.
TAUGHT = t.MORE, t.TAKEOVERS, t.LITERAL_ADVICE, t.BOLD, t.WRONG_SIGNS, t.ADVICE, t.LITERAL_MORE
VARIANTS = STANDARD, HARD
PAPER = "Argall, Browning and Veloso (2012)"


def run(seeds: int, circuits: Circuits) -> Report:
    jobs = [
        (seed, method, variant, circuits, CHECKPOINTS)
        for method in TAUGHT
        for variant in ([STANDARD] if method in t.LITERAL else VARIANTS)
        for seed in range(seeds)
    ]
    return report(in_parallel(t.trial, jobs), circuits)


def report(trials: list[t.Trial], circuits: Circuits) -> Report:
    scored = [row for each in trials for row in each.scored]
    scored += [
        row | {"method": method}
        for method, twin in t.STARTS_AS.items()
        for row in scored
        if (row["method"], row["runs"]) == (twin, 0)
    ]
    scored.sort(key=lambda row: (row["runs"], METHODS.index(row["method"])))
    by = "variant", "method", "runs"
    rows = summarise(scored, by)
    practice = summarise((row for each in trials for row in each.practice), by)
    data = {
        method: [each.data for each in trials if each.method == method and each.data]
        for method in t.COMPARED
    }
    tables = [_scores(variant.name, rows) for variant in VARIANTS]
    tables += [_support(trials), *(_table_3(name, pair, data) for name, pair in t.PAIRS.items())]
    settings = circuits.settings | {
        "checkpoints": CHECKPOINTS,
        "variants": [vars(variant) for variant in VARIANTS],
        "wrong_signs": t.SHARE_WRONG,
        "demonstrated_again": {"metres": STRETCH, "untaught_run_up": RUN_UP},
        "bold_demonstrator": t.BOLDLY,
        "replay_factors": t.FACTORS,
        "literal": {"width": literal.WIDTH, "neighbors": literal.NEIGHBORS},
        "warning_ticks_before_failure": (EARLIEST, LATEST),
    }
    figure_3 = reproduces(f"Figure 3 of {PAPER}") + " The lower row is our addition."
    figure_4 = reproduces(f"Figure 4 of {PAPER}") + " Ours is all of whole circuits."
    drawn = [
        Plot("learning", OWN_SIMULATION, partial(plots.draw_learning, rows), (12, 7)),
        Plot("figure-3", figure_3, partial(plots.draw_datasets, data), (11, 8)),
        Plot("figure-4", figure_4, partial(plots.draw_progress, practice, rows), (13, 4.2)),
    ]
    return Report(settings, scored, tables, drawn)


def _scores(variant: str, rows: list[Row]) -> Table:
    return Table(
        f"Circuits never practised, {variant} variant",
        OWN_SIMULATION,
        [Column("runs", "runs", "d"), Column("method", "method"), *SCORE_COLUMNS, *EFFORT_COLUMNS],
        [row for row in rows if row["variant"] == variant],
        "Lessons and frames come after the first demonstrations. Points are all that are stored, "
        "mirror images too.\nSpeeds are of the part driven, so read them beside the completion.",
    )


def _support(trials: list[t.Trial]) -> Table:
    def row(name: str, methods: tuple[str, ...]) -> Row:
        tallies = (each.warnings.get(method, Counter()) for each in trials for method in methods)
        total = sum(tallies, Counter[str]())
        shares = {
            f"{part}_{k}": total[f"{part}_{k}"] / total[whole] if total[whole] else None
            for part, whole in (("warned", "failures"), ("marked", "good"))
            for k in KAPPAS
        }
        return {
            "method": name,
            "failures": total["failures"],
            "stops": total["stops"],
            "good_ticks": total["good"],
            **shares,
        }

    rows = [row(method, (method,)) for method in SAME_LEARNER]
    return Table(
        "Low support before failures",
        OWN_SIMULATION,
        [
            Column("method", "method"),
            Column("failures", "failures", "d"),
            *(Column(f"warned_{k}", f"warned of, kappa {k}", ".0%") for k in KAPPAS),
            Column("stops", "no-support stops", "d"),
            Column("good_ticks", "good ticks", "d"),
            *(Column(f"marked_{k}", f"marked, kappa {k}", ".1%") for k in KAPPAS),
        ],
        [*rows, row("all of these", SAME_LEARNER), row("literal", t.LITERAL)],
        "Over all laps that the policy drove alone. Failure: any other unfinished lap.\nWarned of: "
        "past that kappa 0.27 to 2 s before. Good: within 0.3 m of the middle, in a finished lap.",
    )


def _table_3(learner: str, pair: tuple[str, str], data: plots.Datasets) -> Table:
    advised, shown = (data[method] for method in pair)
    sets = {
        "first": np.concatenate([each.first for each in advised]),
        "advice": np.concatenate([each.added for each in advised]),
        "more": np.concatenate([each.added for each in shown]),
    }
    rows = []
    for column, name in enumerate(advised[0].names):
        row: Row = {"method": learner, "dimension": name}
        for key, frames in sets.items():
            values = np.abs(frames[:, column]) if name.endswith("turn") else frames[:, column]
            if len(values):
                row |= {f"{key}_mean": values.mean(), f"{key}_sd": values.std()}
        rows.append(row)
    columns = [Column("dimension", "dimension")]
    for key, heading in zip(sets, ("first demonstrations", "advice", "more"), strict=True):
        columns += [Column(f"{key}_mean", heading, ".2f"), Column(f"{key}_sd", "s.d.", ".2f")]
    return Table(
        f"What the datasets hold, with {learner}",
        reproduces(f"Table 3 of {PAPER}") if pair == t.LITERAL else OWN_SIMULATION,
        columns,
        rows,
        "Means over every seed's frames on the standard variant. Turn rates are absolute.",
    )
