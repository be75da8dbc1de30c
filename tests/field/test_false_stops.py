"""How often a lossy link stops the robot: the real `Authority`, in simulated time."""

import heapq
import itertools
import math
import random

import pytest

from pacenote.controller.link.messages import Pulse
from pacenote.controller.safety.authority import Authority
from pacenote.controller.tasks.spec import PERIOD, RATE
from support.sizes import sizes

STICK = (1.0, 0.0)
BURST = 0.1  # s; the mean length of an outage


def independent(loss, chance):
    return lambda now: chance.random() < loss


def bursty(loss, chance):
    """Outages of exponential length take both directions at once, `loss` of the time."""
    start = end = 0.0

    def is_lost(now):
        nonlocal start, end
        while now > end:
            start = end + chance.expovariate(loss / (1 - loss) / BURST)
            end = start + chance.expovariate(1 / BURST)
        return now > start

    return is_lost


def drive(hours, client, losses, loss, jitter):
    """Stops an hour, and the share of ticks on which the held stick had expired.

    The console pulses each 25 ms. A script pulses on each new telemetry, or after 50 ms.
    """
    chance, authority, events, order = random.Random(0), Authority(), [], itertools.count()
    is_lost = losses(loss, chance)
    echo, due, sent, newest, stops, expired = (0, 0), 0.0, 0, 0, 0, 0

    def send(now, kind, *message):
        if not is_lost(now):
            heapq.heappush(events, (now + chance.uniform(0, jitter), next(order), kind, message))

    authority.arm("ann", "teacher", 0, 0)
    for tick in range(1, ticks := round(hours * 3600 * RATE)):
        while (now := min(due, events[0][0] if events else math.inf)) < tick * PERIOD:
            if now == due:
                sent += 1
                send(now, "pulse", sent, Pulse(*echo, STICK))
                due = now + (0.025 if client == "console" else 1.5 * PERIOD)
                continue
            _, _, kind, message = heapq.heappop(events)
            if kind == "pulse" and message[0] > newest:
                newest = message[0]
                authority.hear("ann", message[1])
            elif kind == "telemetry" and message > echo:
                echo, due = message, due if client == "console" else now
        authority.advance(tick)
        if authority.driver == "teacher":
            expired += authority.stick is None
        elif echo[1] == authority.stops:  # the teacher has seen the stop, and arms again
            authority.arm("ann", "teacher", tick, authority.stops)
            stops += 1
        send(tick * PERIOD, "telemetry", tick, authority.stops)
    return stops / hours, expired / ticks


@sizes("hours", 0.05, 10)
@pytest.mark.parametrize("client", ["console", "script"])
@pytest.mark.parametrize("jitter", [0.05, 0.1])
def test_at_5_percent_loss_there_is_under_one_false_stop_an_hour(client, jitter, hours, report):
    stops, expired = drive(hours, client, independent, 0.05, jitter)
    report(f"{stops:.2f} stops an hour; the stick had expired on {expired:.4%} of ticks")
    assert stops < 1


@sizes("hours", 0.05, 2)
@pytest.mark.parametrize(
    ("losses", "loss", "jitter"), [(bursty, 0.05, 0.05), (independent, 0.2, 0.2)]
)
def test_long_outages_and_delays_do_stop_it(losses, loss, jitter, hours, report):
    stops, expired = drive(hours, "console", losses, loss, jitter)
    report(f"{stops:.0f} stops an hour; the stick had expired on {expired:.2%} of ticks")
    assert stops > 1
