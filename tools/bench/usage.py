"""What a process and all its descendants use, as Linux tells it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path


def cpu_seconds(pid: int) -> float:
    fields = [(each / "stat").read_text().rpartition(")")[2].split() for each in _family(pid)]
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int, peak: bool = False) -> float:
    """Resident, shared libraries included."""
    pattern = rf"{'VmHWM' if peak else 'VmRSS'}:\s*(\d+) kB"
    texts = "".join((each / "status").read_text() for each in _family(pid))
    return sum(map(int, re.findall(pattern, texts))) * 1024 / 1e6


def _family(pid: int) -> Iterator[Path]:
    yield (process := Path("/proc", str(pid)))
    for children in process.glob("task/*/children"):
        for child in children.read_text().split():
            yield from _family(int(child))
