"""Closed tracks from centreline files."""

import re
from os import PathLike

import numpy as np

from ..table import Table, read_table
from .track import HALF_WIDTH, SAME_POINT, Points, Track

MAX_BYTES = 8_000_000
MIN_POINTS = 8
MAX_WIDTH = 50.0  # m to one side

_ROLES = ("x", "y", "right", "left")  # also their order in a file with no header
_HEADER_WORDS = {*_ROLES, "lat", "lon", "latitude", "longitude"}
_OTHER_UNITS = {"mm", "cm", "km", "ft", "feet", "px", "deg"}


def read_track(path: str | PathLike[str]) -> Track:
    """Read x, y and, if they are there, the widths to the right and left, all in metres."""
    table = read_table(path, MAX_BYTES)
    values = table.numbers(_find_columns(table))
    points, widths = values[:, :2], values[:, 2:]
    for row, side in np.argwhere((widths <= 0) | (widths > MAX_WIDTH))[:1]:
        raise ValueError(
            f"{table.where(row)}: a width must be above 0 and at most {MAX_WIDTH:g} m, "
            f"not {widths[row, side]:g}"
        )
    right, left = widths.T if widths.size else (HALF_WIDTH, HALF_WIDTH)
    _check_loop(table, points[:, 0] + 1j * points[:, 1])
    try:
        return Track(points, True, left, right)
    except ValueError as error:
        raise ValueError(f"{table.path}: {error}") from None


def _find_columns(table: Table) -> list[int]:
    """Where x and y are, followed by the right and left widths if the file has them."""
    named = [(name, _words(name)) for name in table.names]
    remark = table.names_in_comment and not any(words & _HEADER_WORDS for _, words in named)
    if not named or remark:
        if table.width not in (2, 4):
            raise ValueError(
                f"{table.where(0)}: with no header a track has 2 columns (x, y) or 4 (x, y, right "
                f"width, left width), not {table.width}"
            )
        return list(range(table.width))

    found: dict[str, int] = {}
    header = f"{table.path}: the header ({', '.join(table.names)[:200]})"
    for column, (name, words) in enumerate(named):
        roles = [role for role in _ROLES if role in words]
        if not roles and words & {"w", "width", "widths"}:
            raise ValueError(f"{header} must say if {name!r} is the right or the left width")
        if roles and words & _OTHER_UNITS:
            raise ValueError(f"{header} must give {name!r} in metres")
        if len(roles) > 1 or any(role in found for role in roles):
            raise ValueError(f"{header} must name each of x, y, right and left only once")
        found.update(dict.fromkeys(roles, column))
    if set(found) not in (set(_ROLES[:2]), set(_ROLES)):
        raise ValueError(f"{header} must name x and y, and both widths (right, left) or neither")
    return [found[role] for role in _ROLES if role in found]


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _check_loop(table: Table, points: Points) -> None:
    """Refuse a road that does not come back to its start, or that doubles back on itself."""
    with np.errstate(over="ignore", invalid="ignore"):
        moves = np.roll(points, -1) - points
        rows = np.flatnonzero(np.abs(moves) >= SAME_POINT)
        if len(rows) < MIN_POINTS:
            raise ValueError(
                f"{table.path}: a track needs at least {MIN_POINTS} distinct points, "
                f"not {max(len(rows), 1)}"
            )
        gaps = np.abs(moves)
        if gaps[-1] > 3 * gaps[:-1].max() and gaps[-1] > 2.0:
            raise ValueError(
                f"{table.where(-1)}: the track is not a closed loop; it ends {gaps[-1]:.3g} m from "
                "its start (if a straight joins them, repeat the first point at the end)"
            )
        corners = np.abs(np.angle(moves[rows] / np.roll(moves[rows], 1)))
    for row in rows[corners > np.radians(135)][:1]:
        raise ValueError(
            f"{table.where(row)}: the track doubles back; its points must go in order round a loop"
        )
