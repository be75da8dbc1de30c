# Lazy learning: keep the samples, and fit the nearest ones when asked.

cdef enum:
    MAX_NEIGHBORS = 4096
    EVICTION_CANDIDATES = 8

cdef enum:  # how an output is decided, if it is not blended
    VOTE = 1
    NEAREST = 2

cdef double NEGLIGIBLE = 1e-200

SAMPLE_ARRAYS = ("inputs", "outputs", "weights", "tags", "serials")


cdef struct SampleCounts:
    int64_t learned
    int64_t evicted


cdef class NeighborModel(Learner):
    """The base of WeightedAverage and LocalLinear. Distances are in length scales.

    Neighbour i counts for weight_i * exp(-d_i^2 / (2 h^2)), where h is `width` or, if that is
    None, half the distance to the farthest neighbour used.

    The outputs listed in `discrete` are labels: the neighbours vote, and the losers have no say in
    the other outputs. The nearest sample alone decides `selectors`, in the same way.
    With `gaps`, `assess` also keeps apart modes of an output that are at least its gap apart.
    The modes of an output listed in `opposed` count only if they also lie on either side of zero.
    """

    cdef Tree tree
    cdef int neighbors
    cdef double width  # 0 when it follows the neighbours
    cdef SampleCounts* counts
    cdef double* sample_inputs
    cdef double* sample_outputs
    cdef double* weights
    cdef int64_t* tags
    cdef int64_t* serials  # the order of learning

    # The neighbourhood of the latest query.
    cdef int found
    cdef uint64_t* matches
    cdef double* shares  # sum to 1
    cdef double total_weight
    cdef readonly double agreement  # the share of it that is left, with one mode chosen

    cdef const double* decided_by  # per output; NULL if all are blended
    cdef const double* gaps  # or NULL
    cdef const double* is_opposed

    cdef int configure(self, inputs, outputs, capacity, neighbors, length_scale, width) except -1:
        self.set_sizes(inputs, outputs)
        self.neighbors = as_count(neighbors, "neighbors", 1, MAX_NEIGHBORS)
        self.width = 0 if width is None else as_number(width, "width", 1 / LARGEST)
        scales = as_scales(length_scale, self.inputs, "length_scale")
        self.tree = Tree(self, self.inputs, capacity, scales)
        slots = self.tree.capacity
        self.counts = <SampleCounts*>self.state("counts", 2, np.int64)
        self.sample_inputs = <double*>self.state("inputs", (slots, self.inputs), np.float64)
        self.sample_outputs = <double*>self.state("outputs", (slots, self.outputs), np.float64)
        self.weights = <double*>self.state("weights", slots, np.float64)
        self.tags = <int64_t*>self.state("tags", slots, np.int64)
        self.serials = <int64_t*>self.state("serials", slots, np.int64)
        self.matches = <uint64_t*>self.scratch(self.neighbors, np.uint64)
        self.shares = <double*>self.scratch(self.neighbors, np.float64)
        self.settings.update(
            capacity=slots,
            neighbors=self.neighbors,
            length_scale=scales.tolist(),
            width=self.width or None,
        )
        return 0

    cdef int configure_modes(self, discrete, selectors, gaps, opposed) except -1:
        discrete = self.as_outputs(discrete, "discrete")
        selectors = self.as_outputs(selectors, "selectors")
        opposed = self.as_outputs(opposed, "opposed")
        self.is_opposed = self.constants(np.isin(np.arange(self.outputs), opposed).astype(float))
        if discrete or selectors:
            rules = np.zeros(self.outputs)
            rules[discrete], rules[selectors] = VOTE, NEAREST
            self.decided_by = self.constants(rules)
        if gaps is not None:
            gaps = as_scales(gaps, self.outputs, "gaps").copy()
            self.gaps, gaps = self.constants(gaps), gaps.tolist()
        self.settings.update(discrete=discrete, selectors=selectors, gaps=gaps, opposed=opposed)
        return 0

    cdef list as_outputs(self, columns, str name):
        return [as_count(each, name, 0, self.outputs - 1) for each in columns]

    def __len__(self):
        return self.tree.counts.points

    @property
    def stats(self):
        return {
            "points": len(self),
            "capacity": self.tree.capacity,
            "learned": self.counts.learned,
            "evicted": self.counts.evicted,
        }

    # Learning

    def learn(self, x, y, weight=1.0, tag=0):
        """Stores samples and returns their ids. When full, each takes an evicted sample's id."""
        cdef Rows given, targets
        cdef cnp.ndarray _x = as_rows(x, self.inputs, "x", &given)
        cdef cnp.ndarray _y = as_targets(y, self.outputs, &given, &targets)
        cdef Weights weights
        _weights = as_weights(weight, given.count, &weights)
        cdef cnp.ndarray tags = one_each(as_integers(tag, "tag"), given.count, "tag")
        cdef cnp.ndarray ids = new_column(&given, cnp.NPY_INT64)
        cdef const int64_t* each_tag = integers(tags)
        cdef int64_t* id = integers(ids)
        cdef Py_ssize_t i
        self.tree.check_range(&given)
        self.begin(True)
        thread = release_gil_if(given.count > 16)
        for i in range(given.count):
            id[i] = self.store(given.data + i * self.inputs, targets.data + i * self.outputs)
            self.weights[id[i]] = weight_of(&weights, i)
            self.tags[id[i]] = each_tag[i]
        regain_gil(thread)
        self.end()
        return unwrap(ids)

    cdef int store(self, const double* x, const double* y) noexcept nogil:
        if self.tree.counts.points == self.tree.capacity:
            remove_point(self.tree, self.most_redundant())
            self.counts.evicted += 1
        cdef size_t id = add_point(self.tree, x)
        memcpy(self.sample_inputs + id * self.inputs, x, self.inputs * sizeof(double))
        memcpy(self.sample_outputs + id * self.outputs, y, self.outputs * sizeof(double))
        self.serials[id] = self.counts.learned
        self.counts.learned += 1
        return id

    cdef int most_redundant(self) noexcept nogil:
        """Of a few scattered samples and their nearest neighbours, the one least missed.

        A pair offers its lighter member, or else its older one, at a loss of that member's
        weight times the distance between them.
        """
        if self.tree.capacity == 1:
            return 0
        cdef uint64_t[2] pair
        cdef uint64_t draw = <uint64_t>self.counts.evicted * EVICTION_CANDIDATES
        cdef double loss, least_loss = INFINITY
        cdef int i, first, second, victim = 0
        for i in range(EVICTION_CANDIDATES):
            # Steps of the golden ratio cover the slots evenly.
            first = (((draw + i) * 0x9E3779B97F4A7C15ULL >> 32) * self.tree.capacity) >> 32
            self.tree.aim_at_stored(first)
            find_nearest(self.tree, 2, pair)
            second = id_of(pair[id_of(pair[0]) == first])
            if self.matters_less(second, first):
                first = second
            loss = self.weights[first] * sqrt(squared_of(pair[1]))
            if loss < least_loss or (loss == least_loss and self.matters_less(first, victim)):
                victim, least_loss = first, loss
        return victim

    cdef inline bint matters_less(self, int one, int other) noexcept nogil:
        if self.weights[one] != self.weights[other]:
            return self.weights[one] < self.weights[other]
        return self.serials[one] < self.serials[other]

    # Predicting

    cdef double weigh_neighbors(self, const double* x) noexcept nogil:
        """Returns the squared distance to the nearest sample."""
        cdef int i, found = min(self.neighbors, self.tree.counts.points)
        self.found = found
        self.tree.aim(x)
        find_nearest(self.tree, found, self.matches)
        cdef double nearest = squared_of(self.matches[0])
        cdef double farthest = squared_of(self.matches[found - 1])
        cdef double spread = 2 * self.width * self.width if self.width else farthest / 2
        cdef double rate = -1 / spread if spread else 0
        cdef double total = 0
        for i in range(found):
            prefetch(self.weights + id_of(self.matches[i]))
            prefetch(self.sample_outputs + <size_t>id_of(self.matches[i]) * self.outputs)
        # Measured from the nearest, so that the largest kernel value is 1 and cannot underflow.
        for i in range(found):
            self.shares[i] = exp(rate * (squared_of(self.matches[i]) - nearest))
            total += self.shares[i] * self.weights[id_of(self.matches[i])]
        self.total_weight = total
        if total > NEGLIGIBLE:
            for i in range(found):
                self.shares[i] *= self.weights[id_of(self.matches[i])]
        else:
            # No neighbour has any weight left, so none is preferred.
            total = 0
            for i in range(found):
                total += self.shares[i]
        for i in range(found):
            self.shares[i] /= total
        self.agreement = 1
        if self.decided_by:
            agree_on_labels(self)
        return nearest

    cdef void average(self, double* y) noexcept nogil:
        cdef size_t output, outputs = self.outputs
        cdef double total
        cdef int i
        for output in range(outputs):
            total = 0
            for i in range(self.found):
                total += (
                    self.shares[i] * self.sample_outputs[id_of(self.matches[i]) * outputs + output]
                )
            if self.decided_by and self.decided_by[output]:
                total = neighbor_output(self, 0, output)  # exactly
            y[output] = total

    cdef void fit(self, const double* x, double* y) noexcept nogil:
        """Predicts from the weighed neighbours. `y` may be `x`."""
        self.average(y)

    cdef int begin_predicting(self, Rows* rows) except -1:
        self.tree.check_range(rows)
        self.begin(False)
        if self.tree.counts.points == 0:
            self.end()
            raise ValueError("the model is empty: it must learn before it can predict")
        return 0

    def predict(self, x):
        cdef Rows rows
        cdef cnp.ndarray _keep = as_rows(x, self.inputs, "x", &rows)
        cdef cnp.ndarray result = new_result(&rows, self.outputs, cnp.NPY_DOUBLE)
        cdef double* y = doubles(result)
        cdef Py_ssize_t i
        self.begin_predicting(&rows)
        thread = release_gil_if(rows.count > 1)
        for i in range(rows.count):
            self.weigh_neighbors(rows.data + i * self.inputs)
            self.fit(rows.data + i * self.inputs, y + i * self.outputs)
        regain_gil(thread)
        self.end()
        return result

    def assess(self, x, out):
        """Writes one sample's prediction into `out` and returns its support.

        With `gaps`, it keeps to the mode of the prediction that `out` held before,
        and strays little beyond that mode's outputs.
        An empty model returns infinity and leaves `out` alone.
        """
        cdef cnp.ndarray sample = as_sample(x, self.inputs, "x")
        cdef Rows rows = Rows(doubles(sample), 1, True)
        cdef double* y = self.writable_output(out)
        cdef double distance = INFINITY
        cdef int output
        self.tree.check_range(&rows)
        self.begin(False)
        if self.tree.counts.points:
            distance = sqrt(self.weigh_neighbors(rows.data))
            for output in range(self.outputs if self.gaps else 0):
                keep_to_one_mode(self, output, y[output])
            self.fit(rows.data, y)
            for output in range(self.outputs if self.gaps else 0):
                y[output] = near_the_mode(self, output, y[output])
        self.end()
        return distance

    def support(self, x):
        """The distance to the nearest sample; infinity if there is none."""
        cdef Rows rows
        cdef cnp.ndarray _keep = as_rows(x, self.inputs, "x", &rows)
        cdef cnp.ndarray result = new_column(&rows, cnp.NPY_DOUBLE)
        cdef double* distances = doubles(result)
        cdef Py_ssize_t i
        self.tree.check_range(&rows)
        self.begin(False)
        thread = release_gil_if(rows.count > 1)
        for i in range(rows.count):
            distances[i] = INFINITY
            if self.tree.counts.points:
                self.tree.aim(rows.data + i * self.inputs)
                find_nearest(self.tree, 1, self.matches)
                distances[i] = sqrt(<double>squared_of(self.matches[0]))
        regain_gil(thread)
        self.end()
        return unwrap(result)

    def nearest(self, x, k=1):
        """Distances and ids of the k nearest samples, as NeighborIndex.query."""
        return query_rows(self, self.tree, x, k)

    def influence(self, x):
        """The ids behind one sample's prediction, nearest first, and shares that sum to 1."""
        cdef cnp.ndarray sample = as_sample(x, self.inputs, "x")
        cdef Rows rows = Rows(doubles(sample), 1, True)
        cdef cnp.ndarray ids, shares
        cdef int i
        self.begin_predicting(&rows)
        try:
            self.weigh_neighbors(rows.data)
            ids = new_result(&rows, self.found, cnp.NPY_INT64)
            shares = new_result(&rows, self.found, cnp.NPY_DOUBLE)
            for i in range(self.found):
                integers(ids)[i] = id_of(self.matches[i])
                doubles(shares)[i] = self.shares[i]
        finally:
            self.end()
        return ids, shares

    def spacing(self, ids, gap):
        """From each of these samples to the nearest whose tag differs by more than `gap`.

        Duplicates of the sample do not count. Infinity where there is none.
        """
        cdef cnp.ndarray chosen = as_integers(ids, "ids")
        cdef int64_t least_gap = as_count(gap, "gap", 0, INT64_MAX)
        cdef cnp.ndarray result = np.empty(np.shape(chosen))
        cdef cnp.ndarray ranges = np.empty((self.tree.pool_size, 2), np.int64)
        cdef const int64_t* id = integers(chosen)
        cdef double* distances = doubles(result)
        cdef Py_ssize_t i, count = cnp.PyArray_SIZE(chosen)
        cdef SpacingSearch search
        search.tags, search.ranges = self.tags, <TagRange*>integers(ranges)
        self.begin(False)
        try:
            self.tree.check_ids(chosen)
            with nogil:
                find_tag_ranges(self.tree, &search, self.tree.counts.root)
                for i in range(count):
                    distances[i] = find_spacing(self.tree, &search, id[i], least_gap)
        finally:
            self.end()
        return unwrap(result)

    # The stored samples

    cdef object read(self, str name, object ids):
        cdef cnp.ndarray chosen = as_integers(ids, "ids")
        self.begin(False)
        try:
            self.tree.check_ids(chosen)
            return self.arrays[name].take(chosen, axis=0)
        finally:
            self.end()

    cdef int write(self, str name, cnp.ndarray ids, cnp.ndarray values) except -1:
        self.begin(True)
        try:
            self.tree.check_ids(ids)
            self.arrays[name][ids.reshape(-1)] = values
        finally:
            self.end()
        return 0

    def ids(self):
        """The ids in use, ascending."""
        self.begin(False)
        try:
            return np.flatnonzero(self.arrays["leaf_of"][:self.tree.counts.ids_issued])
        finally:
            self.end()

    def inputs_at(self, ids):
        return self.read("inputs", ids)

    def outputs_at(self, ids):
        return self.read("outputs", ids)

    def weights_at(self, ids):
        return self.read("weights", ids)

    def tags_at(self, ids):
        return self.read("tags", ids)

    def set_outputs(self, ids, y):
        cdef cnp.ndarray chosen = as_integers(ids, "ids")
        cdef Rows targets, given = Rows(NULL, cnp.PyArray_SIZE(chosen), False)
        self.write("outputs", chosen, as_targets(y, self.outputs, &given, &targets))

    def set_weights(self, ids, w):
        cdef cnp.ndarray chosen = as_integers(ids, "ids")
        self.write("weights", chosen, as_amounts(w, cnp.PyArray_SIZE(chosen), "weight", 0))

    def remove(self, ids):
        remove_points(self, self.tree, ids)

    cdef dict export(self):
        saved = export_tree(self, self.tree)
        for name in SAMPLE_ARRAYS:
            saved[name] = self.arrays[name][saved["ids"]]
        saved["counts"] = self.arrays["counts"].copy()
        return saved

    cdef int restore(self, dict saved) except -1:
        ids = restore_tree(self, self.tree, saved)
        for name in SAMPLE_ARRAYS:
            array = self.arrays[name]
            array[ids] = saved_array(saved, name, (len(ids), *array.shape[1:]), array.dtype)
        as_amounts(saved["weights"], len(ids), "weight", 0)
        self.arrays["counts"][:] = saved_array(saved, "counts", (2,), np.int64)
        return 0
