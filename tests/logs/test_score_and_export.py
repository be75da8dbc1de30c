import csv
import io
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote.controller.policy.recipe import LEARNERS
from pacenote.tools.logs import scoring
from pacenote.tools.spreadsheet import as_cell, from_cell

A, B = np.random.default_rng(1).uniform(-1, 1, (2, 120))
SIDES = np.where(A > 0, "left", "right")


def test_a_log_is_scored_beside_the_mean_and_not_learned(shell):
    shell.json("import", "skill", shell.table(a=A, b=B, y=A + B, side=SIDES), "--act", "y,side")
    before = shell.json("inspect", "skill")
    a, b, y = np.array([0.5, -0.5, 0.6, 0.7]), np.zeros(4), np.array([0.5, -0.5, 0.6, 0.7])
    log = shell.table(SIDE=["Left", "right", "left", "new"], Y=y, B=b, A=a)
    result = shell.json("score", "skill", log)
    assert result["nmse"]["y"] < 0.01 and result["accuracy"] == {"side": 0.75}
    assert result["mean"]["nmse"]["y"] == pytest.approx(
        np.mean((y - np.mean(A + B)) ** 2) / y.var()
    )
    assert re.search(r"local-linear +0.8 +75.0%", shell.text("score", "skill", log))
    assert shell.json("inspect", "skill") == before


def test_a_constant_action_has_no_nmse_and_an_undone_skill_no_score(shell):
    shell.json("import", "skill", shell.table(a=A[:9], y=[2] * 9))
    result = shell.json("score", "skill", "log.csv")
    assert result["nmse"] == {"y": None} and result["rmse"]["y"] < 1e-6
    shell.json("undo", "skill")
    assert "no demonstrations" in shell.mistake("score", "skill", "log.csv")


def test_folds_are_stretches_of_time_and_tell_the_trainer_nothing_of_themselves(shell, monkeypatch):
    for part in np.split(np.arange(30), [12]):
        shell.json("import", "skill", shell.table(a=part, y=part))
    seen, trainer = [], scoring.Trainer

    def watch(skill):
        rows = [skill.ticks(each.run, each.start, each.stop)["asked"] for each in skill.lessons()]
        seen.append((np.concatenate(rows).ravel().tolist(), skill.task.features[0].high))
        return trainer(skill)

    monkeypatch.setattr(scoring, "Trainer", watch)
    result = shell.json("score", "skill", "--folds", "3")
    assert list(result["learners"]) == list(LEARNERS)
    assert seen == [
        ([*range(10, 30)], 29),
        ([*range(10), *range(20, 30)], 29),
        ([*range(20)], 19),
    ]


def test_the_sonar_log_imports_with_defaults(shell, shared_data):
    report = shell.json("import", "skill", shared_data / "logs" / "sensor_readings_24.data")
    assert (report["samples"], len(report["observed"]), report["acted"]) == (5456, 24, ["OUTPUT"])
    assert len(shell.held()[0].actions[0].labels) == 4


@pytest.mark.parametrize("name", ["points.csv", "run-1.csv"])
def test_an_export_imports_back_to_the_same_values(shell, name):
    columns = {"time": np.exp(9 * A), "=cmd": B * 1e-12, "y": A / 3, "side": SIDES}
    columns["side"] = np.where(A > 0, "-left", '"=HYPERLINK(""x"");+1"')
    shell.json("import", "skill", shell.table(**columns), "--observe", "1,2", "--act", "3,4")
    assert shell.json("export", "skill", "out")["rows"][name] == len(A)
    shell.json("import", "again", f"out/{name}")
    assert shell.held("again")[0] == shell.held()[0]
    assert np.array_equal(shell.values("again"), shell.values())
    assert shell.json("import", "skill", f"out/{name}")["samples"] == len(A)
    for path in (shell.folder / "out").iterdir():
        cells = re.split(r"[,;\n]", path.read_text())
        assert not [each for each in cells if re.match(r'"*[-=+@]\D', each)]


def test_an_export_overwrites_nothing_and_leaves_out_what_was_undone(shell):
    shell.json("import", "skill", shell.table(a=A[:5], y=B[:5]))
    assert "already exists" in shell.mistake("export", "skill", shell.folder)
    shell.json("undo", "skill")
    assert shell.json("export", "skill", "out")["rows"]["points.csv"] == 0


@given(st.text("=+-@'\" \t;,a1", max_size=6))
def test_text_never_starts_a_formula_and_comes_back(text):
    (cell,) = next(csv.reader([as_cell(text)]))
    assert from_cell(cell) == text
    assert not [part for part in re.split("[;,\t]", cell) if re.match(r'[\s"]*[-=+@]', part)]


def test_the_manuals_commands_run_and_show_progress_on_a_terminal(shell, monkeypatch):
    shell.table("monday.csv", left=A[:10], turn=B[:10])
    shell.table("tuesday.csv", left=A[10:20], turn=B[10:20])
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    manual = (Path(__file__).parents[2] / "docs" / "logs.md").read_text()
    outputs = [shell.text(*line.split()) for line in re.findall("^pacenote ([^#]*)", manual, re.M)]
    assert [each.split()[0] for each in outputs] == [
        "took",
        "scored",
        "10",
        "out/points.csv:",
        "undid",
    ]
    assert "reading:" in terminal.getvalue() and "storing:" in terminal.getvalue()


@pytest.mark.parametrize("learner", LEARNERS)
def test_columns_of_rounding_errors_do_no_harm(shell, learner):
    log = shell.table(a=A, dust=B * 1e-18, y=2 * A, z=B * 1e-18)
    shell.json("import", "skill", log, "--act", "y,z", "--learner", learner)
    assert shell.json("score", "skill", log)["nmse"]["y"] < 0.02
