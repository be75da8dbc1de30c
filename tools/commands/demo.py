"""A scripted person demonstrates, then coaches a simulated robot over the real link."""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import numpy as np

from ...controller.skill.runs import Lesson
from ...drivers.sim.circuits import default_track, generate
from ...drivers.sim.racetrack import HARD, STANDARD
from ...drivers.sim.track_file import read_track
from ..evaluation import drive_lap, in_words, load_model, summarise
from ..local_robot import LocalRobot
from ..run import Run
from ..scripted.coaching import coach_one_run, demonstrate_primitives
from ..scripted.critic import Critic
from ..teacher import Teacher
from .options import add_json, add_simulator, whole_number

UNSEEN_CIRCUITS = (101, 102, 103)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--track", metavar="CSV", type=Path, help="a centreline; default: a generated circuit")
    add("--runs", metavar="N", type=whole_number, default=20, help="practice runs; default 20")
    add_simulator(parser)
    add("--skill", metavar="SKILL", type=Path, help="keep what is learned in this new file")
    add("--learner", help="as for `pacenote robot`")
    add("--picture", metavar="PNG", type=Path, help="default: pacenote-demo.png, without --json")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.skill and args.skill.exists() and args.skill.stat().st_size:
        raise ValueError(f"{args.skill} already exists; the demo teaches a new skill")
    track = read_track(args.track) if args.track else default_track()
    name, variant = args.track.stem if args.track else "default", HARD if args.hard else STANDARD
    picture = args.picture
    if not picture and not args.json and find_spec("matplotlib"):
        picture = Path("pacenote-demo.png")
    if args.picture:
        __import__("matplotlib")  # say now, not after the demo, that the extra is missing
    say: Callable[[str], None] = (lambda _: None) if args.json else lambda s: print(s, flush=True)
    driver = f"sim:racetrack?seed={args.seed}&hard={args.hard:d}"
    driver += f"&track={quote(str(args.track.absolute()))}" if args.track else ""
    options = (f"--learner={args.learner}",) if args.learner else ()
    rng = np.random.default_rng([args.seed, 1])  # apart from the simulator's noise

    with tempfile.TemporaryDirectory() as folder:
        skill = args.skill or Path(folder, "demo.skill")
        with (
            LocalRobot(skill, driver, lockstep=True, options=options) as robot,
            Teacher(robot.address, robot.key) as teacher,
        ):
            shown = demonstrate_primitives(teacher, rng)
            frames = sum(map(len, shown))
            say(
                f"A scripted teacher showed a simulated robot {len(shown)} moves ({frames} frames)."
            )
            before = drive_lap(load_model(skill), name, track, variant, args.seed)
            critic = Critic(track, variant, rng)
            for number in range(1, args.runs + 1):
                say(_run_line(number, *coach_one_run(teacher, track, critic, rng)))
        model = load_model(skill)

    after = drive_lap(model, name, track, variant, args.seed)
    unseen = [
        drive_lap(model, f"generated-{each}", generate(each), variant, args.seed)
        for each in UNSEEN_CIRCUITS
    ]
    result = {
        "before": summarise([before]),
        "after": summarise([after]),
        "unseen": summarise(unseen),
    }
    say(f"\nbefore  {in_words(result['before'])}\nafter   {in_words(result['after'])}")
    say(f"unseen  {in_words(result['unseen'])} ({len(unseen)} circuits never practised)")
    if picture:
        from ..pictures import draw_laps

        draw_laps(picture, track, variant, {"before coaching": before, "after coaching": after})
        say(f"Both paths are drawn in {picture}.")
    if args.json:
        print(json.dumps(result | {"runs": args.runs, "points": len(model)}))


def _run_line(number: int, run: Run, lessons: list[Lesson]) -> str:
    said = Counter(f"{lesson.operator} {lesson.parameter}" for lesson in lessons)
    advice = ", ".join(words if n == 1 else f"{words} (x{n})" for words, n in said.items())
    speed = run.info.distance / max(run.info.seconds, 1e-9)
    return (
        f"run {number:2}  {run.outcome:14} {run.info.distance:4.0f} m at {speed:.2f} m/s  "
        f"{advice or 'no advice'}"
    )
