"""Answers the requests that move lessons between skills: primitives, pulls and pushes."""

import threading
from collections import Counter
from collections.abc import Callable

from ..link import messages as m
from ..skill.contents import Contents, Pages
from ..skill.file import SkillFile
from ..skill.parcel import Inbox
from ..skill.primitives import as_primitive, fitting_neighbours, neighbours, primitives, undoing
from ..tasks.declaration import under


class Exchange:
    def __init__(self, skill: SkillFile, merge: Callable[[Contents, Pages], object]) -> None:
        self._skill, self._merge = skill, merge
        self._inbox, self._receiving = Inbox(skill.path), threading.Lock()
        self._merged = ""  # the last parcel, since a lost reply makes the client ask again

    def answer(self, request: object) -> object:
        skill = self._skill
        match request:
            case m.ListPrimitives():
                return m.Primitives(self._primitives(), tuple(fitting_neighbours(skill)))
            case m.AddPrimitive(name):
                if not (path := neighbours(skill.path).get(name)):
                    raise ValueError(f"no skill named {name!r:.80} lies beside the robot's own")
                with SkillFile(path) as other, under(name):
                    self._merge(as_primitive(skill.contents(), other.contents(), name), other.pages)
            case m.UndoPrimitive(name, undone):
                self._merge(undoing(skill.contents(), name, undone), skill.pages)
            case m.GetContents():
                return skill.contents()
            case m.GetPage(run, start, stop):
                return skill.page(run, start, stop)
            case m.Upload(digest, size, offset, data):
                with self._receiving:
                    self._merged = ""
                    return m.Uploaded(self._inbox.add(digest, size, offset, data))
            case m.Merge(digest):
                self._unpack(digest)
            case _:
                raise ValueError(f"{type(request).__name__} is not a request")
        return m.Done()

    def _unpack(self, digest: str) -> None:
        with self._receiving:
            if not digest or digest != self._merged:
                with self._inbox.opened(digest) as (contents, pages):
                    self._merge(contents, pages)
                self._merged = digest

    def _primitives(self) -> tuple[m.Primitive, ...]:
        lessons = self._skill.lessons()
        standing = Counter(each.primitive for each in lessons if not each.undone)
        return tuple(m.Primitive(name, standing[name]) for name in primitives(lessons))
