"""Runs the benchmarks, one thread each, and lays out their results."""

import importlib
import itertools
import platform
import re
import sys
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from threadpoolctl import threadpool_info, threadpool_limits

from ...fastcore import VECTOR_PATH
from .options import Options

# Each is a module of this package whose `cases(options)` yields `timing.Row`s.
CORE = ["index", "lazy", "sogp", "lwpr", "endurance"]
SUBJECTS = [*CORE, "robot", "realtime", "memory", "shell", "drivers", "console", "logs"]


def run(only: list[str], options: Options) -> dict[str, Any]:
    for subject in only:
        if subject not in SUBJECTS:
            raise ValueError(
                f"no benchmark is named {subject!r}: choose from {', '.join(SUBJECTS)}"
            )
    # Imported first, because the limit reaches only the libraries already loaded.
    modules = {name: importlib.import_module(f".{name}", __package__) for name in only or SUBJECTS}
    rows = []
    with threadpool_limits(1):
        for subject, module in modules.items():
            print(f"Timing {subject}...", file=sys.stderr)
            cases = module.cases(options)
            rows += [{"subject": subject, **asdict(row), "ratio": row.ratio} for row in cases]
    return {"machine": describe_machine(), "rows": rows, "summary": summarize(rows)}


def summarize(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The ratios of each kind of work, which a case names before its colon."""
    ratios = defaultdict(list)
    for row in rows:
        if row["peers"] and row["subject"] != "endurance":
            ratios[f"{row['subject']}, {row['case'].partition(':')[0]}"].append(row["ratio"])
    return [
        {"work": work, "cases": len(each), "least": min(each), "mean": geometric_mean(each)}
        for work, each in ratios.items()
    ]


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
    width = max((len(row["case"]) for row in result["rows"]), default=0)
    for subject, rows in itertools.groupby(result["rows"], lambda row: row["subject"]):
        lines += [
            "",
            f"{subject:{width}}  {'Pacenote':>9}  {'worst':>9}  {'ratio':>7}  fastest peer",
        ]
        lines += [render_row(row, width) for row in rows]
    if result["summary"]:
        lines += ["", f"{'ratios':{width}}  {'cases':>9}  {'least':>9}  geometric mean"]
        template = "{work:{width}}  {cases:9}  {least:8.1f}x  {mean:6.1f}x"
        lines += [template.format(width=width, **each) for each in result["summary"]]
    return "\n".join(lines)


def render_row(row: dict[str, Any], width: int) -> str:
    worst = duration(row["worst"]) if row["worst"] else ""
    line = f"{row['case']:{width}}  {duration(row['seconds']):>9}  {worst:>9}"
    if row["peers"]:
        peer = min(row["peers"], key=row["peers"].get)
        line += f"  {row['ratio']:6.1f}x  {peer}, {duration(row['peers'][peer])}"
    return f"{line}  ({row['note']})" if row["note"] else line.rstrip()


def duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("us", 1e-6)
    return f"{seconds / size:.{0 if seconds / size >= 100 else 2}f} {unit}"
