# The layout of a tree of tight bounding boxes that takes and drops points at bounded cost.
#
# Leaves and nodes are blocks of one size: a row of 32 integers, then a row of 32 floats for each
# dimension.
#   leaf: the ids of its points;                    their coordinates
#   node: 16 children, then the least id in each;   16 lower edges, then 16 upper edges
# Unused lanes lie at infinity. A node's children are all leaves (it is a twig) or all nodes.
# Searches use only the boxes. New points follow cuts instead, as in a k-d tree, which keeps the
# boxes apart in whatever order points arrive.
#
# Coordinates are single precision, in length scales from the first point stored.
# Block 0 is never used, so 0 means "none".

cdef enum:
    # The least fill of every block but the root, which bounds the pool.
    LEAST_POINTS = 12
    LEAST_LEAVES = 5
    LEAST_NODES = 2
    TWIG_POINTS = 512  # FANOUT * LEAF_SIZE
    MAX_CAPACITY = 100_000_000
    PACKET = 64  # searches that may sweep the tree together: the bits of an integer


cdef struct Block:
    int32_t count
    int32_t parent  # or, while unused, the next unused block
    int32_t lane  # its place in the parent


# Lies before a child. The oldest cut of a node parts its children first, and so on in each part.
cdef struct Cut:
    int64_t serial
    int32_t dim
    float value


cdef struct TreeCounts:
    int64_t cuts_made
    int32_t points
    int32_t ids_issued
    int32_t root
    int32_t last_issued[2]  # of nodes, and of leaves
    int32_t unused[2]


# Points lifted out of their leaves.
cdef struct Pile:
    int count
    int32_t* ids
    float* points


cdef struct Ranked:
    float key
    int32_t item


# A node above the twigs, as a search sees it.
cdef struct Opened:
    Boxes boxes
    const int32_t* children


@cython.final
cdef class Tree:
    cdef int dims
    cdef int capacity
    cdef int first_leaf
    cdef int pool_size
    cdef size_t block_floats
    cdef TreeCounts* counts
    cdef Block* blocks
    cdef float* pool
    cdef Cut* cuts  # FANOUT per node
    cdef int32_t* leaf_of
    cdef int32_t* freed_ids  # a stack of ids_issued - points
    cdef double* origin
    cdef double* inverse_scale

    cdef float* point  # the one being stored or searched for
    cdef Pile splitting
    cdef Pile orphans
    cdef Ranked* ranking
    cdef Opened* opened
    cdef uint64_t* turns
    cdef float* queries  # of a packet of searches
    cdef uint64_t* sorted  # their matches

    def __cinit__(self, Model owner, int dims, capacity, cnp.ndarray length_scale):
        self.dims = dims
        self.capacity = as_count(capacity, "capacity", 1, MAX_CAPACITY)
        leaves = self.capacity // LEAST_POINTS + 1
        self.first_leaf = 2 * (leaves // LEAST_LEAVES + 1) + 1
        self.pool_size = self.first_leaf + leaves
        self.block_floats = (dims + 1) * LEAF_SIZE
        self.pool = <float*>owner.state("pool", (self.pool_size, self.block_floats), np.int32)
        self.counts = <TreeCounts*>owner.state("tree_counts", sizeof(TreeCounts), np.uint8)
        self.blocks = <Block*>owner.state("blocks", (self.pool_size, sizeof(Block)), np.uint8)
        self.cuts = <Cut*>owner.state("cuts", (self.first_leaf, FANOUT, sizeof(Cut)), np.uint8)
        self.leaf_of = <int32_t*>owner.state("leaf_of", self.capacity, np.int32)
        self.freed_ids = <int32_t*>owner.state("freed_ids", self.capacity, np.int32)
        self.origin = <double*>owner.state("origin", dims, np.float64)
        self.inverse_scale = owner.constants(1 / length_scale)
        self.point = <float*>owner.scratch(dims, np.float32)
        self.splitting = self.new_pile(owner, TWIG_POINTS)
        self.orphans = self.new_pile(owner, LEAST_LEAVES * LEAF_SIZE)
        self.ranking = <Ranked*>owner.scratch((TWIG_POINTS, sizeof(Ranked)), np.uint8)
        self.opened = <Opened*>owner.scratch((self.first_leaf // 2, sizeof(Opened)), np.uint8)
        self.turns = <uint64_t*>owner.scratch(self.first_leaf // 2, np.uint64)
        self.queries = <float*>owner.scratch((PACKET, dims), np.float32)
        self.sorted = <uint64_t*>owner.scratch((PACKET, MOST_SORTED), np.uint64)
        self.counts.last_issued[True] = self.first_leaf - 1
        self.counts.root = self.new_block(True)

    cdef Pile new_pile(self, Model owner, int size) except *:
        cdef int32_t* ids = <int32_t*>owner.scratch(size, np.int32)
        return Pile(0, ids, <float*>owner.scratch((size, self.dims), np.float32))

    cdef inline float* block(self, int block) noexcept nogil:
        return self.pool + block * self.block_floats

    cdef inline int32_t* entries(self, int block) noexcept nogil:
        return <int32_t*>self.block(block)

    cdef inline float* rows(self, int block) noexcept nogil:
        return self.block(block) + LEAF_SIZE

    cdef inline bint holds(self, int64_t id) noexcept nogil:
        return 0 <= id < self.capacity and self.leaf_of[id] != 0

    cdef inline bint is_leaf(self, int block) noexcept nogil:
        return block >= self.first_leaf

    cdef inline bint is_twig(self, int node) noexcept nogil:
        return self.is_leaf(self.entries(node)[0])

    cdef inline bint is_full(self, int block) noexcept nogil:
        return self.blocks[block].count == (LEAF_SIZE if self.is_leaf(block) else FANOUT)

    cdef int check_ids(self, cnp.ndarray ids) except -1:
        cdef Py_ssize_t i
        for i in range(cnp.PyArray_SIZE(ids)):
            if not self.holds(integers(ids)[i]):
                raise ValueError(f"no point has id {integers(ids)[i]}")
        return 0

    cdef int check_range(self, Rows* rows) except -1:
        cdef Py_ssize_t i
        cdef int d
        for i in range(rows.count):
            for d in range(self.dims):
                if fabs(rows.data[i * self.dims + d]) * self.inverse_scale[d] > LARGEST:
                    raise ValueError(f"x must be within {LARGEST:g} times its length_scale")
        return 0

    cdef inline void aim(self, const double* x) noexcept nogil:
        cdef int d
        for d in range(self.dims):
            self.point[d] = <float>((x[d] - self.origin[d]) * self.inverse_scale[d])

    cdef inline int lane_of(self, int id) noexcept nogil:
        cdef const int32_t* ids = self.entries(self.leaf_of[id])
        cdef int lane = 0
        while ids[lane] != id:
            lane += 1
        return lane

    cdef inline void read_lane(self, int leaf, int lane, float* point) noexcept nogil:
        cdef const float* column = self.rows(leaf) + lane
        cdef int d
        for d in range(self.dims):
            point[d] = column[d * LEAF_SIZE]

    cdef inline void aim_at_stored(self, int id) noexcept nogil:
        self.read_lane(self.leaf_of[id], self.lane_of(id), self.point)

    cdef int new_block(self, bint leaf) noexcept nogil:
        cdef int block = self.counts.unused[leaf]
        if block:
            self.counts.unused[leaf] = self.blocks[block].parent
        else:
            self.counts.last_issued[leaf] += 1
            block = self.counts.last_issued[leaf]
        self.blocks[block].parent = 0
        self.clear(block)
        return block

    cdef void free_block(self, int block) noexcept nogil:
        self.blocks[block].parent = self.counts.unused[self.is_leaf(block)]
        self.counts.unused[self.is_leaf(block)] = block

    cdef inline Cut new_cut(self, int dim, float value) noexcept nogil:
        self.counts.cuts_made += 1
        return Cut(self.counts.cuts_made, dim, value)

    cdef void clear(self, int block) noexcept nogil:
        cdef float* rows = self.rows(block)
        cdef int i
        for i in range(self.dims * LEAF_SIZE):
            rows[i] = INFINITY
        self.blocks[block].count = 0

    cdef inline void append_point(self, int leaf, int id, const float* point) noexcept nogil:
        cdef int d, lane = self.blocks[leaf].count
        cdef float* column = self.rows(leaf) + lane
        for d in range(self.dims):
            column[d * LEAF_SIZE] = point[d]
        self.entries(leaf)[lane] = id
        self.blocks[leaf].count += 1
        self.leaf_of[id] = leaf

    cdef void drop_point(self, int id) noexcept nogil:
        cdef int d, lane = self.lane_of(id), leaf = self.leaf_of[id]
        self.blocks[leaf].count -= 1
        cdef int last = self.blocks[leaf].count
        cdef float* rows = self.rows(leaf)
        self.entries(leaf)[lane] = self.entries(leaf)[last]
        for d in range(self.dims):
            rows[d * LEAF_SIZE + lane] = rows[d * LEAF_SIZE + last]
            rows[d * LEAF_SIZE + last] = INFINITY
        self.leaf_of[id] = 0

    cdef void pile_up(self, Pile* pile, int leaf) noexcept nogil:
        cdef int lane
        for lane in range(self.blocks[leaf].count):
            self.read_lane(leaf, lane, pile.points + pile.count * self.dims)
            pile.ids[pile.count] = self.entries(leaf)[lane]
            pile.count += 1

    cdef void shift_children(self, int node, int first, int by) noexcept nogil:
        """Moves the children from lane `first` on by one lane, up or down."""
        cdef int row, lane, moved = self.blocks[node].count - first
        cdef int32_t* lanes = self.entries(node) + first
        cdef Cut* cuts = self.cuts + node * FANOUT + first
        self.blocks[node].count += by
        if not moved:
            return
        for row in range(2 * self.dims + 2):
            memmove(lanes + row * FANOUT + by, lanes + row * FANOUT, moved * sizeof(int32_t))
        memmove(cuts + by, cuts, moved * sizeof(Cut))
        for lane in range(first + by, self.blocks[node].count):
            self.blocks[self.entries(node)[lane]].lane = lane

    cdef void set_child(self, int node, int lane, int child) noexcept nogil:
        self.blocks[child].parent = node
        self.blocks[child].lane = lane
        self.entries(node)[lane] = child
        self.fit_box(child)

    cdef void insert_child(self, int node, int lane, int child, Cut cut) noexcept nogil:
        self.shift_children(node, lane, 1)
        self.cuts[node * FANOUT + lane] = cut
        self.set_child(node, lane, child)

    cdef void drop_child(self, int node, int lane) noexcept nogil:
        """Its space goes to whatever lies across the younger of the cuts beside it."""
        cdef Cut* cuts = self.cuts + node * FANOUT
        cdef int row, last = self.blocks[node].count - 1
        if 0 < lane < last and cuts[lane].serial < cuts[lane + 1].serial:
            cuts[lane + 1] = cuts[lane]
        self.shift_children(node, lane + 1, -1)
        for row in range(2 * self.dims):
            self.rows(node)[row * FANOUT + last] = INFINITY

    cdef void fit_box(self, int block) noexcept nogil:
        """Makes the parent's box and least id for this block exact."""
        cdef Block* header = &self.blocks[block]
        cdef int upper = 0 if self.is_leaf(block) else FANOUT
        cdef const float* row = self.rows(block)
        cdef const int32_t* ids = self.entries(block) + upper
        cdef float* box = self.rows(header.parent) + header.lane
        cdef float low, high
        cdef int32_t least_id = INT32_MAX
        cdef int i, d
        for d in range(self.dims):
            low, high = INFINITY, -INFINITY
            for i in range(header.count):
                low = min(low, row[d * LEAF_SIZE + i])
                high = max(high, row[d * LEAF_SIZE + upper + i])
            box[d * LEAF_SIZE] = low
            box[d * LEAF_SIZE + FANOUT] = high
        for i in range(header.count):
            least_id = min(least_id, ids[i])
        self.entries(header.parent)[FANOUT + header.lane] = least_id
