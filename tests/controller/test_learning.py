import numpy as np
import pytest

from pacenote.controller.link import messages as m
from pacenote.controller.policy.frames import thinned
from pacenote.controller.policy.recipe import LEARNERS
from pacenote.controller.policy.support import fit_spacing
from pacenote.controller.policy.trainer import Trainer
from pacenote.controller.tasks.spec import Action, TaskSpec
from support.rig import Rig, round_the_ring


@pytest.fixture(params=LEARNERS)
def learner(request, tmp_path):
    with Rig(tmp_path / "s", learner=request.param) as rig:
        rig.demonstrate()
        yield rig


def test_faster_is_faster_and_undo_restores_every_bit(learner):
    run = learner.practise()
    before = learner.predictions(run)
    lesson = learner.advise(run, 30, 120, "both", "+")
    after = learner.predictions(run)
    assert (after[30:120, 0] > before[30:120, 0] + 0.1).all()
    learner.desk.answer(m.Undo(lesson.id))
    assert np.array_equal(learner.predictions(run), before)
    learner.desk.answer(m.Undo(lesson.id, undone=False))
    assert np.array_equal(learner.predictions(run), after)


def test_undoing_an_earlier_lesson_equals_never_having_had_it(learner):
    run = learner.practise()
    kept = learner.advise(run, 60, 140, "turn", "+")
    expected = learner.predictions(run)
    learner.desk.answer(m.Undo(kept.id))
    mistake = learner.advise(run, 30, 120, "speed", "-")
    learner.advise(run, 60, 140, "turn", "+")
    learner.desk.answer(m.Undo(mistake.id))
    assert np.array_equal(learner.predictions(run), expected)


def test_a_model_grown_lesson_by_lesson_equals_one_derived_afresh(learner):
    run = learner.practise()
    learner.advise(run, 30, 120, "both", "+")
    learner.demonstrate(1.0, 60)
    learner.advise(run, 0, 50, "credit", "-")
    observations = learner.ticks(run)["observation"].astype(float)
    afresh = Trainer(learner.skill).model
    assert np.array_equal(afresh.predict(observations), learner.predictions(run))


def test_negative_credit_weakens_the_points_behind_a_segment_and_no_others(learner):
    learner.demonstrate(1.0, 600, radius=2.0)
    run = learner.practise()
    learner.advise(run, 80, 100, "credit", "-")
    model, seen = learner.desk.model(), learner.ticks(run)["observation"][80:100].astype(float)
    points, mirrored = model.points, seen * [1, -1, -1, -1, -1, -1]
    weights = points.weights_at(points.ids())
    assert weights[points.nearest(seen[10])[1]] < 0.3
    _, behind = points.nearest(np.vstack([seen, mirrored]), model.metric.neighbors)
    assert set(np.delete(weights, behind.ravel())) == {1}


def test_negative_credit_settles_a_conflict_between_two_lessons(learner):
    learner.demonstrate(0.5, 200)
    slow = learner.skill.runs()[-1].id
    before = learner.predictions(slow)[100:, 0].mean()
    for _ in range(3):
        learner.advise(slow, 0, 200, "credit", "-")
    assert learner.predictions(slow)[100:, 0].mean() > before


def test_the_racetrack_pools_more_neighbours_as_it_is_shown_more(taught):
    counts = [taught.desk.model().metric.neighbors]
    for _ in range(2):
        taught.demonstrate(1.0, 900, radius=2.0)
        counts.append(taught.desk.model().metric.neighbors)
    assert counts[0] == 100 < counts[1] < counts[2] == 250


def stored(rig, ids):
    return rig.desk.model().points.outputs_at(ids)


def test_older_points_that_advice_contradicts_move_half_way(taught):
    run, shown = taught.practise(), taught.desk.model().points.ids()
    before = stored(taught, shown)
    taught.advise(run, 30, 120, "speed-step", "+")
    moved = stored(taught, shown) - before
    assert moved[:, 0].max() == pytest.approx(0.05, abs=1e-6)
    assert moved[:, 0].min() >= 0
    assert not moved[:, 1].any()


def test_advice_leaves_unlike_places_alone(taught):
    ring = len(taught.desk.model())
    taught.demonstrate(1.0, 100, radius=2.0)
    run, bend = taught.practise(), taught.desk.model().points.ids()[ring:]
    before = stored(taught, bend)
    taught.advise(run, 30, 120, "speed-step", "+")
    assert np.mean(stored(taught, bend)[:, 0] == before[:, 0]) > 0.8


@pytest.mark.parametrize(("sign", "factor"), [("+", 4 / 3), ("-", 2 / 3)])
def test_pace_carries_to_similar_places_once_however_often_it_is_said(taught, sign, factor):
    taught.demonstrate(1.0, 200, radius=2.0)
    bend = taught.skill.runs()[-1].id
    run, before = taught.practise(), taught.predictions(bend)[100:]
    for start in (30, 50, 70):
        taught.advise(run, start, start + 15, "speed", sign)
    assert taught.predictions(run)[100:, 0] == pytest.approx(1.5 * factor, rel=0.06)
    carried = taught.predictions(bend)[100:] / before
    assert 0 < (carried[:, 0].mean() - 1) / (factor - 1) < 0.7
    assert carried[:, 1] == pytest.approx(carried[:, 0], rel=0.05)


def test_faster_on_an_old_run_takes_back_no_later_progress(taught):
    old = taught.practise()
    for _ in range(4):
        taught.advise(taught.practise(), 0, 150, "both", "+")
    before = taught.predictions(old)[:, 0]
    taught.advise(old, 0, 150, "speed-step", "+")
    assert before.min() > 2.0
    assert (taught.predictions(old)[:, 0] > before - 0.02).all()


def test_a_lesson_holds_in_the_mirror(taught):
    observation = taught.ticks(taught.practise())["observation"][100:101].astype(float)
    model = taught.desk.model()
    mirrored = model.predict(observation * [1, -1, -1, -1, -1, -1])
    assert mirrored == pytest.approx(model.predict(observation) * [1, -1], abs=1e-6)


def test_it_pulls_away_after_a_demonstration_that_began_with_waiting(rig):
    rig.arm("teacher")
    rig.hold((0.0, 0.0), 150)
    rig.hold(round_the_ring(1.5), 150)
    rig.stop()
    assert rig.ticks(rig.practise(45))["applied"][-1, 0] > 1.4


def test_a_taught_stop_is_kept(rig):
    rig.arm("teacher")
    rig.hold(round_the_ring(1.5), 90)
    rig.hold((0.0, 0.0), 40)
    rig.stop()
    points = rig.desk.model().points
    assert (points.outputs_at(points.ids())[:, 0] == 0).any()


def test_thinning_keeps_the_ends_and_every_discrete_change():
    task = TaskSpec("t", (), (Action("mode", "", 0, 100, 1, 1, "discrete"),))
    modes = np.array([0.0] * 7 + [1.0] * 6)[:, None]
    assert np.flatnonzero(thinned(task, modes, 5)).tolist() == [0, 5, 6, 7, 10, 12]


def test_a_full_model_keeps_learning(tmp_path):
    with Rig(tmp_path / "s", capacity=100) as rig:
        rig.demonstrate()
        for _ in range(3):
            run = rig.practise()
            rig.advise(run, 0, 150, "both", "+")
        assert len(rig.desk.model()) == 100
        assert rig.predictions(run)[-1, 0] > 2.2


def test_explain_names_the_lessons_behind_an_action(taught):
    run = taught.practise()
    advice = taught.advise(run, 60, 120, "speed", "+")
    shares = taught.desk.answer(m.Explain(run, 90)).shares
    assert set(shares) == {taught.lessons()[0].id, advice.id}
    assert sum(shares.values()) == pytest.approx(1)


def test_support_thresholds_follow_the_poisson_model_in_bins():
    spacing = fit_spacing(np.array([3.5] * 46 + [1.5] * 23 + [50.0, np.inf]))
    assert spacing.threshold(3) == pytest.approx(4 + 3 * 2)
    assert fit_spacing(np.full(50, 0.001)).threshold(3) == pytest.approx(1.2)


def test_the_policy_never_asks_for_more_speed_than_it_was_taught(learner):
    learner.demonstrate(0.5, 300, radius=3.0)
    anywhere = np.random.default_rng(0).uniform(-3, 3, (2000, 6))
    assert learner.desk.model().predict(anywhere)[:, 0].max() <= 1.5
