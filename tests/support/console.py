"""Working the console in a browser as a person would, on a machine that may stall."""

import time

import numpy as np
from playwright.sync_api import TimeoutError as BrowserTimeout

MARKUP = "<img src=x onerror=window.hacked=1>"
RING = (4 * np.exp(2j * np.pi * np.arange(120) / 120)).view(float).reshape(-1, 2)
STALLS = ("lost the teacher", "the control loop stalled")


def wait(page, condition, timeout=20):
    page.wait_for_function(f"() => {condition}", timeout=1000 * timeout, polling=20)


def until(condition, timeout=20):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def start(page, key):
    """Press M or P; again if a stall made the robot refuse it as late."""
    before = page.evaluate("state.live.run")
    for _ in range(10):
        page.keyboard.press(key)
        try:
            return wait(page, f"state.live.run && state.live.run !== '{before}'", timeout=2)
        except BrowserTimeout:
            continue
    raise AssertionError(f"{key} did not start the robot: {page.inner_text('#notice')}")


def for_ticks(page, ticks):
    """Let the run go on for this many more ticks."""
    goal = page.evaluate("state.live.run_ticks") + ticks
    wait(page, f"state.live.run_ticks >= {goal} || state.driver === 'nobody'")
    assert page.evaluate("state.driver") != "nobody"


def finish(page, teacher):
    """Press the space bar, and return the run once the page shows the robot's record of it."""
    page.keyboard.press("Space")
    wait(page, "state.driver === 'nobody' && !state.live.moving")
    wait(page, "state.run?.id === state.live.run && state.run.info?.outcome")
    return teacher.run(page.evaluate("state.run.id"))


def release_keys(page):
    for key in ("ArrowUp", "w", "a"):
        page.keyboard.up(key)


def despite_stalls(page, teacher, scene):
    """Play a scene again if a busy machine made the robot stop, as it must, part of the way."""
    for attempts_left in reversed(range(5)):
        known = {run.id for run in teacher.runs()}
        try:
            return scene()
        except (AssertionError, BrowserTimeout):
            stalled = [r for r in teacher.runs() if r.id not in known and r.outcome in STALLS]
            if not (stalled and attempts_left):
                raise
        release_keys(page)
        teacher.stop()
        wait(page, "state.driver === 'nobody' && !state.live.moving")
        for lesson in teacher.lessons():
            if lesson.run not in known:
                teacher.undo(lesson.id)
        teacher.place()


def in_window(page, x, y):
    """Where a point of the map lies in the window."""
    return page.evaluate(
        """async (point) => {
            const { camera } = await import(new URL("map/camera.js", document.baseURI));
            await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
            const [x, y] = camera.toScreen(...point);
            const { left, top } = document.getElementById("map").getBoundingClientRect();
            return [left + x, top + y];
        }""",
        [x, y],
    )


def on_map(page, tick):
    return in_window(page, *page.evaluate(f"[state.run.x({tick}), state.run.y({tick})]"))


def drag(page, first, *rest):
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point)
    page.mouse.up()


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def is_unharmed(page):
    """No MARKUP became an element: the only image is the logo."""
    return page.evaluate("[window.hacked, document.images.length]") == [None, 1]


def button(page, name, exact=False):
    return page.get_by_role("button", name=name, exact=exact)
