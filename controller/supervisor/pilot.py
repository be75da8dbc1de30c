"""The tick: sense, observe, predict, decide who drives, limit, command, record."""

import math
from collections.abc import Callable
from typing import Literal

from ...drivers.interface import Driver, Reading, Simulator, Vector
from ..policy.model import Model, Prediction
from ..safety.authority import Authority
from ..safety.caution import Patience, pace
from ..safety.limiter import WALKING_PACE, Limiter
from ..safety.sensors import SensorCheck
from ..skill.runs import Control, RunInfo
from ..tasks.spec import RATE
from ..tasks.task import Task
from .recorder import Recorder, Sink

STALL_TICKS = 4  # skipping more than this stops the robot


class Pilot:
    """Drives one body. It has no clock and no thread: the caller brings both."""

    def __init__(
        self,
        driver: Driver,
        task: Task,
        model: Callable[[], Model],
        sink: Sink,
        speed_cap: float | None = None,
        emergency: bool = False,
    ) -> None:
        if speed_cap is None and not isinstance(driver, Simulator):
            speed_cap = WALKING_PACE
        self.driver, self.task, self.model = driver, task, model
        self.authority = Authority(emergency)
        self.limiter = Limiter(driver.body, task.spec, speed_cap)
        self.recorder: Recorder | None = None  # of the current or latest run
        self.reading: Reading | None = None
        self.fault: str | None = "the robot is starting"
        self.prediction: Prediction | None = None
        self.asked = self.limiter.resting()
        self._sink = sink
        self._sensor_check = SensorCheck(driver.body)
        self._patience = Patience()
        self._last_tick = self._last_lap = math.inf

    def tick(self, number: int, now: float) -> None:
        authority, limiter = self.authority, self.limiter
        reading = self.reading = self.driver.sense(now)
        sensors = reading.values
        stalled = number - authority.tick > STALL_TICKS
        if stalled or reading.fault or self.recorder is None:
            limiter.follow_body(sensors)
        if stalled:
            self.stop("the control loop stalled")
        self.fault = reading.fault or self._sensor_check.fault(reading, now)
        observation = None if self.fault else self.task.observe(sensors)
        prediction = None if observation is None else self.model().assess(observation)
        self.prediction = prediction

        authority.advance(number)
        if authority.driver != "nobody" and (cause := self._reason_to_stop(sensors)):
            authority.stop(cause)
        if authority.driver == "policy" and prediction:
            control, self.asked, share = Control.POLICY, prediction.action, pace(prediction.support)
        else:
            control, share = Control.TEACHING if authority.teaching else Control.TEACHER, 1.0
            self.asked = limiter.clipped(authority.stick or limiter.resting())
        self.driver.command(limiter.command(self.asked, share), now)

        self.settle()
        if self.recorder and authority.driver != "nobody":
            pose, actions = self.task.pose(sensors), (self.asked, limiter.applied)
            self.recorder.record(now, control, sensors, pose, observation, prediction, *actions)

    def arm(
        self,
        session: str | None,
        driver: Literal["teacher", "policy"],
        echo: tuple[int, int],
        seconds: float | None = None,
        laps: float | None = None,
    ) -> RunInfo:
        """Begin a run, or raise ValueError naming the check that failed."""
        if self.fault or self.reading is None:
            raise ValueError(f"cannot arm: {self.fault}")
        if any(limit is not None and not 0 < limit < 1e9 for limit in (seconds, laps)):
            raise ValueError("seconds and laps must be above zero, and finite")
        if session is None and seconds is None and laps is None:
            raise ValueError("a run with no teacher needs a time or a number of laps")
        lap = self.task.laps(self.reading.values)
        if laps is not None and lap is None:
            raise ValueError("this robot cannot count laps; give seconds instead")
        if driver == "policy":
            self._require_policy()
        self.authority.arm(session, driver, *echo)
        self._last_tick = self.authority.tick + seconds * RATE if seconds else math.inf
        self._last_lap = lap + laps if laps and lap is not None else math.inf
        self._patience = Patience()
        self.recorder = Recorder(
            self.task, self._sink, driver, (self.limiter.low, self.limiter.high)
        )
        return self.recorder.run

    def resume(self, session: str, echo: tuple[int, int]) -> None:
        self._require_policy()
        self.authority.resume(session, *echo)
        self._patience = Patience()

    def stop(self, cause: str, emergency: bool = False) -> None:
        self.authority.stop(cause, emergency)
        self.settle()

    def settle(self) -> None:
        """Finish the recording if the robot has been stopped."""
        if self.recorder and not self.recorder.run.outcome and self.authority.driver == "nobody":
            self.recorder.finish(self.authority.cause)

    def _require_policy(self) -> None:
        if reason := self._policy_blocker():
            raise ValueError(f"the policy cannot drive: {reason}")

    def _policy_blocker(self) -> str | None:
        if not len(self.model()):
            return "the skill is empty; demonstrate first"
        if self.reading is None or self.task.observe(self.reading.values) is None:
            return self.task.blindness
        return None

    def _reason_to_stop(self, sensors: Vector) -> str | None:
        if self.fault:
            return self.fault
        if (self.task.laps(sensors) or 0.0) >= self._last_lap:
            return "lap"
        if self.authority.tick > self._last_tick + 1e-6:
            return "time is up"
        if self.authority.driver != "policy":
            return None
        if self.prediction is None:
            return self._policy_blocker() or "the model changed"
        return self._patience.reason_to_stop(self.prediction.support, self.task.is_stuck(sensors))
