"""Every message of the link, for both ends. docs/link.md describes the bytes."""

from dataclasses import dataclass
from typing import Any, TypeVar

import msgpack

from ..advice.operators import Operator
from ..policy.recipe import LEARNERS, Learner
from ..records import from_plain, to_plain
from ..skill.contents import Contents, Page
from ..skill.parcel import YIELDING
from ..skill.runs import Driving, Lesson, RunInfo, Who
from ..tasks.spec import TaskSpec

DEFAULT_PORT = 7460
TICKS_PER_PAGE = 8192
UPLOAD_BYTES = 128 * 1024
MAX_NAME = 64  # of a teacher, or of a lesson's id

T = TypeVar("T")
_KINDS: dict[str, type] = {}


def _on_link(kind: type[T]) -> type[T]:
    _KINDS[kind.__name__] = kind
    return kind


def encode(message: object) -> bytes:
    packer = msgpack.Packer(default=to_plain)
    return packer.pack([type(message).__name__, message])


def decode(payload: bytes) -> Any:
    """The message in an authenticated payload, or ValueError."""
    try:
        plain = msgpack.unpackb(payload, **YIELDING)
    except ValueError as error:
        raise ValueError("the message is not valid msgpack") from error
    match plain:
        case [str(name), fields] if name in _KINDS:
            return from_plain(_KINDS[name], fields)
    raise ValueError("unknown message; it must be [name, fields]")


# Over UDP


@_on_link
@dataclass(frozen=True)
class Pulse:
    """The teacher's heartbeat and sticks. `tick` and `stops` echo the newest telemetry."""

    tick: int
    stops: int
    action: tuple[float, ...] | None = None  # None: hands off
    teach: bool = True
    advance: int = 0  # in lockstep, run until this many ticks after `tick`


@_on_link
@dataclass(frozen=True)
class Stop:
    """Sent over both transports; copies with one `serial` are obeyed once."""

    serial: int
    emergency: bool = False


@_on_link
@dataclass(frozen=True)
class Telemetry:
    tick: int
    stops: int
    driver: Who
    owner: str | None  # the session that armed it; None if disarmed or running on its own
    cause: str  # why it last stopped
    emergency: bool
    fault: str | None  # what keeps anyone from driving just now
    storage: str | None  # why nothing is being saved
    run: str | None  # the current or latest run
    run_ticks: int
    teaching: bool
    moving: bool
    pose: tuple[float, ...] | None
    asked: tuple[float, ...]
    applied: tuple[float, ...]
    support: float | None  # as in a recorded tick; None with an empty model
    kappa: float | None
    scan: bytes  # what the robot sees: little-endian float16 pairs of x, y in its own frame
    battery: float | None
    missed: int  # ticks skipped since it started
    late: float  # the worst lateness of a tick in about the last 3 s, in seconds
    points: int
    capacity: int
    revision: int  # goes up whenever runs, lessons or operators change
    blocker: str | None = None  # what keeps the policy from driving just now
    lacks: tuple[str, ...] = ()  # the task's marks that are not set, and "fix" before the first
    distance_left: float | None = None  # m before the policy needs a new mark or fix
    scenery: int = 0  # changes whenever the route or a mark does
    primitive: int = 0  # as in a recorded tick
    relearning: float | None = None  # the share done, after an older lesson or the learner changed


# Over TCP: each request draws one reply, or a Refusal


@_on_link
@dataclass(frozen=True)
class Refusal:
    reason: str


@_on_link
@dataclass(frozen=True)
class Done:
    pass


@_on_link
@dataclass(frozen=True)
class Describe:
    pass


@_on_link
@dataclass(frozen=True)
class Description:
    robot: str
    simulated: bool
    lockstep: bool
    task: TaskSpec
    learner: str
    operators: tuple[Operator, ...]
    low: tuple[float, ...]  # each action's limits, speed cap included
    high: tuple[float, ...]
    marks: tuple[str, ...] = ()  # those that the task takes: "start", "goal"
    autonomous: bool = False  # it may be armed on board, with no teacher
    learners: tuple[str, ...] = LEARNERS
    offline: bool = False  # only a copy of a skill: there is no robot, and nothing can drive


@_on_link
@dataclass(frozen=True)
class Arm:
    """Begin a run, which ends by itself after `seconds` or `laps`. Reply: RunInfo."""

    tick: int
    stops: int
    driver: Driving
    seconds: float | None = None
    laps: float | None = None
    teacher: str = ""  # whose lessons the run's will be
    on_trial: str = ""  # a source that drives this run wherever it can; `PrepareTrial` comes first


@_on_link
@dataclass(frozen=True)
class ArmAlone:
    """Begin a run with no teacher. `ticket` can be read only on the robot. Reply: RunInfo."""

    tick: int
    stops: int
    ticket: str
    seconds: float | None = None  # with neither limit, the robot's own settings give them
    laps: float | None = None


@_on_link
@dataclass(frozen=True)
class MarkStart:
    """The robot stands on the start mark. Poses are in that frame from now on."""

    tick: int
    stops: int


@_on_link
@dataclass(frozen=True)
class SetGoal:
    """x, y and heading, in the frame of telemetry's pose or, if `relative`, in the robot's."""

    tick: int
    stops: int
    pose: tuple[float, ...]
    relative: bool = False


@_on_link
@dataclass(frozen=True)
class Resume:
    """Hand a run to the policy."""

    tick: int
    stops: int


@_on_link
@dataclass(frozen=True)
class Release:
    """Unlatch the emergency stop. The robot stays disarmed."""

    tick: int
    stops: int


@_on_link
@dataclass(frozen=True)
class Place:
    """Stand a simulated robot on its own track, or on a centreline given as x, y rows."""

    along: float = 0.0
    track: tuple[tuple[float, ...], ...] | None = None
    closed: bool = True


@_on_link
@dataclass(frozen=True)
class GetScenery:
    pass


@_on_link
@dataclass(frozen=True)
class Scenery:
    lines: dict[str, bytes]  # little-endian float32 pairs of x, y


@_on_link
@dataclass(frozen=True)
class ListRuns:
    pass


@_on_link
@dataclass(frozen=True)
class Runs:
    runs: tuple[RunInfo, ...]


@_on_link
@dataclass(frozen=True)
class GetTicks:
    """Up to TICKS_PER_PAGE ticks of a run, from `start`."""

    run: str
    start: int = 0


@_on_link
@dataclass(frozen=True)
class TickPage:
    run: RunInfo
    ticks: bytes  # as `tick_layout` says


@_on_link
@dataclass(frozen=True)
class ListLessons:
    pass


@_on_link
@dataclass(frozen=True)
class Lessons:
    lessons: tuple[Lesson, ...]


@_on_link
@dataclass(frozen=True)
class Advise:
    """Reply: the Lesson, once it is on disk and in the model. Resending an `id` is harmless."""

    id: str
    run: str
    start: int
    stop: int
    operator: str
    parameter: str
    teacher: str = ""


@_on_link
@dataclass(frozen=True)
class Preview:
    """What advice would ask for, storing nothing. `draft` is an operator not yet saved."""

    run: str
    start: int
    stop: int
    operator: str
    parameter: str
    draft: Operator | None = None


@_on_link
@dataclass(frozen=True)
class Actions:
    values: bytes  # little-endian float32, a row per tick


@_on_link
@dataclass(frozen=True)
class Undo:
    """Reply: the Lesson. With `undone` false, this is redo."""

    lesson: str
    undone: bool = True


@_on_link
@dataclass(frozen=True)
class Define:
    operator: Operator


@_on_link
@dataclass(frozen=True)
class Explain:
    """Which lessons decide the present model's action at one recorded tick."""

    run: str
    tick: int


@_on_link
@dataclass(frozen=True)
class Explanation:
    shares: dict[str, float]  # by lesson id, largest first; they sum to 1


@_on_link
@dataclass(frozen=True)
class SetLearner:
    """Derive the model anew from the lessons, with another learner."""

    learner: Learner


@_on_link
@dataclass(frozen=True)
class Rate:
    """Say how a run went, from 0 to 1; None is the task's measure. Reply: the Lesson.

    A run has one rating, so another replaces it.
    """

    run: str
    reward: float | None = None


@_on_link
@dataclass(frozen=True)
class PrepareTrial:
    source: str


@_on_link
@dataclass(frozen=True)
class ListSources:
    pass


@dataclass(frozen=True)
class Source:
    name: str
    lessons: int
    driven: float  # how many rated runs' worth it has driven
    weight: float


@_on_link
@dataclass(frozen=True)
class Sources:
    sources: tuple[Source, ...]


@_on_link
@dataclass(frozen=True)
class ListPrimitives:
    pass


@dataclass(frozen=True)
class Primitive:
    name: str
    lessons: int  # in force; 0 if it is undone


@_on_link
@dataclass(frozen=True)
class Primitives:
    primitives: tuple[Primitive, ...]  # a tick's `primitive` counts these from 1
    available: tuple[str, ...]  # the skills beside the robot's own that could be added


@_on_link
@dataclass(frozen=True)
class AddPrimitive:
    """Copy in NAME.skill, from the folder of the robot's skill. Again: bring it up to date."""

    name: str


@_on_link
@dataclass(frozen=True)
class UndoPrimitive:
    name: str
    undone: bool = True


@_on_link
@dataclass(frozen=True)
class GetContents:
    pass


@_on_link
@dataclass(frozen=True)
class GetPage:
    """Reply: a Page with the first of ticks `start` to `stop - 1`, and their raw sensors."""

    run: str
    start: int
    stop: int


@_on_link
@dataclass(frozen=True)
class Upload:
    """Part of a parcel of `size` bytes. It is kept only if `offset` is where the last one ended."""

    digest: str
    size: int
    offset: int = 0
    data: bytes = b""


@_on_link
@dataclass(frozen=True)
class Uploaded:
    held: int  # bytes of that parcel


@_on_link
@dataclass(frozen=True)
class Merge:
    """Take in the uploaded parcel: all that is new in it, or nothing."""

    digest: str


_on_link(Contents)
_on_link(Page)
_on_link(RunInfo)
_on_link(Lesson)
