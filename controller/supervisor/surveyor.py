"""Keeps a route task's track equal to that of the oldest surviving lesson that made one."""

import numpy as np

from ..skill.contents import Route
from ..skill.file import SkillFile
from ..skill.runs import Lesson
from ..tasks.route import RouteTask
from ..tasks.survey import survey


class Surveyor:
    def __init__(self, skill: SkillFile, task: RouteTask) -> None:
        self._skill, self._task = skill, task
        self._routes = {route.lesson: route for route in skill.routes()}
        self._followed: Route | None = None
        self._examined: set[str] = set()

    def catch_up(self) -> bool:
        """Whether a demonstration has just become the route, which gives it observations."""
        lessons = [each for each in self._skill.lessons() if not each.undone]
        known = next((self._routes[each.id] for each in lessons if each.id in self._routes), None)
        route = known or next(filter(None, map(self._found, lessons)), None)
        if route is not self._followed:
            self._followed = route
            self._task.follow(route and self._task.track(np.array(route.points), route.closed))
        return route is not known

    def _found(self, lesson: Lesson) -> Route | None:
        if lesson.kind != "demonstration" or lesson.id in self._examined:
            return None
        ticks = self._skill.ticks(lesson.run, lesson.start, lesson.stop)
        poses = ticks["pose"].astype(np.float64)
        followed_another = np.isfinite(ticks["observation"]).any()
        if followed_another or not (path := survey(poses)):
            self._examined.add(lesson.id)
            return None
        route = Route(lesson.id, tuple(map(tuple, path.points.tolist())), path.closed)
        track = self._task.track(path.points, path.closed)
        sensors = self._skill.sensors(lesson.run)[lesson.start : lesson.stop].astype(np.float64)
        speeds = ticks["asked"][:, 0].astype(np.float64)
        self._skill.put_route(route, self._task.hindsight(track, poses, sensors, speeds))
        self._routes[lesson.id] = route
        return route
