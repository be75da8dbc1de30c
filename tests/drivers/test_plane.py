import numpy as np
import pytest

from pacenote.drivers.interface import Placement
from pacenote.drivers.sim.plane import Plane
from support.rigs import Rig


def odometry_error(seconds, **world):
    rig = Rig(Plane(**world))
    rig.run(seconds, speed=1)
    rig.run(1)
    return np.hypot(*(rig["pose"][:2] - rig.world.truth[:2]))


def test_odometry_drifts_more_the_further_it_goes():
    near, far = (np.median([odometry_error(s, seed=seed) for seed in range(9)]) for s in (5, 30))
    assert 0.005 < near < 0.15 and 0.3 < far < 3
    assert odometry_error(30, drift=0) < 1e-9
    assert odometry_error(5, seed=1) == odometry_error(5, seed=1)


def test_it_stands_where_it_is_placed():
    rig = Rig(Plane())
    rig.run(1, speed=1)
    rig.world.place(Placement(0.5, np.array([[1.0, 0.0], [1.0, 4.0]]), closed=False))
    rig.tick()
    assert rig.world.truth == pytest.approx((1, 2, np.pi / 2, 0, 0))
    assert rig["pose"] == pytest.approx(rig.world.truth[:3])
