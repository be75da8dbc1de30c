"""The trainer packs its own model away between lessons, which must change no answer."""

from dataclasses import replace

import numpy as np
import pytest

from pacenote.controller.policy import trainer
from pacenote.controller.policy.recipe import LEARNERS
from pacenote.controller.policy.trainer import Trainer

ANYWHERE = np.random.default_rng(0).uniform(-1, 1, (200, 6))


@pytest.mark.parametrize("learner", LEARNERS)
def test_packed_or_not_it_learns_the_same_and_never_what_the_tick_did(taught, monkeypatch, learner):
    skill = taught.skill
    advice = taught.advise(taught.practise(60), 20, 50, "both", "+")
    skill.put_recipe(replace(skill.recipe, learner=learner, capacity=2000))
    trainers = {}
    for share in (0.0, 2.0):
        monkeypatch.setattr(trainer, "PACKED_BELOW", share)
        trainers[share] = Trainer(skill)
        trainers[share].model.store(ANYWHERE, np.ones((200, 2)))
    skill.put_lesson(replace(advice, id="again"))
    afresh = Trainer(skill).model.predict(ANYWHERE).tobytes()
    for share, each in trainers.items():
        monkeypatch.setattr(trainer, "PACKED_BELOW", share)
        each.catch_up()
        assert each.model.predict(ANYWHERE).tobytes() == afresh
