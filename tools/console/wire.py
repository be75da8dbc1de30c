"""The robot's messages as the page reads and writes them: JSON, with float32 arrays in base64."""

import json
from base64 import b64encode
from typing import Any

import msgpack
import numpy as np

from ...controller.link import messages as m
from ...controller.records import to_plain
from ...controller.skill.runs import tick_layout
from ...controller.tasks.spec import TaskSpec

DRAWN_COLUMNS = ("t", "control", "primitive", "kappa", "pose", "asked", "applied")


def message_from_page(kind: Any, fields: Any) -> Any:
    """Checked exactly as the robot would check it."""
    try:
        return m.decode(msgpack.packb([kind, fields]) or b"")
    except OverflowError:
        raise ValueError("a number in the message is too large") from None


def telemetry_for_page(telemetry: m.Telemetry) -> dict[str, Any]:
    return to_plain(telemetry) | {"scan": np.frombuffer(telemetry.scan, "<f2")}


def reply_for_page(reply: Any, task: TaskSpec) -> Any:
    if not isinstance(reply, m.TickPage):
        return reply
    ticks = np.frombuffer(reply.ticks, tick_layout(task))
    return {"run": reply.run, "columns": {name: ticks[name] for name in DRAWN_COLUMNS}}


def dumps(event: dict[str, Any]) -> str:
    return json.dumps(event, default=_plain)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.astype("<f4").tobytes()
    return b64encode(value).decode() if isinstance(value, bytes) else to_plain(value)
