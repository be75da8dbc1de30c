"""A task as a TOML file: what it gives, and what its mistakes say."""

import json
import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacenote.controller.advice.operators import Operators
from pacenote.controller.policy.frames import with_mirror
from pacenote.controller.records import from_plain, to_plain
from pacenote.controller.safety.limiter import Limiter
from pacenote.controller.supervisor.settings import read_settings
from pacenote.controller.tasks.catalog import make_task
from pacenote.controller.tasks.spec import TaskSpec
from pacenote.controller.tasks.task_file import read_task, task_text
from pacenote.drivers.catalog import open_driver
from pacenote.drivers.interface import Actuator, Body, Laser, Sensor
from pacenote.drivers.laser_base import laser_body
from pacenote.drivers.sim.corridor import Corridor
from support.corridor import EXAMPLE

BODY = Body(
    "everything",
    (
        *Corridor.body.sensors,
        Sensor("borders", "m", 0.1, size=20, gaps=True),
        Sensor("sonar", "m", 0.1, size=2, low=0, high=5, gaps=True),
    ),
    (*Corridor.body.actuators, Actuator("horn", "", 0, 2, 1, "discrete")),
)
DRIVE = "[actions.speed]\n[actions.turn]\n"
EVERYTHING = {
    "": {"name": "all", "mirror": True, "rate": 5, "reaction": 0.2, "pose": "pose"},
    "actions.speed": {"unit": "m/s", "low": 0, "high": 0.5, "max_change": 0.5},
    "actions.turn": {"step": 0.3},
    "actions.horn": {"labels": ["quiet", "loud"], "flips": False},
    "actions.mode": {"internal": True, "labels": ["out", "back"], "flips": False},
    "inputs.speed": {},
    "inputs.wall": {"kind": "sectors", "degrees": [-90, 90], "count": 3, "high": 3},
    "inputs.left": {"source": "sonar", "index": 0, "twin": "right", "missing": 5},
    "inputs.right": {"source": "sonar", "index": 1, "twin": "left", "emphasis": 2},
    "inputs.steering": {"kind": "action", "source": "turn"},
    "inputs.goal": {"kind": "goal"},
    "inputs.lane": {"kind": "lane"},
    "inputs.cubic": {"kind": "border"},
    "operators.swerve": {
        "children": ["curve", {"operator": "turn-step", "start": 0.5}],
        "parameters": {"left": ["tighten", "+"]},
    },
}


def toml_value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {toml_value(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value)


def toml(tables):
    return "".join(
        f"[{name}]\n" * bool(name) + "".join(f"{k} = {toml_value(v)}\n" for k, v in table.items())
        for name, table in tables.items()
    )


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("task") / "task.toml"

    def load(text, body=BODY):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return make_task(path, body)

    return load


def test_every_ready_feature(load):
    task = load(toml(EVERYTHING))
    x = np.arange(5.0)
    y = 0.01 * x**3 - 0.1 * x**2 + 0.2 * x + 0.3
    laser = np.full(360, np.nan)
    laser[[100, 120, 180, 300]] = 2.0, 1.5, 4.0, 0.5  # at -80, -60, 0 and 120 degrees
    borders = np.column_stack([x, y + 1, x, y - 1]).ravel()
    row = np.array([0.4, 0, 1, 1, math.pi / 2, *laser, *borders, np.nan, 2.0])
    task.locator.update(row)
    task.locator.mark("goal", (1, 5, math.pi), relative=False)
    task.previous = [0.4, -0.7, 0, 1]

    observation = task.observe(row)
    seen = dict(zip([each.name for each in task.spec.features], observation, strict=True))
    expected = {"speed": 0.4, "wall -60": 1.5, "wall 0": 3, "wall 60": 3, "left": 5, "right": 2}
    expected |= {"steering": -0.7, "mode": 1, "goal distance": 2, "goal twist": math.pi / 2}
    expected |= {"cubic a": 0.01, "cubic b": -0.1, "cubic c": 0.2, "cubic d": 0.3}
    assert {name: seen[name] for name in expected} == pytest.approx(expected)
    assert seen["lane offset"] == pytest.approx(0.3, abs=0.01)
    rows = np.tile([*row, *task.locator.record], (5000, 1))
    assert np.allclose(task.observe_rows(rows, np.tile(task.previous, (5000, 1))), observation)

    images = with_mirror(task.spec, observation[None], task.spec.features)[1]
    image = dict(zip(seen, images, strict=True))
    mirrored = [image[name] for name in ("speed", "wall 60", "left", "steering", "cubic d")]
    assert mirrored == pytest.approx([0.4, 1.5, 2, 0.7, -0.3])
    row[0] = 0.0
    assert not task.has_arrived(row)
    task.locator.mark("goal")
    assert task.has_arrived(row) and task.permitted([0.4, 0.2, 0, 1]) == [0, 0.2, 0, 1]
    row[-1] = np.nan
    assert task.observe(row) is None


def test_defaults_come_from_the_robot_and_steps_from_the_range(load):
    spec = load(toml(EVERYTHING)).spec
    assert spec.steps == {"speed": 0.025, "turn": 0.3}
    assert (spec.actions[1].low, spec.actions[1].max_change) == (-1.5, 3.0)
    emphasis = {each.name: each.emphasis for each in spec.features}
    named = "speed", "steering", "mode", "wall 0", "right"
    assert [emphasis[name] for name in named] == [0.3, 0.3, 1.0, None, 2.0]
    operators = Operators(spec.steps, spec.operators)
    assert {"speed-ramp", "turn-step", "curve", "goal"} <= {each.name for each in operators}
    last = operators.edits("swerve", "left")[-1]
    assert (last.action, last.amount, last.start) == ("turn", 0.3, 0.5)


def test_a_gentle_task_still_brakes_as_hard_as_the_base_can(load):
    limiter = Limiter(BODY, load(toml(EVERYTHING)).spec, None)
    rising = [limiter.command([0.5, 0, 0, 0])[0] for _ in range(30)]
    falling = [limiter.command([0, 0, 0, 0])[0] for _ in range(15)]
    assert (rising[14], rising[-1], falling[-1]) == pytest.approx((0.25, 0.5, 0))


@pytest.mark.parametrize(("first", "step"), [(-180, 1), (0, 1), (180, -1), (90, 0.5)])
def test_sectors_go_by_angle_wherever_the_scan_begins(load, first, step):
    laser = Laser(math.radians(first), math.radians(step), reach=5, radius=0.2)
    body = laser_body("base", laser, round(360 / abs(step)))
    task = load(DRIVE + '[inputs.s]\nkind = "sectors"\ndegrees = [-135, 225]\ncount = 4', body)
    ranges = np.full(body.width - 5, np.nan)
    for degrees, distance in (-90, 1), (10, 2), (100, 3), (-170, 4):
        ranges[round((degrees - first) / step) % len(ranges)] = distance
    assert task.observe(np.r_[np.zeros(5), ranges]).tolist() == [1, 2, 3, 4]


def test_the_lane_feature_is_the_racetrack_s_own(load):
    world = open_driver("sim:racetrack")
    task = load(DRIVE + '[inputs.speed]\n[inputs.turn]\n[inputs.x]\nkind = "lane"', world.body)
    row = world.sense(0.0).values
    assert task.observe(row) == pytest.approx(make_task("racetrack", world.body).observe(row))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(" = ", "\t=   ").replace("\n", "  # a remark\n\n"),
        lambda text: text.replace("kind", "Kind").replace("sectors", "Sectors"),
        lambda text: text.replace("[actions.", "[Actions.").replace("high", "HIGH"),
        lambda text: text.replace("[actions.turn]", "").replace(
            "[actions.", "[actions.turn]\n[actions."
        ),
        lambda text: text.replace(".speed]", ".Speed]").replace(".turn]", ".TURN]"),
    ],
)
def test_a_file_as_people_save_it(load, saved):
    text = EXAMPLE.read_text()
    assert load(saved(text)).spec == load(text).spec


@pytest.mark.parametrize(
    ("table", "change", "message"),
    [
        ("", {"miror": True}, "no key 'miror'; did you mean mirror"),
        ("", {"mirror": "yes"}, "mirror must be true or false"),
        ("", {"rate": 100}, "rate must be from"),
        ("", {"pose": "sonar"}, "pose: a task with a goal"),
        ("actions.speed", {"high": "0,5"}, "actions.speed: high must be a finite number"),
        ("actions.speed", {"high": 9}, "actions.speed: .* beyond the robot's -1 to 1"),
        ("actions.speed", {"low": 0.1}, "actions.speed: .* could not stop"),
        ("actions.speed", {"unit": "km/h"}, "actions.speed: unit is 'km/h'"),
        ("actions.turn", {"low": -1}, "actions.turn: .* minus high"),
        ("actions.turn", {"labels": ["a", "b"]}, "actions.turn: labels are for a discrete"),
        ("actions.tun", {}, "actions.tun: .* did you mean turn"),
        ("actions.count", {"internal": True}, "actions.count: internal state starts at 0"),
        ("inputs.wall", {"degrees": [90, -90]}, "inputs.wall: degrees must rise"),
        ("inputs.wall", {"degrees": [-90, 60]}, "inputs.wall: with mirror on"),
        ("inputs.wall", {"degrees": [-1.57, 1.57]}, "inputs.wall: degrees .* not radians"),
        ("inputs.wall", {"degrees": [-10, 10], "count": 99}, "inputs.wall: .* no beam"),
        ("inputs.wall", {"count": 10**9}, "inputs.wall: count"),
        ("inputs.wall", {"source": "sonar"}, "inputs.wall: source: sonar is not a laser"),
        ("inputs.speed", {"count": 2}, "inputs.speed: count is for the kind sectors"),
        ("inputs.left", {"twin": "speed"}, "inputs.left: twin"),
        ("inputs.left", {"index": 2}, "inputs.left: index must be from 0 to 1"),
        ("inputs.x", {"source": "pose", "index": 0}, "inputs.x: give low and high"),
        ("inputs.sonar", {"index": 0}, "inputs.sonar: .* flips = true or false"),
        ("inputs.again", {"kind": "goal"}, "two of them give a feature named"),
        ("operators.swerve", {"children": ["turn", "hop"]}, "operators.swerve: "),
    ],
)
def test_a_mistake_is_reported_with_its_key(load, table, change, message):
    with pytest.raises(ValueError, match=f"task.toml: .*{message}"):
        load(toml(EVERYTHING | {table: EVERYTHING.get(table, {}) | change}))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "actions: a task needs"),
        ("[actions.speed]\nhigh = 0,5", "not valid TOML: .*line 2"),
        ("[[inputs]]", r"inputs must be a table, written as \[inputs.NAME\]"),
        (DRIVE + "[actions.Speed]\n[inputs.speed]", "actions.speed: it is given twice"),
        (DRIVE + "[inputs.speed]\nmirror = true", "inputs.speed: there is no key 'mirror'"),
        (DRIVE.encode("utf-16"), "UTF-8"),
        ("#" * 70_000, "too large"),
        ("a." * 30_000 + "a = 1", "dots"),
        ("a = " + "[" * 30_000, "not valid TOML"),
    ],
    ids=range(9),
)
def test_a_file_that_is_no_task(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(text)


def test_a_declaration_prints_as_a_file_that_reads_back(load):
    declaration = replace(load(toml(EVERYTHING)).declaration, name='a "b" \\ é 🚗')
    assert load(task_text(declaration)).declaration == declaration


def test_the_manual_s_examples(load):
    manual = (EXAMPLE.parents[1] / "own-robot.md").read_text(encoding="utf-8")
    corridor, second = map(load, re.findall(r"```toml\n(.*?)```", manual, re.S))
    assert corridor.declaration == read_task(EXAMPLE)
    assert [each.name for each in second.spec.features] == ["speed", "left", "right", "leg"]


def test_standing_still_is_being_stuck_unless_the_task_may_wait(load):
    texts = [f"may_wait = {flag}\n{DRIVE}[inputs.speed]" for flag in ("false", "true")]
    assert [load(text).is_stuck(np.zeros(BODY.width)) for text in texts] == [True, False]


def test_a_settings_file_finds_its_task_beside_it(tmp_path):
    (tmp_path / "robot.toml").write_text('task = "hall.toml"\nstop_zone = false')
    (tmp_path / "hall.toml").write_text(DRIVE)
    found = read_settings(tmp_path / "robot.toml")
    assert (read_task(found["task"]).name, found["stop_zone"]) == ("hall", False)


KEYS = sorted({key for table in EVERYTHING.values() for key in table} | {"inputs", "may_wait"})
WORDS = st.sampled_from([*BODY.slots, "sectors", "action", "mode", "left", "goal", "+", ""])
VALUES = st.recursive(
    st.booleans()
    | st.integers(-2, 400)
    | st.integers()
    | st.floats()
    | WORDS
    | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
CHANGES = st.sampled_from(list(EVERYTHING)).flatmap(
    lambda table: st.tuples(
        st.just(table), st.sampled_from([*EVERYTHING[table]] * 9 + KEYS), VALUES
    )
)


def works_or_says_why(load, text):
    try:
        task = load(text)
    except ValueError as error:
        assert "task.toml" in str(error) and "\n" not in str(error)
        return
    assert from_plain(TaskSpec, json.loads(json.dumps(task.spec, default=to_plain))) == task.spec
    rows = np.ones((2, BODY.width + 3))
    assert task.observe_rows(rows).shape == (2, len(task.spec.features))
    assert np.isfinite(Limiter(BODY, task.spec, 1.0).command([1.0] * len(task.spec.actions))).all()
    assert load(task_text(task.declaration)).spec == task.spec


@settings(max_examples=120)
@given(st.lists(CHANGES, min_size=1, max_size=2))
def test_any_values_give_a_usable_task_or_one_line(load, changes):
    tables = dict(EVERYTHING)
    for table, key, value in changes:
        tables[table] = tables[table] | {key: value}
    works_or_says_why(load, toml(tables))


@given(st.integers(0, 700), st.integers(0, 30), st.binary(max_size=4))
def test_any_damage_gives_a_usable_task_or_one_line(load, place, cut, pasted):
    text = toml(EVERYTHING).encode()
    works_or_says_why(load, text[:place] + pasted + text[place + cut :])
