"""Stand in for a robot, on a pseudo-terminal or loopback, and print the SPEC that reaches it."""

import argparse
import signal
from contextlib import suppress
from pathlib import Path

from ...drivers.aibo.emulator import AiboEmulator
from ...drivers.bridge.emulator import BridgeEmulator
from ...drivers.catalog import open_driver
from ...drivers.emulator import Emulator
from ...drivers.rmp.emulator import RmpEmulator
from ...drivers.rmp_udp.emulator import RmpUdpEmulator

_ROBOTS = {"rmp": RmpEmulator, "rmp-udp": RmpUdpEmulator, "aibo": AiboEmulator}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", choices=[*_ROBOTS, "bridge"], help="the protocol to speak")
    bridge = parser.add_argument_group("for bridge")
    bridge.add_argument("--world", metavar="SPEC", help="the simulator behind it (sim:plane)")
    bridge.add_argument("--serial", action="store_true", help="use a pseudo-terminal, not UDP")
    bridge.add_argument("--key", type=Path, metavar="FILE", help="sign messages with this key")


def run(args: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _build(args) as emulator:
        print(emulator.spec, flush=True)
        emulator.run()


def _build(args: argparse.Namespace) -> Emulator:
    if args.name in _ROBOTS:
        if args.world or args.serial or args.key:
            raise ValueError("--world, --serial and --key are for the bridge emulator")
        return _ROBOTS[args.name]()
    world = args.world or "sim:plane"
    if not world.startswith("sim:"):
        raise ValueError(f"--world must be a simulator, such as sim:racetrack, not {world}")
    return BridgeEmulator(open_driver(world), args.serial, args.key and args.key.resolve())
