"""A damaged skill gives what the whole one gave, or says that it is damaged."""

import random
import re
from collections import Counter

import pytest

from pacenote.controller.policy import trainer
from pacenote.controller.skill.database import StorageError
from pacenote.controller.skill.file import SkillFile
from pacenote.controller.supervisor.assembly import assemble
from pacenote.controller.supervisor.settings import Settings
from support.rig import Bench, Rig
from support.sizes import sizes

PAGE = 4096


def everything(path):
    with SkillFile(path) as skill:
        return skill.contents(), [list(skill.pages(run)) for run in skill.runs()]


def damaged(whole, chance):
    data, page = bytearray(whole), chance.randrange(0, len(whole), PAGE)
    match chance.choice(["bit", "bit", "bit", "bit", "sector", "swap", "cut"]):
        case "bit":  # SQLite's own structure lies at a page's two ends, and mostly in early pages
            page = chance.choice([page, chance.randrange(12) * PAGE])
            at = chance.choice(
                [chance.randrange(24), chance.randrange(-999, 0), chance.randrange(PAGE)]
            )
            data[page + at % PAGE] ^= 1 << chance.randrange(8)
        case "sector":
            at = page + 512 * chance.randrange(8)
            data[at : at + 512] = chance.choice([bytes(512), chance.randbytes(512)])
        case "swap":
            data[page : page + PAGE] = whole[chance.randrange(0, len(whole), PAGE) :][:PAGE]
        case "cut":
            del data[page + 512 * chance.randint(1, 7) :]
    return bytes(data)


@sizes("trials", 300, 20_000)
def test_no_damage_goes_unnoticed(skill, trials, report):
    whole, expected = skill.read_bytes(), everything(skill)
    chance, outcomes = random.Random(0), Counter()
    for trial in range(trials):
        skill.write_bytes(data := damaged(whole, chance))
        try:
            assert everything(skill) == expected, trial
            outcomes["harmless"] += 1
        except StorageError:
            outcomes["named"] += 1
        except ValueError as error:
            assert data[:100] != whole[:100], (trial, error)
            assert re.search("not a Pacenote skill|upgrade Pacenote", str(error))
            outcomes["taken for another format"] += 1
        assert skill.read_bytes() == data
    report(dict(outcomes))
    assert outcomes["named"] > trials / 4


def test_a_lesson_that_cannot_be_learned_does_not_keep_the_robot_from_starting(
    skill, tmp_path, monkeypatch
):
    monkeypatch.setattr(trainer, "learn_lesson", lambda *_: 1 / 0)
    settings = Settings(skill, "", listen="127.0.0.1:0", key=tmp_path / "key")
    with assemble(Bench(), settings) as robot:
        robot.pilot.tick(1, 0.0)
        with pytest.raises(ValueError, match="cannot be learned: division by zero"):
            robot.pilot.arm("ann", "policy", (1, 0))
        robot.pilot.arm("ann", "teacher", (1, 0))


def test_a_damaged_snapshot_changes_nothing(skill, monkeypatch):
    monkeypatch.setattr(trainer, "SNAPSHOT_AFTER", 0.0)
    with Rig(skill) as rig:
        expected = rig.predictions(run := rig.skill.runs()[-1].id).tolist()
    snapshot, chance = skill.with_name(f"{skill.name}-model"), random.Random(0)
    whole = snapshot.read_bytes()
    for at in chance.sample(range(len(whole)), 6):
        snapshot.write_bytes(whole[:at] + chance.choice([b"", b"\xa5" + whole[at + 1 :]]))
        with Rig(skill) as rig:
            assert rig.predictions(run).tolist() == expected
