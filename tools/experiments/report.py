"""What an experiment found, as plain text, JSON and files."""

import csv
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..spreadsheet import not_a_formula
from .trials import INTERVAL, Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

OWN_SIMULATION = "From our own simulation; no paper has this result."


def reproduces(original: str) -> str:
    """The origin of a table or plot that repeats a paper's, such as "Figure 1 of ..."."""
    return f"Reproduces {original}, from our own simulated data."


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    format: str = ""  # of a number, as in ".1%"; a column without one is text


@dataclass(frozen=True)
class Table:
    title: str
    origin: str  # OWN_SIMULATION or reproduces(...)
    columns: Sequence[Column]
    rows: Sequence[Row]  # each with a `method`
    note: str = ""


@dataclass(frozen=True)
class Plot:
    name: str  # the end of its file's name
    origin: str
    draw: Callable[["Figure"], None]  # called only if plots are wanted
    inches: tuple[float, float] = (9, 5)


@dataclass(frozen=True)
class Report:
    settings: dict[str, Any]
    trials: Sequence[Row]  # one per seed and method
    tables: Sequence[Table]
    plots: Sequence[Plot] = ()


def as_text(report: Report) -> str:
    return "\n\n".join(_table_text(table) for table in report.tables)


def _table_text(table: Table) -> str:
    columns = []
    for column in table.columns:
        cells = [column.heading, *(_cell(row, column) for row in table.rows)]
        align = str.rjust if column.format else str.ljust
        columns.append([align(cell, max(map(len, cells))) for cell in cells])
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    legend = "+/- is the 95% interval of the mean over seeds." if "+/-" in "".join(lines) else ""
    return "\n".join(filter(None, [table.title, table.origin, *lines, legend, table.note]))


def _cell(row: Row, column: Column) -> str:
    value, interval = row.get(column.key), row.get(column.key + INTERVAL)
    if value is None:
        return "-"
    text = format(value, column.format)
    return text if interval is None else f"{text} +/- {interval:{column.format}}"


def as_json(name: str, seeds: int, report: Report) -> str:
    record = {
        "experiment": name,
        "version": version("pacenote"),
        "settings": {"seeds": seeds, **report.settings},
        "origins": {table.title: table.origin for table in report.tables}
        | {f"{name}-{plot.name}.png": plot.origin for plot in report.plots},
        "rows": [{**row, "table": table.title} for table in report.tables for row in table.rows],
    }
    return json.dumps(_plain(record))


def _plain(value: Any) -> Any:
    """JSON has no arrays, paths, infinity or NaN."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def write_trials(path: Path, trials: Sequence[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in trials for key in row)))
        writer.writerow({key: not_a_formula(key) for key in writer.fieldnames})
        writer.writerows({key: _csv_value(row[key]) for key in row} for row in trials)


def _csv_value(value: Any) -> Any:
    return not_a_formula(value) if isinstance(value, str) else value


def draw_curves(panel: "Axes", rows: Sequence[Row], key: str, label: str) -> None:
    """For each method, a figure and its interval against the number of runs."""
    for method in dict.fromkeys(row["method"] for row in rows):
        own = [row for row in rows if row["method"] == method]
        runs, means = (np.array([row[name] for row in own]) for name in ("runs", key))
        intervals = np.array([row[key + INTERVAL] or 0.0 for row in own])
        (line,) = panel.plot(runs, means, ".-", label=method)
        band = means - intervals, means + intervals
        panel.fill_between(runs, *band, color=line.get_color(), alpha=0.12, linewidth=0)
    panel.set(xlabel="practice runs", ylabel=label)
    panel.set_ylim(0, 1.05 * max(1.0, *(row[key] for row in rows)))
    panel.locator_params(axis="x", integer=True)


def write_plot(path: Path, plot: Plot) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=plot.inches, layout="constrained")
    plot.draw(figure)
    figure.text(0.5, -0.01, plot.origin, ha="center", va="top", color="0.35", fontsize="small")
    figure.savefig(path, dpi=130, bbox_inches="tight")
