cdef class WeightedAverage(NeighborModel):
    """Predicts the Gaussian-weighted mean of the nearest samples' outputs."""

    def __cinit__(
        self, inputs, outputs, capacity=100_000, neighbors=20, length_scale=1.0, width=None, *,
        discrete=(), selectors=(), gaps=None, opposed=(),
    ):
        self.configure(inputs, outputs, capacity, neighbors, length_scale, width)
        self.configure_modes(discrete, selectors, gaps, opposed)
