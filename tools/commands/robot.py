"""Run the supervisor on a robot or a simulator. It starts disarmed."""

import argparse
import gc
import os
import signal
import sys
import threading
from contextlib import closing
from pathlib import Path

from ...controller.link.keys import default_key_path
from ...controller.policy.recipe import LEARNERS
from ...controller.supervisor.assembly import Settings, assemble
from ...drivers.catalog import open_driver

# How long the tick may wait for another thread to give up the interpreter, in seconds.
SWITCH_INTERVAL = 0.0002


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("skill", metavar="SKILL", type=Path, help="the skill file; made if missing")
    add("--driver", metavar="SPEC", required=True, help="the body, such as sim:racetrack")
    add("--task", help="default: the skill's own, or the first that fits the robot")
    add("--learner", choices=LEARNERS, help=f"for a new skill; default {LEARNERS[0]}")
    add(
        "--listen",
        metavar="HOST[:PORT]",
        default=Settings.listen,
        help="default: this computer only; 0.0.0.0 lets a laptop connect",
    )
    add("--key", type=Path, default=default_key_path(), help="the pairing key; made if missing")
    add("--speed-cap", metavar="M_PER_S", type=float, help="default: 1 on a real base")
    add("--lockstep", action="store_true", help="let a client pace a simulated robot")
    add("--until-eof", action="store_true", help="quit when standard input closes")


def run(args: argparse.Namespace) -> None:
    settings = Settings(
        args.skill, args.task, args.learner, args.listen, args.key, args.speed_cap, args.lockstep
    )
    with closing(open_driver(args.driver)) as driver, assemble(driver, settings) as supervisor:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: supervisor.quit())
        if args.until_eof:
            threading.Thread(target=lambda: (os.read(0, 1), supervisor.quit()), daemon=True).start()
        sys.setswitchinterval(SWITCH_INTERVAL)
        gc.freeze()  # later collections skip all that start-up made
        print(f"Disarmed, and listening on {supervisor.link.address}", flush=True)
        supervisor.run()
