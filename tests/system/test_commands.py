import numpy as np
import pytest

from pacenote.drivers.sim.circuits import generate
from support.commands import mistake, pacenote, pacenote_json


@pytest.fixture
def circuit(tmp_path):
    np.savetxt(tmp_path / "circuit.csv", generate(7).centreline, delimiter=",", header="x_m, y_m")
    return tmp_path / "circuit.csv"


def test_the_demo_ends_much_faster_also_on_circuits_it_never_saw(demo):
    _, result = demo
    assert result["runs"] == 20 and result["points"] > 500
    assert result["after"]["speed"] > 2 * result["before"]["speed"]
    for figures in result["after"], result["unseen"]:
        assert figures["completed"] > 0.99 and figures["share_of_fastest"] > 0.85


def test_the_demo_is_repeatable_prints_each_run_and_draws_both_paths(tmp_path):
    first, second = (pacenote("demo", "--runs", 2, cwd=tmp_path).stdout for _ in range(2))
    starts = [line.split()[0] for line in first.splitlines() if line]
    assert starts[1:5] == ["run", "run", "before", "after"]
    assert first == second
    assert (tmp_path / "pacenote-demo.png").read_bytes().startswith(b"\x89PNG")


def test_evaluate_learns_nothing_and_its_trace_bears_out_its_figures(skill, circuit, tmp_path):
    before = skill.read_bytes()
    result = pacenote_json("evaluate", skill, "--track", circuit, "--trace", tmp_path / "traces")
    trace = np.genfromtxt(tmp_path / "traces" / "circuit.csv", delimiter=",", names=True)
    assert trace.dtype.names == ("t", "x", "y", "heading", "v", "w")
    assert (result["completed"], trace["v"][0]) == (1.0, 0.0)
    assert result["speed"] == pytest.approx(generate(7).length / trace["t"][-1], rel=0.002)
    assert np.hypot(trace["x"][-1] - trace["x"][0], trace["y"][-1] - trace["y"][0]) < 1.1
    assert np.abs(np.diff(trace["v"])).max() <= 0.1 + 1e-5
    assert np.abs(trace["v"] * trace["w"]).max() <= 4 + 1e-4
    assert skill.read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "completed", "share"), [([], 0.99, 0.9), (["--hard"], 0.98, 0.85)]
)
def test_coached_on_montreal_it_laps_other_circuits(shared_data, tmp_path, flags, completed, share):
    montreal, *others = sorted((shared_data / "tracks").iterdir())
    pacenote_json("demo", "--track", montreal, "--skill", tmp_path / "s", *flags)
    result = pacenote_json("evaluate", tmp_path / "s", "--track", *others, *flags)
    assert result["completed"] >= completed and result["share_of_fastest"] >= share


def test_inspect(skill):
    held = pacenote_json("inspect", skill)
    assert (held["task"]["name"], len(held["runs"])) == ("racetrack", 29)
    text = pacenote("inspect", skill, "--all").stdout
    assert "9 demonstration" in text and held["lessons"][-1]["id"] in text


def test_a_mistake_is_one_line_and_changes_nothing(skill, circuit, tmp_path):
    (tmp_path / "bad.csv").write_text("x,y\n0,0\n1,nan\n2,2\n")
    robot = "robot", "--key", "pair.key", "--listen", "127.0.0.1:0", "--driver"
    before = skill.read_bytes(), circuit.read_bytes()
    for arguments, cause in [
        (("fly",), "invalid choice"),
        (("demo", "--runs", "-1"), "whole number"),
        (("demo", "--skill", skill), "already exists"),
        (("demo", "--skill", "new", "--track", "bad.csv"), "bad.csv"),
        (("demo", "--skill", "nowhere/new"), "no folder nowhere"),
        (("evaluate", "new", "--track", circuit), "no skill file at new"),
        (("evaluate", skill, "--track", "absent.csv"), "absent.csv"),
        (("evaluate", skill, "--track", circuit, "--trace", tmp_path), "would overwrite"),
        (("inspect", circuit), "not a Pacenote skill"),
        ((*robot, "sim:racetrack", circuit), "not a Pacenote skill"),
        ((*robot, "sim:moon", "new"), "unknown driver"),
        ((*robot, "sim:racetrack", "new", "--task", "dance"), "unknown task"),
    ]:
        assert cause in mistake(*arguments, cwd=tmp_path)
    assert (skill.read_bytes(), circuit.read_bytes()) == before
    assert not (tmp_path / "new").exists()
