"""With little support the policy slows; with none, or when it is stuck, it stops.

Support is the distance to the nearest stored point, in units of the kappa = 3 threshold.
"""

from ..tasks.spec import RATE

SLOWEST_PACE = 0.3
NO_SUPPORT = 3.0
NO_SUPPORT_TICKS = RATE // 2
STUCK_TICKS = 2 * RATE


def pace(support: float) -> float:
    """The share of its rates that the policy may use."""
    lost = min(max((support - 1) / (NO_SUPPORT - 1), 0.0), 1.0)
    return 1 - (1 - SLOWEST_PACE) * lost


class Patience:
    """Counts how long one stretch of the policy's driving has been in trouble."""

    def __init__(self) -> None:
        self._unsupported = self._stuck = 0

    def reason_to_stop(self, support: float, stuck: bool) -> str | None:
        self._unsupported = self._unsupported + 1 if support >= NO_SUPPORT else 0
        self._stuck = self._stuck + 1 if stuck else 0
        if self._unsupported >= NO_SUPPORT_TICKS:
            return "no support"
        return "stood still" if self._stuck >= STUCK_TICKS else None
