"""The peer for LWPR: the same steps in NumPy, on all active fields at once."""

from typing import Any

import numpy as np

from .data import Floats

TINY, CUTOFF, W_GEN, PENALTY = 1e-10, 1e-3, 0.2, 1e-6


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->i", a, b)


class NumPyLWPR:
    """One output, two projections, under 50 inputs, and no pruning."""

    def __init__(self, inputs: int, init_d: float, metric_rate: float) -> None:
        shapes = {
            (): "trusted updates forgetting weight mean_y fit_error error",
            (inputs,): "mean root rate",
            (2,): "ss sy slope a_h a_g",
            (2, inputs): "direction xy xs",
        }
        layout = [(name, float, shape) for shape in shapes for name in shapes[shape].split()]
        self.blank: Any = np.zeros(1, layout)
        for name, value in {
            "forgetting": 0.999,
            "weight": TINY,
            "ss": TINY,
            "root": init_d**0.5,
            "rate": metric_rate,
            "direction": np.eye(2, inputs),
        }.items():
            self.blank[name] = value
        self.fields = self.blank[:0]
        self.centres, self.metrics = np.empty((2, 0, inputs))

    def activations(self, x: Floats) -> Floats:
        return np.exp(-0.5 * dot(np.square(x - self.centres), self.metrics))

    def predict(self, x: Floats) -> float:
        w = self.activations(x) * self.fields["trusted"]
        active = np.flatnonzero(w > CUTOFF)
        f, w = self.fields.take(active), w[active]
        return w @ (f["mean_y"] + dot(f["slope"], project(f, x)[1])) / w.sum()

    def learn(self, x: Floats, y: Floats) -> None:
        activations = self.activations(x)
        active = np.flatnonzero(activations > CUTOFF)
        f, w = self.fields.take(active), activations[active]
        mature = f["updates"] * (1 - f["forgetting"]) > 0.1
        held_out = regress(f, x, y[0], w, mature)
        adapt(f, x, y[0], w * mature, held_out, x - self.centres[active])
        f["updates"] = f["forgetting"] * f["updates"] + 1
        f["forgetting"] = 0.9999 * f["forgetting"] + 0.0001 * 0.99999
        self.fields.put(active, f)
        self.metrics[active] = np.square(f["root"])
        if not len(w) or w.max() <= W_GEN:
            new = self.blank.copy()
            new["mean"], new["mean_y"] = x, y[0]
            if len(w) and w.max() > 0.1 * W_GEN and (nearest := f[w.argmax()])["trusted"]:
                new["root"], new["rate"] = nearest["root"], nearest["rate"]
            self.fields = np.concatenate([self.fields, new])
            self.centres = np.vstack([self.centres, x])
            self.metrics = np.vstack([self.metrics, np.square(new["root"])])


def project(f: Any, x: Floats) -> tuple[list[Floats], Floats]:
    """Each projection's residual input, and its score."""
    first = x - f["mean"]
    score = dot(f["direction"][:, 0], first)
    second = first - (score / f["ss"][:, 0])[:, None] * f["xs"][:, 0]
    return [first, second], np.column_stack([score, dot(f["direction"][:, 1], second)])


def regress(f: Any, x: Floats, y: float, w: Floats, mature: Any) -> Floats:
    """Returns each field's error before it learned."""
    f["weight"] = f["forgetting"] * f["weight"] + w
    step = w / f["weight"]
    f["mean"] += step[:, None] * (x - f["mean"])
    f["mean_y"] += step * (y - f["mean_y"])
    f["trusted"] = f["updates"] > 2 * len(x)
    residuals, scores = project(f, x)
    explained, keep = f["slope"] * scores, f["forgetting"][:, None]
    targets = np.column_stack([y - f["mean_y"], y - f["mean_y"] - explained[:, 0]])
    weighted = w[:, None, None] * np.stack(residuals, axis=1)
    f["xy"] = (0.9 + 0.1 * keep[..., None]) * f["xy"] + targets[..., None] * weighted
    f["xs"] = keep[..., None] * f["xs"] + scores[..., None] * weighted
    lengths = np.sqrt(np.einsum("ijk,ijk->ij", f["xy"], f["xy"]))[..., None]
    np.divide(f["xy"], lengths, out=f["direction"], where=lengths > 1e-12)
    f["ss"] = keep * f["ss"] + w[:, None] * scores * scores
    f["sy"] = keep * f["sy"] + w[:, None] * scores * targets
    f["slope"] = f["sy"] / f["ss"]
    held_out = targets[:, 1] - explained[:, 1]
    f["error"] = f["forgetting"] * f["error"] + mature * w * held_out**2
    return held_out


def adapt(f: Any, x: Floats, y: float, w: Floats, held_out: Floats, offsets: Floats) -> None:
    """One step of each metric. A field whose `w` is 0 is too young for one."""
    scores, keep = project(f, x)[1], f["forgetting"][:, None]
    fitted, gains = y - f["mean_y"] - dot(f["slope"], scores), scores / f["ss"]
    f["fit_error"] = f["forgetting"] * f["fit_error"] + w * fitted**2
    traces = dot(gains, fitted[:, None] * f["a_h"] + gains * f["a_g"])
    by_weight = held_out**2 - f["error"] / f["weight"] - 2 * traces
    trust = np.square(np.square(np.minimum(f["fit_error"] / (f["error"] + TINY), 1)))
    slopes = 4 * PENALTY / len(x) * f["root"] ** 2 - by_weight[:, None] * offsets**2
    step = (trust * w / f["weight"])[:, None] * f["rate"] * f["root"] * slopes
    too_large = abs(step) > 0.1 * abs(f["root"]).max(axis=1, keepdims=True)
    f["root"] -= np.where(too_large, 0, step)
    f["rate"][too_large] /= 2
    influence = (trust * w * held_out / (1 - w * dot(scores, gains)))[:, None] * scores
    f["a_h"] = keep * f["a_h"] + influence
    f["a_g"] = keep * f["a_g"] + influence * (w * held_out)[:, None] * scores
