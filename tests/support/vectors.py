"""Byte vectors made by other people's drivers and firmware."""

import json
from pathlib import Path


def vectors(robot, group):
    """By name, each with its `bytes`."""
    path = Path(__file__).parents[1] / "drivers" / "vectors" / f"{robot}.vectors.json"
    (found,) = (each for each in json.loads(path.read_text())["groups"] if each["group"] == group)
    return {
        each.get("name") or each["id"]: each | {"bytes": bytes.fromhex(each["hex"])}
        for each in found["vectors"]
    }
