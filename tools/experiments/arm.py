"""Every learner on a simulated seven-joint arm, after one pass over its log."""

from typing import Any

import numpy as np

from ...fastcore import LWPR, SOGP, LocalLinear, NeighborIndex, SelfScaled, WeightedAverage
from .arm_dynamics import JOINTS, MOVE_TICKS, Floats, record
from .report import OWN_SIMULATION, Column, Report, Table
from .trials import Row, each_seed, summarise

SEEDS = 5
LEARNED_ROWS = 80 * MOVE_TICKS
SCALE_ROWS = 2000
TEST_ROWS, TEST_STEP = 40 * MOVE_TICKS, 10
NEAREST = 5
MOTIONS = {"repeated gestures": True, "ever-new moves": False}
LEARNERS: list[Any] = [WeightedAverage, LocalLinear, SOGP, LWPR]


def predictions(x: Floats, y: Floats, queries: Floats) -> dict[str, Floats]:
    inputs, asked = ((each - x.mean(0)) / x.std(0) for each in (x, queries))
    outputs = (y - y.mean(0)) / y.std(0)
    index = NeighborIndex(x.shape[1], len(x))
    index.add(inputs)
    standardised = {
        "mean": np.zeros((len(asked), JOINTS)),
        "linear fit": asked @ np.linalg.lstsq(inputs, outputs, rcond=None)[0],
        f"{NEAREST} nearest": outputs[index.query(asked, NEAREST)[1]].mean(1),
    }
    for kind in LEARNERS:
        model = kind(inputs=x.shape[1], outputs=JOINTS)
        model.learn(inputs, outputs)
        standardised[f"{kind.__name__}, defaults"] = model.predict(asked)
    raw = {method: each * y.std(0) + y.mean(0) for method, each in standardised.items()}
    for kind in LEARNERS:
        model = SelfScaled.fit(kind, x[:SCALE_ROWS], y[:SCALE_ROWS])
        model.learn(x[SCALE_ROWS:], y[SCALE_ROWS:])
        raw[f"{kind.__name__}, self-set"] = model.predict(queries)
    return raw


def trial(seed: int, motion: str) -> list[Row]:
    x, y = record(np.random.default_rng(seed), LEARNED_ROWS + TEST_ROWS, MOTIONS[motion])
    learned, tested = np.s_[:LEARNED_ROWS], np.s_[LEARNED_ROWS::TEST_STEP]
    rows = []
    for method, predicted in predictions(x[learned], y[learned], x[tested]).items():
        unsupported = np.isnan(predicted)
        errors = np.where(unsupported, y[learned].mean(0), predicted) - y[tested]
        nmse = np.mean(np.square(errors).mean(0) / y[tested].var(0))
        rows.append(
            {"method": method, "motion": motion, "nmse": nmse, "no_support": unsupported.mean()}
        )
    return rows


def run(seeds: int) -> Report:
    trials = each_seed(trial, seeds, [(motion,) for motion in MOTIONS])
    rows = summarise(trials, by=("motion", "method"))
    columns = [
        Column("method", "method"),
        Column("nmse", "nMSE", ".4f"),
        Column("no_support", "no support", ".1%"),
    ]
    note = (
        f"One pass over {LEARNED_ROWS:,} rows; scored on later moves, no support as the mean.\n"
        f"Self-set: raw units, scales from the first {SCALE_ROWS:,} rows."
        " The others: standardised by all learned rows."
    )
    tables = [
        Table(
            f"Seven-joint arm, {motion}",
            OWN_SIMULATION,
            columns,
            [row for row in rows if row["motion"] == motion],
            note,
        )
        for motion in MOTIONS
    ]
    settings = {
        "learned_rows": LEARNED_ROWS,
        "scale_rows": SCALE_ROWS,
        "tested_rows": TEST_ROWS // TEST_STEP,
    }
    return Report(settings, trials, tables)
