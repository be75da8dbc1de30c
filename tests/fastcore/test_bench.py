"""The benchmarks check their own answers; these run the smallest cases for that alone."""

import json

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from pacenote.tools.bench import command, data, index, lwpr, sogp
from pacenote.tools.bench.options import Options
from pacenote.tools.bench.timing import Row, check_agreement, slowest_call
from pacenote.tools.checkup import capacity


def test_reports_rows_beside_their_peers(monkeypatch):
    monkeypatch.setattr(sogp, "cases", lambda _: sogp.beside_blas(100, 6, 2))
    monkeypatch.setattr(index, "cases", lambda _: [Row("alone", 2e-3, note="no peer")])
    result = json.loads(json.dumps(command.run(["sogp", "index"], Options())))
    update, summary = result["rows"][0], result["summary"][0]
    assert update["ratio"] == update["peers"]["SciPy BLAS"] / update["seconds"]
    assert (summary["work"], summary["least"]) == ("sogp, full update", update["ratio"])
    assert "alone 2.00 ms (no peer)" in " ".join(command.render(result).split())


def test_every_neighbor_search_agrees_on_a_log(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "MOST_QUERIES", 4)
    monkeypatch.setattr(index, "LEAST_BATCH", 4)
    rng = np.random.default_rng(0)
    lines = [f"{a},stuck,7,{b}\n" for a, b in rng.normal(5, 3, (50, 2))]
    (tmp_path / "log.csv").write_text("".join(["a,word,constant,b\n", *lines]))
    readings = data.read_log(tmp_path / "log.csv")
    np.testing.assert_allclose(readings.std(axis=0), [1, 1])
    with threadpool_limits(1):
        assert len(list(index.searches(rng, "log", readings))) == 8


def test_lwpr_agrees_with_its_numpy_peer(monkeypatch):
    monkeypatch.setattr(lwpr, "TRAINING", 250)
    monkeypatch.setattr(lwpr, "METRIC_RATE", 50.0)
    assert [list(row.peers) for row in lwpr.beside_numpy(3, 0.9)] == [["NumPy"]] * 2


@pytest.mark.parametrize(
    ("trial", "sweep", "level", "bases"),
    [(1e-4, 1e-3, "ok", "6,400"), (1e-4, 0.08, "ok", "1,000"), (0.05, 1e-3, "warning", "200")],
)
def test_doctor_takes_the_tighter_bound_on_capacity(monkeypatch, trial, sweep, level, bases):
    monkeypatch.setattr(capacity, "neighbor_tick", lambda _: 1e-4)
    monkeypatch.setattr(capacity, "tick_seconds", lambda *_: trial)
    monkeypatch.setattr(capacity, "time_calls", lambda *_: sweep)
    finding = capacity.measure()
    assert finding.level == level and f"about {bases} at 30 Hz" in finding.text


@pytest.mark.parametrize(
    ("rows", "message"),
    [("1;2\n" * 20, "column of numbers"), ("", "16 rows"), ("1,2\n3\n" * 9, "as many columns")],
)
def test_an_unusable_log_is_refused(tmp_path, rows, message):
    (tmp_path / "log.csv").write_text("a,b\n" + rows)
    with pytest.raises(ValueError, match=message):
        data.read_log(tmp_path / "log.csv")


def test_the_slowest_call_is_one_that_is_slow_in_every_run(monkeypatch):
    clock, runs = [0.0], iter([(1, 90), (80, 3), (2, 4)])
    monkeypatch.setattr("time.thread_time", lambda: clock[0])

    def start():
        costs = next(runs)
        return lambda i: clock.insert(0, clock[0] + costs[i])

    assert slowest_call(start, [(0,), (1,)]) == 3


def test_an_unknown_subject_is_named():
    with pytest.raises(ValueError, match="'tree': choose from index"):
        command.run(["tree"], Options())


def test_differing_answers_stop_the_run():
    with pytest.raises(RuntimeError, match="differ"):
        check_agreement("case", [1.0], [float("nan")], 1e-6)
