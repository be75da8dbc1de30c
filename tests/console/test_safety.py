"""Whatever happens to the page or its link, the robot stops and the teacher is told why."""

import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

from pacenote.controller.link import signing
from pacenote.tools.console.automation import running_console
from pacenote.tools.local_robot import LocalRobot
from support.commands import mistake
from support.console import despite_stalls, finish, for_ticks, start, until, wait
from support.faulty_link import FaultyLink

expect.set_options(timeout=20_000)

HIDE = """Object.defineProperty(document, "hidden", { value: true });
          document.dispatchEvent(new Event("visibilitychange"));"""
GAMEPAD = """window.pad = {
    id: "test pad", index: 0, connected: true, mapping: "standard", axes: [0.08, -0.08, 0.08, 0],
    buttons: Array.from({ length: 16 }, () => ({ pressed: false })),
};
window.other = { ...structuredClone(pad), index: 1 };
navigator.getGamepads = () => [window.pad, other];"""


def stopped(teacher):
    """Wait until the robot is disarmed and at rest; return why."""
    until(lambda: (now := teacher.pulse()).driver == "nobody" and not now.moving)
    return teacher.telemetry.cause


def drive(page):
    start(page, "m")
    page.keyboard.down("ArrowUp")
    for_ticks(page, 5)
    assert page.evaluate("state.live.moving")


def test_closing_the_page_stops_the_robot(page, teacher):
    despite_stalls(page, teacher, lambda: drive(page))
    page.close()
    assert stopped(teacher) in ("lost the teacher", "stopped by the teacher")


def test_terminating_the_console_stops_the_robot(visit, robot, teacher):
    with running_console(robot.address, robot.key) as url:  # which ends with SIGTERM
        page = visit(url)
        despite_stalls(page, teacher, lambda: drive(page))
    assert stopped(teacher) == "lost the teacher"
    expect(page.locator("#banner")).to_contain_text("The console has quit")


def test_freezing_the_page_stops_the_robot_and_thawing_does_not_resume(page, teacher):
    debugger = page.context.new_cdp_session(page)
    debugger.send("Debugger.enable")
    despite_stalls(page, teacher, lambda: drive(page))
    debugger.send("Debugger.pause")
    assert stopped(teacher) == "lost the teacher"
    frozen_until = teacher.telemetry.tick
    debugger.send("Debugger.resume")
    debugger.detach()
    wait(page, f"state.live?.tick > {frozen_until + 10}")
    assert page.evaluate("[state.driver, state.live.moving]") == ["nobody", False]
    expect(page.locator("#why")).to_have_text("Last stop: lost the teacher")


def test_every_way_to_stop(page, teacher):
    ways = [
        lambda: page.keyboard.press("Space"),
        lambda: page.click("#stop"),
        lambda: page.evaluate("dispatchEvent(new Event('blur'))"),
        lambda: page.evaluate("dispatchEvent(new ErrorEvent('error', { error: Error('a bug') }))"),
        lambda: page.evaluate(HIDE),
    ]

    def stop_by(way):
        start(page, "p")
        way()
        assert stopped(teacher) == "stopped by the teacher"

    for way in ways:
        wait(page, "state.driver === 'nobody'")
        despite_stalls(page, teacher, lambda way=way: stop_by(way))


def test_letting_go_of_the_key_brakes_and_teaches_no_stop(page, teacher):
    def let_go():
        drive(page)
        page.keyboard.up("ArrowUp")
        wait(page, "!state.live.moving")
        for_ticks(page, 2)
        return finish(page, teacher)

    run, lesson = despite_stalls(page, teacher, let_go), teacher.lessons()[-1]
    assert lesson.run == run.id
    assert run["asked"][lesson.stop - 1, 0] > 0 == run["asked"][-1, 0]


def test_typing_a_name_never_takes_over(page, teacher):
    def type_while_it_drives():
        start(page, "p")
        page.get_by_role("tab", name="Build").click()
        page.get_by_label("Name", exact=True).press_sequentially("wasd", delay=40)
        for_ticks(page, 3)
        assert page.evaluate("state.driver") == "policy"
        assert finish(page, teacher).outcome == "stopped by the teacher"

    despite_stalls(page, teacher, type_while_it_drives)


def test_a_page_that_only_watches_cannot_drive_but_can_stop(page, visit, url, teacher):
    watcher = visit(url)

    def watch():
        start(page, "m")
        expect(watcher.locator("#who")).to_have_text("Another teacher is driving", timeout=5000)
        watcher.keyboard.press("ArrowUp")
        watcher.evaluate("dispatchEvent(new Event('blur'))")
        for_ticks(page, 5)
        watcher.keyboard.press("Shift+Space")
        assert stopped(teacher) == "emergency stop"

    despite_stalls(page, teacher, watch)
    expect(page.locator("#banner")).to_contain_text("Emergency stop")
    expect(page.locator("#drive")).to_be_disabled()
    until(lambda: page.dispatch_event("#release", "click") or not teacher.pulse().emergency)


def test_a_gamepad_needs_its_dead_man_and_a_push_and_stops_when_lost(page, teacher):
    def holding(dead_man, forward):
        page.evaluate(f"pad.buttons[4].pressed = {dead_man}; pad.axes[1] = {-forward}")
        for_ticks(page, 8)
        return page.evaluate("[state.driver, state.live.teaching]")

    def use_pad():
        page.evaluate(GAMEPAD)
        start(page, "p")
        assert holding("true", 0.08) == holding("false", 1) == ["policy", False]
        assert holding("true", 1)[0] == "teacher"
        page.evaluate("other.buttons[4].pressed = true; other.axes[0] = 1")  # it only watches
        for_ticks(page, 3)
        assert page.evaluate("state.live.asked") == pytest.approx([1.4, 0])
        # Its reading never changes, as if out of range: first not learned, then not obeyed.
        wait(page, "!state.live.teaching && state.live.asked[0] > 0", timeout=5)
        wait(page, "state.live.asked[0] === 0", timeout=5)
        expect(page.locator("#notice")).to_contain_text("frozen", timeout=1000)
        holding("true", 0.9)
        assert page.evaluate("state.live.asked[0]") > 1
        page.evaluate("window.pad = null")
        assert stopped(teacher) == "stopped by the teacher"

    despite_stalls(page, teacher, use_pad)


class NewerRobot(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.sendall(signing.HELLO.pack(signing.MAGIC, signing.VERSION + 1, bytes(16)))


@pytest.fixture
def firewall(robot):
    with closing(FaultyLink(robot.address)) as link:
        yield link


def test_each_link_trouble_has_its_own_message(page, teacher, robot, link, firewall, tmp_path):
    def terminal(link=link):
        return mistake("teach", link.address, "--key", robot.key, "--no-browser")

    banner = page.locator("#banner")
    despite_stalls(page, teacher, lambda: drive(page))
    link.udp = firewall.udp = False
    patient = ThreadPoolExecutor().submit(terminal, firewall)  # it takes seconds to give up
    expect(banner).to_contain_text("UDP is blocked")
    assert stopped(teacher) == "lost the teacher"
    link.udp = True
    expect(page.locator("#who")).to_have_text("Stopped")

    link.down = True
    expect(banner).to_contain_text("No link")
    with LocalRobot(tmp_path / "stranger.skill") as stranger:
        link.robot, link.down = stranger.address, False
        assert "wrong key" in terminal()
        expect(banner).to_contain_text("Wrong key")
    with socketserver.TCPServer(("127.0.0.1", 0), NewerRobot) as newer:
        threading.Thread(target=newer.serve_forever, args=[0.02], daemon=True).start()
        link.robot = "{}:{}".format(*newer.server_address)
        assert "link version" in terminal()
        expect(banner).to_contain_text("Versions differ")
        newer.shutdown()
    link.robot = robot.address
    expect(banner).to_be_hidden()
    assert "UDP" in patient.result()
