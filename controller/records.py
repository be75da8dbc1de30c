"""Frozen dataclasses to and from plain data, checked against their annotations.

The link and the skill file both use this, so a record has one definition and one validator.
"""

import math
import reprlib
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")
Reader = Callable[[Any, str], Any]

_SIMPLE = {str: "text", bytes: "bytes", bool: "true or false"}


def to_plain(record: Any) -> dict[str, Any]:
    """One level of a record; meant as the `default` of `msgpack.packb` or `json.dumps`."""
    return vars(record)


def from_plain(kind: type[T], plain: Any) -> T:
    """Build a record, or raise ValueError naming the field. Unknown fields are ignored."""
    return _reader(kind)(plain, kind.__name__)


def _refuse(name: str, expected: str, value: Any) -> ValueError:
    return ValueError(f"{name} must be {expected}, not {reprlib.repr(value)}")


def _read_int(value: Any, name: str) -> int:
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, Integral)):
        raise _refuse(name, "a whole number", value)
    if abs(int(value)) >= 2**63:
        raise _refuse(name, "a 64-bit number", value)
    return int(value)


def _read_float(value: Any, name: str) -> float:
    is_number = type(value) is float or (isinstance(value, Real) and not isinstance(value, bool))
    if not (is_number and math.isfinite(value)):
        raise _refuse(name, "a finite number", value)
    return float(value)


def _checked(expected: str, accepts: Callable[[Any], bool], convert: Reader) -> Reader:
    def read(value: Any, name: str) -> Any:
        if not accepts(value):
            raise _refuse(name, expected, value)
        return convert(value, name)

    return read


def _unchanged(value: Any, name: str) -> Any:
    return value


@cache
def _reader(kind: Any) -> Reader:
    origin, parts = get_origin(kind), get_args(kind)
    if kind is int:
        return _read_int
    if kind is float:
        return _read_float
    if kind in _SIMPLE:
        return _checked(_SIMPLE[kind], lambda value: isinstance(value, kind), _unchanged)
    if origin is Literal:
        return _checked(f"one of {', '.join(parts)}", lambda value: value in parts, _unchanged)
    if origin in (UnionType, Union):
        (present,) = (_reader(part) for part in parts if part is not NoneType)
        return lambda value, name: None if value is None else present(value, name)
    if origin is tuple:
        item = _reader(parts[0])
        return _checked(
            "a list",
            lambda value: isinstance(value, list | tuple),
            lambda value, name: tuple([item(each, name) for each in value]),
        )
    if origin is dict:
        key, item = map(_reader, parts)
        return _checked(
            "a map",
            lambda value: isinstance(value, dict),
            lambda value, name: {key(k, name): item(v, name) for k, v in value.items()},
        )
    return _record_reader(kind)


def _record_reader(kind: Any) -> Reader:
    hints = get_type_hints(kind)
    members = [
        (f.name, _reader(hints[f.name]), f.default is f.default_factory is MISSING)
        for f in fields(kind)
    ]

    def read(value: Any, name: str) -> Any:
        if not isinstance(value, dict):
            if not is_dataclass(value):
                raise _refuse(name, "a map", value)
            value = vars(value)
        found = {}
        for member, read_member, required in members:
            if member in value:
                found[member] = read_member(value[member], member)
            elif required:
                raise ValueError(f"{name} lacks '{member}'")
        return kind(**found)

    return read
