"""Changing a skill with no robot."""

from dataclasses import replace

from ...controller.skill.file import SkillFile
from ...controller.skill.runs import Lesson


def set_undone(skill: SkillFile, id: str | None, undone: bool) -> Lesson:
    """With no id, undo the newest lesson that stands, or restore the one after it."""
    lessons = skill.lessons()
    if id is None:
        standing = [place for place, each in enumerate(lessons) if not each.undone]
        after = standing[-1] + 1 if standing else 0
        found = lessons[:after][-1:] if undone else lessons[after:][:1]
        found = found or [each for each in lessons if each.undone != undone][-1:]
        if not found:
            raise ValueError(f"{skill.path} has no lesson to {'undo' if undone else 'redo'}")
    else:
        found = [each for each in lessons if each.id == id]
        if not found:
            raise ValueError(f"there is no lesson {id[:64]!r}; `pacenote inspect --all` lists them")
    lesson = replace(found[0], undone=undone)
    skill.put_lesson(lesson)
    return lesson
