"""Plain NumPy versions of the neighbour searches and the lazy learners."""

import numpy as np


def nearest(points, x, k):
    distances = np.linalg.norm(points - x, axis=1)
    rows = np.argsort(distances, kind="stable")[:k]
    return distances[rows], rows


def neighbor_weights(points, weights, x, neighbors, width):
    distances, rows = nearest(points, x, neighbors)
    width = width or distances[-1] / 2 or 1.0
    return rows, weights[rows] * np.exp((distances[0] ** 2 - distances**2) / (2 * width**2))


def weighted_average(points, outputs, weights, x, neighbors, width):
    rows, w = neighbor_weights(points, weights, x, neighbors, width)
    return np.average(outputs[rows], axis=0, weights=w)


def local_linear(points, outputs, weights, x, neighbors, width, ridge):
    rows, w = neighbor_weights(points, weights, x, neighbors, width)
    return plane(points[rows], outputs[rows], w, x, ridge)


def plane(points, outputs, w, x, ridge):
    centre = np.average(points, axis=0, weights=w)
    mean = np.average(outputs, axis=0, weights=w)
    offsets = points - centre
    normal = (offsets.T * w) @ offsets + ridge * np.eye(len(x))
    slopes = np.linalg.solve(normal, (offsets.T * w) @ (outputs - mean))
    return mean + (x - centre) @ slopes


def spacing(points, tags, row, gap):
    distances = np.linalg.norm(points - points[row], axis=1)
    return distances[(abs(tags - tags[row]) > gap) & (distances > 0)].min(initial=np.inf)


def agreeing(points, outputs, weights, x, neighbors, discrete=(), selectors=()):
    """The rows that are left once the labels are decided, their weights, and the share left."""
    rows, w = neighbor_weights(points, weights, x, neighbors, None)
    total = w.sum()
    for column in [*selectors, *discrete]:
        labels = outputs[rows, column]
        votes = [w[labels == label].sum() for label in labels]
        kept = labels == labels[0 if column in selectors else np.argmax(votes)]
        rows, w = rows[kept], w[kept]
    return rows, w, w.sum() / total


def one_mode(points, values, weights, x, gap, opposed, previous):
    """Of these neighbours, a mask of those in the mode that is kept."""
    squared = np.square(points - x).sum(axis=1) + 0.01
    backing, say = weights / squared, weights / squared**3
    everyone, means = np.ones(len(values), bool), [values.min(), values.max()]
    if np.ptp(values) < gap:
        return everyone
    for _ in range(2):
        cut = np.mean(means)
        sides = values <= cut, values > cut
        means = [np.average(values[side], weights=say[side]) for side in sides]
    deviation = np.sqrt(np.mean([np.cov(values[s], aweights=say[s], ddof=0) for s in sides]))
    low, high = (np.average(points[side], axis=0, weights=say[side]) for side in sides)
    apart = means[1] - means[0]
    if apart < max(gap, 4 * deviation, gap * np.linalg.norm(high - low)):
        return everyone
    if opposed and min(-means[0], means[1]) < apart / 4:
        return everyone
    best = [backing[side].max() for side in sides]
    best[int(previous > cut)] *= 4
    return sides[int(best[1] > best[0])]
