"""One seed of one way to teach the racetrack."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...controller.policy.model import Model
from ...controller.skill.runs import LAP
from ...drivers.sim.racetrack import STANDARD, Variant
from ..evaluation import drive_lap
from ..scripted.coaching import demonstrate_primitives, give_advice, watch_one_run
from ..scripted.critic import Critic, Seen
from ..scripted.demonstrator import primitives
from ..scripted.paddock import Paddock
from ..scripted.redriving import demonstrate_again, supervise_one_run, worst_stretch
from .circuits import Circuits, scores
from .datasets import Dataset, dataset, effort
from .forewarning import seen_in, tally
from .literal import LiteralPaddock
from .sped_up import sped_up
from .trials import Row

ADVICE, WRONG_SIGNS = "advice", "advice, a fifth of the signs wrong"
MORE, TAKEOVERS, BOLD = "more demonstrations", "takeovers", "bold demonstrator"
REPLAY, TUNED_REPLAY = "replay at 2.5 times", "replay, tuned"
LITERAL_ADVICE, LITERAL_MORE = "literal, advice", "literal, more demonstrations"
LITERAL = LITERAL_ADVICE, LITERAL_MORE

SHARE_WRONG = {ADVICE: 0.05, WRONG_SIGNS: 0.2, LITERAL_ADVICE: 0.05}
BOLDLY = {"speed": 4.0, "sideways": 2.5}
REPLAY_FACTOR, FACTORS = 2.5, (3.0, 2.5, 2.0, 1.75, 1.5)
# These start from another's first demonstrations, and so from its score.
STARTS_AS = {WRONG_SIGNS: ADVICE, MORE: ADVICE, TAKEOVERS: ADVICE, LITERAL_MORE: LITERAL_ADVICE}
PAIRS = {"the paper's method": LITERAL, "our learner": (ADVICE, MORE)}
COMPARED = *LITERAL, ADVICE, MORE  # in the paper's figures


@dataclass
class Trial:
    """What one method found, with one seed."""

    seed: int
    method: str
    variant: Variant
    scored: list[Row] = field(default_factory=list)  # at each checkpoint
    practice: list[Row] = field(default_factory=list)  # after each run
    warnings: dict[str, Counter[str]] = field(default_factory=dict)  # by method
    data: Dataset | None = None


def trial(
    seed: int, method: str, variant: Variant, circuits: Circuits, checkpoints: tuple[int, ...]
) -> Trial:
    found, track = Trial(seed, method, variant), circuits.practice
    rng = np.random.default_rng([seed, 1])  # apart from the simulator's noise
    with (LiteralPaddock if method in LITERAL else Paddock)(track, variant, seed) as paddock:
        if method == BOLD:
            for primitive in primitives():
                demonstrate_again(paddock.teacher, primitive, 0.0, rng, **BOLDLY)
        else:
            demonstrate_primitives(paddock.teacher, rng)
        first = effort(paddock.skill)["lessons"]
        for runs in range(max(checkpoints) + 1):
            labels = {"seed": seed, "variant": variant.name, "method": method, "runs": runs}
            if runs:
                seen, laps = _teach_one_run(paddock, method, rng)
                if method != TAKEOVERS:  # in which the policy does not drive alone
                    found.warnings.setdefault(method, Counter()).update(tally(track, seen))
                drove = {"completed": laps, "outcome": seen.outcome}
                found.practice.append(labels | drove | effort(paddock.skill, first))
            if runs in checkpoints:
                for row in _examine(paddock, found, circuits, runs):
                    found.scored.append(labels | row | effort(paddock.skill, first))
        if method in COMPARED and variant == STANDARD:
            found.data = dataset(paddock.skill, first, paddock.model().metric.scales)
    return found


def _teach_one_run(paddock: Paddock, method: str, rng: np.random.Generator) -> tuple[Seen, float]:
    """What the teacher saw, and the share of the lap that the robot drove."""
    teacher, track = paddock.teacher, paddock.track
    run, seen = (supervise_one_run if method == TAKEOVERS else watch_one_run)(teacher, track, rng)
    if method in SHARE_WRONG:
        give_advice(teacher, run, seen, Critic(track, paddock.variant, rng, SHARE_WRONG[method]))
    elif method != TAKEOVERS:
        manner = BOLDLY if method == BOLD else {}
        demonstrate_again(teacher, track, worst_stretch(track, seen), rng, **manner)
    return seen, 1.0 if run.outcome == LAP else min(run.info.distance / track.length, 1.0)


def _examine(paddock: Paddock, found: Trial, circuits: Circuits, runs: int) -> Iterator[Row]:
    def score(method: str, model: Model) -> Row:
        laps = circuits.laps(model, found.variant, found.seed, paddock.task_for)
        for track, lap in zip(circuits.unseen(found.seed).values(), laps, strict=True):
            found.warnings.setdefault(method, Counter()).update(tally(track, seen_in(lap)))
        return {"method": method, **scores(laps), "points": len(model)}

    if runs or found.method not in STARTS_AS:
        yield score(found.method, paddock.model())
    if found.method == MORE:
        yield (fixed := score(REPLAY, sped_up(paddock.skill, REPLAY_FACTOR)))
        factor, model = _best_replay(paddock, found.seed)
        tuned = fixed if factor == REPLAY_FACTOR else score(TUNED_REPLAY, model)
        yield tuned | {"method": TUNED_REPLAY, "factor": factor}


def _best_replay(paddock: Paddock, seed: int) -> tuple[float, Model]:
    """The highest factor that gets round the practice circuit."""
    for factor in FACTORS:
        model = sped_up(paddock.skill, factor)
        if drive_lap(model, "", paddock.track, paddock.variant, seed).outcome == LAP:
            return factor, model
    return 1.0, paddock.model()
