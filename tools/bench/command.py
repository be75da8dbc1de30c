"""Runs the benchmarks, one thread each, and lays out their results."""

import importlib
import itertools
import platform
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_info, threadpool_limits

from ...fastcore import VECTOR_PATH

# Each is a module of this package whose `cases()` yields `timing.Row`s.
SUBJECTS = ["index", "lazy", "sogp", "lwpr", "robot", "drivers", "console", "endurance"]


def run(only: list[str] | None = None) -> dict[str, Any]:
    for subject in only or []:
        if subject not in SUBJECTS:
            raise ValueError(
                f"no benchmark is named {subject!r}: choose from {', '.join(SUBJECTS)}"
            )
    # Imported first, because the limit reaches only the libraries already loaded.
    modules = {name: importlib.import_module(f".{name}", __package__) for name in only or SUBJECTS}
    with threadpool_limits(1):
        rows = [
            {"subject": subject, **asdict(row), "ratio": row.ratio}
            for subject, module in modules.items()
            for row in module.cases()
        ]
    return {"machine": describe_machine(), "rows": rows}


def describe_machine() -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text() if cpuinfo.exists() else "")
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    return {
        "processor": model[1] if model else platform.machine(),
        "vector path": VECTOR_PATH,
        "BLAS kernels": ", ".join(sorted(kernels)) or "unknown",
    }


def render(result: dict[str, Any]) -> str:
    lines = ["; ".join(f"{key}: {value}" for key, value in result["machine"].items())]
    width = max(len(row["case"]) for row in result["rows"])
    for subject, rows in itertools.groupby(result["rows"], lambda row: row["subject"]):
        lines += ["", f"{subject:{width}}  {'Pacenote':>9}  {'ratio':>6}  fastest peer"]
        lines += [render_row(row, width) for row in rows]
    return "\n".join(lines)


def render_row(row: dict[str, Any], width: int) -> str:
    line = f"{row['case']:{width}}  {duration(row['seconds']):>9}"
    if row["peers"]:
        peer = min(row["peers"], key=row["peers"].get)
        line += f"  {row['ratio']:5.1f}x  {peer}, {duration(row['peers'][peer])}"
    return f"{line}  ({row['note']})" if row["note"] else line


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("us", 1e-6)
    return f"{seconds / size:.{0 if seconds / size >= 100 else 2}f} {unit}"
