"""Reading the TOML files that people write: a robot's settings, and tasks."""

import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from .declaration import hint

MAX_BYTES = 65_536
MAX_DOTS = 500  # on a line; the parser's time and memory grow with the square of a key's depth


def read_toml(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"{path} is over {MAX_BYTES} bytes, too large for a settings or task file")
    if any(line.count(b".") > MAX_DOTS for line in data.split(b"\n")):
        raise ValueError(f"{path} has a line with over {MAX_DOTS} dots")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not valid TOML: save it as UTF-8 text") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None


def known_keys(
    table: dict[str, Any], known: Collection[str], what: str = "key"
) -> Iterator[tuple[str, Any]]:
    """A table's entries, whatever the letter case of their keys, and with - read as _."""
    seen = set()
    for written, value in table.items():
        key = written.lower().replace("-", "_")
        if key not in known:
            raise ValueError(f"there is no {what} {written!r:.40}; {hint(key, known)}")
        if key in seen:
            raise ValueError(f"{written}: it is given twice")
        seen.add(key)
        yield key, value
