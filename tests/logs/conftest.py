import json

import numpy as np
import pytest

from pacenote.controller.skill.file import SkillFile
from pacenote.tools.cli import main


class Shell:
    """Runs `pacenote` in this process, which is quicker, in an empty folder."""

    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def text(self, *arguments):
        main([*map(str, arguments)])
        return self._capsys.readouterr().out

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def mistake(self, *arguments):
        with pytest.raises(SystemExit) as ended:
            main([*map(str, arguments)])
        out, error = self._capsys.readouterr()
        assert (ended.value.code, out, error.count("\n")) == (2, "", 1)
        return error

    def save(self, text, name="log.csv"):
        (self.folder / name).write_bytes(text.encode())
        return name

    def table(self, name="log.csv", **columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        return self.save("\n".join(",".join(map(str, row)) for row in rows), name)

    def held(self, name="skill"):
        """The skill's task, and the ticks and raw sensors of its newest run."""
        with SkillFile(self.folder / name) as skill:
            run = skill.runs()[-1]
            return skill.task, skill.ticks(run.id, 0, run.ticks), skill.sensors(run.id)

    def values(self, name="skill"):
        ticks = self.held(name)[1]
        return np.hstack([ticks["observation"], ticks["asked"]])


@pytest.fixture
def shell(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shell(tmp_path, capsys)
