# Adds points to a Tree and removes them.

cdef int route(Tree tree) noexcept nogil:
    """The leaf to which the cuts send `point`."""
    cdef int first, last, lane, oldest, block = tree.counts.root
    cdef const Cut* cuts
    while not tree.is_leaf(block):
        cuts = tree.cuts + block * FANOUT
        first, last = 0, tree.blocks[block].count - 1
        while first < last:
            oldest = last
            for lane in range(first + 1, last):
                oldest = lane if cuts[lane].serial < cuts[oldest].serial else oldest
            if tree.point[cuts[oldest].dim] >= cuts[oldest].value:
                first = oldest
            else:
                last = oldest - 1
        block = tree.entries(block)[first]
    return block


cdef void store_point(Tree tree, int id) noexcept nogil:
    """Puts `point` in a leaf. The caller counts it."""
    cdef int d, block = route(tree)
    # Each round splits lower down than the last.
    while tree.is_full(block):
        while block != tree.counts.root and tree.is_full(tree.blocks[block].parent):
            block = tree.blocks[block].parent
        split(tree, block)
        block = route(tree)
    tree.append_point(block, id, tree.point)
    cdef float* box
    cdef int32_t* least_id
    while block != tree.counts.root:
        box = tree.rows(tree.blocks[block].parent) + tree.blocks[block].lane
        for d in range(tree.dims):
            box[d * LEAF_SIZE] = min(box[d * LEAF_SIZE], tree.point[d])
            box[d * LEAF_SIZE + FANOUT] = max(box[d * LEAF_SIZE + FANOUT], tree.point[d])
        least_id = tree.entries(tree.blocks[block].parent) + FANOUT + tree.blocks[block].lane
        least_id[0] = min(least_id[0], id)
        block = tree.blocks[block].parent


cdef int add_point(Tree tree, const double* x) noexcept nogil:
    cdef int id, freed = tree.counts.ids_issued - tree.counts.points
    if freed:
        id = tree.freed_ids[freed - 1]
    else:
        id = tree.counts.ids_issued
        tree.counts.ids_issued += 1
    if tree.counts.points == 0:
        memcpy(tree.origin, x, tree.dims * sizeof(double))
    tree.aim(x)
    store_point(tree, id)
    tree.counts.points += 1
    return id


cdef int dissolve(Tree tree, int leaf) noexcept nogil:
    """Orphans the points of a thin leaf, and of its twig if that gets thin too.

    Returns the lowest block whose box is now too large.
    """
    cdef int lane, heir, node = tree.blocks[leaf].parent, gone = leaf
    tree.pile_up(&tree.orphans, leaf)
    if node != tree.counts.root and tree.blocks[node].count == LEAST_LEAVES:
        for lane in range(LEAST_LEAVES):
            if tree.entries(node)[lane] != leaf:
                tree.pile_up(&tree.orphans, tree.entries(node)[lane])
            tree.free_block(tree.entries(node)[lane])
        gone, node = node, tree.blocks[node].parent
    tree.drop_child(node, tree.blocks[gone].lane)
    tree.free_block(gone)
    if tree.blocks[node].count > 1:
        return node
    heir = tree.entries(node)[0]
    if node == tree.counts.root:
        tree.counts.root = heir
    else:
        tree.set_child(tree.blocks[node].parent, tree.blocks[node].lane, heir)
    tree.free_block(node)
    return heir


cdef void remove_point(Tree tree, int id) noexcept nogil:
    cdef int i, block = tree.leaf_of[id]
    tree.drop_point(id)
    tree.freed_ids[tree.counts.ids_issued - tree.counts.points] = id
    tree.counts.points -= 1
    tree.orphans.count = 0
    if block != tree.counts.root and tree.blocks[block].count < LEAST_POINTS:
        block = dissolve(tree, block)
    while block != tree.counts.root:
        tree.fit_box(block)
        block = tree.blocks[block].parent
    for i in range(tree.orphans.count):
        memcpy(tree.point, tree.orphans.points + i * tree.dims, tree.dims * sizeof(float))
        store_point(tree, tree.orphans.ids[i])


cdef int remove_points(Model owner, Tree tree, object ids) except -1:
    cdef cnp.ndarray chosen = as_integers(ids, "ids")
    cdef const int64_t* each = integers(chosen)
    cdef Py_ssize_t i, count = cnp.PyArray_SIZE(chosen)
    if count > 1 and not np.diff(np.sort(chosen)).all():
        raise ValueError("ids to remove must not repeat")
    owner.begin(True)
    try:
        tree.check_ids(chosen)
        thread = release_gil_if(count > 16)
        for i in range(count):
            remove_point(tree, each[i])
        regain_gil(thread)
    finally:
        owner.end()
    return 0
