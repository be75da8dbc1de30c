"""The three experiments in miniature, and the parts that their baselines are made of."""

import json
from collections import Counter

import numpy as np
import pytest

from pacenote.controller.skill.runs import Control
from pacenote.drivers.sim.racetrack import STANDARD, Racetrack
from pacenote.drivers.sim.track import Track
from pacenote.tools.cli import main
from pacenote.tools.experiments import racetrack, racetrack_trials, scaffold, sources, trials
from pacenote.tools.experiments.forewarning import tally
from pacenote.tools.experiments.literal import CubicTask
from pacenote.tools.experiments.sped_up import sped_up
from pacenote.tools.scripted import coaching
from pacenote.tools.scripted.critic import Seen
from pacenote.tools.scripted.demonstrator import primitives
from pacenote.tools.scripted.paddock import Paddock
from pacenote.tools.scripted.redriving import demonstrate_again, supervise_one_run, worst_stretch
from support.rig import ring

FEW = primitives()[:1] + primitives()[5:7]
STRAIGHT = Track([(0, 0), (100, 0)], closed=False)


@pytest.fixture
def circuits(tmp_path):
    paths = tmp_path / "practised.csv", tmp_path / "unseen.csv"
    for path, radius in zip(paths, (3.0, 3.3), strict=True):
        np.savetxt(path, ring(radius).centreline, delimiter=",", header="x,y", comments="")
    return paths


@pytest.fixture
def experiment(circuits, monkeypatch, capsys):
    """One seed in this process, with three first demonstrations and two small circuits."""

    def run(module, **constants):
        for owner in trials, racetrack, scaffold:
            monkeypatch.setattr(owner, "in_parallel", lambda f, jobs: [f(*job) for job in jobs])
        for owner in coaching, racetrack_trials:
            monkeypatch.setattr(owner, "primitives", lambda: FEW)
        for name, value in constants.items():
            monkeypatch.setattr(module, name, value)
        reports, real = [], module.run
        monkeypatch.setattr(module, "run", lambda *a: reports.append(real(*a)) or reports[0])
        tracks = "--track", str(circuits[0]), "--score-on", str(circuits[1])
        main(["experiment", module.__name__.split(".")[-1], "--seeds", "1", *tracks, "--json"])
        from matplotlib.figure import Figure

        for plot in reports[0].plots:
            plot.draw(figure := Figure())
            assert all(panel.has_data() for panel in figure.axes)
        return json.loads(capsys.readouterr().out)["rows"]

    return run


def test_racetrack_scores_every_method_and_advice_buys_speed(experiment):
    rows = experiment(racetrack, CHECKPOINTS=(0, 1), VARIANTS=(STANDARD,))
    scored = {(row["method"], row["runs"]): row for row in rows if "runs" in row}
    assert set(scored) == {(method, runs) for method in racetrack.METHODS for runs in (0, 1)}
    advice, more = scored["advice", 1], scored["more demonstrations", 1]
    assert advice["completed"] == more["completed"] == 1
    assert advice["speed"] > 1.1 * more["speed"]
    assert scored["replay, tuned", 1]["speed"] > 1.3 * more["speed"]
    literal, before = (scored["literal, more demonstrations", runs] for runs in (1, 0))
    assert literal["points"] - before["points"] == literal["frames"] > 0
    speeds = [row for row in rows if row.get("dimension") == "asked speed"]
    assert speeds[-1]["advice_mean"] > speeds[-1]["more_mean"]


def test_scaffold_reports_zero_feedback_and_which_primitive_drove(experiment):
    one_each = {"straight": slice(0, 1), "left": slice(5, 6), "right": slice(6, 7)}
    rows = experiment(scaffold, CHECKPOINTS=(0, 1), ROUNDS=1, PRIMITIVES=one_each)
    before = {row["method"]: row for row in rows if row.get("runs") == 0}
    assert before["zero feedback"]["lessons"] == 3
    assert before[scaffold.FPS]["speed"] > before["zero feedback"]["speed"]
    assert (rows[-1]["place"], rows[-1]["right"]) == ("left bend", 0)


def test_sources_are_weighed_and_the_good_one_drives(experiment, monkeypatch):
    bad = {"speed": 4.0, "sideways": 8.0, "aim_error": 3.0}  # enough to fail on a ring
    monkeypatch.setitem(sources.TEACHERS, "bad", bad)
    rows = experiment(sources, CHECKPOINTS=(1,), ROUNDS=1, ALONE={"good alone": "good"})
    weighed = next(row for row in rows if row["method"] == sources.MEASURED)
    assert weighed["good"] == 1 > weighed["middling"] > weighed["bad"]
    assert weighed["of_the_good"] > 0.9


def test_the_practised_circuit_cannot_be_scored_on(circuits, capsys):
    path = str(circuits[0])
    with pytest.raises(SystemExit, match="2"):
        main(["experiment", "sources", "--track", path, "--score-on", path])
    assert "is the circuit that is practised" in capsys.readouterr().err


def seen(outcome, offsets=0.0, low=()):
    """Along the straight, at 3 m/s for 10 s."""
    pose, kappa = np.zeros((300, 3)), np.zeros(300)
    pose[:, 0], pose[:, 1], kappa[list(low)] = np.arange(300) / 10, offsets, 4
    return Seen(pose, np.full(300, 3.0), np.zeros(300), kappa, 0.0, outcome)


@pytest.mark.parametrize(("tick", "warned"), [(239, 0), (240, 1), (291, 1), (292, 0)])
def test_a_warning_counts_if_it_is_recent_and_leaves_time_to_react(tick, warned):
    found = tally(STRAIGHT, seen("left the track", low=[tick]))
    assert found == Counter(failures=1, warned_1=warned, warned_3=warned)


def test_good_driving_is_near_the_middle_and_a_stop_for_support_is_no_failure():
    lap = seen("lap", np.repeat([0.0, 0.5, 0.1], 100), low=range(90, 120))
    lap.kappa[:5] = 2
    assert tally(STRAIGHT, lap) == Counter(good=200, marked_1=15, marked_3=10)
    assert tally(STRAIGHT, seen("no support", low=range(300))) == Counter(stops=1)


def test_the_worst_stretch_holds_the_straying_or_the_failure():
    strays_from_15_to_20 = seen("lap", np.repeat([0, 0, 0, 0.5, 0, 0], 50))
    assert 5.8 < worst_stretch(STRAIGHT, strays_from_15_to_20) < 15
    assert worst_stretch(STRAIGHT, seen("left the track")) == pytest.approx(19.9)


def test_the_literal_task_observes_the_cubic():
    task, x = CubicTask(Racetrack.body), np.linspace(-2, 4, 21)
    cubic = 0.01, -0.05, 0.1, 0.3
    middle = (x + 1j * np.polyval(cubic, x)).tolist()
    doubling_back = [middle[-1] - 0.3 * n - 1j for n in range(3)]
    observed = task.lane_observation(np.zeros(2), middle + doubling_back)
    assert observed[2:] == pytest.approx(cubic, abs=2e-3)


def test_redriving_baselines_teach_no_slow_start_no_crash_and_at_most_five_takeovers():
    track, rng = ring(2.5), np.random.default_rng(0)
    with Paddock(track, STANDARD, 0) as paddock:
        teacher = paddock.teacher
        demonstrate_again(teacher, track, 0.0, rng)
        (kept,) = teacher.lessons()
        assert teacher.run(kept.run)["asked"][kept.start, 0] > 1
        teacher.undo(kept.id)
        demonstrate_again(teacher, primitives()[3], 0.0, rng, speed=40.0, sideways=1e3)
        assert len(teacher.lessons(undone=True)) == 4
        assert teacher.lessons() == []

        teacher.place()
        teacher.demonstrate(lambda _: (1.0, 0.25), seconds=2)  # too little turn for this ring
        run, _ = supervise_one_run(teacher, track, rng)
        takeovers = [each for each in teacher.lessons() if each.kind == "takeover"]
        assert 1 <= len(takeovers) <= 5
        assert run["control"][takeovers[0].stop] == Control.POLICY

        for lesson in takeovers:
            teacher.undo(lesson.id)
        observation = run["observation"][30]
        action = paddock.model().predict(observation)
        for factor, reached in (2, 2), (8, 4):  # 1 m/s was shown, and 4 is the limit
            faster = observation * [reached, reached, 1, 1, 1, 1]
            replayed = sped_up(paddock.skill, factor).predict(faster)
            assert replayed == pytest.approx(reached * action, rel=0.1)
