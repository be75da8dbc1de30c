from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote.controller.advice.editing import advised_actions
from pacenote.controller.advice.operators import MAX_DEPTH, Child, Operator, Operators
from pacenote.controller.skill.runs import RunInfo, tick_layout
from pacenote.controller.tasks.catalog import make_task
from pacenote.controller.tasks.spec import Action
from pacenote.drivers.sim.racetrack import Racetrack

TASK = make_task("racetrack", Racetrack.body).spec
OPERATORS = Operators(TASK.steps, TASK.operators)
CHOICES = [(each.name, parameter) for each in OPERATORS for parameter in each.parameters]


def advise(asked, name, parameter, operators=OPERATORS, task=TASK, cap=4.0, applied=None):
    ticks = np.zeros(len(asked), tick_layout(task))
    ticks["asked"], ticks["applied"] = asked, asked if applied is None else applied
    run = RunInfo("run", "policy", 0.0, (0.0, -3.0), (cap, 3.0))
    return advised_actions(task, run, ticks, operators.edits(name, parameter))


def tree(name, *children):
    return Operator(name, tuple(map(Child, children)), {"+": ("+",) * len(children)})


@pytest.mark.parametrize(
    ("name", "parameter", "expected"),
    [
        ("turn-step", "+", [[1.5, 0.8], [1.5, 0.8]]),
        ("speed-step", "-", [[1.4, 0.6], [1.4, 0.6]]),
        ("turn", "-", [[1.5, 0.4], [1.5, 0.4]]),
        ("speed", "+", [[2.0, 0.6], [2.0, 0.6]]),
        ("turn-ramp", "+", [[1.5, 0.75], [1.5, 0.9]]),
        ("speed-ramp", "-", [[1.125, 0.6], [0.75, 0.6]]),
        ("both", "+", [[2.0, 0.8], [2.0, 0.8]]),
        ("curve", "tighten", [[1.0, 0.8], [1.0, 0.8]]),
        ("curve-ramp", "loosen", [[1.875, 0.45], [2.25, 0.3]]),
        ("credit", "+", [[1.5, 0.6], [1.5, 0.6]]),
    ],
)
def test_the_nine_operators_and_credit(name, parameter, expected):
    assert advise([[1.5, 0.6]] * 2, name, parameter) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("choice", [each for each in CHOICES if each[0] != "turn-step"])
def test_advice_means_the_same_in_a_left_and_a_right_bend(choice):
    left, right = advise([[1.5, 0.6]] * 3, *choice), advise([[1.5, -0.6]] * 3, *choice)
    assert np.array_equal(left * [1, -1], right)


@given(
    st.lists(st.tuples(st.floats(0, 4), st.floats(-3, 3)), min_size=1, max_size=9),
    st.sampled_from(CHOICES),
    st.floats(0.5, 4),
)
def test_results_stay_inside_the_limits_and_hide_no_speed_above_the_cap(asked, choice, cap):
    speed, turn = advise(asked, *choice, cap=cap).T
    assert (speed >= 0).all() and (np.abs(turn) <= 3).all()
    assert (speed <= np.maximum(cap, np.float32(asked)[:, 0].astype(float))).all()


def test_under_a_cap_faster_lowers_nothing_and_slower_is_felt():
    assert advise([[3.0, 0.0]], "speed", "+", cap=1.0)[0, 0] == 3.0
    assert advise([[0.9, 0.0]], "speed", "+", cap=1.0)[0, 0] == 1.0
    assert advise([[3.0, 0.0]], "speed", "-", cap=1.0)[0, 0] == pytest.approx(2 / 3)


def test_the_eta_clamp_keeps_advice_within_a_tick_of_the_applied_action():
    task = replace(TASK, eta=1.0)
    assert advise([[1.5, 1.5]], "both", "+", task=task)[0] == pytest.approx([1.6, 1.7])
    assert advise([[1.5, 0]], "speed", "+", task=task, applied=[[0.2, 0]])[0, 0] == 1.5


def test_children_apply_in_order_over_nested_ranges():
    inner = Operator("inner", (Child("speed-step"), Child("speed", 0.5, 1)), {"up": ("+", "+")})
    outer = Operator("outer", (Child("inner", 0.5, 1),), {"go": ("up",)})
    operators = OPERATORS.including(inner).including(outer)
    speed = advise([[1.4, 0]] * 4, "outer", "go", operators)[:, 0]
    assert speed == pytest.approx([1.4, 1.4, 1.5, 2.0])
    assert advise([[1.4, 0]], "outer", "go", operators)[0, 0] == pytest.approx(2.0)


def test_every_action_but_a_discrete_one_has_baseline_operators():
    actions = (
        Action("pan", "rad", -1, 1, 5, 0.1, "position"),
        Action("mode", "", 0, 1, 1, 1, "discrete"),
    )
    names = [each.name for each in Operators(replace(TASK, actions=actions).steps)]
    assert names == ["pan-step", "pan", "pan-ramp", "credit"]


@pytest.mark.parametrize(
    ("operator", "cause"),
    [
        (tree("loop", "loop"), "cycle: loop > loop"),
        (tree("x", "wings"), "unknown operator 'wings'"),
        (tree("x", "curve"), "takes 'tighten' or 'loosen'"),
        (tree("x", "credit"), "credit changes no action"),
        (tree("speed", "turn"), "built in"),
        (tree("x"), "at least one child"),
        (tree(" ", "turn"), "printable"),
        (tree("x", *["both"] * 33), "more than 64 changes"),
        (Operator("x", (Child("turn", 0.6, 0.4),), {"+": ("+",)}), "start < stop"),
        (Operator("x", (Child("turn"),), {"+": ()}), "one value for each child"),
    ],
)
def test_an_unsound_operator_is_refused(operator, cause):
    with pytest.raises(ValueError, match=cause):
        OPERATORS.including(operator)


def test_redefining_cannot_close_a_cycle_and_nesting_has_a_limit():
    operators = OPERATORS.including(tree("0", "turn"))
    for depth in range(1, MAX_DEPTH):
        operators = operators.including(tree(str(depth), str(depth - 1)))
    with pytest.raises(ValueError, match="cycle"):
        operators.including(tree("0", "2"))
    with pytest.raises(ValueError, match="nested"):
        operators.including(tree("deep", str(MAX_DEPTH - 1)))
