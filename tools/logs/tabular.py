"""Samples from the columns of a text or NumPy file."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...controller.skill.soundness import LARGEST
from ...controller.tasks.spec import PERIOD, Action, TaskSpec
from ...drivers.interface import Vector
from ...drivers.table import MISSING, is_number
from .choice import ACTION, POINT, TICK, Choice, choose, key, listing, match
from .columns import Columns, clean_name
from .derived_task import covering, derive_task, is_derived, with_labels
from .samples import Samples, nothing_left, sift, taught_ticks

MAX_CHANNELS = 1024  # the core's limit, for inputs and for actions
MAX_LABELS = 100
MAX_ROUNDING = 1e-3  # of a column's standard deviation, on storing it as float32

_TIME_UNITS = {"ns": 1e-9, "nsec": 1e-9, "us": 1e-6, "usec": 1e-6, "ms": 1e-3, "millis": 1e-3}


def read_tabular(
    columns: Columns,
    task: TaskSpec | None,
    observe: str | None,
    act: str | None,
    optional: Collection[str] = (),
) -> Samples:
    """With no task, one is derived. A row may lack the `optional` inputs and still be taken."""
    path, is_new = columns.path, task is None
    choice = match(columns, task, observe, act) if task else choose(columns, observe, act)
    task = task or _derive(columns, choice)

    labelled = [
        columns.is_text[column] or bool(action.labels)
        for column, action in zip(choice.acted, task.actions, strict=True)
    ]
    numeric = [c for c, text in zip(choice.acted, labelled, strict=True) if not text]
    values = columns.numbers(choice.observed + numeric)
    observations, numbers = np.hsplit(values, [len(choice.observed)])
    actions, declared = np.empty((columns.rows, len(labelled))), list(task.actions)
    actions[:, np.logical_not(labelled)] = numbers
    for place in np.flatnonzero(labelled):
        column, action = choice.acted[place], declared[place]
        if not (is_new or action.kind == "discrete"):
            raise ValueError(
                f"{path}: column {columns.names[column]!r} holds text, but the skill's "
                f"{action.name} is a number"
            )
        actions[:, place], labels = _codes(columns, column, action, is_derived(task))
        declared[place] = with_labels(action, labels) if is_derived(task) else action
    task = replace(task, actions=tuple(declared))

    may_lack = {
        c for c, f in zip(choice.observed, task.features, strict=True) if f.name in optional
    }
    faults = {}
    for chosen, part in (choice.observed, observations), (choice.acted, actions):
        gaps = ~np.isfinite(part)
        for place in np.flatnonzero(gaps.any(axis=0)):
            if chosen[place] not in may_lack:
                faults[f"with no value for {columns.names[chosen[place]]}"] = gaps[:, place]
            part[gaps[:, place], place] = np.nan
    kept, left_out = sift(columns.rows, faults)
    if not kept.any():
        raise nothing_left(path, left_out)
    times, clock = _times(columns, choice.clock)
    if left_out:
        observations, actions, times = observations[kept], actions[kept], times[kept]
    _check_precision(columns, choice.observed, observations)
    _check_precision(columns, choice.acted, actions)
    if choice.is_assumed:
        _check_order(columns, task, choice, np.hstack([observations, actions]))
    if is_derived(task):
        task = covering(task, observations, actions)

    used = {*choice.observed, *choice.acted, *clock}
    unused = [c for c in range(len(columns.names)) if c not in used]
    roles = {"observed": choice.observed, "acted": choice.acted, "clock": clock, "unused": unused}
    sources = {role: [columns.names[c] for c in chosen] for role, chosen in roles.items()}
    ticks = taught_ticks(task, times - times[0], observations, actions)
    return Samples(task, ticks, np.empty((len(ticks), 0)), sources, left_out)


def _derive(columns: Columns, choice: Choice) -> TaskSpec:
    features = [columns.names[column] for column in choice.observed]
    actions = [columns.names[column].removeprefix(ACTION) for column in choice.acted]
    for names in (features, actions):
        if len(names) > MAX_CHANNELS:
            raise ValueError(f"a skill has at most {MAX_CHANNELS} inputs and as many actions")
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ValueError(f"{columns.path}: two columns are named {twice!r}; rename one")
    if taken := [name for name in features if name.startswith((ACTION, POINT, TICK))]:
        features = [name.replace(".", "_") if name in taken else name for name in features]
    return derive_task(features, actions)


def _codes(
    columns: Columns, column: int, action: Action, may_grow: bool
) -> tuple[Vector, list[str]]:
    """Each row's label as a number, and the labels: the action's own, then new ones, sorted."""
    words, name = columns.words(column), columns.names[column]
    distinct = dict.fromkeys(words)
    if len(distinct) > 10 * MAX_LABELS:
        raise _too_many_labels(columns, column)
    spelled = {word: clean_name(word, f"{columns.path}: a label") for word in distinct}
    known = {key(label): code for code, label in enumerate(action.labels)}
    if not may_grow:  # a robot's own log may hold the numbers
        known = {f"{code}{end}": code for code in known.values() for end in ("", ".0")} | known
    new: dict[str, str] = {}
    for word, label in spelled.items():
        if key(label) in known or key(label) in MISSING:
            continue
        if not may_grow or re.fullmatch(r"#[A-Z/0]+[!?]", label):
            raise ValueError(
                f"{columns.where(words.index(word))}, column {name!r}: {label!r} is not a label"
                + (f" of the skill, which has {listing(action.labels)}" if action.labels else "")
            )
        if action.labels and not columns.is_text[column] and not any(map(is_number, known)):
            raise ValueError(
                f"{columns.path}: column {name!r} holds numbers, but the skill's {action.name} "
                f"is one of {listing(action.labels)}"
            )
        new.setdefault(key(label), label)
    labels = [*action.labels, *(new[each] for each in sorted(new))]
    if len(labels) > MAX_LABELS:
        raise _too_many_labels(columns, column)
    known |= {key(label): code for code, label in enumerate(labels)}
    codes = {word: known.get(key(label), np.nan) for word, label in spelled.items()}
    return np.fromiter(map(codes.__getitem__, words), np.float64, len(words)), labels


def _too_many_labels(columns: Columns, column: int) -> ValueError:
    return ValueError(
        f"{columns.where(0)}: column {columns.names[column]!r} holds text such as "
        f"{columns.words(column)[0][:40]!r}, with more than {MAX_LABELS} different labels; "
        "choose the actions with --act"
    )


def _times(columns: Columns, clock: int | None) -> tuple[np.ndarray, list[int]]:
    """Seconds, which are only ever shown, and the column that gave them if one could."""
    if clock is not None:
        times = columns.numbers([clock])[:, 0]
        if np.isfinite(times).all() and (np.diff(times) >= 0).all() and times[-1] > times[0]:
            words = re.findall(r"[a-z]+", columns.names[clock].lower())
            stated = [_TIME_UNITS[word] for word in words if word in _TIME_UNITS]
            # Unix time is between 1e9 and 1e10 seconds, so its size tells its unit.
            epoch = [unit for unit in _TIME_UNITS.values() if 1e9 < times[0] * unit < 1e10]
            return (times - times[0]) * [*stated, *epoch, 1.0][0], [clock]
    return np.arange(columns.rows, dtype=np.float64) * PERIOD, []


def _check_precision(columns: Columns, chosen: list[int], values: Vector) -> None:
    """Refuse what float32, in which ticks are stored, would blur, or no learner takes."""
    lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    for place, (low, high) in enumerate(zip(lows.tolist(), highs.tolist(), strict=True)):
        name, size = columns.names[chosen[place]], max(-low, high)
        if size > LARGEST:
            raise ValueError(f"{columns.path}: column {name!r} holds {size:g}, which is too large")
        if low < high and size > 10 * (high - low):
            column = values[:, place]
            rounding = np.nanmax(np.abs(column.astype(np.float32) - column))
            if rounding > MAX_ROUNDING * np.nanstd(column):
                raise ValueError(
                    f"{columns.path}: column {name!r} varies by {high - low:g} around {low:.10g}, "
                    "and a skill keeps 7 digits; subtract its offset, or choose other columns"
                )


def _check_order(columns: Columns, task: TaskSpec, choice: Choice, values: Vector) -> None:
    channels, chosen = [*task.features, *task.actions], choice.observed + choice.acted
    for channel, column, middle in zip(channels, chosen, np.median(values, axis=0), strict=True):
        if not channel.low <= middle <= channel.high:
            raise ValueError(
                f"{columns.path}: no name says so, and column {column + 1} does not look like the "
                f"skill's {channel.name} ({channel.low:g} to {channel.high:g}); list the columns "
                "in the skill's order with --observe and --act"
            )
