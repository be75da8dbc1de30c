"""Skill files that an earlier release wrote, and one from a later release."""

import json
import sqlite3
from contextlib import closing
from typing import get_args, get_type_hints

import numpy as np
import pytest

from pacenote.controller.skill.copies import open_existing
from pacenote.controller.skill.database import FORMAT
from pacenote.controller.skill.runs import Lesson
from support.commands import mistake
from support.format_fixture import FOLDER, described, predictions, unpacked


def as_far_as(found, stored):
    """`found`, less the fields that records have gained since."""
    if isinstance(stored, dict):
        return {key: as_far_as(found[key], each) for key, each in stored.items()}
    if isinstance(stored, list):
        return [as_far_as(*pair) for pair in zip(found, stored, strict=True)]
    return found


@pytest.mark.parametrize("name", ["1-every-kind", "1-route"])
def test_an_old_skill_opens_whole_and_drives_as_it_did(name, tmp_path):
    stored = json.loads((FOLDER / f"{name}.json").read_text())
    with open_existing(unpacked(FOLDER / f"{name}.skill.xz", tmp_path)) as skill:
        np.testing.assert_allclose(predictions(skill), stored.pop("predictions"), atol=1e-5)
        assert as_far_as(described(skill), stored) == stored


def test_the_present_format_s_files_hold_every_kind_of_record():
    every, route = (
        json.loads((FOLDER / f"{FORMAT}-{name}.json").read_text())["contents"]
        for name in ("every-kind", "route")
    )
    assert {x["kind"] for x in every["lessons"]} == set(get_args(get_type_hints(Lesson)["kind"]))
    assert all(any(x[key] for x in every["lessons"]) for key in ("undone", "primitive", "teacher"))
    assert all(every[key] or route[key] for key in every)


def test_a_robot_refuses_a_newer_format_and_leaves_it_alone(skill, tmp_path):
    with closing(sqlite3.connect(skill)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = skill.read_bytes()
    options = "--driver=sim:racetrack", "--listen=127.0.0.1:0", f"--key={tmp_path / 'key'}"
    assert "upgrade Pacenote" in mistake("robot", *options, skill)
    assert skill.read_bytes() == before
