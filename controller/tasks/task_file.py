"""A task's TOML file, to and from its declaration."""

import json
import re
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, TypeVar

from ..advice.operators import Child, Operator
from ..records import from_plain
from .declaration import ActionEntry, Declaration, InputEntry, under
from .toml_file import known_keys, read_toml

T = TypeVar("T")

SECTIONS = {"actions": ActionEntry, "inputs": InputEntry, "operators": Operator}


def read_task(path: Path) -> Declaration:
    """ValueError names the file and the key. Whether it fits a robot is `DeclaredTask`'s to say."""
    written = read_toml(path)
    with under(path):
        table = {"name": path.stem} | dict(known_keys(written, _keys(Declaration)))
        for section, kind in SECTIONS.items():
            entries = _table(table.get(section, {}), section, f"[{section}.NAME]")
            table[section] = [
                _entry(kind, f"{section}.{name!r:.60}".replace("'", ""), name, entry)
                for name, entry in entries.items()
            ]
        if isinstance(table.get("pose"), str):
            table["pose"] = [table["pose"]]
        return from_plain(Declaration, table)


def _keys(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]


def _table(value: Any, key: str, form: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be a table, written as {form}")
    return value


def _entry(kind: type[T], key: str, name: str, written: Any) -> T:
    written = _table(written, key, f"[{key}]")
    with under(key):
        entry = dict(known_keys(written, _keys(kind)[1:]))
        if isinstance(entry.get("kind"), str):
            entry["kind"] = entry["kind"].lower()
        if isinstance(entry.get("children"), list):
            entry["children"] = [*map(_child, entry["children"])]
        return from_plain(kind, entry | {"name": name})


def _child(written: Any) -> Any:
    if isinstance(written, dict):
        return dict(known_keys(written, _keys(Child)))
    return {"operator": written}


def task_text(declaration: Declaration) -> str:
    """TOML that reads back as this declaration."""
    lines = _assignments(declaration, *SECTIONS)
    for section in SECTIONS:
        for entry in getattr(declaration, section):
            lines += ["", f"[{section}.{_key(entry.name)}]", *_assignments(entry, "name")]
    return "\n".join(lines) + "\n"


def _assignments(record: Any, *omitted: str) -> list[str]:
    values = ((field, getattr(record, field.name)) for field in fields(record))
    return [
        f"{field.name} = {_value(value)}"
        for field, value in values
        if field.name not in omitted and (field.default is MISSING or value != field.default)
    ]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    match value:
        case tuple():
            return f"[{', '.join(map(_value, value))}]"
        case dict():
            return f"{{ {', '.join(f'{_key(k)} = {_value(v)}' for k, v in value.items())} }}"
        case Child():
            return f"{{ {', '.join(_assignments(value))} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
