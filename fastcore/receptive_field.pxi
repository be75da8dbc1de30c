# One local model of LWPR (Vijayakumar, D'Souza and Schaal, 2005): incremental partial least
# squares under a Gaussian weight, whose diagonal metric descends the leave-one-out error.
#
# A field is one record of doubles: a Field and its vectors, then a Projection and its vectors for
# each projection it may have. Vectors are `width` long, a whole number of tiles, zero-padded.

cdef double FIRST_FORGETTING = 0.999
cdef double LAST_FORGETTING = 0.99999
cdef double ANNEALING = 0.9999
cdef double TINY = 1e-10


cdef struct Field:
    double projections  # in use
    double trusted
    double last_active
    double mean_output
    double fit_error  # weighted sum of squares, after each update
    double freedom  # degrees of freedom used up


cdef struct Projection:
    double forgetting
    double updates
    double weight
    double score_squares
    double score_target
    double slope
    double error  # weighted sum of squares before each update, up to this projection
    double error_trace  # the paper's a_H
    double leverage_trace  # and a_G


cdef enum:  # a field's vectors
    MEAN
    ROOT  # of the metric
    RATE
    FIELD_VECTORS

cdef enum:  # a projection's
    DIRECTION
    INPUT_TARGET
    INPUT_SCORE
    PROJECTION_VECTORS

cdef enum:
    FIELD_HEADER = 8
    PROJECTION_HEADER = 16


@cython.final
cdef class FieldRules:
    """Starts, updates and evaluates fields, all in scaled units."""

    cdef int inputs
    cdef int width
    cdef int most_projections
    cdef size_t record_size
    cdef double penalty
    cdef double add_threshold

    cdef double* residual
    cdef double* scores
    cdef double held_out_error  # of the latest update's sample, before it was learned
    cdef double fitted_error  # and after

    def __cinit__(self, Learner owner, int projections, double penalty, double add_threshold):
        self.inputs = owner.inputs
        self.width = whole_tiles(self.inputs)
        self.most_projections = min(projections, self.inputs)
        self.record_size = self.projection_offset(self.most_projections)
        self.penalty = penalty
        self.add_threshold = add_threshold
        self.residual = <double*>owner.scratch(self.width, np.float64)
        self.scores = <double*>owner.scratch(self.most_projections, np.float64)

    cdef inline size_t projection_offset(self, int r) noexcept nogil:
        return (
            FIELD_HEADER + FIELD_VECTORS * self.width
            + r * (PROJECTION_HEADER + PROJECTION_VECTORS * self.width)
        )

    cdef inline Projection* projection(self, Field* field, int r) noexcept nogil:
        return <Projection*>(<double*>field + self.projection_offset(r))

    cdef inline double* vector(self, Field* field, int which) noexcept nogil:
        return <double*>field + FIELD_HEADER + which * self.width

    cdef inline double* part(self, Projection* projection, int which) noexcept nogil:
        return <double*>projection + PROJECTION_HEADER + which * self.width

    cdef inline void fetch(self, Field* field) noexcept nogil:
        """Starts to load a field's first two projections, which are often all that it has."""
        cdef size_t line
        for line in range(self.projection_offset(2) // TILE):
            prefetch(<double*>field + line * TILE)

    cdef inline bint is_settled(self, Projection* projection) noexcept nogil:
        return projection.updates > 2 * self.inputs

    cdef inline bint measures_errors(self, Field* field) noexcept nogil:
        """The first hundred or so errors are the regression's own transient."""
        cdef Projection* first = self.projection(field, 0)
        return first.updates * (1 - first.forgetting) > 0.1

    cdef inline int settled_projections(self, Field* field) noexcept nogil:
        cdef int count = <int>field.projections
        return count - (count > 1 and not self.is_settled(self.projection(field, count - 1)))

    cdef void add_projection(self, Field* field) noexcept nogil:
        cdef int r = <int>field.projections
        cdef Projection* added = self.projection(field, r)
        added.forgetting = FIRST_FORGETTING
        added.weight = added.score_squares = TINY
        self.part(added, DIRECTION)[r] = 1
        field.projections += 1
        field.freedom = 0

    cdef void start(self, Field* field, Field* template, const double* x) noexcept nogil:
        """A field with no data, shaped like `template`."""
        memset(field, 0, self.record_size * sizeof(double))
        memcpy(self.vector(field, MEAN), x, self.inputs * sizeof(double))
        memcpy(self.vector(field, ROOT), self.vector(template, ROOT), self.width * sizeof(double))
        memcpy(self.vector(field, RATE), self.vector(template, RATE), self.width * sizeof(double))
        while field.projections < template.projections:
            self.add_projection(field)

    cdef double project(self, Field* field, const double* x, int count) noexcept nogil:
        """Fills `scores`, and returns what the first `count` projections add to the mean."""
        cdef Projection* each
        cdef double total = 0
        cdef int r
        loops.mix(self.residual, 1, x, -1, self.vector(field, MEAN), self.width)
        for r in range(count):
            each = self.projection(field, r)
            self.scores[r] = loops.deflate(
                self.residual, self.part(each, DIRECTION), self.part(each, INPUT_SCORE),
                each.score_squares, self.width,
            )
            total += each.slope * self.scores[r]
        return total

    cdef inline double predict(self, Field* field, const double* x) noexcept nogil:
        return field.mean_output + self.project(field, x, self.settled_projections(field))

    cdef double variance(self, Field* field, double activation) noexcept nogil:
        """Of the prediction just made."""
        cdef int r, count = self.settled_projections(field)
        cdef Projection* last = self.projection(field, count - 1)
        cdef double leverage = 0
        for r in range(count):
            leverage += self.scores[r] * self.scores[r] / self.projection(field, r).score_squares
        return last.error / max(last.weight - field.freedom, TINY) * (1 + activation * leverage)

    cdef void regress(self, Field* field, const double* x, double y, double w) noexcept nogil:
        cdef Projection* each = self.projection(field, 0)
        cdef int r, count = <int>field.projections, settled = self.settled_projections(field)
        cdef bint counts_errors = self.measures_errors(field)
        cdef double step = w / (each.weight * each.forgetting + w)
        loops.follow(self.vector(field, MEAN), step, x, self.residual, self.width)
        field.mean_output += step * (y - field.mean_output)
        field.trusted = field.trusted or self.is_settled(each)

        cdef double keep, score, target = y - field.mean_output, freedom = 0
        for r in range(count):
            each = self.projection(field, r)
            keep = each.forgetting
            score = loops.deflate_and_learn(
                self.residual, self.part(each, DIRECTION), each.score_squares, keep, w, target,
                self.width,
            )
            each.weight = keep * each.weight + w
            each.score_squares = max(keep * each.score_squares + w * score * score, 1e-30)
            each.score_target = keep * each.score_target + w * score * target
            target -= each.slope * score
            each.slope = each.score_target / each.score_squares
            freedom += w * w * score * score / each.score_squares
            if counts_errors:
                each.error = keep * each.error + w * target * target
            if r + 1 == settled:
                self.held_out_error = target
        field.freedom = each.forgetting * field.freedom + freedom

        if counts_errors:
            self.fitted_error = y - field.mean_output - self.project(field, x, count)
            if settled < count:
                self.fitted_error += each.slope * self.scores[settled]
            field.fit_error *= each.forgetting
            field.fit_error += w * self.fitted_error * self.fitted_error

    cdef void adapt_metric(self, Field* field, const double* offset, double w) noexcept nogil:
        """One gradient step, after `regress` of the sample at `offset` from the centre."""
        cdef Projection* each = self.projection(field, 0)
        cdef double forgetting = each.forgetting, total = each.weight
        cdef int d, ready = 0
        cdef double error = self.projection(field, self.settled_projections(field) - 1).error
        cdef double held_out = self.held_out_error
        cdef double gain, leverage = 0, by_weight = held_out * held_out - error / total
        while ready < field.projections:
            each = self.projection(field, ready)
            if not each.updates * (1 - forgetting) > 0.1:
                break
            gain = self.scores[ready] / each.score_squares
            leverage += w * self.scores[ready] * gain
            by_weight -= 2 * gain * (
                self.fitted_error * each.error_trace + gain * each.leverage_trace
            )
            ready += 1

        # While the regression is still converging, its errors say little about the metric.
        cdef double trust = min(field.fit_error / (error + TINY), 1)
        trust *= trust * trust * trust
        cdef double* root = self.vector(field, ROOT)
        cdef double* rate = self.vector(field, RATE)
        cdef double step, limit = 0, shrinking = 4 * self.penalty / self.inputs
        cdef double pace = trust * w / total
        for d in range(self.inputs):
            limit = max(limit, 0.1 * fabs(root[d]))
        for d in range(self.inputs):
            step = rate[d] * pace * root[d] * (
                shrinking * root[d] * root[d] - by_weight * offset[d] * offset[d]
            )
            if fabs(step) <= limit:
                root[d] -= step
            else:
                rate[d] /= 2

        cdef double influence = trust * w * held_out / (1 - leverage) if leverage != 1 else 0
        for d in range(ready):
            each = self.projection(field, d)
            each.error_trace = each.forgetting * each.error_trace + influence * self.scores[d]
            each.leverage_trace = (
                each.forgetting * each.leverage_trace
                + influence * w * held_out * self.scores[d] * self.scores[d]
            )

    cdef void age(self, Field* field) noexcept nogil:
        """Ends an update: adds a projection if the last one has proved its worth."""
        cdef int r, count = <int>field.projections
        cdef Projection* each = self.projection(field, count - 1)
        cdef Projection* before = self.projection(field, max(count - 2, 0))
        if (
            count < self.most_projections
            and each.updates * (1 - each.forgetting) > 0.5
            and each.updates > 0.99 * self.projection(field, 0).updates
            and each.error / each.weight + TINY
            < self.add_threshold * (before.error / before.weight + TINY)
        ):
            self.add_projection(field)
        for r in range(<int>field.projections):
            each = self.projection(field, r)
            each.updates = each.forgetting * each.updates + 1
            each.forgetting = ANNEALING * each.forgetting + (1 - ANNEALING) * LAST_FORGETTING
