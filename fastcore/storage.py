"""A model's file: a NumPy archive of plain arrays, one of which is a JSON header."""

import json
import os
import secrets
import zlib
from pathlib import Path
from typing import Any

import numpy as np

FORMAT = 1

Arrays = dict[str, Any]


def write_model(
    path: str | os.PathLike[str], kind: str, settings: dict[str, Any], arrays: Arrays
) -> None:
    target = Path(path)
    header = json.dumps({"format": FORMAT, "kind": kind, "settings": settings})
    family = f".{zlib.crc32(os.fsencode(target.name)):08x}"
    aside = target.with_name(f"{family}-{secrets.token_hex(8)}.part")
    try:
        for left_by_a_kill in target.parent.glob(f"{family}-*.part"):
            left_by_a_kill.unlink(missing_ok=True)
        with aside.open("xb") as file:
            np.savez(file, header=header, **arrays)
            file.flush()
            os.fsync(file.fileno())
        aside.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from error
    finally:
        aside.unlink(missing_ok=True)


def read_model(path: str | os.PathLike[str]) -> tuple[str, dict[str, Any], Arrays]:
    """The kind of model, its settings and its arrays, which the model must still check."""
    with Path(path).open("rb") as file:
        try:
            arrays = dict(np.load(file, allow_pickle=False))
            header = json.loads(str(arrays.pop("header")))
            version, kind, settings = header["format"], str(header["kind"]), header["settings"]
        except Exception as error:  # The zip, array and JSON readers each fail in many ways.
            raise ValueError(f"{path} is damaged, or is not a saved model") from error
    if version != FORMAT:
        raise ValueError(f"{path} has format {version}, but this version reads format {FORMAT}")
    return kind, settings, arrays
