"""The Skill tab, and the page with no robot."""

import shlex
import shutil

import numpy as np
from playwright.sync_api import expect

from pacenote.controller.skill.file import SkillFile
from pacenote.controller.supervisor.reviewer import reviewing
from support.commands import pacenote
from support.console import (
    MARKUP,
    RING,
    button,
    despite_stalls,
    drag,
    finish,
    for_ticks,
    is_unharmed,
    start,
    tab,
    until,
    wait,
)

expect.set_options(timeout=20_000)


def test_a_named_teachers_source_is_tried_rated_and_distrusted(page, teacher, ring):
    tab(page, "Skill")
    page.get_by_label("Your name").fill(f" {MARKUP} ")
    button(page, "measure").click()
    expect(page.locator("#notice")).to_contain_text("as it ended with “lap”")
    assert 0.5 < teacher.lessons()[-1].reward < 1
    for key in ("Control+a", "1", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#notice")).to_contain_text("“Slower”")
    source = f"{MARKUP}'s advice"

    def trial_rated(name, grade, warning):
        teacher.place(track=RING)  # where the advice applies
        tab(page, "Skill")
        button(page, f"Try {name}").click()
        expect(page.locator(".caution")).to_contain_text(f"{warning} source will drive the robot")
        assert page.evaluate("state.driver") == "nobody"
        button(page, "Start the trial run").click()
        expect(page.locator("#who")).to_have_text("A source on trial is driving", timeout=5000)
        run = finish(page, teacher)
        assert teacher.runs()[-1].on_trial == name
        button(page, grade, exact=True).click()
        expect(button(page, grade, exact=True)).to_have_attribute("aria-pressed", "true")
        return run

    run = despite_stalls(page, teacher, lambda: trial_rated(source, "Bad", "An unproven"))
    assert (teacher.lessons()[-1].run, teacher.lessons()[-1].reward) == (run.id, 0)
    despite_stalls(page, teacher, lambda: trial_rated("demonstration", "Good", ""))
    assert [each.weight < 0.01 for each in teacher.sources()] == [False, True], teacher.sources()
    expect(page.locator(".weight")).to_have_text(["100%", "<1%"])

    button(page, f"Try {source}").click()
    expect(page.locator(".caution")).to_contain_text("An untrusted source will drive the robot")
    runs = teacher.runs()
    page.evaluate(  # a stop while the robot prepares the trial
        """() => {
            document.querySelector(".caution .primary").click();
            document.getElementById("stop").click();
        }"""
    )
    expect(page.locator("#notice")).to_have_attribute("data-tone", "bad")
    assert teacher.runs() == runs
    assert is_unharmed(page)


def test_a_primitive_is_added_seen_driving_and_undone(console_for, taught, tmp_path):
    shutil.copy(taught, tmp_path / f"{MARKUP}.skill")
    page, teacher = console_for("sim:racetrack", "racetrack")
    tab(page, "Skill")
    page.get_by_label("Your name").fill("Ada")
    expect(button(page, "Primitive", exact=True)).to_be_hidden()
    button(page, f"Add {MARKUP}").click()
    expect(page.locator("#primitives")).to_contain_text("9 lessons")

    def practise_then_take_over():
        start(page, "p")
        for_ticks(page, 3)
        expect(page.locator("#legend")).to_contain_text(MARKUP, timeout=5000)  # from telemetry
        page.keyboard.down("ArrowUp")
        wait(page, "state.live.teaching", timeout=5)
        for_ticks(page, 3)
        page.keyboard.up("ArrowUp")
        return finish(page, teacher)

    run = despite_stalls(page, teacher, practise_then_take_over)
    assert teacher.lessons()[-1].teacher == "Ada"
    shades = page.evaluate(
        """async () => {
            const { colouring } = await import(new URL("palette.js", document.baseURI));
            const { shades, of } = colouring(state.run, state.colouring);
            return Array.from({ length: state.ticks }, (_, tick) => shades[of(tick)].label);
        }"""
    )
    assert shades == np.where(run["control"] == 0, MARKUP, "You drove").tolist()

    tab(page, "Skill")
    for label, lessons in [("Undo", 0), ("Redo", 9)]:
        button(page, f"{label} {MARKUP}").click()
        until(lambda lessons=lessons: teacher.primitives().primitives[0].lessons == lessons)
    assert is_unharmed(page)


def test_a_table_with_no_path_is_reviewed_with_no_robot(visit, url, link, robot, tmp_path):
    log, skill = tmp_path / "log.csv", tmp_path / "Ada's $HOME.skill"
    rows = [f"{i % 50},{MARKUP if i % 50 < 25 else 'ahead'}" for i in range(200)]
    log.write_text("\n".join(["range,label", *rows]))
    assert pacenote("import", skill, log).returncode == 0
    with reviewing(skill, robot.key) as link.robot:
        page = visit(url)
        expect(page.locator("#no-path")).to_be_visible()
        expect(page.locator("#review")).to_contain_text("There is no robot")
        push = shlex.split(page.inner_text("#push"))
        assert push == ["pacenote", "push", f"./{skill.name}", "ROBOT"]
        for control in ("#stop", "#drive", "#practise", "#drive-panel", "#banner", "#guide"):
            expect(page.locator(control)).to_be_hidden()

        box = page.locator("#plot-rows canvas").bounding_box()
        drag(page, *((box["x"] + box["width"] * x, box["y"] + 9) for x in (0.01, 0.1)))
        expect(page.locator(".plot-label").last).to_contain_text(MARKUP)
        button(page, "That was bad").click()
        page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_contain_text("Stored in the file")

        tab(page, "Skill")
        expect(button(page, "Good", exact=True)).to_be_disabled()  # the policy never drove
        page.get_by_label("Learner").select_option("average")
        expect(page.locator("#notice")).to_contain_text("now “Weighted average”")
        expect(page.locator("#relearning")).to_be_hidden()
        assert is_unharmed(page)
        page.evaluate(  # so small a skill is learned between two reports
            """() => {
                const busy = () => Object.assign(state.live, { relearning: 0.4 });
                watch(["live"], busy);
            }"""
        )
        expect(page.locator("#relearning")).to_contain_text("40%")
        page.goto("about:blank")
    with SkillFile(skill) as saved:
        assert [each.kind for each in saved.lessons()] == ["import", "credit"]
        assert saved.recipe.learner == "average"
