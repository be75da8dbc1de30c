"""The learner that stores a skill's points, and which of their actions it must not blend."""

from ...fastcore import LocalLinear, WeightedAverage
from ..arrays import Rows
from ..tasks.spec import Action, TaskSpec
from .metric import Metric
from .recipe import Recipe

PACE_ACTION = "speed"
AVERAGED = 20  # neighbours; with no slopes, more would blur
LEAST_GAP = {"rate": 0.05, "position": 0.2, "discrete": 1.0}  # of an action's range
NEVER = 1e15  # as a gap


def new_points(
    task: TaskSpec, recipe: Recipe, metric: Metric, spreads: Rows
) -> LocalLinear | WeightedAverage:
    """A point's outputs are its action, then its primitive. `spreads` are the actions'."""
    actions, gaps = task.actions, None
    if recipe.conflict is not None:
        gaps = [*map(_gap, actions, (recipe.conflict * spreads).tolist()), NEVER]
    discrete = [column for column, each in enumerate(actions) if each.kind == "discrete"]
    modes = {
        "gaps": gaps,
        "discrete": discrete,
        # A switch of state is one frame among thousands, and would lose every vote.
        "selectors": [*(each for each in discrete if actions[each].internal), len(actions)],
        # Taps on a key are meant to be averaged, so a rate's modes must be of opposite signs.
        "opposed": [column for column, each in enumerate(actions) if each.kind == "rate"],
    }
    sizes = len(task.features), len(actions) + 1, recipe.capacity
    if recipe.learner == "average":
        return WeightedAverage(*sizes, AVERAGED, metric.scales, **modes)
    return LocalLinear(*sizes, metric.neighbors, metric.scales, ridge=metric.ridge, **modes)


def _gap(action: Action, apart: float) -> float:
    # Between two speeds lies a third that is as safe, and a pause must not be kept to.
    if action.name == PACE_ACTION:
        return NEVER
    return max(apart, LEAST_GAP[action.kind] * (action.high - action.low), 1 / NEVER)
