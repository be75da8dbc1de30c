"""Any learner, on data in raw units, with its settings taken from that data."""

import itertools
import math
from dataclasses import asdict
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ._core import LWPR, SOGP, LocalLinear, WeightedAverage, rebuild
from .likelihood import Floats
from .scales import Scales, as_numbers, as_samples, fit_scales
from .storage import read_model, write_model

# What the likelihood does not settle is chosen from these, by error on rows held out.
CHOICES: dict[Any, dict[str, tuple[float, ...]]] = {
    SOGP: {},
    LWPR: {"init_d": (2.0, 0.5, 8.0, 32.0)},
    WeightedAverage: {"neighbors": (20, 5, 80, 320)},
    LocalLinear: {"neighbors": (40, 10, 160, 640), "ridge": (0.1, 0.001, 0.01, 1.0)},
}
TRIAL_ROWS = 4000
TRIAL_QUERIES = 300
LEAST_TRIAL_ROWS = 8


class SelfScaled:
    """Takes and gives raw units; `learner` sees each value less its centre, over its scale."""

    def __init__(self, learner: Any, scales: Scales) -> None:
        if (learner.inputs, learner.outputs) != (
            scales.length_scale.size,
            scales.output_scale.size,
        ):
            raise ValueError("the scales are for another number of inputs or outputs")
        self.learner, self.scales = learner, scales

    @classmethod
    def fit(cls, kind: type, x: ArrayLike, y: ArrayLike, **settings: Any) -> Self:
        """Sets scales and settings from these rows, for good, and then learns each row once.

        `settings` go to the learner, and are left as given.
        """
        if kind not in CHOICES:
            names = ", ".join(each.__name__ for each in CHOICES)
            raise ValueError(f"the learner must be one of the classes {names}, not {kind!r}")
        x, y = as_samples(x, y)
        scales = fit_scales(x, y)

        def build(choice: dict[str, Any]) -> Self:
            return cls(kind(x.shape[1], y.shape[1], **choice | settings), scales)

        options = {"noise": (scales.noise,)} if kind is SOGP else CHOICES[kind]
        options = {name: values for name, values in options.items() if name not in settings}
        choices = [
            dict(zip(options, each, strict=True)) for each in itertools.product(*options.values())
        ]
        best = choices[0]
        if len(choices) > 1 and len(x) >= LEAST_TRIAL_ROWS:
            best = min(choices, key=lambda choice: _held_out_error(build(choice), x, y))
        model = build(best)
        model.learn(x, y)
        return model

    def learn(self, x: ArrayLike, y: ArrayLike, weight: ArrayLike = 1.0) -> None:
        targets = _scale(y, "y", self.scales.output_centre, self.scales.output_scale)
        self.learner.learn(self.scale_inputs(x), targets, weight)

    def predict(self, x: ArrayLike) -> Floats:
        scaled = self.learner.predict(self.scale_inputs(x))
        return scaled * self.scales.output_scale + self.scales.output_centre

    def variance(self, x: ArrayLike) -> Floats:
        """SOGP's, noise included: one per output, in its units squared."""
        shared = self.learner.variance(self.scale_inputs(x))
        return np.multiply.outer(shared, np.square(self.scales.output_scale))

    def scale_inputs(self, x: ArrayLike) -> Floats:
        """For the learner's other methods, such as `support`."""
        return _scale(x, "x", self.scales.input_centre, self.scales.length_scale)

    def __len__(self) -> int:
        return len(self.learner)

    def copy(self) -> Self:
        return type(self)(self.learner.copy(), self.scales)

    def save(self, path: str | PathLike[str]) -> None:
        """One file, replaced only once the new one is on disk."""
        _, (kind, settings, arrays) = self.learner.__reduce__()
        scales = {name: np.asarray(value).tolist() for name, value in asdict(self.scales).items()}
        header = {"learner": kind.__name__, "settings": settings, "scales": scales}
        write_model(path, "SelfScaled", header, arrays)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        kind, header, arrays = read_model(path)
        if kind != "SelfScaled":
            raise ValueError(f"{path} holds a {kind}, not a SelfScaled")
        try:
            learner = {each.__name__: each for each in CHOICES}[header["learner"]]
            return cls(rebuild(learner, header["settings"], arrays), Scales(**header["scales"]))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is damaged: {error}") from error


def _scale(values: ArrayLike, name: str, centre: Floats, scale: Floats) -> Floats:
    array, width = as_numbers(values, name), len(centre)
    if array.ndim not in (1, 2) or array.shape[-1] != width:
        raise ValueError(f"{name} must have shape ({width},) or (n, {width}), not {array.shape}")
    return (array - centre) / scale


def _held_out_error(model: SelfScaled, x: Floats, y: Floats) -> float:
    """The error on scattered rows plus that on the last quarter, neither of them learned.

    Alone, the first rewards copying the next tick. The second is out of any learner's reach when
    the rows are sorted, so neither counts for more than the error of guessing the centre.
    """
    rows = np.arange(0, len(x), math.ceil(len(x) / TRIAL_ROWS))
    earlier, later = np.split(rows, [len(rows) * 3 // 4])
    learned = np.delete(earlier, np.s_[3::7])
    model.learn(x[learned], y[learned])
    # A local plane costs the square of the number of inputs, so wide data gets fewer queries.
    count = min(TRIAL_QUERIES, 1 + 1_000_000 // x.shape[1] ** 2)
    total, scales = 0.0, model.scales
    for held_out in (earlier[3::7], later):
        queries = held_out[:: math.ceil(len(held_out) / count)]
        targets = (y[queries] - scales.output_centre) / scales.output_scale
        guesses = np.nan_to_num(model.learner.predict(model.scale_inputs(x[queries])))
        total += float(min(np.abs(guesses - targets).mean(), np.abs(targets).mean())) ** 2
    return total
