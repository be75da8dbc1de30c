# The sparse online Gaussian process of Csato and Opper (2002), with the deletion rule of Csato's
# thesis. With k the kernel values against the basis: mean = k.alpha, variance = 1 + k.C.k, and Q
# is the inverse of the basis's own kernel matrix.
#
# There is one slot more than the capacity, for a vector that is about to displace another.
# A free slot is zero in alpha, C and Q, and lies so far away that its kernel value is zero.

cdef enum:
    MAX_BASIS = 30_000
    MOST_PRUNED = 4  # in one update
    UPDATES_PER_CHECK = 16
    LONG_CALL_BASIS = 1000
    LEAST_BATCH = 8  # fewer rows than this are quicker one by one

cdef double FAR_AWAY = 1e100
cdef double LEAST_NOISE = 1e-6
cdef double LEAST_VARIANCE = 1e-8
cdef double MOST_DRIFT = 1e-2


cdef struct BasisCounts:
    int64_t size
    int64_t span  # slots ever used, in whole tiles
    int64_t learned
    int64_t evicted
    int64_t pruned


cdef class SOGP(Learner):
    """A Gaussian process on at most `capacity` basis vectors, with zero prior mean.

    The kernel is exp(-r^2 / 2), with r in length scales; `noise` is a variance. A sample joins the
    basis only if its novelty is at least `tolerance`, and a basis vector whose novelty has fallen
    under `prune_below` (by default a tenth of that) leaves it.
    """

    cdef int most
    cdef int slots  # in whole tiles
    cdef double noise
    cdef double tolerance
    cdef double prune_below
    cdef double* inverse_scale

    cdef BasisCounts* counts
    cdef double* drift
    cdef double* information  # taken in since doubt was last added
    cdef char* in_use
    cdef double* centres
    cdef double* alpha  # a row of slots per output
    cdef Symmetric C
    cdef Symmetric Q

    cdef double* scaled
    cdef double* gains  # per output
    cdef double* k
    cdef double* Ck
    cdef double* Qk
    cdef double* spare
    cdef double* batch

    def __cinit__(
        self, inputs, outputs, capacity=500, length_scale=1.0, noise=0.1, tolerance=1e-4,
        prune_below=None,
    ):
        self.set_sizes(inputs, outputs)
        self.most = as_count(capacity, "capacity", 1, MAX_BASIS)
        scales = as_scales(length_scale, self.inputs, "length_scale")
        self.noise = as_number(noise, "noise", LEAST_NOISE)
        self.tolerance = as_number(tolerance, "tolerance", 1e-12, 1)
        self.prune_below = (
            self.tolerance / 10 if prune_below is None
            else as_number(prune_below, "prune_below", 0, self.tolerance)
        )
        self.settings.update(
            capacity=self.most,
            length_scale=scales.tolist(),
            noise=self.noise,
            tolerance=self.tolerance,
            prune_below=self.prune_below,
        )
        self.inverse_scale = self.constants(1 / scales)
        self.slots = whole_tiles(self.most + 1)
        self.counts = <BasisCounts*>self.state("counts", sizeof(BasisCounts) // 8, np.int64)
        self.drift = <double*>self.state("drift", 1, np.float64)
        self.information = <double*>self.state("information", 1, np.float64)
        self.in_use = <char*>self.state("in_use", self.slots, np.uint8)
        self.centres = <double*>self.state(
            "centres", (self.slots // TILE, self.inputs, TILE), np.float64
        )
        self.arrays["centres"].fill(FAR_AWAY)
        self.alpha = <double*>self.state("alpha", (self.outputs, self.slots), np.float64)
        self.C = Symmetric(self, "C", self.slots)
        self.Q = Symmetric(self, "Q", self.slots)
        self.scaled = <double*>self.scratch(self.inputs, np.float64)
        self.gains = <double*>self.scratch(self.outputs, np.float64)
        self.k = <double*>self.scratch(self.slots, np.float64)
        self.Ck = <double*>self.scratch(self.slots, np.float64)
        self.Qk = <double*>self.scratch(self.slots, np.float64)
        self.spare = <double*>self.scratch(self.slots, np.float64)
        self.batch = <double*>self.scratch((self.slots, BATCH), np.float64)

    def __len__(self):
        return self.counts.size

    @property
    def stats(self):
        """`drift` is the recent error of Q as an inverse; `healthy` says that it is small."""
        return {
            "points": self.counts.size,
            "capacity": self.most,
            "learned": self.counts.learned,
            "evicted": self.counts.evicted,
            "pruned": self.counts.pruned,
            "drift": self.drift[0],
            "healthy": self.drift[0] < MOST_DRIFT,
        }

    def basis(self):
        """The basis vectors, as rows in the units of the inputs."""
        self.begin(False)
        try:
            rows = self.arrays["centres"].transpose(0, 2, 1).reshape(self.slots, self.inputs)
            return rows[self.arrays["in_use"] != 0] * self.settings["length_scale"]
        finally:
            self.end()

    cdef inline bint is_long(self, Rows* rows) noexcept:
        return rows.count > 1 or self.counts.size > LONG_CALL_BASIS

    cdef void evaluate_kernel(self, const double* scaled, double* k) noexcept nogil:
        loops.squared_distances(self.centres, NULL, scaled, self.inputs, self.counts.span, k)
        loops.gaussian(k, self.counts.span)

    cdef void aim(self, const double* x) noexcept nogil:
        cdef int d
        for d in range(self.inputs):
            self.scaled[d] = x[d] * self.inverse_scale[d]
        self.evaluate_kernel(self.scaled, self.k)

    cdef void mean(self, double* y) noexcept nogil:
        cdef int output
        for output in range(self.outputs):
            y[output] = loops.dot(self.alpha + output * self.slots, self.k, self.counts.span)

    # Learning

    def learn(self, x, y, weight=1.0):
        """Learns samples in order, each with a noise variance of noise / weight."""
        cdef Rows given, targets
        cdef Weights weights
        cdef cnp.ndarray _x = as_rows(x, self.inputs, "x", &given)
        cdef cnp.ndarray _y = as_targets(y, self.outputs, &given, &targets)
        _weights = as_weights(weight, given.count, &weights)
        cdef Py_ssize_t i
        self.begin(True)
        thread = release_gil_if(self.is_long(&given))
        for i in range(given.count):
            if weight_of(&weights, i) > 0:
                self.update(
                    given.data + i * self.inputs,
                    targets.data + i * self.outputs,
                    max(self.noise / weight_of(&weights, i), LEAST_NOISE),
                )
        regain_gil(thread)
        self.end()

    cdef void update(self, const double* x, const double* y, double noise) noexcept nogil:
        cdef int slot = <char*>memchr(self.in_use, 0, self.slots) - self.in_use
        self.counts.span = max(self.counts.span, whole_tiles(slot + 1))
        cdef int output, span = self.counts.span
        self.aim(x)
        self.mean(self.gains)
        self.C.multiply(self.k, self.Ck, span)
        self.Q.multiply(self.k, self.Qk, span)
        self.information[0] += 1 / noise
        if self.information[0] * LEAST_VARIANCE > 1:
            self.add_doubt()
        cdef double novelty = max(1 - loops.dot(self.k, self.Qk, span), 0)
        # What the basis cannot express is part of the variance, whatever rounding says.
        cdef double explained = max(1 + loops.dot(self.k, self.Ck, span) - novelty, 0)
        cdef double precision = 1 / (noise + explained + novelty)
        for output in range(self.outputs):
            self.gains[output] = precision * (y[output] - self.gains[output])
        if self.counts.learned % UPDATES_PER_CHECK == 0:
            self.check_health()
        self.counts.learned += 1

        cdef int displaced = -1
        if novelty >= self.tolerance and self.counts.size == self.most:
            displaced = self.least_useful(slot, novelty, precision)
            self.counts.evicted += 1
        if novelty < self.tolerance or displaced == slot:
            # Adding a vector and deleting it again is this projection, which leaves Q alone.
            loops.add_scaled(self.Ck, 1, self.Qk, span)
            self.move_mean(1 / (precision * (noise + explained)))
            self.C.add_outer(-1 / (noise + explained), self.Ck, span)
            return
        self.Ck[slot], self.Qk[slot] = 1, -1
        self.move_mean(1)
        self.C.add_outer(-precision, self.Ck, span)
        self.Q.add_outer(1 / novelty, self.Qk, span)
        self.set_centre(slot, self.scaled)
        if displaced >= 0:
            self.delete(displaced)
        self.prune()

    cdef void add_doubt(self) noexcept nogil:
        """Keeps every variance above rounding error: one that turns negative soon diverges."""
        self.information[0] = 0
        self.C.add_matrix(LEAST_VARIANCE, self.Q, self.counts.span)
        loops.add_scaled(self.Ck, LEAST_VARIANCE, self.Qk, self.counts.span)

    cdef void move_mean(self, double scale) noexcept nogil:
        """Moves alpha along the direction held in Ck."""
        cdef int output, span = self.counts.span
        for output in range(self.outputs):
            loops.add_scaled(
                self.alpha + output * self.slots, scale * self.gains[output], self.Ck, span
            )

    cdef void set_centre(self, int slot, const double* centre) noexcept nogil:
        """Fills a slot or, given NULL, frees it."""
        cdef double* column = in_tiles(self.centres, self.inputs, slot)
        cdef int d
        for d in range(self.inputs):
            column[d * TILE] = centre[d] if centre else FAR_AWAY
        self.in_use[slot] = centre != NULL
        self.counts.size += 1 if centre else -1

    cdef int least_useful(self, int slot, double novelty, double precision) noexcept nogil:
        """The least |alpha_i|^2 / (Q_ii + C_ii), were the sample added in `slot`."""
        cdef int i, output, least = slot, span = self.counts.span
        cdef double* squares = self.spare
        cdef double spread, score = 0, inverse_novelty = 1 / novelty
        memset(squares, 0, span * sizeof(double))
        for output in range(self.outputs):
            loops.add_squares(
                squares, self.alpha + output * self.slots, self.gains[output], self.Ck, span
            )
            score += self.gains[output] * self.gains[output]
        score /= inverse_novelty - precision
        for i in range(span):
            spread = (
                self.Q.diagonal[i] + inverse_novelty * self.Qk[i] * self.Qk[i]
                + self.C.diagonal[i] - precision * self.Ck[i] * self.Ck[i]
            )
            if squares[i] < score * spread and self.in_use[i]:
                least, score = i, squares[i] / spread
        return least

    cdef void delete(self, int j) noexcept nogil:
        cdef int output, span = self.counts.span
        cdef double* u = self.Qk
        cdef double* v = self.Ck
        cdef double* alpha
        self.Q.take_column(j, u, span)
        self.C.take_column(j, v, span)
        # Exactly 1 unless v_j = Q_jj + C_jj, a variance, is in danger of being all rounding.
        cdef double share = max(1, LEAST_VARIANCE - v[j] / u[j])
        loops.add_scaled(v, share, u, span)
        cdef double u_j = u[j], v_j = v[j]
        u[j] = v[j] = 0
        for output in range(self.outputs):
            alpha = self.alpha + output * self.slots
            loops.add_scaled(alpha, -alpha[j] / v_j, v, span)
            alpha[j] = 0
        self.C.add_outer(share / u_j, u, span)
        self.C.add_outer(-1 / v_j, v, span)
        self.Q.add_outer(-1 / u_j, u, span)
        self.set_centre(j, NULL)

    cdef void prune(self) noexcept nogil:
        """Deletes vectors that the others all but span, since they make Q ill-conditioned."""
        cdef int i, worst, _
        cdef double largest
        for _ in range(MOST_PRUNED):
            worst, largest = -1, 1 / self.prune_below
            for i in range(self.counts.span):
                if self.Q.diagonal[i] > largest and self.in_use[i]:
                    worst, largest = i, self.Q.diagonal[i]
            if worst < 0:
                return
            self.delete(worst)
            self.counts.pruned += 1

    cdef void check_health(self) noexcept nogil:
        """K Q k should be k again: tests one row of that, a different one each time."""
        cdef int d, row = self.counts.learned // UPDATES_PER_CHECK % self.counts.span
        cdef double[MAX_DIMS] centre
        for d in range(self.inputs):
            centre[d] = in_tiles(self.centres, self.inputs, row)[d * TILE]
        if not self.in_use[row]:
            return
        self.evaluate_kernel(centre, self.spare)
        cdef double error = fabs(loops.dot(self.spare, self.Qk, self.counts.span) - self.k[row])
        cdef bint sane = error < 1 and fabs(self.gains[0]) < FAR_AWAY
        self.drift[0] = max(self.drift[0] * 0.999, error) if sane else 1

    # Predicting

    cdef inline double variance_from(self, double form) noexcept nogil:
        return self.noise + min(max(1 + form, 0), 1)

    def predict(self, x):
        """The posterior mean, which falls to zero away from the samples."""
        cdef Rows rows
        cdef cnp.ndarray _keep = as_rows(x, self.inputs, "x", &rows)
        cdef cnp.ndarray result = new_result(&rows, self.outputs, cnp.NPY_DOUBLE)
        cdef double* y = doubles(result)
        cdef Py_ssize_t i
        self.begin(False)
        thread = release_gil_if(rows.count > 1)
        for i in range(rows.count):
            self.aim(rows.data + i * self.inputs)
            self.mean(y + i * self.outputs)
        regain_gil(thread)
        self.end()
        return result

    def variance(self, x):
        """Of a new observation: from `noise` among the samples to 1 + `noise` far from them."""
        return self.posterior(x)[1]

    def posterior(self, x):
        """What `predict` and `variance` return, for the price of the second."""
        cdef Rows rows
        cdef cnp.ndarray _keep = as_rows(x, self.inputs, "x", &rows)
        cdef cnp.ndarray means = new_result(&rows, self.outputs, cnp.NPY_DOUBLE)
        cdef cnp.ndarray variances = new_column(&rows, cnp.NPY_DOUBLE)
        cdef double* y = doubles(means)
        cdef double* variance = doubles(variances)
        cdef Py_ssize_t i = 0, count
        self.begin(False)
        thread = release_gil_if(self.is_long(&rows))
        while rows.count - i >= LEAST_BATCH:
            count = min(rows.count - i, BATCH)
            self.infer_batch(rows.data + i * self.inputs, count, y + i * self.outputs, variance + i)
            i += count
        for i in range(i, rows.count):
            variance[i] = self.infer(rows.data + i * self.inputs, y + i * self.outputs)
        regain_gil(thread)
        self.end()
        return means, unwrap(variances)

    cdef double infer(self, const double* x, double* y) noexcept nogil:
        """Writes the mean and returns the variance."""
        self.aim(x)
        self.mean(y)
        return self.variance_from(self.C.form(self.k, self.counts.span))

    cdef void infer_batch(
        self, const double* x, int count, double* y, double* variances
    ) noexcept nogil:
        """Spare columns of the batch keep old values, whose forms are ignored."""
        cdef double[BATCH] forms
        cdef int i, j, span = self.counts.span
        for i in range(count):
            self.aim(x + i * self.inputs)
            self.mean(y + i * self.outputs)
            variances[i] = self.C.pending_form(self.k, span)
            for j in range(span):
                self.batch[j * BATCH + i] = self.k[j]
        loops.quadratic_forms(self.C.tiles, span, self.batch, forms)
        for i in range(count):
            variances[i] = self.variance_from(variances[i] + forms[i])

    def assess(self, x, out):
        """Writes one sample's prediction into `out` and returns its variance."""
        cdef cnp.ndarray sample = as_sample(x, self.inputs, "x")
        cdef const double* given = doubles(sample)
        cdef double* y = self.writable_output(out)
        self.begin(False)
        thread = release_gil_if(self.counts.size > LONG_CALL_BASIS)
        cdef double variance = self.infer(given, y)
        regain_gil(thread)
        self.end()
        return variance

    cdef int restore(self, dict saved) except -1:
        Model.restore(self, saved)
        used = np.flatnonzero(self.arrays["in_use"])
        if not (
            len(used) == self.counts.size <= self.most
            and used.max(initial=-1) < self.counts.span <= self.slots
            and self.counts.span % TILE == 0
            and 0 <= self.counts.learned < 2**62
            and 0 <= self.C.pending[0] <= MOST_TERMS
            and 0 <= self.Q.pending[0] <= MOST_TERMS
        ):
            raise ValueError("its counts are inconsistent")
        return 0
