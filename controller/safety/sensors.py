"""Is every sensor recent and possible?"""

import numpy as np

from ...drivers.interface import Body, Reading

PERIODS_ALLOWED = 3
LEAST_AGE_LIMIT = 0.2  # s
_LARGEST = float(np.finfo(np.float32).max)  # as recorded; also makes infinity impossible


class SensorCheck:
    def __init__(self, body: Body) -> None:
        sensors, sizes = body.sensors, [sensor.size for sensor in body.sensors]
        self._age_limits = [
            (each.name, max(PERIODS_ALLOWED * each.period, LEAST_AGE_LIMIT)) for each in sensors
        ]
        self._names = np.repeat([each.name for each in sensors], sizes)
        self._low = np.repeat([max(each.low, -_LARGEST) for each in sensors], sizes)
        self._high = np.repeat([min(each.high, _LARGEST) for each in sensors], sizes)
        self._gaps = np.repeat([each.gaps for each in sensors], sizes)

    def fault(self, reading: Reading, now: float) -> str | None:
        for (name, limit), stamp in zip(self._age_limits, reading.stamps, strict=True):
            if now - stamp > limit:
                return f"the {name} sensor is silent"
        values = reading.values
        # A comparison with NaN is false, so only the second test sees a gap.
        wrong = (values < self._low) | (values > self._high) | (np.isnan(values) > self._gaps)
        index = wrong.argmax()
        if wrong[index]:
            return f"the {self._names[index]} sensor gave an impossible value, {values[index]:g}"
        return None
