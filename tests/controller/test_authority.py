import pytest

from pacenote.controller.link.messages import Pulse
from pacenote.controller.safety.authority import FRESH_TICKS, Authority

STICK = (1.0, 0.0)


def armed(driver):
    authority = Authority()
    authority.advance(100)
    if driver != "nobody":
        authority.arm("ann", driver, 100, 0)
    return authority


EVENTS = {
    "arm teacher": lambda a: a.arm("ann", "teacher", 100, 0),
    "arm policy": lambda a: a.arm("ann", "policy", 100, 0),
    "another arms": lambda a: a.arm("bob", "teacher", 100, 0),
    "heartbeat": lambda a: a.hear("ann", Pulse(100, 0)),
    "stick": lambda a: a.hear("ann", Pulse(100, 0, STICK)),
    "late stick": lambda a: a.hear("ann", Pulse(99 - FRESH_TICKS, 0, STICK)),
    "another's stick": lambda a: a.hear("bob", Pulse(100, 0, STICK)),
    "resume": lambda a: a.resume("ann", 100, 0),
    "another resumes": lambda a: a.resume("bob", 100, 0),
    "stop": lambda a: a.stop("asked"),
    "silence": lambda a: a.advance(101 + FRESH_TICKS),
    "leave": lambda a: a.leave("ann"),
    "another leaves": lambda a: a.leave("bob"),
}
# From nobody, teacher and policy: who drives next, or "!" for a refusal.
TABLE = {
    "arm teacher": "teacher ! !",
    "arm policy": "policy ! !",
    "another arms": "teacher ! !",
    "heartbeat": "nobody teacher policy",
    "stick": "nobody teacher teacher",
    "late stick": "nobody teacher policy",
    "another's stick": "nobody teacher policy",
    "resume": "! policy policy",
    "another resumes": "! ! !",
    "stop": "nobody nobody nobody",
    "silence": "nobody nobody nobody",
    "leave": "nobody nobody nobody",
    "another leaves": "nobody teacher policy",
}


@pytest.mark.parametrize("event", EVENTS)
@pytest.mark.parametrize(("column", "state"), list(enumerate(["nobody", "teacher", "policy"])))
def test_every_state_and_event(event, column, state):
    authority, expected = armed(state), TABLE[event].split()[column]
    if expected == "!":
        before = vars(authority).copy()
        with pytest.raises(ValueError):
            EVENTS[event](authority)
        assert vars(authority) == before
    else:
        EVENTS[event](authority)
        assert authority.driver == expected


def test_a_delayed_arm_cannot_undo_a_stop_even_one_sent_while_disarmed():
    authority = armed("nobody")
    authority.stop("asked")
    with pytest.raises(ValueError, match="stopped after"):
        authority.arm("ann", "policy", 100, 0)


@pytest.mark.parametrize("echo", [99 - FRESH_TICKS, 101])
def test_an_arm_must_echo_a_recent_tick(echo):
    with pytest.raises(ValueError, match="250 ms"):
        armed("nobody").arm("ann", "policy", echo, 0)


def test_a_delayed_resume_cannot_undo_a_takeover():
    authority = armed("policy")
    authority.hear("ann", Pulse(100, 0, STICK))
    with pytest.raises(ValueError, match="takeover"):
        authority.resume("ann", 100, 0)


def test_a_stick_is_not_learned_once_the_link_falters_and_expires_by_its_echo():
    authority = armed("teacher")
    authority.hear("ann", Pulse(97, 0, STICK))
    seen = []
    for tick in range(101, 107):
        authority.advance(tick)
        seen.append((authority.teaching, authority.stick is not None))
    assert seen == [(True, True)] * 3 + [(False, True)] + [(False, False)] * 2


def test_the_emergency_stop_holds_until_a_current_release():
    authority = armed("policy")
    authority.stop("emergency stop", emergency=True)
    authority.stop("asked")
    with pytest.raises(ValueError, match="emergency"):
        authority.arm("ann", "teacher", 100, 2)
    with pytest.raises(ValueError, match="stopped after"):
        authority.release(100, 0)
    authority.release(100, 2)
    assert (authority.emergency, authority.driver) == (False, "nobody")


def test_a_run_with_no_teacher_needs_no_heartbeat_and_can_be_taken_over():
    authority = armed("nobody")
    authority.arm(None, "policy", 100, 0)
    authority.hear("bob", Pulse(100, 0))
    authority.advance(500)
    assert authority.driver == "policy"
    authority.hear("bob", Pulse(500, 0, STICK))
    assert (authority.driver, authority.owner) == ("teacher", "bob")
