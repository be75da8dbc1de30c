"""Run the supervisor on a robot or a simulator. It starts disarmed."""

import argparse
import ctypes
import gc
import os
import signal
import sys
import threading
from contextlib import closing

from ...controller.supervisor.assembly import assemble
from ...controller.supervisor.settings import Settings
from ...controller.supervisor.ticket import is_private
from ...drivers.catalog import open_driver
from .robot_options import add_settings, given_settings

# How long the tick may wait for another thread to give up the interpreter, in seconds.
SWITCH_INTERVAL = 0.0002
# Left alone, glibc raises this threshold, and then keeps the memory of each replaced model.
M_MMAP_THRESHOLD, RETURNED_WHEN_FREED = -3, 2**19  # bytes


def configure(parser: argparse.ArgumentParser) -> None:
    add_settings(parser)
    add = parser.add_argument
    add("--lockstep", action="store_true", help="let a client pace a simulated robot")
    add("--until-eof", action="store_true", help="quit when standard input closes")


def run(args: argparse.Namespace) -> None:
    given = given_settings(args)
    for key, option in ("skill", "SKILL"), ("driver", "--driver SPEC"):
        if key not in given:
            raise ValueError(f"give {option}, or set {key} in a file given with --config")
    settings = Settings(**given, lockstep=args.lockstep)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_MMAP_THRESHOLD, RETURNED_WHEN_FREED)
    with closing(open_driver(settings.driver)) as driver, assemble(driver, settings) as supervisor:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: supervisor.quit())
        if args.until_eof:
            threading.Thread(target=lambda: (os.read(0, 1), supervisor.quit()), daemon=True).start()
        sys.setswitchinterval(SWITCH_INTERVAL)
        gc.freeze()  # later collections skip all that start-up made
        address = supervisor.link.address
        reach = " (this computer only; for a laptop, --listen 0.0.0.0)" * is_private(address)
        print(f"Disarmed, and listening{reach} on {address}", flush=True)
        supervisor.run()
