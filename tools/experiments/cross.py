"""The cross function, learned in one pass over 500 noisy points."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...fastcore import LWPR, SOGP, LocalLinear, SelfScaled, WeightedAverage
from .report import OWN_SIMULATION, Column, Plot, Report, Table, reproduces
from .trials import Row, each_seed, summarise

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Floats = NDArray[np.float64]

SEEDS = 20
POINTS = 500
NOISE_SD = 0.1
TEST_GRID = 21
FIGURE_1 = reproduces("Figure 1 of Grollman and Jenkins (2008)")

# Their SOGP's kernel width of 0.1, read as a squared length scale: docs/experiments/cross.md.
PAPER_SOGP = {"length_scale": 0.1**0.5, "noise": 0.1}
LWPR_25, SOGP_22 = "LWPR, D = 25", "SOGP, P = 22"
AS_PUBLISHED: dict[str, tuple[Any, dict[str, float]]] = {
    LWPR_25: (LWPR, {"init_d": 25.0, "w_gen": 0.2}),
    "LWPR, D = 100": (LWPR, {"init_d": 100.0, "w_gen": 0.2}),
    SOGP_22: (SOGP, {"capacity": 22, **PAPER_SOGP}),
    "SOGP, P = 72": (SOGP, {"capacity": 72, **PAPER_SOGP}),
    "SOGP, P unlimited": (SOGP, {"capacity": POINTS, **PAPER_SOGP}),
}
# Quoted, not computed: the paper's errors, and the authors' libraries' on data drawn like ours.
QUOTED = {
    LWPR_25: {"paper_mse": 0.0202, "original_mse": 0.021},
    "LWPR, D = 100": {"paper_mse": 0.0067, "original_mse": 0.008},
    SOGP_22: {"paper_mse": 0.0244, "original_mse": 0.025},
    "SOGP, P = 72": {"paper_mse": 0.0073, "original_mse": 0.008},
    "SOGP, P unlimited": {"paper_mse": 0.0056},
}
SOGP_SELF_SET = "SOGP, self-set"
# A learner, and the factor by which each input is multiplied before it sees it.
SELF_SET = {
    SOGP_SELF_SET: (SOGP, (1, 1)),
    "SOGP, self-set, x1 times 100": (SOGP, (100, 1)),
    "LWPR, self-set": (LWPR, (1, 1)),
    "LocalLinear, self-set": (LocalLinear, (1, 1)),
    "WeightedAverage, self-set": (WeightedAverage, (1, 1)),
}


def cross(x: Floats) -> Floats:
    return (np.exp(-(x**2) @ [[10, 0, 5], [0, 50, 5]]) * [1, 1, 1.25]).max(1, keepdims=True)


def grid(side: int) -> Floats:
    return np.stack(np.meshgrid(*[np.linspace(-1, 1, side)] * 2), -1).reshape(-1, 2)


def samples(seed: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, (POINTS, 2))
    return x, rng.normal(cross(x), NOISE_SD)


def learn_and_predict(method: str, seed: int, queries: Floats) -> tuple[Floats, int]:
    """The predictions, and the model's size."""
    x, y = samples(seed)
    if method in SELF_SET:
        kind, factors = SELF_SET[method]
        model, queries = SelfScaled.fit(kind, x * factors, y), queries * factors
    else:
        kind, settings = AS_PUBLISHED[method]
        model = kind(2, 1, **settings)
        model.learn(x, y)
    return model.predict(queries), len(model)


def mean_squared_error(predictions: Floats, queries: Floats) -> float:
    """Where LWPR has no support it is scored as zero, which is what the original answers."""
    return float(np.mean((np.nan_to_num(predictions) - cross(queries)) ** 2))


def trial(seed: int, method: str) -> list[Row]:
    queries = grid(TEST_GRID)
    predictions, size = learn_and_predict(method, seed, queries)
    error, unsupported = mean_squared_error(predictions, queries), np.isnan(predictions).mean()
    return [{"method": method, "mse": error, "size": size, "no_support": unsupported}]


def run(seeds: int) -> Report:
    trials = each_seed(trial, seeds, [(method,) for method in AS_PUBLISHED | SELF_SET])
    rows = summarise(trials)
    columns = [
        Column("method", "method"),
        Column("size", "size", ".0f"),
        Column("mse", "MSE", ".4f"),
    ]
    published = Table(
        "The paper's settings",
        reproduces("the errors in section II-C of Grollman and Jenkins (2008)"),
        [*columns, Column("paper_mse", "paper", ".4f"), Column("original_mse", "original", ".3f")],
        [row | QUOTED[row["method"]] for row in rows if row["method"] in QUOTED],
        "The last two columns are quoted: the paper's one run, and the original libraries.",
    )
    self_set = Table(
        "Self-set scales",
        OWN_SIMULATION,
        columns,
        [row for row in rows if row["method"] in SELF_SET],
        f"Scales and settings come from the same {POINTS} points, which are then learned once.",
    )
    settings = {
        "points": POINTS,
        "noise_sd": NOISE_SD,
        "test_grid": TEST_GRID,
        "learners": {method: settings for method, (_, settings) in AS_PUBLISHED.items()},
    }
    plots = [
        Plot("surfaces", FIGURE_1 + " Panel (e) is our addition.", draw_surfaces, (11, 7)),
        Plot("errors", OWN_SIMULATION, partial(draw_errors, trials), (8, 4.5)),
    ]
    return Report(settings, trials, [published, self_set], plots)


def draw_surfaces(figure: "Figure") -> None:
    side = 3 * (TEST_GRID - 1) + 1
    queries = grid(side)
    x1, x2 = queries.T.reshape(2, side, side)
    panels: list[Any] = [figure.add_subplot(2, 3, n, projection="3d") for n in (1, 2, 4, 5, 6)]
    surfaces = {"(a) The cross function": cross(queries)}
    for letter, method in zip("cde", (LWPR_25, SOGP_22, SOGP_SELF_SET), strict=True):
        error = trial(0, method)[0]["mse"]
        title = f"({letter}) {method}: MSE {error:.4f}"
        surfaces[title] = learn_and_predict(method, 0, queries)[0]
    for panel, (title, heights) in zip([panels[0], *panels[2:]], surfaces.items(), strict=True):
        panel.plot_surface(x1, x2, heights.reshape(side, side), cmap="viridis", vmin=0, vmax=1.25)
        panel.set_title(title)
    x, y = samples(0)
    panels[1].scatter(*x.T, y[:, 0], c=y[:, 0], s=6, vmin=0, vmax=1.25)
    panels[1].set_title(f"(b) The {POINTS} noisy points of seed 0")
    for panel in panels:
        panel.set(xlabel="x1", ylabel="x2", xticks=[-1, 0, 1], yticks=[-1, 0, 1], zlim=(-0.2, 1.4))


def draw_errors(trials: list[Row], figure: "Figure") -> None:
    panel = figure.subplots()
    errors, methods = ([row[key] for row in trials] for key in ("mse", "method"))
    panel.plot(errors, methods, "o", alpha=0.35, label="one seed of ours")
    paper = [quoted["paper_mse"] for quoted in QUOTED.values()]
    panel.plot(paper, list(QUOTED), "k|", markersize=16, label="quoted from the paper")
    panel.set(xlabel="mean squared error against the noiseless function", xlim=(0, None))
    panel.invert_yaxis()
    panel.legend()
