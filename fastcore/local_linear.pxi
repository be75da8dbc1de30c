cdef class LocalLinear(NeighborModel):
    """Predicts from a weighted least-squares plane through the nearest samples.

    The intercept is free; `ridge` is added to the normal equations of the slopes.
    """

    cdef double ridge
    cdef double* centre
    cdef double* offsets  # per input, each neighbour's distance from the centre
    cdef double* normal  # its lower triangle, then its Cholesky factor
    cdef double* solution

    def __cinit__(
        self, inputs, outputs, capacity=100_000, neighbors=40, length_scale=1.0, width=None,
        ridge=0.1,
    ):
        self.ridge = as_number(ridge, "ridge", 0)
        self.configure(inputs, outputs, capacity, neighbors, length_scale, width)
        self.settings["ridge"] = self.ridge
        self.centre = <double*>self.scratch(self.inputs, np.float64)
        self.offsets = <double*>self.scratch((self.inputs, self.neighbors), np.float64)
        self.normal = <double*>self.scratch((self.inputs, self.inputs), np.float64)
        self.solution = <double*>self.scratch(self.inputs, np.float64)

    cdef void fit(self, const double* x, double* y) noexcept nogil:
        # The plane's value at x is a weighted mean of the outputs, so one solve serves them all.
        cdef int i, a, b, n = self.inputs, found = self.found
        cdef const double* nearest = self.sample_inputs + <size_t>id_of(self.matches[0]) * n
        cdef double* offsets = self.offsets
        cdef double total, scale
        for a in range(n):
            scale = self.tree.inverse_scale[a]
            total = 0
            for i in range(found):
                offsets[a * found + i] = scale * (
                    self.sample_inputs[<size_t>id_of(self.matches[i]) * n + a] - nearest[a]
                )
                total += self.shares[i] * offsets[a * found + i]
            for i in range(found):
                offsets[a * found + i] -= total
            self.solution[a] = scale * (x[a] - nearest[a]) - total
        for a in range(n):
            for b in range(a + 1):
                total = 0
                for i in range(found):
                    total += self.shares[i] * offsets[a * found + i] * offsets[b * found + i]
                self.normal[a * n + b] = self.total_weight * total
            self.normal[a * n + a] += self.ridge
        solve_symmetric(self.normal, self.solution, n)
        for i in range(found):
            total = 0
            for a in range(n):
                total += offsets[a * found + i] * self.solution[a]
            self.shares[i] *= 1 + self.total_weight * total
        self.average(self.sample_outputs, self.outputs, y)


cdef void solve_symmetric(double* matrix, double* vector, int n) noexcept nogil:
    """Cholesky, in place. An unknown that the earlier ones already explain is set to zero."""
    cdef int i, j, k
    cdef double total
    for i in range(n):
        for j in range(i + 1):
            total = matrix[i * n + j]
            for k in range(j):
                total -= matrix[i * n + k] * matrix[j * n + k]
            if j < i:
                matrix[i * n + j] = total * matrix[j * n + j]
            elif total > 1e-11 * matrix[i * n + i] + 1e-200:
                matrix[i * n + i] = 1 / sqrt(total)
            else:
                matrix[i * n + i] = 0
        for k in range(i):
            vector[i] -= matrix[i * n + k] * vector[k]
        vector[i] *= matrix[i * n + i]
    for i in range(n - 1, -1, -1):
        vector[i] *= matrix[i * n + i]
        for k in range(i):
            vector[k] -= matrix[i * n + k] * vector[i]
