# Local experts: a prediction uses only the neighbours that agree on one way to act.

# Two groups of outputs are two modes if their means are this many of their own deviations apart.
# Cutting a uniform spread in half gives 3.5.
cdef double CLEARLY_APART = 4
cdef double COMMITMENT = 4  # how much more the other mode must be backed, to leave the present one
cdef double SAME_PLACE = 0.01  # a squared distance, below which nearer is no better
cdef double OVERREACH = 0.5  # of the span of the neighbours' outputs


cdef struct Span:
    double low
    double high


cdef struct Mode:
    double say  # of its samples together
    double mean
    double variance
    double backing  # its best sample's


cdef inline double neighbor_output(NeighborModel model, int i, int output) noexcept nogil:
    return model.sample_outputs[<size_t>id_of(model.matches[i]) * model.outputs + output]


cdef void keep_between(NeighborModel model, int output, double low, double high) noexcept nogil:
    """Drops the neighbours whose output lies outside low..high. At least one must lie inside."""
    cdef int i, kept = 0
    cdef double total = 0
    for i in range(model.found):
        if low <= neighbor_output(model, i, output) <= high:
            model.matches[kept], model.shares[kept] = model.matches[i], model.shares[i]
            total += model.shares[i]
            kept += 1
    for i in range(kept):
        model.shares[i] = model.shares[i] / total if total > NEGLIGIBLE else 1.0 / kept
    model.found = kept
    model.total_weight *= total
    model.agreement *= total


cdef double most_voted(NeighborModel model, int output) noexcept nogil:
    """Of labels with equal shares, the nearest sample's."""
    cdef int i, j
    cdef double label, votes, winner = 0, most = -1, uncounted = 1
    for i in range(model.found):
        label = neighbor_output(model, i, output)
        j = 0
        while neighbor_output(model, j, output) != label:
            j += 1
        if j == i:
            votes = 0
            for j in range(i, model.found):
                votes += model.shares[j] * (neighbor_output(model, j, output) == label)
            if votes > most:
                winner, most = label, votes
            uncounted -= votes
            if most > uncounted:
                break
    return winner


cdef void agree_on_labels(NeighborModel model) noexcept nogil:
    cdef int output
    cdef double label
    for output in range(model.outputs):
        if model.decided_by[output] == NEAREST:
            label = neighbor_output(model, 0, output)
            keep_between(model, output, label, label)
    for output in range(model.outputs):
        if model.decided_by[output] == VOTE:
            label = most_voted(model, output)
            keep_between(model, output, label, label)


cdef inline double backing_of(NeighborModel model, int i) noexcept nogil:
    return model.weights[id_of(model.matches[i])] / (squared_of(model.matches[i]) + SAME_PLACE)


cdef inline double say_of(NeighborModel model, int i) noexcept nogil:
    """It falls off far faster than the kernel, within which a mode's output may change much."""
    return backing_of(model, i) / (squared_of(model.matches[i]) + SAME_PLACE) ** 2


cdef void split_at(NeighborModel model, int output, double cut, Mode* modes) noexcept nogil:
    """modes[0] takes the outputs up to `cut`, and modes[1] those above it."""
    cdef int i
    cdef double value, say
    cdef Mode* mode
    memset(modes, 0, 2 * sizeof(Mode))
    for i in range(model.found):
        value, say = neighbor_output(model, i, output) - cut, say_of(model, i)
        mode = modes + (value > 0)
        mode.say += say
        mode.mean += say * value
        mode.variance += say * value * value
        mode.backing = max(mode.backing, backing_of(model, i))
    for i in range(2):
        value = modes[i].mean / max(modes[i].say, NEGLIGIBLE)
        modes[i].variance = modes[i].variance / max(modes[i].say, NEGLIGIBLE) - value * value
        modes[i].mean = cut + value


cdef double distance_between(
    NeighborModel model, int output, double cut, Mode* modes
) noexcept nogil:
    """From the centre of one mode's inputs to the other's."""
    cdef int i, d
    cdef double pull, total = 0
    cdef double[MAX_DIMS] difference
    cdef const double* x
    memset(difference, 0, model.inputs * sizeof(double))
    for i in range(model.found):
        x = model.sample_inputs + <size_t>id_of(model.matches[i]) * model.inputs
        pull = say_of(model, i) / (
            modes[1].say if neighbor_output(model, i, output) > cut else -modes[0].say
        )
        for d in range(model.inputs):
            difference[d] += pull * x[d]
    for d in range(model.inputs):
        total += (difference[d] * model.tree.inverse_scale[d]) ** 2
    return sqrt(total)


cdef Span span_of(NeighborModel model, int output) noexcept nogil:
    cdef Span span = Span(INFINITY, -INFINITY)
    cdef int i
    for i in range(model.found):
        span.low = min(span.low, neighbor_output(model, i, output))
        span.high = max(span.high, neighbor_output(model, i, output))
    return span


cdef double near_the_mode(NeighborModel model, int output, double value) noexcept nogil:
    """A plane through few samples may point anywhere, and so undo the choice of a mode."""
    cdef Span span = span_of(model, output)
    cdef double margin = OVERREACH * (span.high - span.low)
    return min(max(value, span.low - margin), span.high + margin)


cdef void keep_to_one_mode(NeighborModel model, int output, double previous) noexcept nogil:
    """Where an output has two modes that the inputs do not explain, drops one of them."""
    cdef Mode[2] modes
    cdef Span span = span_of(model, output)
    cdef double cut, apart, gap = model.gaps[output]
    cdef int i
    if span.high - span.low < gap:
        return
    modes[0].mean, modes[1].mean = span.low, span.high
    for i in range(2):
        cut = (modes[0].mean + modes[1].mean) / 2
        split_at(model, output, cut, modes)
        if min(modes[0].say, modes[1].say) <= NEGLIGIBLE:
            return
    apart = modes[1].mean - modes[0].mean
    if (
        apart < gap
        or (model.is_opposed[output] and min(-modes[0].mean, modes[1].mean) < apart / 4)
        or apart ** 2 < CLEARLY_APART ** 2 * (modes[0].variance + modes[1].variance) / 2
        or apart < gap * distance_between(model, output, cut, modes)
    ):
        return
    modes[previous > cut].backing *= COMMITMENT
    if modes[1].backing > modes[0].backing:
        keep_between(model, output, nextafter(cut, INFINITY), INFINITY)
    else:
        keep_between(model, output, -INFINITY, cut)
