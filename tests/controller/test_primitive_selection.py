from contextlib import ExitStack

import numpy as np
import pytest

from pacenote.drivers.sim.circuits import default_track
from pacenote.drivers.sim.racetrack import STANDARD
from pacenote.tools.scripted.coaching import demonstrate_primitives, watch_one_run
from pacenote.tools.scripted.demonstrator import primitives
from pacenote.tools.scripted.paddock import Paddock

LEFT, RIGHT = primitives()[5:7]
RNG = np.random.default_rng


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A brisk left turn and a slow right turn. Each alone would drive the other, by its mirror."""
    folder = tmp_path_factory.mktemp("primitives")
    for name, track, speed in ("left", LEFT, 1.4), ("right", RIGHT, 0.8):
        with Paddock(default_track(), STANDARD, 0, folder / f"{name}.skill") as part:
            demonstrate_primitives(part.teacher, RNG(0), [track], speed=speed)
    return folder


@pytest.fixture
def whole(folder, request):
    with ExitStack() as stack:
        path = folder / f"{request.node.name}.skill"
        whole = stack.enter_context(Paddock(default_track(), STANDARD, 0, path))
        whole.teacher.add_primitive("left")
        whole.teacher.add_primitive("right")
        yield whole


def in_the_bend(whole, track):
    run, _ = watch_one_run(whole.teacher, track, RNG(0))
    assert run.outcome == "lap"
    return run, np.flatnonzero(np.abs(run["observation"][:, 4]) > 0.3)


def test_each_bend_is_driven_by_its_own_primitive_alone(whole):
    for number, track, speed in (1, LEFT, 1.4), (2, RIGHT, 0.8):
        run, bend = in_the_bend(whole, track)
        assert set(run["primitive"][bend]) == {number}
        assert np.median(run["asked"][bend, 0]) == pytest.approx(speed, abs=0.15)


def test_advice_on_the_whole_joins_the_primitive_that_drove_there(whole):
    run, bend = in_the_bend(whole, RIGHT)
    whole.teacher.advise(run.id, int(bend[0]), int(bend[-1]), "both", "+")
    faster, bend_again = in_the_bend(whole, RIGHT)
    assert set(faster["primitive"][bend_again]) == {2}
    assert faster["asked"][bend_again, 0].mean() > 1.15 * run["asked"][bend, 0].mean()


def test_an_undone_primitive_no_longer_drives_and_the_rest_keep_their_numbers(whole):
    run, bend = in_the_bend(whole, LEFT)
    whole.teacher.undo_primitive("left")
    prediction = whole.model().assess(run["observation"][bend[len(bend) // 2]], [0.0, 0.0])
    assert prediction.primitive == 2
    assert prediction.support > 1
