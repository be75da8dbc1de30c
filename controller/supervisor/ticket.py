"""A secret that only the robot's own computer can read, new at each start.

The pairing key is on laptops too, so it cannot prove that a request was made on board.
"""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path

from ..link.address import format_address, parse_address

_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def is_private(address: str) -> bool:
    """Whether only the robot's own computer reaches a link that has bound `address`."""
    return ip_address(parse_address(address)[0]).is_loopback


def on_board(address: str) -> str:
    """How the robot's own computer reaches a link that listens on `address`."""
    host, port = parse_address(address)
    return format_address(_LOOPBACK.get(host, host), port)


@contextmanager
def issue_ticket(key: Path, address: str) -> Iterator[str]:
    ticket = secrets.token_hex(16)
    descriptor = os.open(_path(key), os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:  # `pacenote arm` could start the wrong one
            raise OSError(f"another autonomous robot uses {key}; give each its own key") from None
        os.ftruncate(descriptor, 0)
        os.write(descriptor, f"{on_board(address)} {ticket}\n".encode())
        yield ticket
        os.ftruncate(descriptor, 0)
    finally:
        os.close(descriptor)


def read_ticket(key: Path) -> tuple[str, str]:
    """The address and the ticket of the autonomous robot that uses `key`."""
    words = _path(key).read_text().split() if _path(key).exists() else []
    if len(words) != 2:
        raise ValueError(f"no robot on this computer runs with --autonomous and the key {key}")
    return words[0], words[1]


def _path(key: Path) -> Path:
    return Path(f"{key}.ticket")
