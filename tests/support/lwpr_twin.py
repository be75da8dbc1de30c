"""LWPR for one output, in plain NumPy, with the default settings and no capacity."""

import numpy as np

TINY = 1e-10


class Projection:
    def __init__(self, direction):
        self.direction, self.xy, self.xs = direction, 0 * direction, 0 * direction
        self.forgetting, self.weight, self.ss = 0.999, TINY, TINY
        self.updates = self.sy = self.error = self.a_h = self.a_g = 0.0

    @property
    def slope(self):
        return self.sy / self.ss


class Field:
    def __init__(self, x, y, root, rate, projections):
        self.centre, self.mean, self.mean_y = x, x.copy(), y
        self.root, self.rate = root.copy(), rate.copy()
        self.pls = [Projection(row) for row in np.eye(len(x))[:projections]]
        self.trusted, self.fit_error, self.freedom = False, 0.0, 0.0

    def activation(self, x):
        return np.exp(-(((x - self.centre) * self.root) ** 2).sum() / 2)

    def settled(self):
        young = len(self.pls) > 1 and self.pls[-1].updates <= 2 * len(self.centre)
        return self.pls[:-1] if young else self.pls

    def project(self, x):
        residuals, scores = [x - self.mean], []
        for p in self.pls:
            scores.append(p.direction @ residuals[-1])
            residuals.append(residuals[-1] - scores[-1] * p.xs / p.ss)
        return residuals, scores

    def predict(self, x):
        used = list(zip(self.settled(), self.project(x)[1], strict=False))
        last, leverage = used[-1][0], sum(s * s / p.ss for p, s in used)
        variance = last.error / max(last.weight - self.freedom, TINY)
        mean = self.mean_y + sum(p.slope * s for p, s in used)
        return mean, variance * (1 + self.activation(x) * leverage)

    def learn(self, x, y, w):
        first, last = self.pls[0], self.pls[-1]
        mature = first.updates * (1 - first.forgetting) > 0.1
        step = w / (first.forgetting * first.weight + w)
        self.mean += step * (x - self.mean)
        self.mean_y += step * (y - self.mean_y)
        self.trusted |= first.updates > 2 * len(x)
        errors = [y - self.mean_y]
        self.freedom *= last.forgetting
        for p, residual, s in zip(self.pls, *self.project(x), strict=False):
            keep, target = p.forgetting, errors[-1]
            errors.append(target - p.slope * s)
            p.xy = (0.9 + 0.1 * keep) * p.xy + w * target * residual
            if np.linalg.norm(p.xy) > 1e-12:
                p.direction = p.xy / np.linalg.norm(p.xy)
            p.xs = keep * p.xs + w * s * residual
            p.ss, p.sy = keep * p.ss + w * s * s, keep * p.sy + w * s * target
            p.weight = keep * p.weight + w
            p.error = keep * p.error + mature * w * errors[-1] ** 2
            self.freedom += (w * s) ** 2 / p.ss
        if mature:
            self.adapt(x, w, y - self.predict(x)[0], errors[len(self.settled())])
        if 1 < len(self.pls) < len(x) and self.last_projection_helps():
            self.pls.append(Projection(np.eye(len(x))[len(self.pls)]))
            self.freedom = 0.0
        for p in self.pls:
            p.updates = p.forgetting * p.updates + 1
            p.forgetting = 0.9999 * p.forgetting + 0.0001 * 0.99999

    def last_projection_helps(self):
        before, last = self.pls[-2:]
        return (
            last.updates * (1 - last.forgetting) > 0.5
            and last.updates > 0.99 * self.pls[0].updates
            and last.error / last.weight + TINY < 0.5 * (before.error / before.weight + TINY)
        )

    def adapt(self, x, w, fitted, held_out):
        self.fit_error = self.pls[-1].forgetting * self.fit_error + w * fitted**2
        total, error = self.pls[0].weight, self.settled()[-1].error
        ready = [
            (p, s)
            for p, s in zip(self.pls, self.project(x)[1], strict=True)
            if p.updates * (1 - self.pls[0].forgetting) > 0.1
        ]
        traces = sum(fitted * s / p.ss * p.a_h + (s / p.ss) ** 2 * p.a_g for p, s in ready)
        cost_by_weight = (held_out**2 - error / total - 2 * traces) / total
        weight_by_root = -w * self.root * (x - self.centre) ** 2
        gradient = cost_by_weight * weight_by_root + w / total * 4e-6 / len(x) * self.root**3
        trust = min(self.fit_error / (error + TINY), 1) ** 4
        step = self.rate * trust * gradient
        too_large = abs(step) > 0.1 * abs(self.root).max()
        self.root -= np.where(too_large, 0, step)
        self.rate[too_large] /= 2
        influence = trust * w * held_out / (1 - sum(w * s * s / p.ss for p, s in ready))
        for p, s in ready:
            p.a_h = p.forgetting * p.a_h + influence * s
            p.a_g = p.forgetting * p.a_g + influence * w * held_out * s * s


class LWPRTwin:
    def __init__(self, init_d, w_gen=0.2, w_prune=0.9):
        self.init_d, self.w_gen, self.w_prune = init_d, w_gen, w_prune
        self.fields = []

    def learn(self, x, y, weight=1.0):
        ranked = sorted(((f.activation(x), f) for f in self.fields), key=lambda pair: -pair[0])
        for w, field in ranked:
            if w > 0.001:
                field.learn(x, y, weight * w)
        (best, nearest), (second, other) = [*ranked, (0, None), (0, None)][:2]
        if best <= self.w_gen:
            if best > 0.1 * self.w_gen and nearest.trusted:
                shape = nearest.root, nearest.rate, len(nearest.pls)
            else:
                shape = np.full(len(x), self.init_d**0.5), np.full(len(x), 50.0), 2
            self.fields.append(Field(x, y, *shape))
        elif second > self.w_prune:
            self.fields.remove(min(other, nearest, key=lambda f: f.root @ f.root))

    def predict(self, x, blend=True):
        """The prediction and its deviation."""
        active = [f for f in self.fields if f.trusted and f.activation(x) > 0.001]
        if not active:
            return np.nan, np.inf
        if not blend:
            active = [max(active, key=lambda f: f.activation(x))]
        w = np.array([f.activation(x) for f in active])
        means, variances = np.transpose([f.predict(x) for f in active])
        mean = w @ means / w.sum()
        return mean, np.sqrt(w @ ((means - mean) ** 2 + variances)) / w.sum()
