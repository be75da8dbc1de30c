import shutil

import pytest

from support.rig import Rig


@pytest.fixture(scope="session")
def taught_once(tmp_path_factory):
    """A demonstration, a practice run, and advice on that."""
    with Rig(tmp_path_factory.mktemp("field") / "taught.skill") as rig:
        rig.demonstrate(ticks=120)
        rig.advise(rig.practise(60), 20, 50, "speed", "+")
    return rig.skill.path


@pytest.fixture
def skill(taught_once, tmp_path):
    return shutil.copy(taught_once, tmp_path / "copy.skill")


@pytest.fixture
def report(request, capsys):
    """Prints what a long test measured."""

    def say(text):
        if request.node.get_closest_marker("soak"):
            with capsys.disabled():
                print(f"\n{request.node.name}: {text}")

    return say
