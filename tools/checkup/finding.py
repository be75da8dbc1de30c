"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "problem"]
    check: str
    text: str
    fix: str | None


def ok(check: str, text: str) -> Finding:
    return Finding("ok", check, text, None)


def warning(check: str, text: str, fix: str) -> Finding:
    return Finding("warning", check, text, fix)


def problem(check: str, text: object, fix: str) -> Finding:
    return Finding("problem", check, str(text), fix)
