# Exact searches of a Tree for its `point`, nearest box first.
#
# A match is one integer: the bits of its squared distance, then its id. So ties go to the lower
# id, an answer never depends on the tree's shape, and a box of identical points is skipped by
# its least id.

cdef enum:
    MOST_SORTED = 64  # more matches than this are kept as a heap


cdef union FloatBits:
    float value
    uint32_t bits


cdef inline uint64_t as_match(float squared, int32_t id) noexcept nogil:
    cdef FloatBits distance
    distance.value = squared
    return <uint64_t>distance.bits << 32 | <uint32_t>id


cdef inline float squared_of(uint64_t match) noexcept nogil:
    cdef FloatBits distance
    distance.bits = match >> 32
    return distance.value


cdef inline int32_t id_of(uint64_t match) noexcept nogil:
    return <int32_t>(match & 0xFFFFFFFFu)


cdef struct Search:
    uint64_t* matches
    uint64_t worst
    int k


cdef void sift_down(uint64_t* heap, int size, uint64_t match) noexcept nogil:
    cdef int child = 1, place = 0
    while child < size:
        child += child + 1 < size and heap[child + 1] > heap[child]
        if heap[child] <= match:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = match


cdef inline void keep(Search* search, uint64_t match) noexcept nogil:
    cdef uint64_t* matches = search.matches
    cdef int place = search.k - 1
    if search.k > MOST_SORTED:
        sift_down(matches, search.k, match)
        search.worst = matches[0]
        return
    while place and matches[place - 1] > match:
        matches[place] = matches[place - 1]
        place -= 1
    matches[place] = match
    search.worst = matches[search.k - 1]


cdef void visit(Tree tree, Search* search, int block, int level) noexcept nogil:
    cdef float[LEAF_SIZE] squared
    cdef const int32_t* entries = tree.entries(block)
    cdef float bound = squared_of(search.worst)
    cdef uint32_t lanes
    cdef uint64_t match
    cdef int lane
    if level == 0:
        lanes = loops.point_distances(tree.rows(block), tree.point, tree.dims, bound, squared)
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            match = as_match(squared[lane], entries[lane])
            if match < search.worst:
                keep(search, match)
        return
    lanes = loops.box_distances(tree.rows(block), tree.point, tree.dims, bound, squared)
    while lanes:
        lane = loops.nearest_lane(squared, lanes)
        if squared[lane] > squared_of(search.worst):
            return
        lanes ^= 1u << lane
        if as_match(squared[lane], entries[FANOUT + lane]) < search.worst:
            visit(tree, search, entries[lane], level - 1)


cdef void find_nearest(Tree tree, int k, uint64_t* matches) noexcept nogil:
    """Writes the k nearest, nearest first. The tree must hold at least k points."""
    cdef Search search = Search(matches, as_match(FLT_MAX, 0), k)
    cdef uint64_t last
    cdef int i
    for i in range(k):
        matches[i] = search.worst
    visit(tree, &search, tree.counts.root, tree.blocks[tree.counts.root].level)
    if k > MOST_SORTED:
        for i in range(k - 1, 0, -1):
            last = matches[i]
            matches[i] = matches[0]
            sift_down(matches, i, last)


cdef tuple query_rows(Model owner, Tree tree, object x, object k):
    cdef Rows rows
    cdef cnp.ndarray _keep = as_rows(x, tree.dims, "x", &rows)
    cdef Py_ssize_t i, j, wanted = as_count(k, "k", 1, MAX_CAPACITY)
    cdef cnp.ndarray distances, ids
    cdef double* distance
    cdef uint64_t* matches
    tree.check_range(&rows)
    owner.begin(False)
    try:
        if wanted > tree.counts.points:
            raise ValueError(f"k is {wanted}, but only {tree.counts.points} points are stored")
        distances = new_result(&rows, wanted, cnp.NPY_DOUBLE)
        ids = new_result(&rows, wanted, cnp.NPY_INT64)
        distance, matches = doubles(distances), <uint64_t*>integers(ids)
        thread = release_gil_if(rows.count > 1 or wanted > 1024)
        for i in range(rows.count):
            tree.aim(rows.data + i * tree.dims)
            find_nearest(tree, wanted, matches + i * wanted)
            for j in range(i * wanted, (i + 1) * wanted):
                distance[j] = sqrt(<double>squared_of(matches[j]))
                matches[j] = id_of(matches[j])
        regain_gil(thread)
    finally:
        owner.end()
    return distances, ids


# The support query: the nearest point that is neither a duplicate nor close in tag.

cdef struct TagRange:
    int64_t low
    int64_t high


cdef struct SpacingSearch:
    const int64_t* tags  # by id
    TagRange* ranges  # by block
    TagRange excluded
    float nearest


cdef void find_tag_ranges(Tree tree, SpacingSearch* search, int block) noexcept nogil:
    cdef TagRange part, whole = TagRange(INT64_MAX, INT64_MIN)
    cdef int lane, entry
    for lane in range(tree.blocks[block].count):
        entry = tree.entries(block)[lane]
        if tree.blocks[block].level:
            find_tag_ranges(tree, search, entry)
            part = search.ranges[entry]
        else:
            part.low = part.high = search.tags[entry]
        whole.low, whole.high = min(whole.low, part.low), max(whole.high, part.high)
    search.ranges[block] = whole


cdef inline bint all_excluded(SpacingSearch* search, int64_t low, int64_t high) noexcept nogil:
    return search.excluded.low <= low and high <= search.excluded.high


cdef bint box_is_a_point(Tree tree, int node, int lane) noexcept nogil:
    cdef const float* box = tree.rows(node) + lane
    cdef int d
    for d in range(tree.dims):
        if box[d * LEAF_SIZE] != box[d * LEAF_SIZE + FANOUT]:
            return False
    return True


cdef void visit_spaced(Tree tree, SpacingSearch* search, int block) noexcept nogil:
    cdef float[LEAF_SIZE] squared
    cdef const int32_t* entries = tree.entries(block)
    cdef const float* rows = tree.rows(block)
    cdef uint32_t lanes
    cdef int64_t tag
    cdef int lane
    if all_excluded(search, search.ranges[block].low, search.ranges[block].high):
        return
    if tree.blocks[block].level == 0:
        lanes = loops.point_distances(rows, tree.point, tree.dims, search.nearest, squared)
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            tag = search.tags[entries[lane]]
            if 0 < squared[lane] < search.nearest and not all_excluded(search, tag, tag):
                search.nearest = squared[lane]
        return
    lanes = loops.box_distances(rows, tree.point, tree.dims, search.nearest, squared)
    while lanes:
        lane = loops.nearest_lane(squared, lanes)
        if squared[lane] >= search.nearest:
            return
        lanes ^= 1u << lane
        if squared[lane] > 0 or not box_is_a_point(tree, block, lane):
            visit_spaced(tree, search, entries[lane])


cdef double find_spacing(Tree tree, SpacingSearch* search, int id, int64_t gap) noexcept nogil:
    cdef int64_t tag = search.tags[id]
    search.excluded.low = max(tag, INT64_MIN + gap) - gap
    search.excluded.high = min(tag, INT64_MAX - gap) + gap
    search.nearest = FLT_MAX
    tree.aim_at_stored(id)
    visit_spaced(tree, search, tree.counts.root)
    return INFINITY if search.nearest == FLT_MAX else sqrt(<double>search.nearest)
