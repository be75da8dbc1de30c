"""Skills as parts of another (Argall et al.'s feedback for policy scaffolding)."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .contents import Contents, check_alike, key_of
from .file import SkillFile
from .runs import Lesson
from .soundness import check_primitive_count

MAX_NEIGHBOURS = 200  # files that are opened to see whether they fit


def primitives(lessons: Iterable[Lesson]) -> list[str]:
    """Their names, in the order that numbers them. Undoing one renumbers nothing."""
    return list(dict.fromkeys(lesson.primitive for lesson in lessons if lesson.primitive))


def as_primitive(mine: Contents, theirs: Contents, name: str) -> Contents:
    """What to merge so that the primitive `name` becomes just what `theirs` now is."""
    check_alike(mine, theirs)
    check_primitive_count({name, *primitives(mine.lessons)})
    standing = [each for each in theirs.lessons if not each.undone and each.kind != "rating"]
    if not standing:
        raise ValueError("it has no lessons")
    if parts := primitives(standing):
        raise ValueError(f"it is composed itself; add its parts instead: {', '.join(parts)}")
    # Two skills may have grown from one copy, so an id alone would not keep their lessons apart.
    lessons = {x.id: replace(x, id=f"{name}/{x.id}", primitive=name) for x in standing}
    routes = [replace(x, lesson=lessons[x.lesson].id) for x in theirs.routes if x.lesson in lessons]
    known = {each.id: each for each in mine.lessons if each.primitive == name}
    wanted = {id: replace(each, undone=True) for id, each in known.items()}
    wanted |= {each.id: each for each in lessons.values()}
    changed = [each for each in known.values() if each != wanted[each.id]]
    count = 1 + max(map(mine.count, known.values()), default=0)
    return replace(
        theirs,
        lessons=tuple(wanted.values()),
        routes=tuple(routes),
        changes={key_of(each): count for each in changed},
    ).without_unused_runs()


def undoing(mine: Contents, name: str, undone: bool) -> Contents:
    """What to merge to undo a whole primitive, or to restore what was last undone of it."""
    lessons = [each for each in mine.lessons if name and each.primitive == name]
    if not lessons:
        raise ValueError(f"there is no primitive {name!r:.80}")
    latest = max(map(mine.count, lessons))
    if not undone:
        is_undone = all(each.undone for each in lessons)
        lessons = [each for each in lessons if is_undone and mine.count(each) == latest]
    changed = tuple(replace(each, undone=undone) for each in lessons if each.undone != undone)
    return replace(
        mine.emptied(), lessons=changed, changes={key_of(x): latest + 1 for x in changed}
    )


def neighbours(skill: Path) -> dict[str, Path]:
    """The other skill files in its folder, by name."""
    found = sorted(path for path in skill.parent.glob("*.skill") if path.is_file())
    return {path.stem: path for path in found if not path.samefile(skill)}


def fitting_neighbours(skill: SkillFile) -> list[str]:
    names, mine = [], skill.contents()
    for name, path in list(neighbours(skill.path).items())[:MAX_NEIGHBOURS]:
        with suppress(OSError, ValueError), SkillFile(path) as other:
            as_primitive(mine, other.contents(), name)
            names.append(name)
    return names
