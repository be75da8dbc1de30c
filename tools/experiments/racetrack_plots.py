"""The racetrack experiment's pictures."""

from typing import TYPE_CHECKING

import numpy as np

from .datasets import Dataset
from .racetrack_trials import COMPARED, PAIRS
from .report import draw_curves
from .trials import Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Datasets = dict[str, list[Dataset]]  # by method, one for each seed

FIRST, ADVISED, SHOWN = "goldenrod", "tab:green", "tab:blue"  # as in the paper
BINS = 25


def draw_learning(rows: list[Row], figure: "Figure") -> None:
    variants = dict.fromkeys(row["variant"] for row in rows)
    panels = figure.subplots(2, len(variants), sharex=True, squeeze=False)
    for column, variant in enumerate(variants):
        chosen = [row for row in rows if row["variant"] == variant]
        draw_curves(panels[0, column], chosen, "completed", "share of the lap completed")
        draw_curves(panels[1, column], chosen, "share_of_fastest", "share of the fastest speed")
        panels[0, column].set(title=f"{variant} variant, circuits never practised", xlabel="")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right center")


def draw_datasets(data: Datasets, figure: "Figure") -> None:
    for (left, right), (learner, pair) in zip(figure.subplots(2, 2), PAIRS.items(), strict=True):
        novelty = [np.concatenate([each.novelty for each in data[method]]) for method in pair]
        top = float(np.quantile(np.concatenate(novelty), 0.98))
        left.hist(
            [np.minimum(each, top) for each in novelty],
            np.linspace(0, top, BINS + 1),
            weights=[np.full(len(each), 1 / max(len(each), 1)) for each in novelty],
            color=[ADVISED, SHOWN],
            label=[f"{m}: mean {each.mean():.2f}" for m, each in zip(pair, novelty, strict=True)],
        )
        left.set(title=f"New frames of all seeds, with {learner}", ylabel="share of frames")
        left.set_xlabel("distance to the nearest earlier frame (the last bar holds the rest)")
        left.legend()

        advised, shown = (data[method][0] for method in pair)
        for frames, label, colour, marker in (
            (advised.added, pair[0], ADVISED, "s"),
            (shown.added, pair[1], SHOWN, "^"),
            (advised.first, "first demonstrations", FIRST, "D"),
        ):
            right.plot(*frames[:, :2].T, marker, color=colour, ms=3, alpha=0.4, label=label)
            right.plot(*frames[:, :2].mean(axis=0), marker, color="black", mec="white", zorder=3)
        right.set(title="Actions of seed 0; means in black", xlabel="m/s", ylabel="rad/s")
        right.legend(loc="lower left")


def draw_progress(practice: list[Row], scored: list[Row], figure: "Figure") -> None:
    def compared(rows: list[Row]) -> list[Row]:
        standard = [row for row in rows if row["variant"] == "standard"]
        return [row for method in COMPARED for row in standard if row["method"] == method]

    size, practised, unseen = figure.subplots(1, 3)
    draw_curves(size, compared(practice), "frames", "frames added")
    draw_curves(practised, compared(practice), "completed", "share of the practice lap completed")
    draw_curves(unseen, compared(scored), "completed", "share completed of unseen circuits")
    size.legend()
