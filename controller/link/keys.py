"""The pairing key on disk: 64 hex digits, readable only by its owner."""

import os
import secrets
import tempfile
from pathlib import Path

KEY_SIZE = 32


def default_key_path() -> Path:
    return Path.home() / ".pacenote" / "pair.key"


def read_key(path: str | os.PathLike[str]) -> bytes:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            key = bytes.fromhex(file.read(1000))
    except FileNotFoundError:
        raise FileNotFoundError(f"there is no pairing key at {path}") from None
    except ValueError:
        key = b""
    if len(key) != KEY_SIZE:
        raise ValueError(f"{path} is not a pairing key, which is {2 * KEY_SIZE} hex digits")
    return key


def write_key(path: Path, key: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as aside:  # mode 0600
        aside.write(key.hex() + "\n")
        aside.flush()
        os.fsync(aside.fileno())
    Path(aside.name).replace(path)


def ensure_key(path: Path) -> bytes:
    if not path.exists():
        write_key(path, secrets.token_bytes(KEY_SIZE))
    return read_key(path)
