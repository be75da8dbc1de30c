"""Does low support come before failures, and spare good driving?"""

from collections import Counter

import numpy as np

from ...controller.skill.runs import LAP
from ...drivers.sim.track import Track
from ..evaluation import Lap
from ..scripted.critic import NO_SUPPORT, SECOND, STRAY, Seen, follow
from ..scripted.demonstrator import REACTION_TICKS

LOW = 1.0  # support beyond the kappa = 3 threshold, where the robot begins to slow down
EARLIEST, LATEST = 2 * SECOND, REACTION_TICKS  # ticks before a failure, for a warning to count


def tally(track: Track, run: Seen) -> Counter[str]:
    """A failure is a lap left unfinished. Stops for want of support, which would be warned of by
    definition, are counted apart. Good driving is within 0.3 m of the middle, in a finished lap.
    """
    low = run.support > LOW
    if run.outcome == NO_SUPPORT:
        return Counter(stops=1)
    if run.outcome != LAP:
        return Counter(failures=1, warned=int(low[-EARLIEST:-LATEST].any()))
    good = np.abs(follow(track, run)[1]) <= STRAY
    return Counter(good=int(good.sum()), marked=int((good & low).sum()))


def seen_in(lap: Lap) -> Seen:
    _, _, _, _, speed, turn = lap.trace.T
    return Seen(lap.trace[:, 1:4], speed, turn, lap.support, 0.0, lap.outcome)
