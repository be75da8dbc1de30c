"""The manual's links lead somewhere, and its commands and examples work."""

import argparse
import re
import shlex
from importlib import import_module
from pathlib import Path

import pytest

from pacenote.tools import Teacher
from pacenote.tools.cli import COMMANDS
from pacenote.tools.local_robot import LocalRobot

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)```", page.read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@each_page
def test_every_command_is_one_that_pacenote_takes(page):
    shell = "".join(blocks(page, "sh")).replace("\\\n", "")
    for line in re.findall(r"^ *pacenote ([^|>\[\n]+)$", shell, re.MULTILINE):
        name, *arguments = shlex.split(line, comments=True)
        assert name in COMMANDS
        parser = argparse.ArgumentParser(prog=line)
        import_module(f"pacenote.tools.commands.{name}").configure(parser)
        parser.parse_args(arguments)


def test_the_operator_example_teaches_a_lesson(tmp_path):
    (example,) = blocks(ROOT / "docs" / "coaching.md", "python")
    with (
        LocalRobot(tmp_path / "s", lockstep=True) as robot,
        Teacher(robot.address, robot.key) as teacher,
    ):
        run = teacher.demonstrate(lambda telemetry: (1.0, 0.0), seconds=4)
        exec(example, {"teacher": teacher, "run": run})
        assert [edit.action for edit in teacher.lessons()[-1].edits] == ["speed", "turn"]
