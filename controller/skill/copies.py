"""Opening a skill with no robot, and making one from another's contents."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .contents import Contents
from .database import snapshot_path
from .file import Blueprint, SkillFile


def open_like(path: Path, contents: Contents) -> SkillFile:
    """Be the one writer of a skill. If it is missing, it gets that task and recipe."""
    declaration = contents.declaration
    blueprint = declaration and Blueprint(declaration, json.loads(contents.body))
    return SkillFile(path, (contents.task, contents.recipe), blueprint)


def open_existing(path: Path) -> SkillFile:
    """Be the one writer of a skill, whatever its task."""
    with SkillFile(path) as skill:
        contents = skill.contents()
    return open_like(path, contents)


@contextmanager
def drafted(path: Path, contents: Contents) -> Iterator[SkillFile]:
    """A new skill that appears at `path` only once it is whole. An unfinished one carries on."""
    with open_like(draft_path(path), contents) as skill:
        yield skill
    if path.exists():
        raise FileExistsError(f"{path} appeared meanwhile, and is unchanged")
    remove_skill(path)  # a deleted skill's log would be replayed into the new one
    skill.path.rename(path)
    discard_draft(path)


def draft_path(path: Path) -> Path:
    return Path(f"{path}-draft")


def discard_draft(path: Path) -> None:
    remove_skill(draft_path(path))


def remove_skill(path: Path) -> None:
    for ending in ("", "-wal", "-shm", "-journal", "-lock"):
        Path(f"{path}{ending}").unlink(missing_ok=True)
    snapshot_path(path).unlink(missing_ok=True)
