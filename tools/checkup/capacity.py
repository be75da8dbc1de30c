"""How large a model this computer can keep up with, measured on made-up data."""

import numpy as np

from ...controller.policy.recipe import Recipe
from ...controller.tasks.spec import PERIOD, RATE
from ...fastcore import SOGP, LocalLinear
from ..bench import data
from ..bench.timing import ROUNDS, tick_seconds, time_calls
from .finding import Finding, ok, warning

ALLOWANCE = PERIOD / 2  # of one core, for predicting and learning
INPUTS, OUTPUTS = 22, 2
TRIAL_BASES = 500
UNCACHED_DOUBLES = 8_000_000


def measure() -> Finding:
    recipe = Recipe()
    seconds, bases = neighbor_tick(recipe), most_bases()
    text = (
        f"a tick with {recipe.capacity:,} points takes {seconds * 1000:.2f} ms;"
        f" half a core holds an SOGP of about {bases:,} at {RATE} Hz"
    )
    if seconds > ALLOWANCE or bases < recipe.bases:
        return warning("speed", text, "use a faster computer, or a skill with a smaller capacity")
    return ok("speed", text)


def neighbor_tick(recipe: Recipe) -> float:
    rng = np.random.default_rng(0)
    x = data.trajectory(rng, recipe.capacity, INPUTS)
    y = data.targets(rng, x, OUTPUTS)
    model = LocalLinear(INPUTS, OUTPUTS, recipe.capacity, recipe.neighbors)
    model.learn(x, y)
    return tick_seconds(model, list(zip(data.near(rng, x, 10 * ROUNDS), y, strict=False)))


def most_bases() -> int:
    """A tick's cost grows with the square, and is bound by arithmetic or else by memory."""
    samples = data.novel_samples(TRIAL_BASES + 5 * ROUNDS, INPUTS, OUTPUTS)
    model = SOGP(INPUTS, OUTPUTS, TRIAL_BASES)
    for sample in samples[:TRIAL_BASES]:
        model.learn(*sample)
    arithmetic = tick_seconds(model, samples[TRIAL_BASES:]) / TRIAL_BASES**2
    # Learning passes over two triangles, and predicting over one of them again.
    block = np.ones(UNCACHED_DOUBLES)
    memory = 1.5 * time_calls(np.negative, [(block, block)] * 3) / UNCACHED_DOUBLES
    return int((ALLOWANCE / max(arithmetic, memory)) ** 0.5) // 100 * 100
