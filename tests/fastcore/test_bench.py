"""The benchmarks check their own answers; these run the smallest cases for that alone."""

import json

import pytest

from pacenote.tools.bench import command, index, sogp
from pacenote.tools.bench.timing import Row, check_agreement


def test_reports_rows_beside_their_peers(monkeypatch):
    monkeypatch.setattr(sogp, "cases", lambda: sogp.beside_blas(100, 6, 2))
    monkeypatch.setattr(index, "cases", lambda: [Row("alone", 2e-3, note="no peer")])
    result = json.loads(json.dumps(command.run(["sogp", "index"])))
    update = result["rows"][0]
    assert update["ratio"] == update["peers"]["SciPy BLAS"] / update["seconds"]
    assert command.render(result).split()[-5:] == ["alone", "2.00", "ms", "(no", "peer)"]


def test_an_unknown_subject_is_named():
    with pytest.raises(ValueError, match="'tree': choose from index"):
        command.run(["tree"])


def test_differing_answers_stop_the_run():
    with pytest.raises(RuntimeError, match="differ"):
        check_agreement("case", [1.0], [float("nan")], 1e-6)
