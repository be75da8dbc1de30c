"""The tick: sense, observe, predict, decide who drives, limit, command, record."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

from ...drivers.interface import Driver, Reading, Simulator, Vector
from ..policy.live import LiveModel
from ..policy.model import Model, Prediction
from ..safety.authority import Authority
from ..safety.caution import Patience, pace
from ..safety.limiter import WALKING_PACE, Limiter
from ..safety.sensors import SensorCheck
from ..safety.stop_zone import StopZone
from ..skill.runs import ARRIVED, LAP, TIME_IS_UP, Control, Driving, RunInfo
from ..tasks.spec import RATE
from ..tasks.task import Task
from .recorder import Recorder, Sink

STALL_TICKS = 4  # skipping more than this stops the robot


class Keeper(Protocol):
    """Whatever stores and learns the lessons."""

    @property
    def problem(self) -> str | None:
        """Why teaching is not being saved or learned just now."""

    @property
    def failure(self) -> str | None:
        """Why the model is not what the stored lessons say."""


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
        stop_zone: bool = True,
        keeper: Keeper | None = None,
    ) -> None:
        if speed_cap is None and not isinstance(driver, Simulator):
            speed_cap = WALKING_PACE
        self.driver, self.task, self.policy = driver, task, LiveModel(model)
        self.authority = Authority(emergency)
        self.limiter = Limiter(driver.body, task.spec, speed_cap)
        self.recorder: Recorder | None = None  # of the current or latest run
        self.reading: Reading | None = None
        self.fault: str | None = "the robot is starting"
        self.prediction: Prediction | None = None
        self.asked = self.limiter.resting()
        self._sink, self._keeper = sink, keeper
        self._learned_live: Model | None = None  # until the trainer's model replaces it
        self._stop_zone = StopZone(driver.body, self.limiter, stop_zone)
        self._sensor_check = SensorCheck(driver.body)
        self._patience = Patience()
        self._last_tick = self._last_lap = math.inf
        self._epoch = 0
        self._observation: Vector | None = None
        self._arrived = self._just_arrived = False

    def tick(self, number: int, now: float) -> None:
        authority, limiter, task, policy = self.authority, self.limiter, self.task, self.policy
        sensors = self._sense(number, now)
        observation = self._observe()
        self._refresh()
        policy.see(observation)
        prediction = None if observation is None else policy.model.assess(observation, self.asked)
        self.prediction = prediction

        authority.advance(number)
        if authority.driver != "nobody" and (cause := self._reason_to_stop(sensors)):
            authority.stop(cause)
        if authority.driver == "policy" and prediction:
            control, self.asked = Control.POLICY, task.permitted(prediction.action)
            share = min(pace(prediction.support), task.pace(self.asked))
        else:
            control, share = Control.TEACHING if self.teaching else Control.TEACHER, 1.0
            self.asked = limiter.clipped(authority.stick or limiter.resting())
        share = min(share, self._stop_zone.pace(self.asked))
        danger = self.reading and self._stop_zone.watch(self.reading, now, self.asked, share)
        if danger and authority.driver != "nobody":
            authority.stop(danger)
            self.asked = limiter.resting()
        self.driver.command(limiter.command(self.asked, share), now)

        self.settle()
        if self.recorder and authority.driver != "nobody":
            pose, actions = task.pose(sensors), (self.asked, limiter.applied)
            self.recorder.record(now, control, sensors, pose, observation, prediction, *actions)
            if control == Control.TEACHING and self.recorder.lesson and not self._unsaved:
                policy.learn(self.recorder.lesson, *actions)
                self._learned_live = policy.model

    @property
    def teaching(self) -> bool:
        return self.authority.teaching and self.task.is_teachable()

    @property
    def blocker(self) -> str | None:
        """Why the policy cannot drive, though the teacher can."""
        if self.task.locator and (unsure := self.task.locator.blocker):
            return unsure
        if self._observation is None:
            return self.fault or self.task.blindness
        if self._keeper and (failure := self._keeper.failure):
            return failure
        if self._learned_live is not None and (problem := self._unsaved):
            return f"the latest teaching is not saved: {problem}"
        if self.policy.newest().relearning is not None:
            return "the skill is being learned anew"
        if not len(self.policy.model):
            return "the skill is empty; demonstrate first"
        return "it has arrived already" if self._arrived else None

    def arm(
        self,
        session: str | None,
        driver: Driving,
        echo: tuple[int, int],
        seconds: float | None = None,
        laps: float | None = None,
        teacher: str = "",
        trial: Model | None = None,
    ) -> RunInfo:
        """Begin a run, or raise ValueError naming the check that failed.

        A `trial` model drives this one run in place of the skill's.
        """
        self._refresh()
        if self.fault or self.reading is None:
            raise ValueError(f"cannot arm: {self.fault}")
        if any(limit is not None and not 0 < limit < 1e9 for limit in (seconds, laps)):
            raise ValueError("seconds and laps must be above zero, and finite")
        if session is None and seconds is None and laps is None:
            raise ValueError("a run with no teacher needs a time or a number of laps")
        if driver == "policy":
            self._require_policy()
        lap = self.task.laps(self.reading.values)
        if laps is not None and lap is None:
            raise ValueError("this robot cannot count laps; give seconds instead")
        self.authority.arm(session, driver, *echo)
        self._last_tick = self.authority.tick + seconds * RATE if seconds else math.inf
        self._last_lap = lap + laps if laps and lap is not None else math.inf
        self._patience = Patience()
        self.limiter.forget_state()
        self.policy.begin_run(trial)
        limits = self.limiter.low, self.limiter.high
        on_trial = self.policy.model.standings.on_trial
        self.recorder = Recorder(self.task, self._sink, driver, limits, teacher, on_trial)
        return self.recorder.run

    def resume(self, session: str, echo: tuple[int, int]) -> None:
        self._require_policy()
        self.authority.resume(session, *echo)
        self._patience = Patience()

    def mark(self, name: str, where: Sequence[float] = (0, 0, 0), relative: bool = True) -> None:
        """Set the start mark or the goal, as `Locator.mark` does, between runs."""
        locator = self.task.locator
        if not locator or name not in locator.takes:
            raise ValueError(f"the task {self.task.spec.name} has no {name} to set")
        if self.fault:
            raise ValueError(f"cannot set the {name}: {self.fault}")
        if self.authority.driver != "nobody" or self.limiter.moving:
            raise ValueError(f"stop the robot before setting the {name}")
        locator.mark(name, where, relative)
        self._observe()

    def start_afresh(self, reading: Reading) -> None:
        """A simulated robot has been put somewhere else."""
        self.fault, self.reading = None, reading
        self._stop_zone.forget()
        self.limiter.follow_body(reading.values)
        if self.task.locator:
            self.task.locator.forget()

    def stop(self, cause: str, emergency: bool = False) -> None:
        self.authority.stop(cause, emergency)
        self.settle()

    def settle(self) -> None:
        """Finish the recording if the robot has been stopped."""
        if self.recorder and not self.recorder.run.outcome and self.authority.driver == "nobody":
            self.recorder.finish(self.authority.cause)

    @property
    def _unsaved(self) -> str | None:
        return self._keeper.problem if self._keeper else None

    def _refresh(self) -> None:
        self.policy.refresh(idle=self.authority.driver == "nobody")
        if self.policy.model is not self._learned_live:
            self._learned_live = None

    def _sense(self, number: int, now: float) -> Vector:
        reading = self.reading = self.driver.sense(now)
        stalled = number - self.authority.tick > STALL_TICKS
        if stalled or reading.fault or self.recorder is None:
            self.limiter.follow_body(reading.values)
        if stalled:
            self.stop("the control loop stalled")
        self.fault = reading.fault or self._sensor_check.fault(reading, now)
        if reading.epoch != self._epoch:
            self._epoch = reading.epoch
            self.stop(self.fault or "the base lost its position")
            if self.task.locator:
                self.task.locator.forget()
        return reading.values

    def _observe(self) -> Vector | None:
        self._observation = None
        if self.reading and not self.fault:
            task, sensors = self.task, self.reading.values
            if task.locator:
                task.locator.update(sensors)
            task.previous = self.limiter.applied
            self._observation = task.observe(sensors)
            arrived = task.has_arrived(sensors)
            self._arrived, self._just_arrived = arrived, arrived and not self._arrived
        return self._observation

    def _require_policy(self) -> None:
        self._observe()  # the task may have been given a route since the tick
        if reason := self.blocker:
            raise ValueError(f"the policy cannot drive: {reason}")

    def _reason_to_stop(self, sensors: Vector) -> str | None:
        if self.fault:
            return self.fault
        if (self.task.laps(sensors) or 0.0) >= self._last_lap:
            return LAP
        if self.authority.tick > self._last_tick + 1e-6:
            return TIME_IS_UP
        if self.authority.driver != "policy":  # a teacher may drive away from the goal, or past it
            return ARRIVED if self._just_arrived and self.teaching else None
        if self._arrived:
            return ARRIVED
        if (blocker := self.blocker) or self.prediction is None:
            return blocker or "the model changed"
        return self._patience.reason_to_stop(self.prediction.support, self.task.is_stuck(sensors))
