"""`pacenote pair`, `teach` and `console`."""

import os
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacenote.controller.link.keys import read_key
from pacenote.tools.console.pairing import code_to_key, key_to_code
from support.commands import mistake, pacenote

KEYS = st.binary(min_size=32, max_size=32)


@given(KEYS)
def test_a_code_survives_being_typed(key):
    code = key_to_code(key)
    misread = code.replace("O", "0").replace("I", "1").replace("B", "8")
    for typed in (code, misread, f" {code.lower().replace('-', ' ')}\r\n", code.replace("-", "")):
        assert code_to_key(typed) == key


@given(KEYS, st.integers(0, 55), st.sampled_from("ACDXYZ279"))
def test_a_typo_is_caught(key, place, letter):
    code = key_to_code(key).replace("-", "")
    if code[place] != letter:
        with pytest.raises(ValueError, match="typo"):
            code_to_key(code[:place] + letter + code[place + 1 :])
    with pytest.raises(ValueError, match="56 letters and digits, not 55"):
        code_to_key(code[:place] + code[place + 1 :])


def first_line(*arguments, barred=(), **options):
    """What a command that keeps running prints first. It must then end cleanly when told to."""
    code = f"import sys; sys.modules.update(dict.fromkeys({barred}));"
    code += "from pacenote.tools.cli import main; main()"
    command = [sys.executable, "-P", "-c", code, *arguments, "--no-browser"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, **options) as process:
        line = process.stdout.readline()
        with socket.create_connection(("127.0.0.1", urlsplit(line.split()[-1]).port)) as client:
            client.sendall(b"GET / HTTP/1.0\r\n\r\n")
            assert b"403" in client.recv(100)
        process.terminate()
        assert (process.stderr.read(), process.wait()) == ("", 0)
    return line


def test_once_paired_a_laptop_with_no_core_and_no_drivers_needs_no_key(robot, tmp_path):
    laptop = {"env": os.environ | {"HOME": str(tmp_path)}}
    assert "pacenote pair" in mistake("teach", robot.address, **laptop)
    code = pacenote("pair", "--key", robot.key).stdout
    typo = ("B" if code[0] == "A" else "A") + code[1:]
    assert "typo" in mistake("pair", robot.address, input=typo, **laptop)
    assert list(tmp_path.iterdir()) == []

    assert pacenote("pair", robot.address, input=code, **laptop).returncode == 0
    (stored,) = tmp_path.rglob("*.key")
    assert (read_key(stored), stored.stat().st_mode & 0o777) == (read_key(robot.key), 0o600)
    barred = ("pacenote.fastcore", "pacenote.drivers", "serial", "termios", "pty", "resource")
    assert "/?token=" in first_line("teach", robot.address, barred=barred, **laptop)


def test_pairing_overwrites_no_file_that_was_named(tmp_path):
    (precious := tmp_path / "notes").write_text("mine")
    assert "exists" in mistake("pair", "robot", "--key", precious, input=key_to_code(bytes(32)))
    assert precious.read_text() == "mine"


def test_the_console_command_brings_its_own_simulated_robot(tmp_path):
    assert "/?token=" in first_line("console", cwd=tmp_path)
    assert (tmp_path / "simulated.skill").exists()
    assert "simulators" in mistake("console", "--driver", "bridge:127.0.0.1:1", cwd=tmp_path)
