"""Where a bag's laser sits on its robot, by the bag's transforms."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...drivers.interface import Vector

BASE_FRAMES = ("base_link", "base_footprint")  # REP 105 and REP 120


def find_mount(transforms: Iterable[Any], laser: str, base: str) -> Vector | None:
    """The laser's frame in the base's, as a 4 by 4 matrix. It reads only until it knows."""
    laser, bases = laser.lstrip("/"), [base.lstrip("/")] if base else BASE_FRAMES
    if laser in bases:
        return np.eye(4)
    links: dict[str, tuple[str, Vector]] = {}
    for each in transforms:
        if (child := each.child_frame_id.lstrip("/")) not in links:
            links[child] = each.header.frame_id.lstrip("/"), _matrix(each.transform)
            from_laser = _ancestors(links, laser)
            for frame in bases:
                for shared, matrix in _ancestors(links, frame).items():
                    if shared in from_laser:
                        return np.linalg.inv(matrix) @ from_laser[shared]
    return None


def _ancestors(links: dict[str, tuple[str, Vector]], frame: str) -> dict[str, Vector]:
    """A frame's pose in itself and in each frame above it."""
    poses = {frame: np.eye(4)}
    while frame in links and links[frame][0] not in poses:
        parent, matrix = links[frame]
        poses[parent], frame = matrix @ poses[frame], parent
    return poses


def _matrix(transform: Any) -> Vector:
    q, shift = transform.rotation, transform.translation
    cross = np.array([[0, -q.z, q.y], [q.z, 0, -q.x], [-q.y, q.x, 0]])
    size = q.x**2 + q.y**2 + q.z**2 + q.w**2 or 1.0
    matrix = np.eye(4)
    matrix[:3, :3] += 2 / size * (q.w * cross + cross @ cross)
    matrix[:3, 3] = shift.x, shift.y, shift.z
    return matrix
