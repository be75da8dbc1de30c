"""Does low support come before failures, and spare good driving?"""

from collections import Counter

import numpy as np

from ...controller.policy.support import SUPPORT_KAPPA
from ...controller.skill.runs import LAP
from ...drivers.sim.track import Track
from ..evaluation import Lap
from ..scripted.critic import NO_SUPPORT, SECOND, STRAY, Seen, follow
from ..scripted.demonstrator import REACTION_TICKS

KAPPAS = 1, SUPPORT_KAPPA  # where the console changes colour; at the second, the robot slows
EARLIEST, LATEST = 2 * SECOND, REACTION_TICKS  # ticks before a failure, for a warning to count


def tally(track: Track, run: Seen) -> Counter[str]:
    """A failure is a lap left unfinished. Stops for want of support, which would be warned of by
    definition, are counted apart. Good driving is within 0.3 m of the middle, in a finished lap.
    """
    if run.outcome == NO_SUPPORT:
        return Counter(stops=1)
    if run.outcome != LAP:
        before = run.kappa[-EARLIEST:-LATEST]
        return Counter({"failures": 1} | {f"warned_{k}": int((before > k).any()) for k in KAPPAS})
    good = np.abs(follow(track, run)[1]) <= STRAY
    marked = {f"marked_{k}": int((run.kappa[good] > k).sum()) for k in KAPPAS}
    return Counter({"good": int(good.sum())} | marked)


def seen_in(lap: Lap) -> Seen:
    _, _, _, _, speed, turn = lap.trace.T
    return Seen(lap.trace[:, 1:4], speed, turn, lap.kappa, 0.0, lap.outcome)
