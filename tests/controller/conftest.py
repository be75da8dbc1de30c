import pytest

from support.rig import Rig


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path / "test.skill") as rig:
        yield rig


@pytest.fixture
def taught(rig):
    rig.demonstrate()
    return rig
