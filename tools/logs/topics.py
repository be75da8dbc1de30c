"""Which topics of a bag hold the commands, the odometry and the laser."""

from collections.abc import Sequence

from rosbags.interfaces import Connection

from .choice import listing

COMMANDS, ODOMETRY, LASER = "commands", "odometry", "laser"

_TYPES = {
    "geometry_msgs/msg/Twist": COMMANDS,
    "geometry_msgs/msg/TwistStamped": COMMANDS,
    "nav_msgs/msg/Odometry": ODOMETRY,
    "sensor_msgs/msg/LaserScan": LASER,
}
_USUAL = {COMMANDS: "cmd_vel", ODOMETRY: "odom", LASER: "scan"}
_OPTIONS = {COMMANDS: "--act", ODOMETRY: "--observe", LASER: "--observe"}


def choose_topics(
    connections: Sequence[Connection], observe: str | None, act: str | None
) -> dict[str, str]:
    """The topic for each role that the bag can fill: the one given, the only one, or the usual."""
    roles = {c.topic: _TYPES[c.msgtype] for c in connections if c.msgtype in _TYPES and c.msgcount}
    chosen: dict[str, str] = {}
    for option, names in (("--observe", observe), ("--act", act)):
        offered = [topic for topic, role in roles.items() if _OPTIONS[role] == option]
        for name in [] if names is None else names.split(","):
            found = [topic for topic in offered if topic.lstrip("/") == name.strip().lstrip("/")]
            if not found:
                raise ValueError(
                    f"{option} takes {listing(offered, 20) or 'no topic'} here, not {name[:60]!r}"
                )
            if chosen.setdefault(roles[found[0]], found[0]) != found[0]:
                raise ValueError(f"{option} takes one topic for the {roles[found[0]]}")
    for role, usual in _USUAL.items():
        topics = [topic for topic in roles if roles[topic] == role]
        if topics and role not in chosen:
            likely = [topic for topic in topics if topic.lstrip("/") == usual]
            likely = likely or [topic for topic in topics if topic.endswith(f"/{usual}")] or topics
            if len(likely) > 1:
                raise ValueError(
                    f"the {role} could be {' or '.join(likely)}; choose with {_OPTIONS[role]}"
                )
            chosen[role] = likely[0]
    topics = listing(sorted({each.topic for each in connections if each.msgcount}), 20)
    if COMMANDS not in chosen:
        raise ValueError(
            f"it has no Twist or TwistStamped to learn from; it has {topics or 'none'}"
        )
    if len(chosen) == 1:
        raise ValueError(f"it has no LaserScan or Odometry to observe; it has {topics}")
    return chosen
