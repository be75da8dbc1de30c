# Exact searches of a Tree, nearest box first.
#
# A match is one integer: the bits of its squared distance, then its id. So ties go to the lower
# id, an answer never depends on the tree's shape, and a box of identical points is skipped by
# its least id.

cdef enum:
    SCOUTS = 3  # rows that show what the rest of their stretch will cost
    STRETCH = 515  # the scouts and eight packets


cdef inline int32_t id_of(uint64_t match) noexcept nogil:
    return <int32_t>(match & 0xFFFFFFFFu)


cdef inline int room_for(int k) noexcept nogil:
    """The matches that a search writes while it looks for k."""
    return 1 if k == 1 else max(whole_tiles(k), 2 * TILE) if k <= MOST_SORTED else k


cdef inline void forget_matches(Search* search, uint64_t worst) noexcept nogil:
    cdef int i
    search.worst = worst
    for i in range(room_for(search.k)):
        search.matches[i] = worst


cdef inline uint64_t as_turn(int32_t key, uint32_t opened) noexcept nogil:
    """Largest for the nearest box and, among equals, for the node opened last."""
    return <uint64_t>(NO_KEY - (key | (FANOUT - 1))) << 32 | opened * FANOUT | key % FANOUT


cdef inline int32_t key_of(uint64_t turn) noexcept nogil:
    return (NO_KEY - <int32_t>(turn >> 32)) & -FANOUT | turn % FANOUT


cdef void search_alone(Tree tree, Search* search) noexcept nogil:
    """Goes on from the nearest unvisited box of any node opened so far."""
    cdef uint64_t* turns = tree.turns  # a heap, with one for each opened node
    cdef uint64_t turn
    cdef Opened* node
    cdef int32_t key
    cdef uint32_t which, lane, place, opened = 0
    cdef int following, block = tree.counts.root
    if tree.is_leaf(block):
        loops.search_leaf(search, 1, tree.block(block), tree.dims)
        return
    while True:
        if tree.is_twig(block):
            key, following = NO_KEY, 0
            if opened:
                key = key_of(turns[0])
                following = tree.opened[<uint32_t>turns[0] // FANOUT].children[key % FANOUT]
            loops.search_twig(search, tree.pool, tree.block(block), tree.dims, following, key)
        else:
            node = tree.opened + opened
            node.children = tree.entries(block)
            key = loops.rank_boxes(tree.block(block), search.query, tree.dims, &node.boxes)
            turn, place = as_turn(key, opened), opened
            while place and turns[(place - 1) // 2] < turn:
                turns[place] = turns[(place - 1) // 2]
                place = (place - 1) // 2
            turns[place] = turn
            opened += 1
        while True:
            if not opened or key_of(turns[0]) > last_key(search.worst) or search.budget <= 0:
                return
            which, lane = <uint32_t>turns[0] // FANOUT, turns[0] % FANOUT
            node = tree.opened + which
            sift_down(turns, opened, as_turn(loops.next_key(&node.boxes, key_of(turns[0])), which))
            if as_match(node.boxes.squared[lane], node.children[FANOUT + lane]) < search.worst:
                block = node.children[lane]
                break


cdef void search_together(Tree tree, Search* searches, uint64_t chosen, int block) noexcept nogil:
    """Reads each block once for all the searches that need it."""
    cdef uint64_t[FANOUT] by_lane
    cdef int lane
    if tree.is_leaf(block):
        loops.search_leaf(searches, chosen, tree.block(block), tree.dims)
        return
    loops.choose_searches(searches, chosen, tree.block(block), tree.dims, by_lane)
    for lane in range(tree.blocks[block].count):
        if by_lane[lane]:
            search_together(tree, searches, by_lane[lane], tree.entries(block)[lane])


cdef inline void write_matches(Search* search, uint64_t* matches) noexcept nogil:
    """Nearest first. `matches` may be the search's own."""
    cdef uint64_t largest
    cdef int i
    if search.k > MOST_SORTED:
        for i in range(search.k - 1, 0, -1):
            largest = search.matches[0]
            sift_down(search.matches, i, search.matches[i])
            search.matches[i] = largest
    for i in range(search.k):
        matches[i] = search.matches[i]


cdef int find_nearest(Tree tree, int k, uint64_t* matches) noexcept nogil:
    """Writes the k nearest to `point`, of which there must be k; returns the leaves visited."""
    cdef uint64_t* room = tree.sorted if k <= MOST_SORTED else matches
    cdef Search search = Search(tree.point, room, 0, k, INT32_MAX, 0)
    forget_matches(&search, as_match(FLT_MAX, 0))
    search_alone(tree, &search)
    write_matches(&search, matches)
    return INT32_MAX - search.budget


cdef void find_together(
    Tree tree, const double* x, int count, int k, int budget, uint64_t* matches
) noexcept nogil:
    """Each row is searched alone for `budget` leaves. Those unfinished keep only their bound."""
    cdef Search[PACKET] searches
    cdef float* query
    cdef uint64_t unfinished = 0
    cdef int i, d
    for i in range(count):
        tree.aim(x + i * tree.dims)
        query = <float*>memcpy(tree.queries + i * tree.dims, tree.point, tree.dims * sizeof(float))
        searches[i] = Search(query, tree.sorted + i * room_for(k), 0, k, budget, 0)
        for d in range(tree.dims):
            searches[i].squared_length += query[d] * query[d]
        forget_matches(&searches[i], as_match(FLT_MAX, 0))
        search_alone(tree, &searches[i])
        if searches[i].budget <= 0:
            forget_matches(&searches[i], searches[i].worst + 1)
            unfinished |= 1ULL << i
    search_together(tree, searches, unfinished, tree.counts.root)
    for i in range(count):
        write_matches(&searches[i], matches + i * k)


cdef inline bint is_worth_sharing(Tree tree, int k, double visits) noexcept nogil:
    """Searches of this many leaves overlap, and spend their time on distances, not on matches."""
    return (
        k <= MOST_SORTED
        and visits > 2 * k
        and visits * tree.dims > 400
        and visits * PACKED_POINTS > 0.05 * tree.counts.points
    )


cdef void find_rows(Tree tree, const double* x, int count, int k, uint64_t* matches) noexcept nogil:
    """Alone or, if the first few rows each visit much of the tree, in packets."""
    cdef double visits = 0
    cdef int i = 0, size, budget = 0
    while i < count:
        if i == SCOUTS and is_worth_sharing(tree, k, visits):
            budget = 1 + k // 8 + <int>(0.03 * visits)
        size = min(count - i, PACKET) if budget else 1
        if size > 1:
            find_together(tree, x, size, k, budget, matches)
        else:
            tree.aim(x)
            visits += find_nearest(tree, k, matches) / <double>SCOUTS
        i += size
        x += size * tree.dims
        matches += size * k


cdef tuple query_rows(Model owner, Tree tree, object x, object k):
    cdef Rows rows
    cdef cnp.ndarray _keep = as_rows(x, tree.dims, "x", &rows)
    cdef Py_ssize_t i, first = 0, count, wanted = as_count(k, "k", 1, MAX_CAPACITY)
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
        while first < rows.count:
            count = min(rows.count - first, STRETCH)
            find_rows(tree, rows.data + first * tree.dims, count, wanted, matches + first * wanted)
            for i in range(first * wanted, (first + count) * wanted):
                distance[i] = sqrt(<double>squared_of(matches[i]))
                matches[i] = id_of(matches[i])
            first += count
        regain_gil(thread)
    finally:
        owner.end()
    return distances, ids
