"""What the robot tells those who watch, each tick."""

import math

from ..link.messages import Telemetry
from .closed_desk import ClosedDesk
from .desk import Desk
from .pacer import Pacer
from .pilot import Pilot

SCAN_POINTS = 128  # so that telemetry fits one packet
SCAN_RANGE = 1000.0  # m; well inside float16


def telemetry(pilot: Pilot, desk: Desk | ClosedDesk, pacer: Pacer) -> Telemetry:
    authority, reading, recorder = pilot.authority, pilot.reading, pilot.recorder
    pose, scan = None, b""
    if reading and not pilot.fault:
        pose, points = tuple(pilot.task.pose(reading.values)), pilot.task.scan(reading.values)
        points = points[:: math.ceil(len(points) / SCAN_POINTS) or 1]
        scan = points.clip(-SCAN_RANGE, SCAN_RANGE).astype("<f2").tobytes()
    _, support, kappa, primitive = pilot.prediction or (None, None, None, 0)
    model, locator = pilot.policy.model, pilot.task.locator
    return Telemetry(
        tick=authority.tick,
        stops=authority.stops,
        driver=authority.driver,
        owner=authority.owner,
        cause=authority.cause,
        emergency=authority.emergency,
        fault=pilot.fault,
        storage=desk.problem,
        run=recorder.run.id if recorder else None,
        run_ticks=recorder.count if recorder else 0,
        teaching=pilot.teaching,
        moving=pilot.limiter.moving,
        pose=pose,
        asked=tuple(pilot.asked),
        applied=tuple(pilot.limiter.applied),
        support=support,
        kappa=kappa,
        scan=scan,
        battery=reading.battery if reading else None,
        missed=pacer.missed,
        late=pacer.late,
        points=len(model),
        capacity=model.recipe.capacity,
        revision=desk.revision,
        blocker=pilot.blocker,
        lacks=locator.lacks if locator else (),
        distance_left=locator.distance_left if locator else None,
        scenery=pilot.task.scenery_revision,
        primitive=primitive,
        relearning=None if desk.failure else desk.model().relearning,
    )
