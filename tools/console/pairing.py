"""The pairing key as a code that a person can carry from robot to laptop."""

import re
from base64 import b32decode, b32encode
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from ...controller.link.address import parse_address
from ...controller.link.keys import KEY_SIZE, default_key_path

CHECK_SIZE = 3
LENGTH = (KEY_SIZE + CHECK_SIZE) * 8 // 5
_LOOKALIKES = str.maketrans("018", "OIB")  # base 32 has none of these digits


def key_to_code(key: bytes) -> str:
    return "-".join(re.findall("....", b32encode(key + _check(key)).decode()))


def code_to_key(code: str) -> bytes:
    """Case, spaces and punctuation do not matter. No error repeats any of the code."""
    letters = re.sub("[^0-9A-Z]", "", code.upper()).translate(_LOOKALIKES)
    if len(letters) != LENGTH:
        raise ValueError(f"a pairing code has {LENGTH} letters and digits, not {len(letters)}")
    data = b"" if "9" in letters else b32decode(letters)
    key, check = data[:KEY_SIZE], data[KEY_SIZE:]
    if check != _check(key):
        raise ValueError("the pairing code has a typo; compare it with the robot's and try again")
    return key


def _check(key: bytes) -> bytes:
    return sha256(key).digest()[:CHECK_SIZE]


def paired_key_path(robot: str) -> Path:
    """Where this laptop keeps its copy of one robot's key."""
    host, port = parse_address(robot)
    return default_key_path().with_name("robots") / f"{quote(host, safe='')}_{port}.key"
