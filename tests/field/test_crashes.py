"""A process that teaches is killed, or its power is cut, at a random moment. Over and over."""

import multiprocessing
import os
import random
import shutil
import signal
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pacenote.controller.link import messages as m
from pacenote.controller.policy import trainer
from pacenote.controller.skill.runs import new_id
from pacenote.fastcore.storage import read_model, write_model
from support.namespace import MOUNTS, namespace, run_or_skip
from support.real_time import beside
from support.rig import Rig
from support.sizes import sizes

CRASHES_A_SKILL = 10  # then a fresh one, so that each costs about the same
DEMONSTRATE = "demonstrate"


class State(NamedTuple):
    lessons: tuple
    learner: str
    predictions: bytes


def state(rig):
    lessons, model = rig.lessons(), rig.desk.model()
    predictions = rig.predictions(rig.skill.runs()[1].id).tobytes()
    return State(lessons, model.recipe.learner, predictions)


def teach_for_ever(path, seed, pipe):
    """Tells what it is about to do, and how things stand once that is acknowledged."""
    trainer.SNAPSHOT_AFTER = 0.0
    chance = random.Random(seed)
    rig = Rig(path, lockstep=False)
    while True:
        pipe.send(now := state(rig))
        run, lesson = rig.skill.runs()[1].id, chance.choice(now.lessons[1:])
        operator, sign = chance.choice(["speed", "turn", "credit"]), chance.choice("+-")
        advice = m.Advise(new_id(), run, chance.randrange(30), 60, operator, sign)
        undo = m.Undo(lesson.id, not lesson.undone)
        switch = m.SetLearner(chance.choice(["average", "local-linear"]))
        pipe.send(step := chance.choice([advice, advice, advice, undo, undo, switch, DEMONSTRATE]))
        rig.demonstrate(ticks=40) if step == DEMONSTRATE else rig.desk.answer(step)


def crash(path, chance):
    """What the process told before it died."""
    ours, theirs = multiprocessing.Pipe()
    with closing(ours):
        with closing(theirs), beside(teach_for_ever, path, chance.random(), theirs) as process:
            theirs.close()
            told = [ours.recv() for _ in range(chance.choice([0, 2, 4, 6, 8]))]
            time.sleep(chance.uniform(0, chance.choice([0.003, 0.03])))
        assert process.exitcode == -signal.SIGKILL
        with suppress(EOFError, OSError):
            while True:
                told.append(ours.recv())
    return told


def reopened(path, scratch):
    """From a copy, so that the next process has to recover by itself."""
    shutil.rmtree(scratch, ignore_errors=True)
    copy = shutil.copytree(path.parent, scratch) / path.name
    with Rig(copy) as rig:
        found = state(rig)
        for run in rig.skill.runs():
            assert len(rig.skill.sensors(run.id)) == run.ticks and run.outcome
    copy.with_name(f"{copy.name}-model").unlink(missing_ok=True)
    with Rig(copy) as rig:
        assert state(rig) == found, "the snapshot differs from the lessons"
    return found


def check(acknowledged, step, found):
    """The step under way happened wholly or not at all, and nothing else changed."""
    if found[:2] == acknowledged[:2]:
        assert found.predictions == acknowledged.predictions
        return
    lessons, learner, _ = acknowledged
    match step:
        case m.SetLearner():
            learner = step.learner
        case m.Undo(id, undone):
            lessons = tuple(replace(x, undone=undone) if x.id == id else x for x in lessons)
        case m.Advise():
            lessons += (replace(found.lessons[-1], id=step.id, stop=step.stop),)
        case "demonstrate":
            lessons += (replace(found.lessons[-1], kind="demonstration"),)
    assert found[:2] == (lessons, learner)


def crash_repeatedly(count, taught, folder, scratch, reboot):
    chance, during, path = random.Random(count), Counter(), folder / "s"
    for number in range(count):
        if number % CRASHES_A_SKILL == 0:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            shutil.copy(taught, path)
            reboot(synced=True)
            found = reopened(path, scratch)
        told = crash(path, chance)
        reboot(synced=False)
        assert not told or told[0] == found
        states = [found, *(each for each in told if isinstance(each, State))]
        step = told[-1] if told and told[-1] is not states[-1] else None
        check(states[-1], step, found := reopened(path, scratch))
        parts = list(folder.glob(".*.part"))
        assert len(parts) <= 1
        during[step if isinstance(step, str) else type(step).__name__ if told else "opening"] += 1
        during["with a snapshot half written"] += len(parts)
        during["acknowledged steps"] += max(len(states) - 2, 0)
    return dict(during)


@sizes("kills", 10, 1000)
def test_kills_lose_nothing_that_was_acknowledged(taught_once, tmp_path, kills, report):
    folders = tmp_path / "robot", tmp_path / "copy"
    report(crash_repeatedly(kills, taught_once, *folders, lambda synced: None))


@sizes("cuts", 3, 200)
def test_power_cuts_lose_nothing_that_was_acknowledged(taught_once, tmp_path, cuts, report):
    """The disk is an ext4 image. A copy of it lacks all that the kernel had not yet written out."""
    image, cut, disk = tmp_path / "image", tmp_path / "cut", tmp_path / "disk"

    def mount():
        run_or_skip("mount", "-o", "loop,commit=600", image, disk)

    def reboot(synced):
        (disk / "unsynced").write_text(canary := new_id())
        if not synced:
            shutil.copy(image, cut)
        run_or_skip("umount", disk)
        if not synced:
            cut.replace(image)
        mount()
        assert ((disk / "unsynced").read_text() == canary) == synced

    disk.mkdir()
    with namespace(MOUNTS) as inside:
        run_or_skip("mkfs.ext4", "-q", image, "12M")
        inside(mount)
        folders = disk / "robot", tmp_path / "copy"
        report(inside(crash_repeatedly, cuts, taught_once, *folders, reboot))


def test_killed_saves_leave_one_part_file_and_the_next_save_none(tmp_path):
    def die_while_saving(name):
        os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
        write_model(tmp_path / name, "new", {}, {})

    write_model(tmp_path / "model", "old", {}, {"x": np.ones(3)})
    for name in "other", "model", "model", "model":
        with beside(die_while_saving, name) as process:
            process.join()
    assert len(list(tmp_path.glob(".*.part"))) == 2
    assert read_model(tmp_path / "model")[0] == "old"
    write_model(tmp_path / "model", "new", {}, {})
    assert len(list(tmp_path.glob(".*.part"))) == 1
