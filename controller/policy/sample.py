"""A bounded sample of a log's frames, in the forms that fitting its metric needs."""

import numpy as np

from ...fastcore.scales import OUTLIER_SPREADS, standardise
from ..arrays import Mask, Rows
from ..tasks.spec import TaskSpec
from .frames import with_mirror
from .rehearsal import Rehearsal
from .relevance import dividing_directions, find_echoes, learn_weights

# These bound the time of a fit, however long and wide the log is.
MOST_FRAMES, MOST_VALUES, MOST_REHEARSED_INPUTS = 4500, 500_000, 128
MOST_CLASSES, MOST_BORDERS = 32, 6  # over all the discrete actions
ACTION_WIDTH = 4  # an action costs as much time as this many inputs
EXPLAINED, HARDLY_EXPLAINED = 0.6, 0.9  # the share of an action's variance that is left


class Sample:
    """Frames from all through a log, with their mirror images, and the actions that vary."""

    def __init__(self, task: TaskSpec, observations: Rows, actions: Rows) -> None:
        width = len(task.features) + ACTION_WIDTH * len(task.actions)
        most = min(MOST_FRAMES, MOST_VALUES // width) // (1 + task.mirror)
        count = len(observations)
        frames = np.sort(np.random.default_rng(0).choice(count, min(count, most), replace=False))
        self.frames, self._actions = np.tile(frames, 1 + task.mirror), actions
        self.x = with_mirror(task, observations[frames], task.features)
        self._standard, self.centres, self.spreads = standardise(self.x)
        self.moved = np.ptp(self._standard, axis=0) > 0
        self._times = self.frames / count
        taught = with_mirror(task, actions[frames], task.actions)
        self._discrete = discrete = np.array([action.kind == "discrete" for action in task.actions])
        standard, centres, spreads = standardise(taught)
        varied = np.ptp(standard, axis=0) > 0
        # Rehearsal needs the wild values too: cut short, they would bend a straight line.
        self._numbers = ((taught - centres) / spreads)[:, varied & ~discrete]
        each = max(2, MOST_CLASSES // max(1, int(np.sum(varied & discrete))))
        self.classes = [_one_hot(labels, each) for labels in taught.T[varied & discrete]]
        self.y = np.hstack([standard[:, varied & ~discrete], *self.classes])
        widths = [1] * self._numbers.shape[1] + [one.shape[1] for one in self.classes]
        sources = np.r_[np.flatnonzero(varied & ~discrete), np.flatnonzero(varied & discrete)]
        self._action_of = np.repeat(sources, widths)
        self._unmirrored = len(frames)

    def echoes(self) -> tuple[Mask, Mask]:
        """The inputs that may echo an action, and those of them that it does not depend on."""
        x, own = self._standard, np.s_[: self._unmirrored]
        follows, resembles = find_echoes(x[own], self.frames[own], self._actions)
        followers = np.asarray(follows.any(axis=1))
        echoes, needless = followers, np.zeros_like(followers)
        if (resembling := resembles.any(axis=1) & ~followers).any():
            # An input that only resembles an action is its cause, unless the others explain it too.
            left = self._unexplained(self.y, followers | resembling)
            echoes = followers | resembles[:, left < EXPLAINED].any(axis=1)
        if follows[:, ~self._discrete].any():
            # A target such as "where the head is, plus where the ball is" needs its echo: the
            # other inputs explain the step from it better than they explain the target.
            copied = x[:, followers] @ np.linalg.lstsq(x[:, followers], self.y, rcond=None)[0]
            of_step = self._unexplained(standardise(self.y - copied)[0], followers)
            of_action = self._unexplained(self.y, followers)
            needs = self._discrete | (of_action > np.minimum(of_step, HARDLY_EXPLAINED))
            needless = followers & ~follows[:, needs].any(axis=1)
        return echoes, needless

    def weigh(self, x: Rows, capped: Mask) -> Rows:
        x = x.clip(-OUTLIER_SPREADS, OUTLIER_SPREADS)
        return learn_weights(x, self.y, self._times, capped)[0]

    def borders(self, inputs: Mask) -> Rows:
        """Across the commonest classes' borders, in standardised inputs; the widest spread is 1."""
        classes = np.hstack(self.classes)[:, :MOST_BORDERS]
        directions = np.zeros((len(inputs), classes.shape[1]))
        directions[inputs] = dividing_directions(self._standard[:, inputs], classes)
        return directions / max(
            np.linalg.norm(self._standard @ directions, 2) / len(self.x) ** 0.5, 1e-9
        )

    def rehearse(self, x: Rows, most_neighbors: int) -> Rehearsal:
        widest = np.argsort(-x.std(axis=0), kind="stable")[:MOST_REHEARSED_INPUTS]
        return Rehearsal(x[:, widest], self._numbers, self.classes, self._times, most_neighbors)

    def _unexplained(self, y: Rows, hidden: Mask) -> Rows:
        """For each action, the share of its variance in `y` that the inputs not hidden leave."""
        x = self._standard[:, self.moved & ~hidden]
        if not x.size:
            return np.ones(len(self._discrete))
        errors = learn_weights(x, y, self._times, np.zeros(x.shape[1], bool))[1]
        return np.bincount(self._action_of, errors, len(self._discrete)).astype(np.float64)


def _one_hot(labels: Rows, most: int) -> Rows:
    """A column for each of the commonest labels, with a variance of 1 in all."""
    values, counts = np.unique(labels, return_counts=True)
    columns = labels[:, None] == values[np.argsort(-counts, kind="stable")[:most]]
    return (columns - columns.mean(axis=0)) / np.sqrt(columns.var(axis=0).sum())
