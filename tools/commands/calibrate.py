"""Measure a classic RMP's turn scale. It asks first, then turns slowly on the spot, both ways."""

import argparse
import re
from contextlib import closing, suppress
from math import remainder, tau

import numpy as np

from ...drivers.catalog import Pause, open_driver, parse_spec, sleep_a_tick
from ...drivers.interface import Driver
from ...drivers.rmp.codec import DEFAULT_TURN_SCALE
from ...drivers.rmp.driver import MAX_TURN_SCALE, MIN_TURN_SCALE

RATE = 0.5  # rad/s
RAMP, MEASURE = 1.0, 3.0  # s
AGREEMENT = 0.05  # between the two directions

WARNING = """\
The base will turn on the spot, about a third of a circle left and then back, for 10 seconds in all.
Clear a metre around it and hold its emergency stop. Ctrl-C stops it too.
Type "turn" to begin: """


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help="the base, as in rmp:/dev/ttyUSB0?model=200")


def run(args: argparse.Namespace) -> None:
    name, _, options = parse_spec(args.spec)
    if name != "rmp":
        raise ValueError(f"only a classic RMP (rmp:DEVICE) has a turn scale to measure, not {name}")
    with closing(open_driver(args.spec)) as driver:
        answer = ""
        with suppress(EOFError):
            answer = input(WARNING)
        if answer.strip().lower() != "turn":
            raise ValueError("not confirmed, so the base was not moved")
        scale = measure_turn_scale(driver, options.get("turn_scale", DEFAULT_TURN_SCALE))
    others = re.sub(r"turn_scale=[^&]*&?", "", args.spec).rstrip("&")
    print(f"The turn scale is {scale:.1f} counts per rad/s. From now on use this SPEC:")
    print(f"{others}&turn_scale={scale:.1f}")


def measure_turn_scale(driver: Driver, assumed: float, pause: Pause = sleep_a_tick) -> float:
    """Compares the turn rate asked for, at the `assumed` scale, with the base's own odometry."""
    start = now = pause()
    while now - start < RAMP:  # lets a fault from the wait at the prompt pass
        driver.sense(now)
        driver.command(np.zeros(2), now)
        now = pause()
    shares = []
    for rate in (RATE, -RATE):
        _turn(driver, pause, 0.0, rate, RAMP)
        shares.append(_turn(driver, pause, rate, rate, MEASURE) / rate)
        _turn(driver, pause, rate, 0.0, RAMP)
    share = sum(shares) / 2
    believable = assumed / MAX_TURN_SCALE <= share <= assumed / MIN_TURN_SCALE
    if not believable or abs(shares[0] - shares[1]) > AGREEMENT * share:
        raise ValueError(
            f"the base turned at {shares[0]:.0%} of the rate asked to the left and {shares[1]:.0%} "
            "to the right; check the model, and that it stands free on level ground"
        )
    return assumed / share


def _turn(driver: Driver, pause: Pause, first: float, last: float, seconds: float) -> float:
    """Ramp the turn rate from `first` to `last`, and return its measured mean."""
    times, headings = [], []
    start = now = pause()
    while now - start < seconds:
        reading = driver.sense(now)
        if reading.fault:
            raise OSError(f"calibration stopped: {reading.fault}")
        heading = reading.values[driver.body.slots["pose"]][2]
        headings.append(headings[-1] + remainder(heading - headings[-1], tau) if times else heading)
        times.append(now - start)
        driver.command(np.array([0.0, first + (last - first) * times[-1] / seconds]), now)
        now = pause()
    return float(np.polyfit(times, headings, 1)[0])
