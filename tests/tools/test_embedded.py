"""A skill in someone else's loop, and the manual's Python examples."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from pacenote.controller.skill.file import SkillFile
from pacenote.tools import Skill
from support.rig import Rig

CHANNELS = {"inputs": {"x": (0, 1)}, "actions": {"y": (-2, 2)}}


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert len(examples) == 3
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples), {})


@pytest.mark.parametrize("rate", [2, 30, 200])
def test_it_learns_at_once_stores_lessons_in_ticks_and_undoes_them(tmp_path, rate):
    with Skill(tmp_path / "s", rate, **CHANNELS) as skill:
        assert skill.predict([0.5]) is None
        for x in np.linspace(0, 1, 10 * rate):
            skill.learn([x], [1 + x])
        assert skill.predict([0.5]).action == pytest.approx([1.5], abs=0.1)
        assert skill.predict([math.nan]) is None
        (shown,) = skill.finish()
        assert (shown.kind, shown.stop) == ("demonstration", 300)
        derived = skill.predict([0.5], record=True)
        for _ in range(rate):
            skill.learn([0.5], [-1])
        (takeover,) = skill.finish()
        assert takeover.kind == "takeover"
        assert skill.predict([0.5]) != derived
        skill.undo(takeover.id)
        assert skill.predict([0.5]) == derived
    with Skill(tmp_path / "s", **CHANNELS) as skill:
        assert skill.predict([0.5]) == derived


def test_it_asks_for_what_the_supervisor_asked_from_sensors_or_observations(tmp_path):
    with Rig(tmp_path / "s") as rig:
        rig.demonstrate()
        run = rig.practise(40)
        ticks, rows, body = rig.ticks(run), rig.skill.sensors(run), rig.world.body
    with Skill(tmp_path / "s", body=body) as skill:
        raw = [skill.predict(sensors={k: row[at] for k, at in body.slots.items()}) for row in rows]
        ready = [skill.predict(each) for each in ticks["observation"]]
    for predictions in raw, ready:
        np.testing.assert_allclose([each.action for each in predictions], ticks["asked"], atol=1e-3)


def test_bad_input_is_named_and_records_nothing(tmp_path):
    with Skill(tmp_path / "s", **CHANNELS) as skill:
        for call, cause in [
            (lambda: skill.learn([0, 1], [0]), "the observation needs 1 numbers"),
            (lambda: skill.learn([0]), "the action needs 1 numbers"),
            (lambda: skill.learn([0], [3]), "y must be from -2 to 2, not 3"),
            (lambda: skill.learn([0], [math.nan]), "not nan"),
            (lambda: skill.predict(sensors={"x": 0}), "opened with a body"),
            (skill.predict, "either an observation or sensors"),
            (lambda: Skill(tmp_path / "t", inputs={"x": (1, 0)}, actions={"y": (0, 1)}), "of x"),
            (lambda: Skill(tmp_path / "t", inputs={"x": (0, 1)}), "inputs with actions"),
            (lambda: Skill(tmp_path / "t", 0, **CHANNELS), "rate must be"),
        ]:
            with pytest.raises(ValueError, match=cause):
                call()
        with pytest.raises(OSError, match="in use"):
            Skill(tmp_path / "s")
    with SkillFile(tmp_path / "s") as stored:
        assert (stored.runs(), (tmp_path / "t").exists()) == ([], False)
