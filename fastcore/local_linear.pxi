cdef class LocalLinear(NeighborModel):
    """Predicts from a weighted least-squares plane through the nearest samples.

    The intercept is free; `ridge` is added to the normal equations of the slopes.
    """

    cdef double ridge
    cdef int row_size  # a 1 for the intercept, then the inputs, in whole tiles
    cdef double* design  # a row for each neighbour
    cdef double* normal
    cdef double* pivots
    cdef double* solution

    def __cinit__(
        self, inputs, outputs, capacity=100_000, neighbors=40, length_scale=1.0, width=None,
        ridge=0.1, *, discrete=(), selectors=(), gaps=None, opposed=(),
    ):
        self.ridge = as_number(ridge, "ridge", 0)
        self.configure(inputs, outputs, capacity, neighbors, length_scale, width)
        self.configure_modes(discrete, selectors, gaps, opposed)
        self.settings["ridge"] = self.ridge
        self.row_size = whole_tiles(1 + self.inputs)
        self.design = <double*>self.scratch((self.neighbors, self.row_size), np.float64)
        self.normal = <double*>self.scratch((self.row_size, self.row_size), np.float64)
        self.pivots = <double*>self.scratch(self.row_size, np.float64)
        self.solution = <double*>self.scratch(self.row_size, np.float64)

    cdef inline const double* neighbor_input(self, int i) noexcept nogil:
        return self.sample_inputs + <size_t>id_of(self.matches[i]) * self.inputs

    cdef inline void write_row(self, const double* x, double* row) noexcept nogil:
        """Measured from the nearest neighbour, which keeps the sums small."""
        cdef const double* nearest = self.neighbor_input(0)
        cdef const double* inverse_scale = self.tree.inverse_scale
        cdef int d
        row[0] = 1
        for d in range(self.inputs):
            row[1 + d] = (x[d] - nearest[d]) * inverse_scale[d]

    cdef void fit(self, const double* x, double* y) noexcept nogil:
        # The plane's value at x is a weighted mean of the outputs, so one solve serves them all.
        cdef int i, size = self.row_size
        cdef double ridge = self.ridge / max(self.total_weight, NEGLIGIBLE)
        for i in range(self.found):
            prefetch(self.neighbor_input(i))
            prefetch(self.neighbor_input(i) + self.inputs - 1)
        for i in range(self.found):
            self.write_row(self.neighbor_input(i), self.design + i * size)
        self.write_row(x, self.solution)
        loops.gram(self.design, self.shares, self.found, size, self.normal)
        for i in range(1, 1 + self.inputs):
            self.normal[i * size + i] += ridge
        self.solve()
        for i in range(self.found):
            self.shares[i] *= loops.dot(self.design + i * size, self.solution, size)
        self.average(y)

    cdef void solve(self) noexcept nogil:
        """Elimination on the upper triangle. An unknown that earlier ones explain is set to 0."""
        cdef int i, j, first, size = self.row_size, unknowns = 1 + self.inputs
        cdef double* solution = self.solution
        cdef double* row
        cdef double factor
        for i in range(unknowns):
            self.pivots[i] = 1e-11 * self.normal[i * size + i] + NEGLIGIBLE
        for i in range(unknowns):
            row = self.normal + i * size
            self.pivots[i] = 1 / row[i] if row[i] > self.pivots[i] else 0
            for j in range(i + 1, unknowns):
                factor, first = -row[j] * self.pivots[i], j // TILE * TILE
                loops.add_scaled(self.normal + j * size + first, factor, row + first, size - first)
                solution[j] += factor * solution[i]
        for i in range(unknowns - 1, -1, -1):
            solution[i] *= self.pivots[i]
            for j in range(i):
                solution[j] -= self.normal[j * size + i] * solution[i]
