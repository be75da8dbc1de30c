"""Another client can be written from the manual."""

import re
from dataclasses import fields
from pathlib import Path

from pacenote.controller.link import messages as m
from pacenote.controller.skill.runs import Lesson, tick_layout
from pacenote.controller.tasks.catalog import make_task
from pacenote.drivers.sim.plane import Plane

DOCS = Path(__file__).parents[2] / "docs"


def test_every_message_is_described_with_all_its_fields():
    link, stored = ((DOCS / name).read_text() for name in ("link.md", "skill-file.md"))
    for name, kind in m._KINDS.items():
        rows = [row for row in link.splitlines() if f"`{name}`" in row]
        text = {m.Telemetry: link, Lesson: stored}.get(kind, " ".join(rows))
        assert rows, name
        assert {each.name for each in fields(kind)} <= set(re.findall(r"`(\w+)`", text)), name


def test_a_tick_has_the_stated_size():
    task = make_task("route", Plane().body).spec
    assert tick_layout(task).itemsize == 30 + 4 * len(task.features) + 8 * len(task.actions)
