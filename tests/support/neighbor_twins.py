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
    centre = np.average(points[rows], axis=0, weights=w)
    mean = np.average(outputs[rows], axis=0, weights=w)
    offsets = points[rows] - centre
    normal = (offsets.T * w) @ offsets + ridge * np.eye(len(x))
    slopes = np.linalg.solve(normal, (offsets.T * w) @ (outputs[rows] - mean))
    return mean + (x - centre) @ slopes


def spacing(points, tags, row, gap):
    distances = np.linalg.norm(points - points[row], axis=1)
    return distances[(abs(tags - tags[row]) > gap) & (distances > 0)].min(initial=np.inf)
