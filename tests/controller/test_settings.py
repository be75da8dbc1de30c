from pathlib import Path

import pytest

from pacenote.controller.supervisor.settings import Settings, read_settings

EXAMPLE = Path(__file__).parents[2] / "docs" / "deploy" / "robot.toml"


def read(tmp_path, text):
    (tmp_path / "robot.toml").write_bytes(text.encode())
    return read_settings(tmp_path / "robot.toml")


def test_the_example_reads_and_is_not_autonomous():
    settings = Settings(**read_settings(EXAMPLE))
    assert (settings.task, settings.speed_cap, settings.autonomous) == ("route", 1, False)


def test_a_file_as_people_save_it(tmp_path):
    found = read(tmp_path, '\ufeffSpeed-Cap = 2\r\nskill = "yard.skill"\r\nlearner = "SOGP"\r\n')
    assert found == {"speed_cap": 2.0, "skill": tmp_path / "yard.skill", "learner": "sogp"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("speedcap = 1", "no setting 'speedcap'; did you mean speed_cap"),
        ("[robot]\nlaps = 1", "no setting 'robot'"),
        ("lockstep = true", "no setting 'lockstep'"),
        ('speed_cap = "1"', "speed_cap: it must be a number"),
        ("speed_cap = true", "speed_cap: it must be a number"),
        ("max_distance = nan", "max_distance: it must be a number"),
        ("laps = 0", "laps: it must be a number above zero"),
        ("speed_cap = 1\nspeed-cap = 3", "speed-cap: it is given twice"),
        ('autonomous = "false"', "autonomous: it must be true or false"),
        ('driver = "rmp"', "driver: rmp needs the robot's address"),
        ('task = "dance"', "task: unknown task"),
        ('listen = "a:b"', "listen: 'a:b' is not an address"),
        ("key = 5", "key: it must be text"),
        ("\ntask = route", "not valid TOML.*line 2"),
        ("laps = " + "[" * 5000, "not valid TOML"),
        ("#" * 70_000, "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_key(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, text)
