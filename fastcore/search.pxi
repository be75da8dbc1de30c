# Exact searches of a Tree for its `point`, nearest box first.
#
# A match is one integer: the bits of its squared distance, then its id. So ties go to the lower
# id, an answer never depends on the tree's shape, and a box of identical points is skipped by
# its least id.

cdef enum:
    MOST_SORTED = 64  # more matches than this are kept as a heap
    CACHED_POINTS = 8000  # a larger tree is worth fetching ahead
    FETCHED_ROWS = 8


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


cdef inline void visit_leaf(Tree tree, Search* search, int leaf) noexcept nogil:
    cdef float[LEAF_SIZE] squared
    cdef const int32_t* ids = tree.entries(leaf)
    cdef uint32_t lanes = loops.point_distances(
        tree.rows(leaf), tree.point, tree.dims, squared_of(search.worst), squared
    )
    cdef uint64_t match
    cdef int lane
    if lanes and 1 < search.k <= MOST_SORTED:
        loops.merge_matches(search.matches, search.k, squared, ids, lanes)
        search.worst = search.matches[search.k - 1]
        return
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= lanes - 1
        match = as_match(squared[lane], ids[lane])
        if search.k == 1:
            search.worst = min(search.worst, match)
        elif match < search.worst:
            sift_down(search.matches, search.k, match)
            search.worst = search.matches[0]


cdef inline void fetch_early(Tree tree, int block) noexcept nogil:
    cdef int line
    for line in range(2 * min(tree.dims + 1, FETCHED_ROWS)):
        prefetch(<char*>tree.entries(block) + line * CACHE_LINE)


cdef void visit_node(Tree tree, Search* search, int node) noexcept nogil:
    cdef float[FANOUT] squared
    cdef const int32_t* children = tree.entries(node)
    cdef uint32_t lanes = loops.box_distances(
        tree.rows(node), tree.point, tree.dims, squared_of(search.worst), squared
    )
    cdef bint twig = tree.is_twig(node)
    cdef int lane, following = loops.take_nearest(squared, &lanes, squared_of(search.worst))
    while following >= 0:
        lane, following = following, loops.take_nearest(squared, &lanes, squared_of(search.worst))
        if as_match(squared[lane], children[FANOUT + lane]) >= search.worst:
            continue
        if following >= 0 and tree.counts.points > CACHED_POINTS:
            fetch_early(tree, children[following])
        if twig:
            visit_leaf(tree, search, children[lane])
        else:
            visit_node(tree, search, children[lane])


cdef void find_nearest(Tree tree, int k, uint64_t* matches) noexcept nogil:
    """Writes the k nearest, nearest first. The tree must hold at least k points."""
    cdef uint64_t[MOST_SORTED + TILE] room
    cdef uint64_t* aligned = <uint64_t*>((<size_t>&room[TILE]) // CACHE_LINE * CACHE_LINE)
    cdef Search search = Search(matches, as_match(FLT_MAX, 0), k)
    cdef uint64_t last
    cdef int i
    if k <= MOST_SORTED:
        search.matches = aligned
    for i in range(k if k > MOST_SORTED else whole_tiles(k)):
        search.matches[i] = search.worst
    if tree.is_leaf(tree.counts.root):
        visit_leaf(tree, &search, tree.counts.root)
    else:
        visit_node(tree, &search, tree.counts.root)
    if k <= MOST_SORTED:
        memcpy(matches, aligned, (k - 1) * sizeof(uint64_t))
        matches[k - 1] = search.worst
        return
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
