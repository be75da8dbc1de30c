import csv
import json
import os
import sys

import numpy as np
import pytest
from scipy import stats

from pacenote.tools.cli import main
from pacenote.tools.experiments import report, trials
from pacenote.tools.experiments.report import Column, Report, Table
from support.commands import mistake, pacenote_json


@pytest.mark.parametrize("count", [2, 3, 5, 20, 1000])
def test_intervals_are_students(count):
    values = np.random.default_rng(count).normal(size=count)
    low, high = stats.t.interval(0.95, count - 1, values.mean(), stats.sem(values))
    expected = pytest.approx(((low + high) / 2, (high - low) / 2), rel=1e-4)
    assert trials.mean_and_interval(list(values)) == expected


def test_rows_are_averaged_by_group_over_the_seeds_that_have_a_figure():
    rows = [
        {"seed": 0, "method": "a", "done": np.True_, "time": 4, "outcome": "lap"},
        {"seed": 1, "method": "a", "done": False, "time": None, "outcome": "crash"},
        {"seed": 0, "method": "b", "done": True},
    ]
    a, b = trials.summarise(rows)
    assert (a["seeds"], a["done"], a["time"], a["time_ci95"]) == (2, 0.5, 4, None)
    assert b == {"method": "b", "seeds": 1, "done": 1, "done_ci95": None}


def test_workers_answer_in_order_with_one_blas_thread_and_pass_on_errors(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    jobs = [("OPENBLAS_NUM_THREADS",), ("NO_SUCH_VARIABLE", "second")]
    assert trials.in_parallel(os.getenv, jobs) == ["1", "second"]
    assert os.environ["OPENBLAS_NUM_THREADS"] == "8"
    with pytest.raises(ValueError, match="nonsense"):
        trials.in_parallel(int, [("nonsense",)])


def test_text_in_the_csv_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    names = {name: f"'{name}" for name in ("=1+1", "+x", "-x", "@x", "\uff1dx")}
    names |= {"\t=x": "'\t'=x", "a;=x": "a;'=x"}  # where a tab or semicolon starts a cell
    report.write_trials(tmp_path / "t.csv", [{"track": name, "=gain": -1.5} for name in names])
    heading, *rows = csv.reader((tmp_path / "t.csv").read_text("utf-8").splitlines())
    assert heading == ["track", "'=gain"]
    assert rows == [[written, "-1.5"] for written in names.values()]


def test_json_is_strict_and_text_shows_intervals_and_gaps():
    rows = [{"method": "a", "error": np.float32(0.5), "error_ci95": 0.25}, {"method": "b"}]
    columns = [Column("method", "method"), Column("error", "error", ".0%")]
    found = Report({"limit": np.array([1, np.inf])}, [], [Table("T", "ours", columns, rows)])
    assert json.loads(report.as_json("x", 2, found))["settings"] == {"seeds": 2, "limit": [1, None]}
    assert report.as_text(found).splitlines()[3:5] == ["a       50% +/- 25%", "b                 -"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nothing"], "cross"),
        (["cross", "--seeds", "0"], "--seeds must be from 1"),
        (["cross", "--track", "any.csv"], "has no track"),
        (["cross", "--out", __file__], "File exists"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    assert cause in mistake("experiment", *arguments)


def test_cross_comes_near_the_paper_and_self_set_widths_beat_it(tmp_path):
    result = pacenote_json("experiment", "cross", "--seeds", 1, "--out", tmp_path)
    errors = {row["method"]: row["mse"] for row in result["rows"]}
    for row in result["rows"]:
        if "original_mse" in row:
            assert row["mse"] == pytest.approx(row["original_mse"], rel=0.4)
    assert errors["SOGP, self-set"] < 0.0045
    assert errors["SOGP, self-set, x1 times 100"] == pytest.approx(errors["SOGP, self-set"], 1e-3)
    assert json.loads((tmp_path / "cross.json").read_text()) == result
    assert "Figure 1" in result["origins"]["cross-surfaces.png"]
    assert (tmp_path / "cross-surfaces.png").read_bytes().startswith(b"\x89PNG")
    with (tmp_path / "cross-seeds.csv").open() as file:
        assert {row["method"]: float(row["mse"]) for row in csv.DictReader(file)} == errors


def test_tables_need_no_plotting_library(tmp_path, monkeypatch, capsys):
    table = Table("Title", report.OWN_SIMULATION, [Column("method", "method")], [{"method": "a"}])
    found = Report({}, table.rows, [table], [report.Plot("any", table.origin, print)])
    monkeypatch.setattr("pacenote.tools.experiments.cross.run", lambda seeds: found)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    main(["experiment", "cross", "--out", str(tmp_path)])
    printed = capsys.readouterr()
    assert printed.out == (tmp_path / "cross.txt").read_text()
    assert "teach extra" in printed.err
