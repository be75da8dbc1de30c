import subprocess
import sys
from contextlib import closing

import pytest

from pacenote.drivers.catalog import open_driver, parse_spec

EMULATE = """
import argparse
from pacenote.tools.commands import emulate
emulate.configure(parser := argparse.ArgumentParser())
emulate.run(parser.parse_args())
"""


@pytest.mark.parametrize(
    ("spec", "named"),
    [
        ("segway:/dev/null", "unknown driver"),
        ("sim:moon", "unknown driver"),
        ("rmp-udp", "needs the robot's address"),
        ("aibo:", "needs the robot's address"),
        ("rmp:/dev/null", "say which RMP"),
        ("rmp:/dev/null?model=220", "use rmp-udp"),
        ("rmp:/dev/null?model=200&turn_scale=1", "200 to 512"),
        ("rmp:/dev/null?model=200&turn_scale=nan", "must be a number"),
        ("sim:plane?sead=1", "no option 'sead'"),
        ("sim:plane?seed=1&seed=2", "exactly one value"),
        ("sim:racetrack?hard=maybe", "0 or 1"),
        ("bridge:127.0.0.1", "not HOST:PORT"),
        ("rmp-udp:127.0.0.1:99999", "not HOST:PORT"),
        ("aibo:127.0.0.1?ball=red", "pink or orange"),
    ],
)
def test_a_wrong_spec_is_explained(spec, named):
    with pytest.raises(ValueError, match=named):
        open_driver(spec)


def test_a_wrong_device_is_explained(tmp_path):
    with pytest.raises(OSError, match="No such file"):
        open_driver(f"rmp:{tmp_path}/tty?model=200")
    (tmp_path / "tty").touch()
    with pytest.raises(OSError, match="not a serial port"):
        open_driver(f"bridge:{tmp_path}/tty")


def test_options_are_percent_decoded():
    name, _, options = parse_spec("sim:racetrack?track=a%26b+c.csv&hard=True&seed=3")
    assert name == "sim:racetrack"
    assert (options["track"].name, options["hard"], options["seed"]) == ("a&b+c.csv", True, 3)


def test_only_the_named_driver_is_imported():
    script = (
        "import sys; from pacenote.drivers.catalog import open_driver; open_driver('sim:plane');"
        "assert not {'serial', 'msgpack', 'pacenote.drivers.sim.racetrack'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("name", ["rmp", "rmp-udp", "aibo", "bridge"])
def test_emulate_prints_the_spec_that_reaches_it(name):
    with subprocess.Popen([sys.executable, "-c", EMULATE, name], stdout=subprocess.PIPE) as process:
        try:
            spec = process.stdout.readline().decode()
            assert spec.startswith(f"{name}:")
            with closing(open_driver(spec)) as driver:
                assert driver.body.actuators[0].name == "speed"
        finally:
            process.terminate()
    assert process.returncode == 0
