# Locally weighted projection regression: each output has its own receptive fields. Their centres
# and metrics lie together in tiles, so that all activations are one vector pass.

cdef enum:
    MAX_FIELDS = 1_000_000

cdef double LEAST_TO_UPDATE = 1e-3  # activation


cdef struct FieldCounts:
    int64_t learned
    int64_t evicted
    int64_t pruned


cdef class LWPR(Learner):
    """Blends local linear models, at most `capacity` for each output.

    Where no trusted field is active above `cutoff` there is no support: the prediction is NaN and
    its deviation infinite.
    """

    cdef FieldRules rules
    cdef int most
    cdef size_t table_size  # of one output's centres, or metrics
    cdef double w_gen
    cdef double w_prune
    cdef double reach  # the squared distance at which activation falls to the cutoff
    cdef bint blend
    cdef bint learns_metric
    cdef double* inverse_scale
    cdef double* output_scale
    cdef Field* template

    cdef FieldCounts* counts
    cdef int64_t* sizes  # per output
    cdef double* centres
    cdef double* metrics
    cdef double* records

    cdef double* scaled
    cdef double* offset

    # The fields within reach of the latest sample.
    cdef int32_t* active
    cdef double* squared

    def __cinit__(
        self, inputs, outputs, capacity=1000, init_d=None, w_gen=0.2, *, length_scale=1.0,
        output_scale=1.0, w_prune=0.9, blend=True, cutoff=0.001, metric_rate=50.0, penalty=1e-6,
        projections=8, add_threshold=0.5,
    ):
        self.set_sizes(inputs, outputs)
        self.most = as_count(capacity, "capacity", 1, MAX_FIELDS)
        if init_d is None:
            init_d = min(25, 100.0 / self.inputs / self.inputs)
        metric = as_scales(init_d, self.inputs, "init_d")
        scales = as_scales(length_scale, self.inputs, "length_scale")
        output_scales = as_scales(output_scale, self.outputs, "output_scale")
        self.w_gen = as_number(w_gen, "w_gen", LEAST_TO_UPDATE, 1)
        self.w_prune = as_number(w_prune, "w_prune", self.w_gen, 1)
        self.blend = blend
        self.settings.update(
            capacity=self.most,
            init_d=metric.tolist(),
            w_gen=self.w_gen,
            length_scale=scales.tolist(),
            output_scale=output_scales.tolist(),
            w_prune=self.w_prune,
            blend=self.blend,
            cutoff=as_number(cutoff, "cutoff", 1e-100, 1),
            metric_rate=as_number(metric_rate, "metric_rate", 0),
            penalty=as_number(penalty, "penalty", 0),
            projections=as_count(projections, "projections", 1, MAX_DIMS),
            add_threshold=as_number(add_threshold, "add_threshold", 0, 1),
        )
        self.reach = -2 * log(cutoff)
        self.learns_metric = metric_rate > 0
        self.inverse_scale = self.constants(1 / scales)
        self.output_scale = self.constants(output_scales)
        self.rules = FieldRules(self, projections, penalty, add_threshold)
        self.template = <Field*>self.scratch(self.rules.record_size, np.float64)
        self.template.projections = min(2, self.rules.most_projections)
        for d in range(self.inputs):
            self.rules.vector(self.template, ROOT)[d] = sqrt(metric[d])
            self.rules.vector(self.template, RATE)[d] = metric_rate

        slots = whole_tiles(self.most)
        table = (self.outputs, slots // TILE, self.inputs, TILE)
        self.table_size = <size_t>slots * self.inputs
        self.records = <double*>self.state(
            "fields", (self.outputs, self.most, self.rules.record_size), np.float64
        )
        self.centres = <double*>self.state("centres", table, np.float64)
        self.metrics = <double*>self.state("metrics", table, np.float64)
        self.counts = <FieldCounts*>self.state("counts", sizeof(FieldCounts) // 8, np.int64)
        self.sizes = <int64_t*>self.state("sizes", self.outputs, np.int64)
        self.scaled = <double*>self.scratch(self.rules.width, np.float64)
        self.offset = <double*>self.scratch(self.inputs, np.float64)
        self.active = <int32_t*>self.scratch(slots, np.int32)
        self.squared = <double*>self.scratch(slots, np.float64)

    def __len__(self):
        """The most fields that any output has."""
        return self.arrays["sizes"].max()

    @property
    def stats(self):
        """`fields`, `trusted` and `projections` (the most in a field) are per output."""
        headers = [
            fields[:size, :2] for fields, size in zip(self.arrays["fields"], self.arrays["sizes"])
        ]
        return {
            "fields": [len(each) for each in headers],
            "projections": [int(each[:, 0].max(initial=0)) for each in headers],
            "trusted": [int(each[:, 1].sum()) for each in headers],
            "capacity": self.most,
            "learned": self.counts.learned,
            "evicted": self.counts.evicted,
            "pruned": self.counts.pruned,
        }

    cdef inline Field* field(self, size_t output, int i) noexcept nogil:
        return <Field*>(self.records + (output * self.most + i) * self.rules.record_size)

    cdef inline double* centre(self, int output, int i) noexcept nogil:
        return in_tiles(self.centres + output * self.table_size, self.inputs, i)

    cdef inline double* metric(self, int output, int i) noexcept nogil:
        return in_tiles(self.metrics + output * self.table_size, self.inputs, i)

    cdef inline void aim(self, const double* x) noexcept nogil:
        cdef int d
        for d in range(self.inputs):
            self.scaled[d] = x[d] * self.inverse_scale[d]

    cdef inline int find_active(self, int output, double reach) noexcept nogil:
        """Fills `active` and their `squared` distances, and counts them."""
        cdef double* squared = self.squared
        cdef int32_t* active = self.active
        cdef int i, count = 0, size = self.sizes[output]
        cdef double distance
        loops.squared_distances(
            self.centre(output, 0), self.metric(output, 0), self.scaled, self.inputs,
            whole_tiles(size), squared,
        )
        for i in range(size):
            distance = squared[i]
            active[count], squared[count] = i, distance
            count += distance < reach
        return count

    # Learning

    def learn(self, x, y, weight=1.0):
        """Learns samples in order. A weight multiplies the sample's activations."""
        cdef Rows given, targets
        cdef Weights weights
        cdef cnp.ndarray _x = as_rows(x, self.inputs, "x", &given)
        cdef cnp.ndarray _y = as_targets(y, self.outputs, &given, &targets)
        _weights = as_weights(weight, given.count, &weights)
        cdef Py_ssize_t i
        cdef int output
        self.begin(True)
        thread = release_gil_if(given.count > 1)
        for i in range(given.count):
            if weight_of(&weights, i) > 0:
                self.aim(given.data + i * self.inputs)
                self.counts.learned += 1
                for output in range(self.outputs):
                    self.update(
                        output,
                        targets.data[i * self.outputs + output] / self.output_scale[output],
                        weight_of(&weights, i),
                    )
        regain_gil(thread)
        self.end()

    cdef void update(self, int output, double y, double weight) noexcept nogil:
        cdef double w, strongest = 0, next_strongest = 0
        cdef int i, n, first = 0, second = 0
        # A field may lend its shape to a new one from further away than it learns.
        cdef int count = self.find_active(output, -2 * log(min(LEAST_TO_UPDATE, 0.1 * self.w_gen)))
        loops.gaussian(self.squared, whole_tiles(count))
        for n in range(count):
            i, w = self.active[n], self.squared[n]
            self.rules.fetch(self.field(output, self.active[min(n + 1, count - 1)]))
            if w > LEAST_TO_UPDATE:
                self.update_field(output, i, y, weight * w)
            if w > strongest:
                first, strongest, second, next_strongest = i, w, first, strongest
            elif w > next_strongest:
                second, next_strongest = i, w
        if strongest <= self.w_gen:
            self.add_field(output, y, first if strongest > 0.1 * self.w_gen else -1)
        elif next_strongest > self.w_prune:
            self.remove_field(
                output, first if self.trace(output, first) < self.trace(output, second) else second
            )
            self.counts.pruned += 1

    cdef void update_field(self, int output, int i, double y, double w) noexcept nogil:
        cdef Field* field = self.field(output, i)
        cdef const double* centre = self.centre(output, i)
        cdef int d
        self.rules.regress(field, self.scaled, y, w)
        if self.learns_metric and self.rules.measures_errors(field):
            for d in range(self.inputs):
                self.offset[d] = self.scaled[d] - centre[d * TILE]
            self.rules.adapt_metric(field, self.offset, w)
            self.publish_metric(output, i)
        self.rules.age(field)
        field.last_active = self.counts.learned

    cdef inline void publish_metric(self, int output, int i) noexcept nogil:
        cdef const double* root = self.rules.vector(self.field(output, i), ROOT)
        cdef double* metric = self.metric(output, i)
        cdef int d
        for d in range(self.inputs):
            metric[d * TILE] = root[d] * root[d]

    cdef double trace(self, int output, int i) noexcept nogil:
        cdef const double* root = self.rules.vector(self.field(output, i), ROOT)
        return loops.dot(root, root, self.rules.width)

    cdef void add_field(self, int output, double y, int neighbor) noexcept nogil:
        """At the sample, shaped like a trusted `neighbor` if there is one."""
        cdef int d, i = self.sizes[output]
        if i == self.most:
            i = self.least_used(output)
            self.counts.evicted += 1
        else:
            self.sizes[output] += 1
        cdef Field* field = self.field(output, i)
        cdef Field* template = self.template
        if 0 <= neighbor != i and self.field(output, neighbor).trusted:
            template = self.field(output, neighbor)
        self.rules.start(field, template, self.scaled)
        field.mean_output = y
        field.last_active = self.counts.learned
        for d in range(self.inputs):
            self.centre(output, i)[d * TILE] = self.scaled[d]
        self.publish_metric(output, i)

    cdef int least_used(self, int output) noexcept nogil:
        """The field with the least weight of data for the time it has lain idle."""
        cdef Field* field
        cdef double use, least_use = INFINITY
        cdef int i, least = 0
        for i in range(self.sizes[output]):
            field = self.field(output, i)
            use = (1 + self.rules.projection(field, 0).weight) / (
                1 + self.counts.learned - field.last_active
            )
            if use < least_use:
                least, least_use = i, use
        return least

    cdef void remove_field(self, int output, int i) noexcept nogil:
        self.sizes[output] -= 1
        cdef int d, last = self.sizes[output]
        if i == last:
            return
        memcpy(
            self.field(output, i), self.field(output, last), self.rules.record_size * sizeof(double)
        )
        for d in range(self.inputs):
            self.centre(output, i)[d * TILE] = self.centre(output, last)[d * TILE]
        self.publish_metric(output, i)

    # Predicting

    cdef double estimate(self, int output, double* deviation) noexcept nogil:
        """The prediction at `scaled` and, unless NULL, its standard deviation."""
        cdef int n, first = 0, end = self.find_active(output, self.reach)
        cdef double w, local, change, total = 0, mean = 0, spread = 0, nearest = self.reach
        cdef Field* field
        if not self.blend:
            for n in range(end):
                if self.squared[n] < nearest and self.field(output, self.active[n]).trusted:
                    first, nearest = n, self.squared[n]
            end = min(end, first + 1)
        for n in range(first, end):
            field = self.field(output, self.active[n])
            if field.trusted:
                w = exp(-self.squared[n] / 2)
                local = self.rules.predict(field, self.scaled)
                total += w
                change = local - mean
                mean += w / total * change
                if deviation:
                    spread += w * (change * (local - mean) + self.rules.variance(field, w))
        if deviation:
            deviation[0] = (
                self.output_scale[output] * sqrt(fabs(spread)) / total if total else INFINITY
            )
        return self.output_scale[output] * mean if total else NAN

    cdef cnp.ndarray estimate_rows(self, object x, bint deviations):
        cdef Rows rows
        cdef cnp.ndarray _keep = as_rows(x, self.inputs, "x", &rows)
        cdef cnp.ndarray result = new_result(&rows, self.outputs, cnp.NPY_DOUBLE)
        cdef double* value = doubles(result)
        cdef Py_ssize_t i
        cdef int output
        self.begin(False)
        thread = release_gil_if(rows.count > 1)
        for i in range(rows.count):
            self.aim(rows.data + i * self.inputs)
            for output in range(self.outputs):
                if deviations:
                    self.estimate(output, value)
                else:
                    value[0] = self.estimate(output, NULL)
                value += 1
        regain_gil(thread)
        self.end()
        return result

    def predict(self, x):
        """NaN for an output that has no support."""
        return self.estimate_rows(x, False)

    def deviation(self, x):
        """The confidence bound of each output: one standard deviation, in its own units."""
        return self.estimate_rows(x, True)

    def assess(self, x, out):
        """Writes one sample's prediction into `out`; returns its largest deviation, scaled.

        If an output has no support, returns infinity and leaves `out` alone.
        """
        cdef cnp.ndarray sample = as_sample(x, self.inputs, "x")
        cdef double* y = self.writable_output(out)
        cdef double[MAX_DIMS] means
        cdef double deviation, largest = 0
        cdef int output
        self.begin(False)
        self.aim(doubles(sample))
        for output in range(self.outputs):
            means[output] = self.estimate(output, &deviation)
            largest = max(largest, deviation / self.output_scale[output])
        self.end()
        if largest < INFINITY:
            memcpy(y, means, self.outputs * sizeof(double))
        return largest

    cdef int restore(self, dict saved) except -1:
        Model.restore(self, saved)
        possible = np.arange(1, self.rules.most_projections + 1)
        for fields, size in zip(self.arrays["fields"], self.arrays["sizes"]):
            if not 0 <= size <= self.most or not np.isin(fields[:size, 0], possible).all():
                raise ValueError("its counts are inconsistent")
        return 0
