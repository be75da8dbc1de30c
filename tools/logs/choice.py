"""Which columns are observed, which are acted, and which is the clock."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...controller.tasks.spec import TaskSpec
from .columns import MAX_COLUMNS, Columns, numbered

# An export marks its actions and its bookkeeping so.
ACTION, POINT, TICK = "action.", "point.", "tick."

_ACTION_WORDS = {"act", "action", "actions", "cmd", "command", "commands", "output", "outputs"}
_ACTION_NAMES = {"label", "labels", "class", "target", "targets"}
_DRIVE_WORDS = {"speed", "turn", "steer", "steering", "throttle", "brake", "linear", "angular"}
_DRIVE_WORDS |= {"v", "w", "omega"}
_CLOCK_WORDS = {"t", "time", "timestamp", "stamp", "sec", "secs", "seconds", "millis", "epoch"}
_COUNTER_WORDS = {"index", "idx", "id", "row", "seq", "frame", "step", "sample", "tick", "episode"}
_COUNTER_WORDS |= {"unnamed"}
_LEAST_COUNTED = 10  # rows, before rising values say anything


@dataclass(frozen=True)
class Choice:
    observed: list[int]
    acted: list[int]
    clock: int | None
    is_assumed: bool = False  # the order of nameless columns was taken to be the skill's


@lru_cache(4 * MAX_COLUMNS)
def key(name: str) -> str:
    """What is left of a name or label when case and spacing do not count."""
    return (
        re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name)).strip().rstrip(".").casefold()
    )


def is_export(columns: Columns) -> bool:
    return f"{POINT}weight" in columns.names or f"{TICK}t" in columns.names


def choose(columns: Columns, observe: str | None, act: str | None) -> Choice:
    """For a new task. Whatever is not given is chosen by name, or else by position."""
    observed, acted = _listed(columns, observe, ""), _listed(columns, act, ACTION)
    everything = range(len(columns.names))
    if is_export(columns):
        spare = [c for c in everything if not columns.names[c].startswith((POINT, TICK))]
        acted = acted or [c for c in spare if columns.names[c].startswith(ACTION)]
    else:
        spare = [c for c in everything if not _keeps_count(columns, c)]
        acted = acted or _likely_actions(columns, [c for c in spare if c not in observed])
    observed = observed or [
        c for c in spare if c not in acted and not (columns.is_text[c] or _is_blank(columns, c))
        if not columns.names[c].startswith(ACTION)
    ]  # fmt: skip
    if not (observed and acted):
        raise ValueError(
            f"{columns.path}: say which columns to use with --observe and --act; {_offer(columns)}"
        )
    return _checked(columns, Choice(observed, acted, _clock(columns)))


def match(columns: Columns, task: TaskSpec, observe: str | None, act: str | None) -> Choice:
    """For a task that exists: a column for each of its channels, in their order."""
    features, actions = ([each.name for each in part] for part in (task.features, task.actions))
    everything, clock = list(range(len(columns.names))), _clock(columns)
    if observe is None and act is None:
        places = {numbered(column): column for column in everything}
        if all(name in places for name in features + actions):
            by_place = [[places[name] for name in names] for names in (features, actions)]
            has_more = max(map(max, by_place)) < everything[-1]
            is_assumed = has_more or any(columns.is_named)
            return _checked(columns, Choice(by_place[0], by_place[1], clock, is_assumed))
        if not any(columns.is_named) and len(everything) == len(features + actions):
            split = len(features)
            return _checked(columns, Choice(everything[:split], everything[split:], clock, True))
    acted = _paired(columns, actions, _listed(columns, act, ACTION), ACTION)
    observed = _paired(columns, features, _listed(columns, observe, ""), "")
    for chosen, own, others in (observed, features, actions), (acted, actions, features):
        misplaced = {*map(key, others)} - {*map(key, own)}
        for name in (columns.names[c] for c in chosen if columns.is_named[c]):
            if key(name) in misplaced:
                raise ValueError(
                    f"the skill observes {listing(features)} and acts {listing(actions)}; "
                    f"to give {name!r} the other role, start a new skill"
                )
    return _checked(columns, Choice(observed, acted, clock))


def listing(names: Sequence[str], most: int = 8) -> str:
    if len(names) > most:
        return f"{', '.join(names[: most - 2])} ... {names[-1]} ({len(names)} in all)"
    return ", ".join(names)


def _offer(columns: Columns) -> str:
    return f"it has {listing(columns.names, 30)}"


def _find(columns: Columns, name: str, prefix: str, among: Sequence[int] = ()) -> int | None:
    among = among or range(len(columns.names))
    for spelling in (prefix + name, name):
        found = [c for c in among if columns.names[c] == spelling]
        found = found or [c for c in among if key(columns.names[c]) == key(spelling)]
        found = found or [c for c in among if _differ_by_a_unit(columns.names[c], spelling)]
        if len(found) > 1:
            raise ValueError(
                f"{columns.path}: columns {found[0] + 1} and {found[1] + 1} are both named "
                f"{name!r}; choose one by its number"
            )
        if found:
            return found[0]
    return None


def _differ_by_a_unit(one: str, other: str) -> bool:
    """`range (m)` is `range`, but it is not `range (cm)`."""
    bare, full = sorted((one, other), key=len)
    return key(re.sub(r"[(\[][^(\[]*[)\]]$", "", full)) == key(bare)


def _listed(columns: Columns, text: str | None, prefix: str) -> list[int]:
    """Names, numbers from 1, runs such as 2-5 or S1..S24, and whole arrays."""

    def one(name: str) -> int:
        name = name.strip()
        if name.isdecimal() and 1 <= int(name) <= len(columns.names):
            return int(name) - 1
        if (column := _find(columns, name, prefix)) is None:
            raise ValueError(f"{columns.path} has no column {name[:40]!r}; {_offer(columns)}")
        return column

    chosen: list[int] = []
    for item in [] if text is None else text.split(","):
        ends = re.fullmatch(r"\s*(\d+)\s*-\s*(\d+)\s*", item) or re.fullmatch(r"(.+)\.\.(.+)", item)
        part = re.compile(re.escape(key(item)) + r" \d+")
        group = [c for c, name in enumerate(columns.names) if part.fullmatch(key(name))]
        if _find(columns, item.strip(), prefix) is not None or not (ends or group):
            chosen.append(one(item))
        elif ends:
            first, last = sorted(map(one, ends.groups()))
            chosen += range(first, last + 1)
        else:
            chosen += group
    return chosen


def _paired(columns: Columns, channels: list[str], given: list[int], prefix: str) -> list[int]:
    """By name. Columns that were given under other names fill the remaining places in order."""
    option = "--act" if prefix else "--observe"
    if given and len(given) != len(channels):
        raise ValueError(
            f"{option} gives {len(given)} columns, but the skill has {listing(channels)}"
        )
    named = [c for c in given or range(len(columns.names)) if columns.is_named[c] or not given]
    found = [_find(columns, name, prefix, named) if named else None for name in channels]
    missing = [name for name, column in zip(channels, found, strict=True) if column is None]
    if missing and not given:
        raise ValueError(
            f"{columns.path} lacks the skill's {listing(missing)}; {_offer(columns)}. "
            f"If they have other names here, list them in the skill's order with {option}"
        )
    others = iter([column for column in given if column not in found] + given)
    return [next(others) if column is None else column for column in found]


def _checked(columns: Columns, choice: Choice) -> Choice:
    used: set[int] = set()
    for column in choice.observed + choice.acted:
        if column in used:
            raise ValueError(
                f"{columns.path}: column {columns.names[column]!r} is needed twice; choose "
                "different ones with --observe and --act"
            )
        used.add(column)
    for column in choice.observed:
        if columns.is_text[column]:
            raise ValueError(
                f"{columns.where(0)}: column {columns.names[column]!r} holds text such as "
                f"{columns.words(column)[0][:40]!r}, and only numbers can be observed"
            )
    return choice


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _likely_actions(columns: Columns, spare: list[int]) -> list[int]:
    words = {c: _words(columns.names[c]) for c in spare}
    named = [
        c for c in spare if _ACTION_WORDS & {*words[c]} or " ".join(words[c]) in _ACTION_NAMES
    ]  # fmt: skip
    if named:
        return named
    if spare and (last := re.fullmatch(r"(.+_)\d+", columns.names[spare[-1]])):
        return [c for c in spare if columns.names[c].startswith(last[1])]
    driving = [c for c in spare if _DRIVE_WORDS & {*words[c]}]
    if driving and driving == spare[-len(driving) :] != spare:
        return driving
    if driving and not (columns.is_text[spare[-1]] and len(driving) == 1):
        raise ValueError(
            f"{columns.path}: {listing([columns.names[c] for c in driving])} may be measured or "
            f"commanded; name the actions with --act ({_offer(columns)})"
        )
    return spare[-1:]


def _is_blank(columns: Columns, column: int) -> bool:
    """It holds no number, as far as a glimpse tells."""
    return all(np.isnan(values).all() for values in columns.glimpse(column))


def _is_clock(columns: Columns, column: int) -> bool:
    return bool(_CLOCK_WORDS & {*_words(columns.names[column])}) and _rises(columns, column)


def _rises(columns: Columns, column: int) -> bool:
    """Row by row or over the whole log, unlike a time of flight or a temperature `T`."""
    near, far = (np.diff(values[np.isfinite(values)]) for values in columns.glimpse(column))
    return bool(np.sum(near > 0) > 0.9 * len(near) or (far.any() and (far >= 0).all()))


def _clock(columns: Columns) -> int | None:
    return next((c for c in range(len(columns.names)) if _is_clock(columns, c)), None)


def _keeps_count(columns: Columns, column: int) -> bool:
    """A clock or a row number, which a learner would take for a clue."""
    if columns.is_named[column]:
        words = _words(re.sub(r"(/|per.)\w+", "", columns.names[column]))
        return bool((_CLOCK_WORDS | _COUNTER_WORDS) & {*words}) and _rises(columns, column)
    if column > 0 or len(columns.names) < 3:
        return False
    first = columns.glimpse(column)[0]
    steps = np.diff(first)
    if any(columns.is_named) and (steps == 1).all():
        return True
    if len(steps) < _LEAST_COUNTED or not (steps > 0).all():
        return False
    return bool(first[0] > 1e9 or np.percentile(np.abs(steps / np.median(steps) - 1), 90) < 0.05)
