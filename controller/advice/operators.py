"""Operators as data: three baseline ones per action, and trees built from them.

After Argall, Browning and Veloso, sections 6.1 and 6.2.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

SCALE = 1 / 3  # the paper's alpha
RAMP = 1 / 2  # the paper's beta
CREDIT = "credit"
GOAL = "goal"
SIGNS = {"+": 1.0, "-": -1.0}

MAX_NAME = 60
MAX_DEPTH = 8
MAX_EDITS = 64
MAX_PARAMETERS = 16
MAX_OPERATORS = 200


@dataclass(frozen=True)
class Edit:
    """One baseline change to one action, over the share `start` to `stop` of a segment.

    The form `goal` changes the observations instead, and has no action or amount.
    """

    action: str
    form: Literal["step", "scale", "ramp", "goal"]
    amount: float
    start: float = 0.0
    stop: float = 1.0


@dataclass(frozen=True)
class Child:
    """An operator inside another, over the share `start` to `stop` of its parent's range."""

    operator: str
    start: float = 0.0
    stop: float = 1.0


@dataclass(frozen=True)
class Operator:
    """`parameters` maps each of this operator's parameters to one parameter per child."""

    name: str
    children: tuple[Child, ...]
    parameters: dict[str, tuple[str, ...]]


# "This was the goal" (section 7). A task that observes a goal pose lists it among its operators.
WAS_THE_GOAL = Operator(GOAL, (), {"here": ()})


class Operators:
    """Every operator that a skill knows."""

    def __init__(self, steps: dict[str, float], composed: Iterable[Operator] = ()) -> None:
        """`steps` gives each adjustable action's static step, the paper's delta."""
        self._steps = steps
        self._baseline: dict[str, Edit] = {}
        for action, step in steps.items():
            self._baseline[f"{action}-step"] = Edit(action, "step", step)
            self._baseline[action] = Edit(action, "scale", SCALE)
            self._baseline[f"{action}-ramp"] = Edit(action, "ramp", RAMP)
        self._composed = {operator.name: operator for operator in composed}

    def __iter__(self) -> Iterator[Operator]:
        """Baseline operators, the goal and credit appear with no children."""
        for name in self._baseline:
            yield Operator(name, (), dict.fromkeys(SIGNS, ()))
        yield from self._composed.values()
        yield Operator(CREDIT, (), dict.fromkeys(SIGNS, ()))

    def including(self, operator: Operator) -> "Operators":
        """A copy with one operator added or redefined, if every tree stays sound."""
        _check_shape(operator)
        if operator.name in (CREDIT, GOAL) or operator.name in self._baseline:
            raise ValueError(f"'{operator.name}' is built in; choose another name")
        grown = Operators(self._steps, [*self._composed.values(), operator])
        if len(grown._composed) > MAX_OPERATORS:
            raise ValueError(f"a skill holds at most {MAX_OPERATORS} composed operators")
        for each in grown._composed.values():
            for parameter in each.parameters:
                grown.edits(each.name, parameter)
        return grown

    def edits(self, name: str, parameter: str) -> tuple[Edit, ...]:
        """The leaves of an operator's tree, in the order they apply. Credit has none."""
        if name == CREDIT:
            _check_parameter(name, parameter, SIGNS)
            return ()
        edits = []
        for edit in self._leaves(name, parameter, 0.0, 1.0, ()):
            edits.append(edit)
            if len(edits) > MAX_EDITS:
                raise ValueError(f"operator '{name}' makes more than {MAX_EDITS} changes")
        return tuple(edits)

    def _leaves(
        self, name: str, parameter: str, start: float, stop: float, parents: tuple[str, ...]
    ) -> Iterator[Edit]:
        if name in parents:
            raise ValueError(f"operators form a cycle: {' > '.join([*parents, name])}")
        if len(parents) > MAX_DEPTH:
            raise ValueError(f"operator '{parents[0]}' is nested more than {MAX_DEPTH} deep")
        if leaf := self._baseline.get(name):
            _check_parameter(name, parameter, SIGNS)
            yield replace(leaf, amount=SIGNS[parameter] * leaf.amount, start=start, stop=stop)
        elif tree := self._composed.get(name):
            _check_parameter(name, parameter, tree.parameters)
            if tree == WAS_THE_GOAL:
                yield Edit("", "goal", 0.0, start, stop)
            span = stop - start
            for child, passed in zip(tree.children, tree.parameters[parameter], strict=True):
                within = start + span * child.start, start + span * child.stop
                yield from self._leaves(child.operator, passed, *within, (*parents, name))
        elif name == CREDIT:
            raise ValueError("credit changes no action, so it cannot be part of an operator")
        else:
            known = ", ".join(operator.name for operator in self)
            raise ValueError(f"unknown operator {name[:MAX_NAME]!r}; this skill has {known}")


def moves_the_goal(edits: Iterable[Edit]) -> bool:
    return any(edit.form == "goal" for edit in edits)


def is_fit_name(name: str) -> bool:
    return bool(name.strip()) and len(name) <= MAX_NAME and name.isprintable()


def _check_parameter(name: str, parameter: str, known: Iterable[str]) -> None:
    if parameter not in known:
        choices = " or ".join(map(repr, known))
        raise ValueError(f"operator '{name}' takes {choices}, not {parameter[:MAX_NAME]!r}")


def _check_shape(operator: Operator) -> None:
    for name in (operator.name, *operator.parameters):
        if not is_fit_name(name):
            raise ValueError(f"a name needs 1 to {MAX_NAME} printable characters")
    if not operator.children:
        raise ValueError(f"operator '{operator.name}' needs at least one child")
    if not 1 <= len(operator.parameters) <= MAX_PARAMETERS:
        raise ValueError(f"operator '{operator.name}' needs 1 to {MAX_PARAMETERS} parameters")
    for child in operator.children:
        if not 0 <= child.start < child.stop <= 1:
            raise ValueError(f"the range of '{child.operator}' needs 0 <= start < stop <= 1")
    for parameter, passed in operator.parameters.items():
        if len(passed) != len(operator.children):
            raise ValueError(f"parameter '{parameter}' needs one value for each child")


def _pair(name: str, speed: str, turn: str, parameters: dict[str, tuple[str, ...]]) -> Operator:
    return Operator(name, (Child(speed), Child(turn)), parameters)


_CURVE: dict[str, tuple[str, ...]] = {"tighten": ("-", "+"), "loosen": ("+", "-")}

# Operators 6 to 8 of the paper's Table 2; 0 to 5 are the baseline ones of `speed` and `turn`.
DRIVING_OPERATORS = (
    _pair("both", "speed", "turn", {"+": ("+", "+"), "-": ("-", "-")}),
    _pair("curve", "speed", "turn", _CURVE),
    _pair("curve-ramp", "speed-ramp", "turn-ramp", _CURVE),
)
