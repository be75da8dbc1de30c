# A symmetric matrix whose rank-one updates wait for the next product, so that both share one
# pass over its memory. `size` is always the rows in use, in whole tiles; the rest are zero.

@cython.final
cdef class Symmetric:
    cdef double* tiles
    cdef double* diagonal  # with the pending terms
    cdef Terms terms
    cdef int64_t* pending
    cdef double* discarded

    def __cinit__(self, Model owner, str name, int rows):
        cdef size_t bands = rows // TILE
        self.tiles = <double*>owner.state(name, (bands * (bands + 1) // 2, TILE, TILE), np.float64)
        self.diagonal = <double*>owner.state(f"{name}_diagonal", rows, np.float64)
        self.pending = <int64_t*>owner.state(f"{name}_pending", 1, np.int64)
        self.discarded = <double*>owner.scratch(rows, np.float64)
        cdef double* terms = <double*>owner.state(
            f"{name}_terms", (MOST_TERMS, 2, rows), np.float64
        )
        cdef int t
        for t in range(MOST_TERMS):
            self.terms.left[t] = terms + 2 * t * rows
            self.terms.right[t] = self.terms.left[t] + rows

    cdef inline double* entry(self, size_t row, size_t column) noexcept nogil:
        """The column must not lie in a later tile than the row."""
        cdef size_t band = row // TILE
        cdef size_t tile = band * (band + 1) // 2 + column // TILE
        return self.tiles + (tile * TILE + row % TILE) * TILE + column % TILE

    cdef void multiply(self, const double* x, double* product, int size) noexcept nogil:
        cdef int band, i
        cdef const double* tile
        loops.update_and_multiply(self.tiles, size, &self.terms, self.pending[0], x, product)
        if self.pending[0]:
            self.pending[0] = 0
            for band in range(size // TILE):
                tile = self.entry(band * TILE, band * TILE)
                for i in range(TILE):
                    self.diagonal[band * TILE + i] = tile[i * (TILE + 1)]

    cdef void add_outer(self, double scale, const double* x, int size) noexcept nogil:
        """Adds scale * x x^T."""
        if self.pending[0] == MOST_TERMS:
            self.multiply(x, self.discarded, size)
        cdef double* left = self.terms.left[self.pending[0]]
        cdef double* right = self.terms.right[self.pending[0]]
        # Both sides take the same root, so the tiles on the diagonal stay exactly symmetric.
        cdef double root = sqrt(fabs(scale))
        cdef int i
        loops.mix(left, -root if scale < 0 else root, x, 0, x, size)
        loops.mix(right, root, x, 0, x, size)
        for i in range(size):
            self.diagonal[i] += left[i] * right[i]
        self.pending[0] += 1

    cdef void add_matrix(self, double scale, Symmetric other, int size) noexcept nogil:
        """Adds scale * other, which must have no pending terms."""
        loops.add_scaled(self.tiles, scale, other.tiles, size * (size + TILE) // 2)
        loops.add_scaled(self.diagonal, scale, other.diagonal, size)

    cdef void take_column(self, int j, double* column, int size) noexcept nogil:
        """Moves column j out, leaving zeros in that row and column."""
        cdef int band, i, t, own = j // TILE
        cdef double* entries
        for band in range(own, size // TILE):
            entries = self.entry(band * TILE, j)
            for i in range(TILE):
                column[band * TILE + i] = entries[i * TILE]
                entries[i * TILE] = 0
        for band in range(own + 1):
            entries = self.entry(j, band * TILE)
            if band < own:
                memcpy(column + band * TILE, entries, TILE * sizeof(double))
            memset(entries, 0, TILE * sizeof(double))
        for t in range(self.pending[0]):
            loops.add_scaled(column, self.terms.right[t][j], self.terms.left[t], size)
            self.terms.left[t][j] = self.terms.right[t][j] = 0
        self.diagonal[j] = 0

    cdef double pending_form(self, const double* x, int size) noexcept nogil:
        """What the pending terms add to x^T M x."""
        cdef double form = 0
        cdef int t
        for t in range(self.pending[0]):
            form += loops.dot(self.terms.left[t], x, size) * loops.dot(self.terms.right[t], x, size)
        return form

    cdef double form(self, const double* x, int size) noexcept nogil:
        """x^T M x, changing nothing."""
        return loops.quadratic_form(self.tiles, size, x) + self.pending_form(x, size)
