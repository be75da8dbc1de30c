"""Is the link's port free, and does the robot answer and fit its skill?"""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ...controller.link.address import parse_address
from ...controller.link.server import LinkServer
from ...controller.safety.sensors import SensorCheck
from ...controller.skill.database import lock_for_writing
from ...controller.skill.file import SkillFile
from ...controller.skill.fitting import check_fit
from ...controller.supervisor.settings import Settings
from ...controller.supervisor.ticket import is_private, on_board
from ...controller.tasks.spec import RATE
from ...drivers.catalog import open_driver, sleep_a_tick
from ...drivers.interface import Body, Driver
from ..teacher import Teacher
from .finding import Finding, ok, problem, warning

LOW_BATTERY = 0.2
PATIENCE = 2 * RATE  # ticks for a base to finish its handshake
CHECKLIST = "go through the robot's first-run checklist in docs/robots/"
_OPENING_FIXES = {
    "Permission denied": "add the robot's user to the dialout group, then log in again",
    "in use": "end the program that has the robot, such as the pacenote service",
    "No such file": "plug the robot in, and look for its device in /dev/serial/by-id/",
}


def port_and_robot(settings: Settings) -> Iterator[Finding]:
    """A base that a running robot may be driving is left to it."""
    address = parse_address(settings.listen)
    try:
        with closing(LinkServer(address, b"", 0.0)) as link:
            yield _port(link.address, "is free")
    except OSError as error:
        yield from _running_robot(settings, error)
        return
    if not settings.driver:
        yield warning("robot", "no robot was checked", "give --driver SPEC or --config FILE")
    elif _in_use(settings.skill):
        text = f"a robot on another port is using {settings.skill}"
        yield problem("robot", text, "give its --listen to check it, or end it")
    else:
        yield from _idle_robot(settings)


def _port(address: str, state: str) -> Finding:
    if is_private(address):
        fix = 'to teach from a laptop, give --listen 0.0.0.0, or set listen = "0.0.0.0"'
        return warning("port", f"{address} {state}, but only this computer can reach it", fix)
    return ok("port", f"{address} {state}, for TCP and UDP")


def _in_use(skill: Path) -> bool:
    try:
        if Path(f"{skill.resolve()}-lock").exists():
            lock_for_writing(skill).close()
    except BlockingIOError:
        return True
    return False


def _running_robot(settings: Settings, taken: OSError) -> Iterator[Finding]:
    try:
        with Teacher(on_board(settings.listen), settings.key, timeout=2.0) as robot:
            now = robot.pulse(ticks=0)
    except (OSError, ValueError):
        yield problem("port", taken, "end the program that has it, or give another --listen")
        return
    yield ok("port", f"the robot is running on {settings.listen}, and takes the key")
    if now.storage:
        yield problem("disk", now.storage, "free some space, or put back a copy of the skill")
    yield from _state(robot.robot.robot, now.fault, now.battery)


def _idle_robot(settings: Settings) -> Iterator[Finding]:
    try:
        driver = open_driver(settings.driver)
    except (OSError, ValueError) as error:
        fixes = (fix for symptom, fix in _OPENING_FIXES.items() if symptom in str(error))
        yield problem("robot", error, next(fixes, f"check power, cable and SPEC, and {CHECKLIST}"))
        return
    with closing(driver):
        state = _listen(driver)
    yield from _state(driver.body.name, *state)
    yield _fit(settings, driver.body)


def _listen(driver: Driver) -> tuple[str | None, float | None]:
    """Its fault and its battery. It is never commanded."""
    check, fault, battery = SensorCheck(driver.body), None, None
    for _ in range(PATIENCE):
        reading = driver.sense(now := sleep_a_tick())
        fault, battery = reading.fault or check.fault(reading, now), reading.battery
        if not fault:
            break
    return fault, battery


def _state(name: str, fault: str | None, battery: float | None) -> Iterator[Finding]:
    if fault:
        yield problem("robot", f"{name} cannot be driven: {fault}", CHECKLIST)
    else:
        yield ok("robot", f"{name} answers, with no fault")
    if battery is not None and battery < LOW_BATTERY:
        yield warning("robot", f"its battery is at {battery:.0%}", "charge it")


def _fit(settings: Settings, body: Body) -> Finding:
    try:
        task = settings.task_for(body)
        if settings.skill.exists():
            with SkillFile(settings.skill) as skill:
                check_fit(skill, task)
    except (OSError, ValueError) as error:
        return problem("task", error, "choose another task or skill; docs/tasks.md says what fits")
    return ok("task", f"{task.spec.name} fits {body.name}")
