"""SOGP step by step as published, and the exact Gaussian process that it approximates."""

import numpy as np


def kernel(a, b):
    return np.exp(-((a[:, None] - b[None]) ** 2).sum(axis=2) / 2)


def exact_gp(x, y, noises, queries):
    """Mean and noise-free variance."""
    k = kernel(queries, x)
    gains = np.linalg.solve(kernel(x, x) + np.diag(noises), k.T).T
    return gains @ y, 1 - (gains * k).sum(axis=1)


class SOGPTwin:
    def __init__(self, inputs, outputs, capacity, tolerance):
        self.capacity, self.tolerance = capacity, tolerance
        self.basis, self.alpha = np.empty((0, inputs)), np.empty((0, outputs))
        self.C, self.Q = np.empty((0, 0)), np.empty((0, 0))

    def learn(self, x, y, noise):
        k = kernel(x[None], self.basis)[0]
        r = -1 / (noise + 1 + k @ self.C @ k)
        q = -r * (y - k @ self.alpha)
        e = self.Q @ k
        novelty = 1 - k @ e
        if novelty < self.tolerance:
            s, eta = self.C @ k + e, 1 / (1 + novelty * r)
            self.alpha += eta * np.outer(s, q)
            self.C += eta * r * np.outer(s, s)
            return
        s, t = np.append(self.C @ k, 1), np.append(e, -1)
        self.basis = np.vstack([self.basis, x])
        self.alpha = np.pad(self.alpha, ((0, 1), (0, 0))) + np.outer(s, q)
        self.C = np.pad(self.C, (0, 1)) + r * np.outer(s, s)
        self.Q = np.pad(self.Q, (0, 1)) + np.outer(t, t) / novelty
        if len(self.basis) > self.capacity:
            self.delete(np.argmin((self.alpha**2).sum(axis=1) / np.diag(self.Q + self.C)))
        while 1 / np.diag(self.Q).max() < self.tolerance / 10:
            self.delete(np.diag(self.Q).argmax())

    def delete(self, j):
        u = self.Q[:, j]
        v = u + self.C[:, j]
        rest = np.arange(len(u)) != j
        self.basis = self.basis[rest]
        self.alpha = (self.alpha - np.outer(v, self.alpha[j]) / v[j])[rest]
        self.C = (self.C + np.outer(u, u) / u[j] - np.outer(v, v) / v[j])[rest][:, rest]
        self.Q = (self.Q - np.outer(u, u) / u[j])[rest][:, rest]

    def predict(self, queries):
        """Mean and noise-free variance."""
        k = kernel(queries, self.basis)
        return k @ self.alpha, 1 + ((k @ self.C) * k).sum(axis=1)
