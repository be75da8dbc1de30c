import numpy as np
import pytest

from pacenote.controller.skill.copies import open_existing
from pacenote.controller.skill.file import SkillFile
from pacenote.controller.skill.fitting import open_skill
from pacenote.controller.tasks.declared import DeclaredTask
from pacenote.controller.tasks.task_file import read_task
from pacenote.drivers import table
from pacenote.drivers.interface import Laser
from pacenote.drivers.laser_base import laser_body

VALUES = np.random.default_rng(0).uniform(-1, 1, (20, 3)).round(2)
A, B, Y = VALUES.T
STORED = VALUES.astype(np.float32)
BODY = "\n".join(",".join(map(str, row)) for row in VALUES)
CLEAN = f"a,b,y\n{BODY}\n"

SAME_LOG = {
    "clean": CLEAN,
    "no header": BODY,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": " " + CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
    "titles": f"Corridor, day 2\n# by hand\n\n{CLEAN}# the end",
    "comment for a header": f"# a b y\n{BODY.replace(',', ' ')}",
    "units under the header": f"a,b,y\n(m),[m/s],rad/s\n{BODY}",
    "header again": CLEAN.replace(f"\n{A[9]},", f"\na,b,y\n{A[9]},"),
    "numbers for a header": f"0,1,2\n{BODY}",
    "row numbers": ",a,b,y\n" + "\n".join(f"{i},{r}" for i, r in enumerate(BODY.split())),
    "quotes": "\n".join('"' + row.replace(",", '","') + '"' for row in CLEAN.split()),
}


@pytest.mark.parametrize("form", SAME_LOG)
def test_a_log_as_people_save_it_gives_the_same_values(shell, form):
    assert shell.json("import", "skill", shell.save(SAME_LOG[form]))["samples"] == 20
    assert np.array_equal(shell.values(), STORED)


def test_rows_are_read_alike_across_blocks(shell, monkeypatch):
    monkeypatch.setattr(table, "_BLOCK", 10)
    shell.json("import", "skill", shell.save(CLEAN + "1,NA,1\n"))
    assert np.array_equal(shell.values(), STORED)
    mixed = CLEAN.replace(",", "\t") + "0,5\t1\t1\n"
    assert "line 22, column 'a'" in shell.mistake("import", "other", shell.save(mixed))


@pytest.mark.parametrize("form", ["plain", "fields", "archive"])
def test_numpy_files(shell, form):
    if form == "archive":
        np.savez("log.npz", actions=Y, obs=VALUES[:, :2], rate=30)
    else:
        np.save(
            "log.npy", VALUES if form == "plain" else np.rec.fromarrays(VALUES.T, names="a,b,y")
        )
    shell.json("import", "skill", *shell.folder.glob("log.*"))
    assert np.array_equal(shell.values(), STORED)


def test_numpy_files_that_cannot_be_taken(shell):
    np.save("objects.npy", np.array([{"a": 1}]), allow_pickle=True)
    np.savez("uneven.npz", obs=VALUES, act=Y[1:])
    np.save("cube.npy", np.zeros((4, 4, 4)))
    assert "Python objects" in shell.mistake("import", "skill", "objects.npy")
    assert "act has 19 rows" in shell.mistake("import", "skill", "uneven.npz")
    assert "a row per sample" in shell.mistake("import", "skill", "cube.npy")


COUNT = np.arange(20)


@pytest.mark.parametrize(
    ("columns", "options", "observed", "acted"),
    [
        ({"time": 1.7e9 + COUNT / 10, "frame": COUNT, "a": A, "y": Y}, "", "a", "y"),
        ({"T": A, "cmd_turn": Y, "note": ["x"] * 20, "b": B}, "", "T b", "cmd_turn"),
        ({"time_to_hit": [5] * 15 + [4] * 5, "m/sec": COUNT, "y": Y}, "", "time_to_hit m/sec", "y"),
        ({"a": A, "speed": B, "turn": Y}, "", "a", "speed turn"),
        ({"a": A, "spare": [""] * 20, "y": Y}, "", "a", "y"),
        ({"a": A, "b": B, "y": Y}, "--act A", "b y", "a"),
        ({"a": A, "b": B, "y": Y}, "--observe 2-3 --act 1", "b y", "a"),
        ({"a": A, "b": B, "y": Y}, "--observe A..b", "a b", "y"),
        ({"r_1": A, "r_2": B, "c": A, "y": Y}, "--observe r --act y", "r_1 r_2", "y"),
    ],
)
def test_which_columns_are_taken(shell, columns, options, observed, acted):
    report = shell.json("import", "skill", shell.table(**columns), *options.split())
    assert (report["observed"], report["acted"]) == (observed.split(), acted.split())


def test_an_epoch_clock_keeps_its_steps(shell):
    shell.json("import", "skill", shell.table(stamp=1_700_000_000_000 + 50 * COUNT, a=A, y=Y))
    assert shell.held()[1]["t"] == pytest.approx(0.05 * COUNT)


def test_rows_with_gaps_are_left_out_and_counted(shell):
    text = shell.text("import", "skill", shell.save(CLEAN + "1,,1\n1,inf,1\n1,1,#N/A\n"))
    assert "2 with no value for b" in text and "1 with no value for y" in text
    assert np.array_equal(shell.values(), STORED)


BAD = {
    "line 22, column 'b': '1.2.3' is not a number": (CLEAN + "1,1.2.3,1", ""),
    "line 22, column 'b': '1_0' is not a number": (CLEAN + "1,1_0,1", ""),
    "line 2, column 'y': '0.5m' is not a number": ("a,y\n1,0.5m\n2,1m", ""),
    "line 22: 2 values": (CLEAN + "1,1", ""),
    "subtract its offset": ("north,y\n" + "".join(f"{5.4e6 + a},1\n" for a in A), ""),
    "too large": (CLEAN + "1,1e13,1", ""),
    "measured or commanded": (CLEAN.replace("a,b", "speed,b"), ""),
    "no column 'z'": (CLEAN, "--act z"),
    "no column '0'": (CLEAN, "--act 0"),
    "needed twice": (CLEAN, "--observe a,y --act y"),
    "both named": (CLEAN.replace("a,b", "a,a"), "--observe a"),
    "only numbers can be observed": ("a,y\nlow,1\nhigh,2", "--observe a --act y"),
    "no usable rows": ("a,b,y\n1,,1\n,2,2", ""),
    "limit": ("1," * 200_000, ""),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_log_is_refused_by_name_and_leaves_no_skill(shell, message):
    text, options = BAD[message]
    assert message in shell.mistake("import", "skill", shell.save(text), *options.split())
    assert [each.name for each in shell.folder.iterdir()] == ["log.csv"]


def test_a_failure_while_storing_adds_nothing(shell, monkeypatch):
    shell.json("import", "skill", shell.save(CLEAN))
    before = shell.json("inspect", "skill")
    insert = SkillFile._insert_ticks

    def fill_the_disk(skill, chunk):
        insert(skill, chunk)
        raise OSError("the disk is full")

    monkeypatch.setattr(SkillFile, "_insert_ticks", fill_the_disk)
    for skill in ("skill", "new"):
        assert "full" in shell.mistake("import", skill, shell.table(a=A, b=B, y=9 * Y))
    assert shell.json("inspect", "skill") == before
    assert not list(shell.folder.glob("new*"))


def test_a_second_log_is_matched_by_name_and_widens_the_task(shell):
    shell.json(
        "import", "skill", shell.table(a=A, b=B, out=Y, label=["go", "stop"] * 10), "--act", "3,4"
    )
    second = shell.table(Label=["STOP", "back"] * 10, B=B, extra=A, OUT=Y + 50, A=A)
    assert shell.json("import", "skill", second)["unused"] == ["extra"]
    task, ticks, _ = shell.held()
    assert np.array_equal(ticks["observation"], STORED[:, :2])
    assert task.actions[0].low < -1 and task.actions[0].high > 51
    assert task.actions[1].labels == ("go", "stop", "back")
    assert ticks["asked"][:2, 1].tolist() == [1, 2]
    assert "lacks the skill's b" in shell.mistake(
        "import", "skill", shell.table(a=A, out=Y, label=Y), "--act", "2,3"
    )


def test_a_later_log_cannot_swap_an_input_and_an_action(shell):
    shell.json("import", "skill", shell.save(CLEAN))
    assert "new skill" in shell.mistake("import", "skill", "log.csv", "--observe=b,y", "--act=a")


def test_nameless_columns_must_look_like_the_skills(shell):
    shell.json("import", "skill", shell.table(a=A, b=B + 100, y=Y))
    np.save("same.npy", np.c_[A, B + 100, Y])
    np.save("swapped.npy", np.c_[B + 100, A, Y])
    assert shell.json("import", "skill", "same.npy")["samples"] == 20
    assert "does not look like" in shell.mistake("import", "skill", "swapped.npy")
    shell.json("import", "skill", "swapped.npy", "--observe", "2,1", "--act", "3")
    assert np.array_equal(shell.values()[:, 0], STORED[:, 0])


def test_undo_and_redo_with_no_robot(shell):
    first, second = (shell.json("import", "skill", shell.save(CLEAN))["lesson"] for _ in range(2))
    steps = [[], [], ["--redo"], [second, "--redo"], [first]]
    assert [shell.json("undo", "skill", *step)["lesson"] for step in steps] == [
        *(second, first, first, second, first)
    ]
    assert [each["undone"] for each in shell.json("inspect", "skill")["lessons"]] == [True, False]
    assert "no lesson 'x'" in shell.mistake("undo", "skill", "x")


def test_a_skill_in_use_or_with_another_learner_is_refused(shell):
    shell.json("import", "skill", shell.save(CLEAN), "--learner", "average")
    assert "learner average" in shell.mistake("import", "skill", "log.csv", "--learner", "sogp")
    with open_existing(shell.folder / "skill"):
        assert "running robot" in shell.mistake("import", "skill", "log.csv")
        assert "running robot" in shell.mistake("undo", "skill")


def test_a_task_file_reads_a_tables_raw_sensors(shell):
    task = "[inputs.b]\nlow = -1\nhigh = 1\nmissing = 0\n[actions.y]\nlow = -2\nhigh = 2\n"
    shell.json("import", "skill", shell.save(CLEAN + "1,,1"), "--task", shell.save(task, "t.toml"))
    task, ticks, sensors = shell.held()
    assert task.actions[0].high == 2
    assert np.array_equal(ticks["observation"][:, 0], [*STORED[:, 1], 0])
    assert np.isnan(sensors[-1, 0])


def test_a_table_of_beams_joins_a_robots_skill(shell):
    text = '[inputs.wall]\nkind = "sectors"\ndegrees = [-10, 40]\n[actions.speed]\n'
    body = laser_body("ros2", Laser(0.0, 0.5, 5.0, 0.3), beams=3)
    task = DeclaredTask(read_task(shell.folder / shell.save(text, "t.toml")), body)
    with open_skill(shell.folder / "skill", task):
        pass
    log = shell.table(laser_0=[0, 3], laser_1=[2, "inf"], laser_2=[1, 1], speed=[0.25, 0.75])
    assert "1 rows ask for speed outside" in shell.text("import", "skill", log)
    assert shell.values().tolist() == [[2, 0.25], [3, 0.75]]
