import shutil
from contextlib import ExitStack, closing

import numpy as np
import pytest

from pacenote.tools import Teacher
from pacenote.tools.console.automation import (
    find_chromium,
    headless_chromium,
    open_console,
    running_console,
)
from pacenote.tools.local_robot import LocalRobot
from pacenote.tools.scripted.coaching import demonstrate_primitives
from support.console import RING, button, release_keys, tab, wait
from support.faulty_link import FaultyLink


@pytest.fixture(scope="module")  # while it lasts, no other test could run an event loop
def browser():
    if not find_chromium():
        pytest.skip("there is no chromium on PATH")
    with headless_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def taught(tmp_path_factory):
    """A skill that can drive. Its latest run goes twice round a small ring."""
    skill = tmp_path_factory.mktemp("taught") / "taught.skill"
    with LocalRobot(skill, lockstep=True) as robot, Teacher(robot.address, robot.key) as teacher:
        demonstrate_primitives(teacher, np.random.default_rng(0))
        teacher.place(track=RING)
        assert teacher.practice(laps=2).outcome == "lap"
    return skill


@pytest.fixture(scope="module")
def robot(taught, tmp_path_factory):
    with LocalRobot(shutil.copy(taught, tmp_path_factory.mktemp("robot"))) as robot:
        yield robot


@pytest.fixture
def teacher(robot):
    """A second client, to check what the robot really holds and does."""
    with Teacher(robot.address, robot.key) as teacher:
        teacher.place()
        yield teacher


@pytest.fixture(scope="module")
def link(robot):
    with closing(FaultyLink(robot.address)) as link:
        yield link


@pytest.fixture(scope="module")
def url(robot, link):
    with running_console(link.address, robot.key) as url:
        yield url


@pytest.fixture(scope="module")
def spare_tabs():
    """A used tab loads the page in less than half the time of a new one."""
    return []


@pytest.fixture
def visit(browser, spare_tabs):
    """Opens consoles, and fails the test if one throws or asks another host for anything."""
    trouble = []

    def put_away(page):
        if not page.is_closed():
            release_keys(page)
            page.goto("about:blank")
            spare_tabs.append(page)

    def visit(url):
        page = spare_tabs.pop() if spare_tabs else browser.new_page()
        pages.callback(put_away, page)
        page.on("pageerror", lambda error: trouble.append(error.stack))
        page.on("console", lambda line: "Security Policy" in line.text and trouble.append(line))
        open_console(page, url)
        return page

    with ExitStack() as pages:
        yield visit
    assert trouble == []


@pytest.fixture
def page(visit, url, link, robot):
    link.robot, link.down, link.udp, link.replies = robot.address, False, True, True
    return visit(url)


@pytest.fixture
def ring(page, teacher):
    """The page shows the run that goes twice round a ring."""
    run = next(run for run in teacher.runs() if run.outcome == "lap")
    tab(page, "History")
    button(page, f"Run {run.number}: practice").click()
    wait(page, f"state.run?.id === '{run.id}'")
    return run


@pytest.fixture
def console_for(visit, url, link, robot, tmp_path):
    """Puts a robot with an empty skill behind the console; gives a page, and a second client."""

    def console_for(driver, task, *options):
        options = (f"--task={task}", *options)
        new = LocalRobot(tmp_path / "new.skill", driver, key=robot.key, options=options)
        link.robot = parts.enter_context(new).address
        return visit(url), parts.enter_context(Teacher(new.address, new.key))

    with ExitStack() as parts:
        yield console_for
