"""The console in headless Chromium, on loopback, with a simulated robot. All by the wall clock."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from ...controller.policy.recipe import Recipe
from ...controller.skill.file import Chunk, SkillFile
from ...controller.skill.runs import Control, Lesson, RunInfo, new_id, tick_layout
from ...controller.supervisor.recorder import CHUNK_TICKS
from ...controller.tasks.catalog import make_task
from ...controller.tasks.spec import PERIOD, RATE
from ...drivers.sim.circuits import default_track
from ...drivers.sim.racetrack import Racetrack
from ..console.automation import find_chromium, headless_chromium, open_console, running_console
from ..local_robot import LocalRobot
from . import data
from .options import Options
from .timing import Row

if TYPE_CHECKING:
    from playwright.sync_api import Page

HOUR = 3600 * RATE

# Each script leaves in `window.measured` a promise of milliseconds.
KEY_TO_COMMAND = """() => { window.measured = new Promise((resolve) => {
    addEventListener("keydown", ({ timeStamp }) => watch(["live"], () => {
        if (state.live.applied[0] > 0) resolve(performance.now() - timeStamp);
    }), { once: true, capture: true });
}); }"""
KEY_TO_STORED = """() => { window.measured = new Promise((resolve) => {
    addEventListener("keydown", ({ timeStamp }) => watch(["unsent"], () => {
        if (!state.unsent) resolve(performance.now() - timeStamp);
    }), { once: true, capture: true });
}); }"""
CLICK_TO_DRAWN = """() => { window.measured = new Promise((resolve) => {
    addEventListener("click", ({ timeStamp }) => watch(["run"], () => {
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
    }), { once: true, capture: true });
}); }"""
PAN_FRAMES = """async ([x, y]) => {
    const times = [];
    for (let i = 0; i <= 120; i++) {
        const to = { clientX: x + 150 * Math.sin(i / 9), clientY: y + 60 * Math.sin(i / 7) };
        document.getElementById("map").dispatchEvent(new PointerEvent("pointermove", to));
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, i) => time - times[i]);
}"""


def cases(options: Options) -> Iterator[Row]:
    if not (find_spec("playwright") and find_chromium()):
        print(
            "Skipping the console, which needs Playwright, and chromium on PATH.", file=sys.stderr
        )
        return
    with tempfile.TemporaryDirectory() as folder:
        _make_large_skill(skill := Path(folder, "large.skill"))
        with (
            LocalRobot(skill) as robot,
            running_console(robot.address, robot.key) as url,
            headless_chromium() as browser,
        ):
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            open_console(page, url)
            page.wait_for_function(f"() => state.ticks === {HOUR}")
            yield _row("open an hour-long run", list(_open_runs(page)))
            yield _row("a frame while panning it", _pan(page))
            points = page.evaluate("state.live.points")
            yield _row(f"advice stored and in effect, {points:,} points", list(_advise(page)))
            yield _row("key press to motor command, and news of it back", list(_press_keys(page)))


def _row(case: str, milliseconds: list[float]) -> Row:
    note = f"median of {len(milliseconds)}; worst {max(milliseconds):.0f} ms"
    return Row(case, statistics.median(milliseconds) / 1000, note=note)


def _open_runs(page: "Page") -> Iterator[float]:
    page.get_by_role("tab", name="History").click()
    for number in (1, 2, 4, 1, 2, 4):
        page.evaluate(CLICK_TO_DRAWN)
        page.get_by_role("button", name=f"Run {number}:").last.click()
        yield page.evaluate("measured")


def _pan(page: "Page") -> list[float]:
    page.mouse.move(460, 300)
    page.mouse.down(button="middle")
    frames = page.evaluate(PAN_FRAMES, [460, 300])
    page.mouse.up(button="middle")
    return frames


def _advise(page: "Page") -> Iterator[float]:
    for start in range(0, HOUR, HOUR // 20):
        page.evaluate(
            "(selection) => set({ selection })", {"start": start, "stop": start + 3 * RATE}
        )
        page.keyboard.press("2")
        page.wait_for_function("() => state.preview")
        time.sleep(0.2)  # a person looks at the preview
        page.evaluate(KEY_TO_STORED)
        page.keyboard.press("Enter")
        yield page.evaluate("measured")


def _press_keys(page: "Page") -> Iterator[float]:
    page.keyboard.press("l")
    for pause in np.random.default_rng(0).uniform(0, PERIOD, 40):
        if page.evaluate("state.driver") == "nobody":
            page.keyboard.press("m")
        page.wait_for_function("() => state.mine && !state.live.moving")
        page.evaluate(KEY_TO_COMMAND)
        time.sleep(pause)  # so that presses fall anywhere in a tick
        page.keyboard.down("ArrowUp")
        yield page.evaluate("measured")
        page.keyboard.up("ArrowUp")
        time.sleep(3 * PERIOD)


def _make_large_skill(path: Path) -> None:
    """Made-up demonstrations that fill the model, then a made-up hour of practice."""
    task = make_task("racetrack", Racetrack.body).spec
    rng = np.random.default_rng(0)
    with SkillFile(path, create=(task, Recipe())) as skill:
        for count in (HOUR, HOUR, HOUR // 3):
            skill.append(_made_up_run(skill, rng, "teacher", count))
        skill.append(_made_up_run(skill, rng, "policy", HOUR))


def _made_up_run(
    skill: SkillFile, rng: np.random.Generator, driver: Literal["teacher", "policy"], count: int
) -> Iterator[Chunk]:
    """Laps of the default track, wandering across it, in chunks as the robot records them."""
    task, track = skill.task, default_track()
    ticks = np.zeros(count, tick_layout(task))
    t = ticks["t"] = np.arange(count) * PERIOD
    x, y = track.position(3.5 * t % track.length).T
    ticks["pose"][:, 0], ticks["pose"][:, 1] = x + 0.5 * np.sin(t / 1.3), y + 0.5 * np.sin(t / 1.7)
    ticks["control"] = Control.POLICY if driver == "policy" else Control.TEACHING
    ticks["kappa"] = 2 * np.sin(t / 2.1) + 2 * np.sin(t * 1.3)
    ticks["observation"] = data.trajectory(rng, count, len(task.features))
    ticks["asked"] = ticks["applied"] = np.column_stack([2 + np.sin(t / 3), np.sin(t)])
    low, high = zip(*((each.low, each.high) for each in task.actions), strict=True)
    run = RunInfo(new_id(), driver, 0.0, low, high, seconds=float(t[-1]), outcome="time is up")
    shown = Lesson(new_id(), "demonstration", run.id, 0, count) if driver == "teacher" else None
    for stop in range(CHUNK_TICKS, count + 1, CHUNK_TICKS):
        yield Chunk(
            replace(run, ticks=stop), ticks[stop - CHUNK_TICKS : stop].tobytes(), b"", shown
        )
