"""Makes the skill files that later releases must still open, and what they must find in them.

    PYTHONPATH=tests python -m support.format_fixture

Run it only for a format that has not been released.
"""

import hashlib
import json
import lzma
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from pacenote.controller.advice.operators import Child, Operator
from pacenote.controller.link import messages as m
from pacenote.controller.policy.trainer import Trainer
from pacenote.controller.records import to_plain
from pacenote.controller.skill.database import FORMAT
from pacenote.controller.skill.file import Chunk, SkillFile
from pacenote.controller.skill.runs import Lesson, new_id
from pacenote.drivers.sim.plane import Plane
from support.field import Field, course
from support.rig import SESSION

FOLDER = Path(__file__).parents[1] / "field" / "formats"
TASK_FILE = "[inputs.speed]\n[inputs.turn]\n[actions.speed]\n[actions.turn]\n"


def described(skill):
    """All that a skill holds, as JSON would give it back."""
    digests = [
        hashlib.sha256(skill.ticks(x.id, 0, x.ticks).tobytes() + skill.sensors(x.id).tobytes())
        for x in skill.runs()
    ]
    held = {"contents": skill.contents(), "runs": [each.hexdigest() for each in digests]}
    return json.loads(json.dumps(held, default=to_plain))


def predictions(skill):
    ticks = np.concatenate([skill.ticks(run.id, 0, run.ticks) for run in skill.runs()])
    sights = ticks["observation"][np.isfinite(ticks["observation"]).all(axis=1)]
    return Trainer(skill).model.predict(sights[::12].astype(float))


def unpacked(archive, folder):
    path = folder / archive.stem
    path.write_bytes(lzma.decompress(archive.read_bytes()))
    return path


def _teach_every_kind(folder):
    (task := folder / "task.toml").write_text(TASK_FILE)
    with Field(folder / "part.skill", Plane(), task) as field:
        field.arm("teacher")
        field.hold((0.4, -0.3), 30)
        field.stop()
    with Field(folder / "skill", Plane(), task) as field:
        shown = field.arm("teacher", teacher="Ann")
        for tick in range(60):
            field.hold((0.3 + tick / 150, 0.4 * np.sin(tick / 10)), 1)
        field.stop()
        run = field.arm("policy")
        field.hold(None, 30)
        field.hold((0.5, 0.2), 15)
        field.pilot.resume(SESSION, field.echo)
        field.hold(None, 5)
        field.stop()
        gently = Operator("gently", (Child("speed-step", 0, 0.5),), {"on": ("+",)})
        field.desk.answer(m.Define(gently))
        field.advise(run, 5, 25, "gently", "on")
        field.desk.answer(m.Undo(field.advise(run, 0, 20, "turn", "-").id))
        field.advise(run, 10, 20, "credit", "-")
        field.desk.answer(m.Rate(run, 0.8))
        log = replace(field.skill.run(shown), id=new_id(), ticks=20)
        lesson = Lesson(new_id(), "import", log.id, 0, 20)
        field.skill.append([Chunk(log, field.ticks(shown)[40:].tobytes(), b"", lesson)])
        field.desk.answer(m.AddPrimitive("part"))


def _teach_a_route(folder):
    with Field(folder / "skill", Plane(), "route") as field:
        field.teach_route(course(3, (2, 90), 3))


def main():
    FOLDER.mkdir(exist_ok=True)
    for name, teach in ("every-kind", _teach_every_kind), ("route", _teach_a_route):
        with tempfile.TemporaryDirectory() as scratch:
            teach(Path(scratch))
            path, stem = Path(scratch, "skill"), FOLDER / f"{FORMAT}-{name}"
            path.with_name("skill-model").unlink(missing_ok=True)
            with SkillFile(path) as skill:
                expected = described(skill) | {"predictions": predictions(skill).tolist()}
            stem.with_suffix(".json").write_text(json.dumps(expected) + "\n")
            with path.open("rb") as plain, lzma.open(f"{stem}.skill.xz", "wb") as packed:
                shutil.copyfileobj(plain, packed)


if __name__ == "__main__":
    main()
