"""What advice and credit do to the points that are already stored."""

from collections.abc import Sequence

import numpy as np

from ..advice.operators import SCALE, Edit
from ..arrays import Ids, Rows
from .model import Model
from .points import PACE_ACTION

CONTRADICTED = 40  # the most older points that one advised point corrects
CARRIED_TO = 3000  # points around each anchor; in a denser model, advice is more local
ANCHORS = 8
SLOWER_REACH = 0.4  # of the reach: "faster" is mostly said of a habit, and "slower" of one bend


def correct_contradicted(model: Model, observations: Rows, advised: Rows, change: Rows) -> None:
    """Move the points near advice that lag it, by a share of the smaller of gap and change."""
    points = model.points
    distances, ids = points.nearest(observations, min(CONTRADICTED, len(points)))
    rows, columns = np.nonzero(distances < model.spacing.threshold(1))
    # Each older point follows the nearest advised one.
    order = np.argsort(distances[rows, columns], kind="stable")
    older, first = np.unique(ids[rows, columns][order], return_index=True)
    rows = rows[order][first]
    outputs, direction = model.actions_at(older), np.sign(change[rows])
    lag = np.clip((advised[rows] - outputs) * direction, 0, np.abs(change[rows]))
    model.correct(older, outputs + model.recipe.correction * lag * direction)


def carry_pace(
    model: Model, edits: Sequence[Edit], observations: Rows, present: Rows, advised: Rows
) -> None:
    """Carry "faster" or "slower" over to similar places, which keep their path at the new pace.

    The factor is only what the model still lacks, so that saying it in five places of one run
    makes one step and not five.
    """
    task = model.task
    if not (model.recipe.reach and _is_about_pace(edits)):
        return
    column = [action.name for action in task.actions].index(PACE_ACTION)
    now, wanted = np.abs(present[:, column]).sum(), np.abs(advised[:, column]).sum()
    if not now or now == wanted:
        return
    factor = min(max(wanted / now, 1 - SCALE), 1 + SCALE)

    reach = model.recipe.reach * (1.0 if factor > 1 else SLOWER_REACH)
    ids, likeness = _similar(model, observations, reach)
    actions = model.actions_at(ids)
    speeds, action = actions[:, column], task.actions[column]
    paced = np.clip(speeds * factor**likeness, action.low, action.high)
    ratios = np.divide(paced, speeds, out=np.ones_like(speeds), where=speeds != 0)
    rates = np.array([each.kind == "rate" for each in task.actions])
    model.correct(ids, np.where(rates, actions * ratios[:, None], actions))


def _is_about_pace(edits: Sequence[Edit]) -> bool:
    """Speed is scaled, and nothing goes the other way, as the turn does in `curve`."""
    alike = len({edit.amount > 0 for edit in edits}) == 1
    return alike and any(edit.action == PACE_ACTION and edit.form != "step" for edit in edits)


def _similar(model: Model, observations: Rows, reach: float) -> tuple[Ids, Rows]:
    """Stored points, and how like the segment each is, from 0 to 1."""
    points, halves = model.points, 1 + model.task.mirror
    count = len(observations) // halves
    chosen = sorted({int(each) for each in np.linspace(0, count - 1, ANCHORS // halves)})
    anchors = observations.reshape(halves, count, -1)[:, chosen].reshape(halves * len(chosen), -1)
    distances, ids = points.nearest(anchors, min(CARRIED_TO, len(points)))
    widths = np.full((len(anchors), 1), reach)
    if len(points) > CARRIED_TO:  # fade out before the last point, so that no edge is left
        widths = np.clip(distances[:, -1:] / 2, 1e-6, widths)
    likeness = np.zeros(model.recipe.capacity)
    for near, kernel in zip(ids, np.exp(-0.5 * (distances / widths) ** 2), strict=True):
        likeness[near] = np.maximum(likeness[near], kernel)
    similar = np.flatnonzero(likeness)
    return similar, likeness[similar]


def discredit(model: Model, observations: Rows) -> None:
    """Lower each point's weight by how much it had to do with the segment."""
    if not len(model):
        return
    blame = np.zeros(model.recipe.capacity)
    for observation in observations:
        ids, shares = model.points.influence(observation)
        blame[ids] = np.maximum(blame[ids], shares / shares.max())
    blamed = np.flatnonzero(blame)
    model.reweigh(blamed, 1 - (1 - model.recipe.discredit) * blame[blamed])
