"""Learning on the tick, switching learners, and the snapshot that saves a fresh derivation."""

from dataclasses import replace

import numpy as np
import pytest

from pacenote.controller.link import messages as m
from pacenote.controller.policy import trainer
from pacenote.controller.policy.recipe import LEARNERS
from pacenote.controller.policy.trainer import Trainer
from support.rig import SESSION, Rig, round_the_ring

ANYWHERE = np.random.default_rng(0).uniform(-1, 1, (200, 6))


def answers(model):
    return model.predict(ANYWHERE).tobytes(), model.taught, model.spacing, model.limits


@pytest.fixture(params=LEARNERS)
def pupil(request, tmp_path):
    with Rig(tmp_path / "s", learner=request.param) as rig:
        yield rig


def test_each_taught_tick_is_learned_at_once_and_drives_at_hand_back(pupil, monkeypatch):
    live, empty = pupil.pilot.policy, pupil.desk.model().copy()
    monkeypatch.setattr(live, "newest", lambda: empty)  # a trainer that never finishes
    pupil.wait(1)
    pupil.arm("teacher")
    for tick in range(1, 91):
        pupil.hold(round_the_ring(1.0), 1)
        assert len(live.model) == 2 * tick  # with its mirror image
    pupil.pilot.resume(SESSION, pupil.echo)
    pupil.hold(None, 1)
    assert pupil.authority.driver == "policy"
    assert pupil.pilot.asked == pytest.approx(round_the_ring(1.0), abs=0.03)
    if smoother := live.model.smoother:
        assert smoother.learner.stats["learned"] == len(live.model)


def test_the_trainers_model_replaces_the_live_one_once_it_has_the_lesson(taught):
    live = taught.pilot.policy
    taught.arm("policy")
    before = len(live.model)
    taught.hold(round_the_ring(1.0), 60)
    taught.lessons()
    taught.hold(round_the_ring(1.0), 1)
    assert len(live.model) > before + 100
    taught.pilot.resume(SESSION, taught.echo)
    taught.hold(None, 1)
    takeover = taught.lessons()[-1]
    taught.hold(None, 1)
    assert (takeover.kind, taught.authority.driver) == ("takeover", "policy")
    assert answers(live.model) == answers(Trainer(taught.skill).model)


def test_switching_learner_gives_the_model_that_it_would_have_learned_itself(taught):
    taught.advise(taught.practise(60), 20, 50, "both", "+")
    first, seen = answers(taught.desk.model()), set()
    for learner in (*LEARNERS[1:], LEARNERS[0]):
        taught.desk.answer(m.SetLearner(learner))
        assert answers(taught.desk.model()) == answers(Trainer(taught.skill).model)
        seen.add(answers(taught.desk.model())[0])
    assert len(seen) == len(LEARNERS)
    assert answers(taught.desk.model()) == first


def derived(skill, monkeypatch):
    """A new trainer's answers, and how many lessons it had to learn."""
    learned, learn = [], trainer.learn_lesson
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "learn_lesson", lambda *each: learned.append(learn(*each)))
        return answers(Trainer(skill).model), len(learned)


def test_a_snapshot_saves_work_and_changes_no_bit_and_a_bad_one_is_ignored(pupil, monkeypatch):
    run = pupil.demonstrate(1.5, 90)
    advice = pupil.advise(run, 30, 80, "both", "+")
    pupil.advise(run, 40, 60, "credit", "-")
    pupil.advise(run, 10, 50, "credit", "+")
    skill = pupil.skill
    pupil.desk.close()
    path = skill.path.with_name(f"{skill.path.name}-model")
    path.unlink(missing_ok=True)
    afresh, lessons = derived(skill, monkeypatch)
    monkeypatch.setattr(trainer, "SNAPSHOT_AFTER", 0)
    Trainer(skill, keep_snapshot=True).close()
    assert (lessons, derived(skill, monkeypatch)) == (4, (afresh, 1))

    saved = path.read_bytes()
    flipped = bytes(byte ^ 1 for byte in saved[len(saved) // 2 :][:200])
    for damaged in (
        b"",
        saved[:-100],
        saved[: len(saved) // 2] + flipped + saved[len(saved) // 2 + 200 :],
    ):
        path.write_bytes(damaged)
        assert derived(skill, monkeypatch) == (afresh, 4)

    path.write_bytes(saved)
    skill.put_lesson(replace(advice, undone=True))
    with_stale = derived(skill, monkeypatch)
    path.unlink()
    assert with_stale == derived(skill, monkeypatch)
    assert with_stale[0] != afresh
