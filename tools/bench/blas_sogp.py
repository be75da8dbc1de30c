"""The peer for SOGP: the same steps, in place on one triangle, through SciPy's BLAS."""

from typing import Any

import numpy as np
import scipy.linalg.blas

from .data import Floats

blas: Any = scipy.linalg.blas


class BlasSOGP:
    """Unit length scale, and no pruning. A free slot is zero in alpha, C and Q."""

    def __init__(self, inputs: int, outputs: int, capacity: int, noise: float) -> None:
        slots = capacity + 1
        self.noise = noise
        self.free = list(range(slots))[::-1]
        self.basis = np.zeros((slots, inputs))
        self.half_norms = np.full(slots, np.inf)
        self.alpha = np.zeros((slots, outputs), order="F")
        self.C = np.zeros((slots, slots), order="F")
        self.Q = np.zeros((slots, slots), order="F")
        self.C_diagonal, self.Q_diagonal = self.C.diagonal(), self.Q.diagonal()

    def kernel(self, x: Floats) -> Floats:
        k = self.basis.dot(x)
        k -= self.half_norms
        k -= x.dot(x) / 2
        return np.exp(k, out=k)

    def predict(self, x: Floats) -> tuple[Floats, float]:
        k = self.kernel(x)
        return k.dot(self.alpha), self.noise + 1 + blas.ddot(k, blas.dsymv(1, self.C, k))

    def predict_rows(self, x: Floats, room: Floats) -> tuple[Floats, Floats]:
        """`room` is work space of shape (2, len(x), capacity + 1)."""
        k, product = room
        np.matmul(x, self.basis.T, out=k)
        k -= self.half_norms
        k -= np.einsum("ij,ij->i", x, x)[:, None] / 2
        np.exp(k, out=k)
        # The triangle alone takes half the arithmetic of the symmetric product.
        product[:] = k
        blas.dtrmm(2, self.C, product.T, overwrite_b=True)
        twice = np.einsum("ij,ij->i", k, product)
        diagonal = np.square(k, out=product) @ self.C_diagonal.copy()
        return k @ self.alpha, self.noise + 1 + twice - diagonal

    def learn(self, x: Floats, y: Floats) -> None:
        k = self.kernel(x)
        s, t = blas.dsymv(1, self.C, k), blas.dsymv(1, self.Q, k)
        r = -1 / (self.noise + 1 + k.dot(s))
        q = (k.dot(self.alpha) - y) * r
        novelty = 1 - k.dot(t)
        if novelty < 1e-4:
            s += t
            eta = 1 / (1 + novelty * r)
            blas.dger(eta, s, q, a=self.alpha, overwrite_a=True)
            blas.dsyr(eta * r, s, a=self.C, overwrite_a=True)
            return
        slot = self.free.pop()
        s[slot], t[slot] = 1, -1
        self.basis[slot], self.half_norms[slot] = x, x.dot(x) / 2
        blas.dger(1, s, q, a=self.alpha, overwrite_a=True)
        if self.free:
            blas.dsyr(r, s, a=self.C, overwrite_a=True)
            blas.dsyr(1 / novelty, t, a=self.Q, overwrite_a=True)
        else:
            self.add_and_delete(s * (-r) ** 0.5, t * novelty**-0.5)

    def add_and_delete(self, s: Floats, t: Floats) -> None:
        """C -= s s^T and Q += t t^T, then the deletion, in as few passes as BLAS allows."""
        spreads = self.Q_diagonal + self.C_diagonal + t * t - s * s
        j = int((np.einsum("ij,ij->i", self.alpha, self.alpha) / spreads).argmin())
        u = column(self.Q, j) + t[j] * t
        v = u + column(self.C, j) - s[j] * s
        blas.dger(-1 / v[j], v, self.alpha[j].copy(), a=self.alpha, overwrite_a=True)
        u *= u[j] ** -0.5
        v *= v[j] ** -0.5
        blas.dsyrk(-1, np.array([s, v]).T, beta=1, c=self.C, overwrite_c=True)
        blas.dsyr(1, u, a=self.C, overwrite_a=True)
        # t t^T - u u^T is one symmetric rank-two update.
        blas.dsyr2(0.5, t + u, t - u, a=self.Q, overwrite_a=True)
        self.C[j], self.C[:, j], self.Q[j], self.Q[:, j], self.alpha[j] = 0, 0, 0, 0, 0
        self.half_norms[j] = np.inf
        self.free.append(j)


def column(upper: Floats, j: int) -> Floats:
    return np.concatenate((upper[:j, j], upper[j, j:]))
