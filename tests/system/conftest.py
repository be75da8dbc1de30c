import shutil

import pytest

from support.commands import pacenote_json


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The skill and the result of `pacenote demo` with its defaults."""
    skill = tmp_path_factory.mktemp("demo") / "demo.skill"
    return skill, pacenote_json("demo", "--skill", skill)


@pytest.fixture
def skill(demo, tmp_path):
    return shutil.copy(demo[0], tmp_path / "copy.skill")
