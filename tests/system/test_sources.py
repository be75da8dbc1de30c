"""Named teachers, ratings, trials and changing the learner, over the link."""

import pytest

from pacenote.tools import RefusedError, Teacher
from pacenote.tools.local_robot import LocalRobot


def test_ratings_rank_named_teachers_and_outlast_a_change_of_learner(tmp_path):
    skill = tmp_path / "new.skill"
    with LocalRobot(skill, lockstep=True) as robot, Teacher(robot.address, robot.key) as teacher:
        for teacher.name, speed in ("Ada", 1.5), ("Bo", 0.5):
            teacher.place()
            teacher.demonstrate(lambda _, speed=speed: (speed, 0.0), seconds=2)
        speeds = {}
        for source, reward in ("Ada's demonstration", 1.0), ("Bo's demonstration", 0.0):
            teacher.place()
            run = teacher.practice(seconds=1, on_trial=source)
            speeds[source[0]] = run["asked"][:, 0].mean()
            assert teacher.rate(run.id, reward).shares[source] > 0.9
        assert speeds == pytest.approx({"A": 1.5, "B": 0.5}, abs=0.2)
        assert teacher.advise(run.id, 0, 9, "speed", "+").teacher == "Bo"
        ada, bo, _ = sources = teacher.sources()
        assert ada.weight == 1 > 0.1 > bo.weight
        with pytest.raises(RefusedError, match="no lesson has the source"):
            teacher.practice(seconds=1, on_trial="Cy's advice")
        teacher.set_learner("sogp")
        assert (teacher.describe().learner, teacher.sources()) == ("sogp", sources)
    with (
        LocalRobot(skill, lockstep=True, options=("--learner=average",)) as robot,
        Teacher(robot.address, robot.key) as teacher,
    ):
        assert (teacher.robot.learner, teacher.sources()) == ("average", sources)
