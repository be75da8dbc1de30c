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
        if not tree.is_leaf(block):
            find_tag_ranges(tree, search, entry)
            part = search.ranges[entry]
        else:
            part.low = part.high = search.tags[entry]
        whole.low, whole.high = min(whole.low, part.low), max(whole.high, part.high)
    search.ranges[block] = whole


cdef inline bint all_excluded(SpacingSearch* search, int64_t low, int64_t high) noexcept nogil:
    return search.excluded.low <= low and high <= search.excluded.high


cdef bint is_point(Tree tree, int node, int lane) noexcept nogil:
    cdef const float* box = tree.rows(node) + lane
    cdef int d
    for d in range(tree.dims):
        if box[d * LEAF_SIZE] != box[d * LEAF_SIZE + FANOUT]:
            return False
    return True


cdef void visit_spaced(Tree tree, SpacingSearch* search, int block) noexcept nogil:
    cdef float[LEAF_SIZE] squared
    cdef const int32_t* entries = tree.entries(block)
    cdef const float* start = tree.block(block)
    cdef Boxes boxes
    cdef uint32_t lanes
    cdef int64_t tag
    cdef int lane
    if all_excluded(search, search.ranges[block].low, search.ranges[block].high):
        return
    if tree.is_leaf(block):
        lanes = loops.point_distances(start, tree.point, tree.dims, search.nearest, squared)
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - 1
            tag = search.tags[entries[lane]]
            if 0 < squared[lane] < search.nearest and not all_excluded(search, tag, tag):
                search.nearest = squared[lane]
        return
    cdef int32_t key = loops.rank_boxes(start, tree.point, tree.dims, &boxes)
    while key <= last_key(as_match(search.nearest, 0)):
        lane = key % FANOUT
        if boxes.squared[lane] < search.nearest and (
            boxes.squared[lane] or not is_point(tree, block, lane)
        ):
            visit_spaced(tree, search, entries[lane])
        key = loops.next_key(&boxes, key)


cdef double find_spacing(Tree tree, SpacingSearch* search, int id, int64_t gap) noexcept nogil:
    cdef int64_t tag = search.tags[id]
    search.excluded.low = max(tag, INT64_MIN + gap) - gap
    search.excluded.high = min(tag, INT64_MAX - gap) + gap
    search.nearest = FLT_MAX
    tree.aim_at_stored(id)
    visit_spaced(tree, search, tree.counts.root)
    return INFINITY if search.nearest == FLT_MAX else sqrt(<double>search.nearest)
