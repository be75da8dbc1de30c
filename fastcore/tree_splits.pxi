# Splits a full block of a Tree in two. Each touches at most one twig's points.

cdef enum:
    PACKED_POINTS = 26  # how full a repacked leaf is


cdef void select(Ranked* items, int count, int cut) noexcept nogil:
    """Reorders so that no key before `cut` exceeds one after it."""
    cdef int i, j, low = 0, high = count - 1
    cdef float pivot
    while low < high:
        pivot = items[cut].key
        i, j = low, high
        while i <= j:
            while items[i].key < pivot:
                i += 1
            while items[j].key > pivot:
                j -= 1
            if i <= j:
                items[i], items[j] = items[j], items[i]
                i += 1
                j -= 1
        if j < cut:
            low = i
        if cut < i:
            high = j


cdef Cut cut_widest(Tree tree, Ranked* items, int count, int low_count) noexcept nogil:
    """Parts these points of the pile across their widest spread, `low_count` of them first."""
    cdef float[MAX_DIMS] total, squares
    cdef const float* points = tree.splitting.points
    cdef const float* first = points + items[0].item * tree.dims
    cdef const float* point
    cdef float offset, spread, widest_spread = -1, highest_low = -INFINITY
    cdef int i, d, widest = 0, dims = tree.dims
    memset(total, 0, dims * sizeof(float))
    memset(squares, 0, dims * sizeof(float))
    for i in range(count):
        point = points + items[i].item * dims
        for d in range(dims):
            offset = point[d] - first[d]
            total[d] += offset
            squares[d] += offset * offset
    for d in range(dims):
        spread = squares[d] - total[d] * (total[d] / count)
        if spread > widest_spread:
            widest, widest_spread = d, spread
    for i in range(count):
        items[i].key = points[items[i].item * dims + widest]
    select(items, count, low_count)
    for i in range(low_count):
        highest_low = max(highest_low, items[i].key)
    return tree.new_cut(widest, (highest_low + items[low_count].key) / 2)


cdef void pack(Tree tree, Ranked* items, int count, int block, int leaves, Cut cut) noexcept nogil:
    """Adds these points of the pile to a leaf, or to a twig as `leaves` leaves beyond `cut`."""
    cdef Pile* pile = &tree.splitting
    cdef int i, leaf, low_count = count * (leaves // 2) // leaves
    cdef Cut middle
    if leaves > 1:
        middle = cut_widest(tree, items, count, low_count)
        pack(tree, items, low_count, block, leaves // 2, cut)
        pack(tree, items + low_count, count - low_count, block, leaves - leaves // 2, middle)
        return
    leaf = block if tree.is_leaf(block) else tree.new_block(True)
    for i in range(count):
        tree.append_point(leaf, pile.ids[items[i].item], pile.points + items[i].item * tree.dims)
    if leaf != block:
        tree.insert_child(block, tree.blocks[block].count, leaf, cut)


cdef Cut split_points(Tree tree, int block, int sibling) noexcept nogil:
    """Deals a leaf's or a twig's points afresh between it and its empty sibling."""
    cdef Pile* pile = &tree.splitting
    cdef int i, leaves = 2
    pile.count = 0
    if tree.is_leaf(block):
        tree.pile_up(pile, block)
    else:
        for i in range(FANOUT):
            tree.pile_up(pile, tree.entries(block)[i])
            tree.free_block(tree.entries(block)[i])
        leaves = max((pile.count + PACKED_POINTS - 1) // PACKED_POINTS, 2 * LEAST_LEAVES)
    tree.clear(block)
    for i in range(pile.count):
        tree.ranking[i].item = i
    cdef int low_count = pile.count * (leaves // 2) // leaves
    cdef Cut cut = cut_widest(tree, tree.ranking, pile.count, low_count)
    pack(tree, tree.ranking, low_count, block, leaves // 2, cut)
    pack(tree, tree.ranking + low_count, pile.count - low_count, sibling, leaves - leaves // 2, cut)
    return cut


cdef float judge_cut(Tree tree, int node, int place, uint32_t* beyond) noexcept nogil:
    """The harm in carrying one of a full node's cuts right across it, and who falls beyond."""
    cdef Cut cut = tree.cuts[node * FANOUT + place]
    cdef const float* low = tree.rows(node) + cut.dim * LEAF_SIZE
    cdef float below, above, severed = 0
    cdef int lane, high_count = 0
    beyond[0] = 0
    for lane in range(FANOUT):
        below, above = cut.value - low[lane], low[FANOUT + lane] - cut.value
        if above > below or (above == below and lane >= place):
            beyond[0] |= 1u << lane
            high_count += 1
        if below > 0 and above > 0:
            severed += min(below, above) / (below + above)
    cdef int smaller = min(high_count, FANOUT - high_count)
    return severed + 0.02 * (FANOUT // 2 - smaller) if smaller >= LEAST_NODES else INFINITY


cdef Cut split_nodes(Tree tree, int node, int sibling) noexcept nogil:
    """Hands whole children to the empty sibling, along the cut that severs least of them."""
    cdef uint32_t lanes, beyond = 0xFF00
    cdef int lane, best = FANOUT // 2
    cdef float harm, least_harm = INFINITY
    for lane in range(1, FANOUT):
        harm = judge_cut(tree, node, lane, &lanes)
        if harm < least_harm:
            least_harm, best, beyond = harm, lane, lanes
    cdef Cut* cuts = tree.cuts + node * FANOUT
    cdef Cut cut = tree.new_cut(cuts[best].dim, cuts[best].value)
    cdef Cut oldest = cut  # of the cuts since the last child that moved
    cdef int child, kept = 0
    cdef Cut[FANOUT] before
    memcpy(before, cuts, sizeof(before))
    for lane in range(FANOUT):
        if before[lane].serial < oldest.serial:
            oldest = before[lane]
        if beyond >> lane & 1:
            child = tree.entries(node)[kept]
            tree.drop_child(node, kept)
            tree.insert_child(sibling, tree.blocks[sibling].count, child, oldest)
            oldest = cut
        else:
            kept += 1
    return cut


cdef void split(Tree tree, int block) noexcept nogil:
    """The block must be full and its parent, if any, not."""
    cdef int sibling = tree.new_block(tree.is_leaf(block))
    cdef Cut cut
    if tree.is_leaf(block) or tree.is_twig(block):
        cut = split_points(tree, block, sibling)
    else:
        cut = split_nodes(tree, block, sibling)
    if block == tree.counts.root:
        tree.counts.root = tree.new_block(False)
        tree.insert_child(tree.counts.root, 0, block, cut)
    tree.fit_box(block)
    tree.insert_child(tree.blocks[block].parent, tree.blocks[block].lane + 1, sibling, cut)
