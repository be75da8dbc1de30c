"""Teaching through the page, in Chromium, against a robot process."""

import numpy as np
import pytest
from playwright.sync_api import expect

from pacenote.controller.skill.runs import Control
from pacenote.controller.supervisor.ticket import read_ticket
from pacenote.tools.console.automation import open_console
from support.console import (
    MARKUP,
    button,
    despite_stalls,
    drag,
    finish,
    for_ticks,
    in_window,
    is_unharmed,
    on_map,
    start,
    tab,
    until,
    wait,
)

expect.set_options(timeout=20_000)

FETCH = """
name = "fetch"
may_wait = true
[actions.speed]
[actions.turn]
[actions.head_tilt]
[actions.head_pan]
[actions.stage]
internal = true
labels = ["seek", "chase", "hold"]
[inputs.head_pan]
"""


def test_from_an_empty_skill_by_keys_alone(console_for):
    page, teacher = console_for("sim:racetrack", "racetrack")
    keys = page.keyboard
    expect(page.locator("#guide")).to_contain_text("knows nothing yet")
    expect(page.locator("#confidence b")).to_have_text("None")
    keys.press("p")
    expect(page.locator("#notice")).to_contain_text("demonstrate first")

    def show_then_practise():
        start(page, "m")
        keys.down("ArrowUp")
        for_ticks(page, 50)
        expect(page.locator("#who")).to_have_text("You are teaching")
        keys.up("ArrowUp")
        wait(page, "!state.live.moving")
        start(page, "p")
        for_ticks(page, 40)
        pressed = page.evaluate("state.ticks")
        keys.press("t")
        return pressed, finish(page, teacher)

    pressed, before = despite_stalls(page, teacher, show_then_practise)
    (shown,) = teacher.lessons()
    assert shown.kind == "demonstration"
    assert before["asked"][-10:, 0] == pytest.approx(1.4, abs=0.05)

    keys.press("n")
    tag = page.evaluate("state.selection")
    assert tag["start"] < pressed - 9 < tag["stop"]
    keys.press("Control+a")
    keys.press("2")
    wait(page, "state.preview")
    previewed = page.evaluate("state.preview.values.at(-2)")
    assert previewed == pytest.approx(4 / 3 * before["asked"][-1, 0], rel=1e-3)
    assert teacher.lessons() == [shown]
    keys.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Stored on the robot: “Faster”")
    advice = teacher.lessons()[-1]
    assert (advice.run, advice.start, advice.stop) == (before.id, 0, len(before))

    def speed_in_practice():
        start(page, "p")
        for_ticks(page, 25)
        return finish(page, teacher)["asked"][15:25, 0].mean()

    assert despite_stalls(page, teacher, speed_in_practice) > 1.5
    keys.press("Control+z")
    until(lambda: teacher.lessons() == [shown])
    expect(page.locator("#notice")).to_contain_text("Undone on the robot")
    assert despite_stalls(page, teacher, speed_in_practice) < 1.45
    keys.press("Control+Shift+z")
    until(lambda: teacher.lessons() == [shown, advice])

    open_console(page, page.url)  # a reload: all of it comes back from the robot
    wait(page, f"state.run?.id === '{teacher.runs()[-1].id}'")
    tab(page, "History")
    expect(page.locator("#runs > li")).to_have_count(len(teacher.runs()))
    expect(page.locator(".lesson:not(.undone)")).to_contain_text(["Faster", "Demonstration"])
    assert page.locator(".bars").first.get_by_role("button").count() >= 3
    button(page, "Overlay").last.click()
    expect(page.locator("#legend")).to_contain_text("Run 1")

    def practise_on_a_bend():  # it has been shown only a straight
        around = np.linspace(0, 2 * np.pi, 60, endpoint=False)
        teacher.place(track=2.5 * np.column_stack([np.cos(around), np.sin(around)]))
        start(page, "p")
        wait(page, "state.driver === 'nobody'")
        assert page.evaluate("state.live.cause") == "no support"

    button(page, "Hide the guide").click()
    page.evaluate(
        """() => {
            window.asked = new Set();
            const note = () => asked.add(guide.querySelector("h2").textContent);
            new MutationObserver(note).observe(guide, { childList: true, subtree: true });
        }"""
    )
    despite_stalls(page, teacher, practise_on_a_bend)
    expect(page.get_by_role("alert").filter(has_text="needs a demonstration")).to_be_visible()
    assert "It is unsure here. Show it how." in page.evaluate("[...asked]")


def test_a_takeover_is_learned_and_only_p_hands_back(page, teacher):
    def take_over():
        start(page, "p")
        for_ticks(page, 5)
        page.keyboard.down("ArrowUp")
        for_ticks(page, 10)
        page.keyboard.up("ArrowUp")
        for_ticks(page, 10)
        assert page.evaluate("state.driver") == "teacher"
        page.keyboard.press("p")
        wait(page, "state.driver === 'policy'", timeout=5)
        for_ticks(page, 3)
        return finish(page, teacher)

    run = despite_stalls(page, teacher, take_over)
    assert [each.kind for each in teacher.lessons() if each.run == run.id] == ["takeover"]
    assert run["control"][-1] == Control.POLICY


def test_driving_without_teaching_and_steering_left(page, teacher):
    page.keyboard.press("l")

    def drive():
        start(page, "m")
        page.keyboard.down("w")
        page.keyboard.down("a")
        wait(page, "state.live.applied[1] > 0.2", timeout=5)
        page.keyboard.up("a")
        page.keyboard.up("w")
        return finish(page, teacher)

    run = despite_stalls(page, teacher, drive)
    assert run["applied"][:, 0].max() > 0
    assert run.id not in [each.run for each in teacher.lessons()]


def test_a_released_steering_key_asks_for_the_turn_that_the_robot_still_makes(page):
    turns, rate = page.evaluate(
        """async () => {
            const { actionFor } = await import(new URL("drive/action.js", document.baseURI));
            const turn = (across) =>
                actionFor({ pushes: { along: 1, across }, byKeys: true }, 0.05).action[1];
            return [[1, ...Array(20).fill(0)].map(turn), state.task.actions[1].max_change];
        }"""
    )
    assert turns[0] > 1
    assert turns == pytest.approx(np.maximum(turns[0] - 0.05 * rate * np.arange(21), 0))


def test_on_overlapping_laps_a_selection_is_one_pass(page, ring):
    lap = ring.ticks // 2
    first, last = lap + lap // 4, lap + lap // 2
    drag(page, *(on_map(page, int(tick)) for tick in np.linspace(first, last, 5)))
    chosen = page.evaluate("state.selection")
    assert chosen["stop"] - chosen["start"] == pytest.approx(last - first, abs=15)

    page.keyboard.press("Escape")
    clicked = []
    for _ in range(2):
        page.mouse.click(*on_map(page, last))
        clicked.append(page.evaluate("state.selection"))
    assert [each["stop"] - each["start"] for each in clicked] == [1, 1]
    assert abs(clicked[0]["start"] - clicked[1]["start"]) == pytest.approx(lap, abs=30)
    expect(page.locator("#shares")).to_contain_text("Demonstration, run")
    page.evaluate("set({ lessons: state.lessons.map((each) => ({ ...each, kind: 'import' })) })")
    expect(page.locator("#shares")).to_contain_text("Imported log, run")


def test_a_tag_held_in_replay_allows_for_reaction_time(page, ring):
    page.keyboard.press("Control+a")
    page.keyboard.press("r")
    wait(page, "state.cursor > 30")
    page.evaluate("addEventListener('keydown', () => { window.at ??= state.cursor; })")
    page.keyboard.down("t")
    wait(page, "state.cursor > at + 30")
    page.keyboard.press("r")
    page.keyboard.up("t")
    pressed, released, tags = page.evaluate("[at, state.cursor, state.tags]")
    assert tags == [{"start": pressed - 9 - 15, "stop": released - 9 + 1}]


def test_opposite_advice_is_suggested_as_a_conflict(page, teacher, ring):
    lessons = [teacher.advise(ring.id, 200, 400, "turn-step", sign) for sign in "+-"]
    tab(page, "Coach")
    expect(button(page, "Lessons conflict").first).to_be_visible()
    for lesson in lessons:
        teacher.undo(lesson.id)
    expect(button(page, "Lessons conflict")).to_have_count(0)


def test_building_an_operator_whose_name_stays_text(page, teacher, ring):
    page.keyboard.press("Control+a")
    tab(page, "Build")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    for child in ("turn", "speed"):
        page.get_by_label("Add a step").select_option(child)
    button(page, "Move up").last.click()
    page.get_by_label("To, %").first.fill("50")
    page.get_by_label("Step 2").select_option("+")
    page.get_by_label("Parameter name").fill("late")
    wait(page, "state.preview && state.advice.parameter === 'late'")
    previewed = np.reshape(page.evaluate("[...state.preview.values]"), (-1, 2))
    button(page, "Save to the skill").click()
    expect(page.locator("#notice")).to_contain_text(MARKUP)

    (saved,) = (each for each in teacher.operators() if each.name == MARKUP)
    assert [(each.operator, each.stop) for each in saved.children] == [("speed", 0.5), ("turn", 1)]
    assert saved.parameters == {"late": ("-", "+")}
    assert previewed == pytest.approx(teacher.preview(ring.id, 0, ring.ticks, MARKUP, "late"))

    page.get_by_label("Add a step").select_option(MARKUP)
    button(page, "Save over the old one").click()
    expect(page.locator("#builder-error")).to_contain_text("cycle")
    assert saved in teacher.operators()

    tab(page, "Coach")
    button(page, MARKUP).click()
    page.keyboard.press("Enter")
    tab(page, "History")
    expect(page.locator("#runs")).to_contain_text(f"{MARKUP}: late")
    assert is_unharmed(page)
    teacher.undo(teacher.lessons()[-1].id)


def test_a_lesson_in_flight_when_the_link_breaks_is_applied_once(page, teacher, link, ring):
    before = len(teacher.lessons())
    page.keyboard.press("Control+a")
    page.keyboard.press("1")
    wait(page, "state.preview")
    # One step in the page, so that no other request can be the one whose reply is lost.
    page.expose_function("loseReplies", lambda: setattr(link, "replies", False))
    page.evaluate(
        """async () => {
            await new Promise((resolve) => watch(["delay"], resolve));
            await loseReplies();
            document.getElementById("apply").click();
        }"""
    )
    until(lambda: len(teacher.lessons()) == before + 1)
    link.down, link.replies = True, True
    expect(page.locator("#banner")).to_contain_text("1 lesson waiting")
    link.down = False
    expect(page.locator("#notice")).to_contain_text("Stored on the robot: “Slower”")
    expect(page.locator("#banner")).to_be_hidden()
    assert len(teacher.lessons()) == before + 1


def test_a_task_with_joints_and_stages_and_no_ground_path(console_for, robot, tmp_path):
    (task := tmp_path / "fetch.toml").write_text(FETCH)
    page, teacher = console_for("sim:aibo", task, "--autonomous")
    names = [each.name for each in teacher.robot.task.actions]
    expect(page.locator("#plot-rows canvas")).to_have_count(len(names))

    def look_left():
        start(page, "m")
        page.keyboard.down("a")
        for_ticks(page, 8)
        page.keyboard.press("3")
        for_ticks(page, 8)
        page.keyboard.up("a")
        expect(button(page, "Hold")).to_have_attribute("aria-pressed", "true", timeout=2000)
        page.keyboard.press("2")  # with no other key down, and for less than a tick
        wait(page, "state.live.applied.at(-1) === 1", timeout=2)
        return finish(page, teacher)

    run = despite_stalls(page, teacher, look_left)
    moved = run["applied"][-1] - run["applied"][0]
    assert [name for name, by in zip(names, moved, strict=True) if by > 0.1] == [
        "head_pan",
        "stage",
    ]
    changes = np.flatnonzero(np.diff(run["applied"][:, -1])) + 1
    assert run["applied"][changes, -1].tolist() == [2, 1]
    assert set(run["control"][changes]) == {Control.TEACHING}
    expect(page.locator(".plot-label").last).to_have_text("StageChase")

    box = page.locator("#plot-rows canvas").first.bounding_box()
    drag(page, *((box["x"] + box["width"] * x, box["y"] + 9) for x in (0.3, 0.6)))
    page.get_by_label("Action", exact=True).select_option("head pan")
    button(page, "Raise head pan").click()
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Stored on the robot")
    advice = teacher.lessons()[-1]
    assert advice.operator == "head_pan-step"
    assert (advice.start, advice.stop) == pytest.approx((0.3 * len(run), 0.6 * len(run)), abs=2)

    def take_over_a_run_with_no_teacher():
        alone = teacher.arm_alone(read_ticket(robot.key)[1], seconds=20)
        wait(page, f"state.live.run === '{alone.id}'")
        page.keyboard.down("a")
        wait(page, "state.mine && state.live.teaching", timeout=5)
        page.keyboard.up("a")
        expect(button(page, "Hand back")).to_be_enabled(timeout=2000)
        return finish(page, teacher)

    run = despite_stalls(page, teacher, take_over_a_run_with_no_teacher)
    assert [each.kind for each in teacher.lessons() if each.run == run.id] == ["takeover"]

    steps = page.evaluate(
        """async () => {
            const { actionFor } = await import(new URL("drive/action.js", document.baseURI));
            state.robot = structuredClone(state.robot); // or the page reloads for a new task
            state.robot.task.actions[0].kind = "discrete";
            state.robot.high[0] = 5;
            return [1, 1, 0, 1].map((along) => actionFor({ pushes: { along } }, 1).action[0]);
        }"""
    )
    assert steps == [1, 1, 1, 2]  # with no labels, a discrete action moves one step for each press


def test_a_goal_is_set_on_the_map(console_for):
    page, teacher = console_for("sim:plane", "positioning")
    expect(page.locator("#banner")).to_contain_text("no goal")
    button(page, "Fit").click()

    def set_goal():  # again if a stall made the request late
        page.locator("#map-tools").get_by_text("Set goal").click()
        drag(page, *(in_window(page, x, y) for x, y in [(2, 1), (2, 2)]))
        wait(page, "!state.live.lacks.length || notice.dataset.tone === 'bad'")
        return "goal" in teacher.scenery()

    until(set_goal)
    assert teacher.scenery()["goal"] == pytest.approx(np.array([[2, 1], [2, 1.5]]), abs=0.05)
    expect(page.locator("#banner")).to_be_hidden()

    def stop_short():
        start(page, "m")
        page.keyboard.down("ArrowUp")
        for_ticks(page, 15)
        page.keyboard.up("ArrowUp")
        return finish(page, teacher)

    run = despite_stalls(page, teacher, stop_short)
    page.keyboard.press("Control+a")
    button(page, "This was the goal").click()
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Stored on the robot: “This was the goal”")
    advice = teacher.lessons()[-1]
    assert (advice.operator, advice.run, advice.stop) == ("goal", run.id, len(run))


def test_a_route_says_why_it_will_not_arm_and_its_start_is_marked(console_for):
    page, teacher = console_for("sim:plane", "route")
    page.keyboard.press("p")
    expect(page.locator("#notice")).to_contain_text("there is no start mark")
    expect(page.locator("#remedy")).to_have_text("Mark start")
    until(lambda: page.dispatch_event("#remedy", "click") or "start" in teacher.scenery())
    expect(page.locator("#banner")).to_be_hidden()
    expect(page.locator("#guide")).to_contain_text("no route yet")


def test_further_actions_leave_a_driving_robot_on_the_ground(page):
    def on_ground(**action):
        return page.evaluate(
            """async (action) => {
                const { onGround } = await import(new URL("task.js", document.baseURI));
                const { task } = state;
                state.task = { ...task, actions: [...task.actions, action] };
                const answer = onGround();
                state.task = task;
                return answer;
            }""",
            action,
        )

    assert on_ground(name="horn", kind="discrete")
    assert on_ground(name="head_home", kind="position", internal=True)
    assert on_ground(name="fork", kind="position")
    assert not on_ground(name="head_pan", kind="position")
