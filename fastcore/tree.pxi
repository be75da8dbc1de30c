# A balanced tree of tight bounding boxes that takes and drops points at bounded cost.
#
# Leaves and nodes are blocks of one size from one pool: a row of 32 integers, then a row of 32
# floats for each dimension.
#   leaf: the ids of its points;                    their coordinates
#   node: 16 children, then the least id in each;   16 lower edges, then 16 upper edges
# Unused lanes lie at infinity. Every block but the root keeps a least fill, which bounds the
# pool. Coordinates are single precision, in length scales from the first point stored.
# Block 0 is never used, so 0 means "none".

cdef enum:
    LEAST_POINTS = 12
    LEAST_CHILDREN = 5
    # How full repacking leaves a block.
    PACKED_POINTS = 26
    PACKED_CHILDREN = 13
    MOST_GATHERED = 512  # FANOUT * LEAF_SIZE
    MAX_CAPACITY = 100_000_000


cdef struct Block:
    int32_t count
    int32_t level  # 0 for a leaf
    int32_t parent  # or, while unused, the next unused block
    int32_t lane  # its place in the parent


cdef struct TreeCounts:
    int32_t points
    int32_t ids_issued
    int32_t root
    int32_t blocks_issued
    int32_t unused_block


cdef struct Ranked:
    float key
    int32_t item


@cython.final
cdef class Tree:
    cdef int dims
    cdef int capacity
    cdef int pool_size
    cdef size_t block_floats
    cdef TreeCounts* counts
    cdef Block* blocks
    cdef float* pool
    cdef int32_t* leaf_of
    cdef int32_t* freed_ids  # a stack of ids_issued - points
    cdef double* origin
    cdef double* inverse_scale
    cdef float* point  # the one being stored or searched for

    # Entries lifted out of their blocks, to be dealt out again.
    cdef int gathered
    cdef int32_t* gathered_entries
    cdef float* gathered_centres
    cdef Ranked* ranking

    def __cinit__(self, Model owner, int dims, capacity, cnp.ndarray length_scale):
        self.dims = dims
        self.capacity = as_count(capacity, "capacity", 1, MAX_CAPACITY)
        leaves = self.capacity // LEAST_POINTS + 1
        self.pool_size = leaves + leaves // (LEAST_CHILDREN - 1) + 2 * FANOUT
        self.block_floats = (dims + 1) * LEAF_SIZE
        self.counts = <TreeCounts*>owner.state("tree_counts", sizeof(TreeCounts), np.uint8)
        self.blocks = <Block*>owner.state("blocks", (self.pool_size, sizeof(Block)), np.uint8)
        self.pool = <float*>owner.state("pool", (self.pool_size, self.block_floats), np.int32)
        self.leaf_of = <int32_t*>owner.state("leaf_of", self.capacity, np.int32)
        self.freed_ids = <int32_t*>owner.state("freed_ids", self.capacity, np.int32)
        self.origin = <double*>owner.state("origin", dims, np.float64)
        self.inverse_scale = owner.constants(1 / length_scale)
        self.point = <float*>owner.scratch(dims, np.float32)
        self.gathered_entries = <int32_t*>owner.scratch(MOST_GATHERED, np.int32)
        self.gathered_centres = <float*>owner.scratch((MOST_GATHERED, dims), np.float32)
        self.ranking = <Ranked*>owner.scratch((MOST_GATHERED, sizeof(Ranked)), np.uint8)
        self.counts.root = self.new_block(0)

    cdef inline int32_t* entries(self, int block) noexcept nogil:
        return <int32_t*>(self.pool + block * self.block_floats)

    cdef inline float* rows(self, int block) noexcept nogil:
        return self.pool + block * self.block_floats + LEAF_SIZE

    cdef inline bint holds(self, int64_t id) noexcept nogil:
        return 0 <= id < self.capacity and self.leaf_of[id] != 0

    cdef inline bint is_full(self, int block) noexcept nogil:
        return self.blocks[block].count == (FANOUT if self.blocks[block].level else LEAF_SIZE)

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

    cdef void aim_at_stored(self, int id) noexcept nogil:
        cdef const float* column = self.rows(self.leaf_of[id]) + self.lane_of(id)
        cdef int d
        for d in range(self.dims):
            self.point[d] = column[d * LEAF_SIZE]

    # Blocks

    cdef int new_block(self, int level) noexcept nogil:
        cdef int block = self.counts.unused_block
        if block:
            self.counts.unused_block = self.blocks[block].parent
        else:
            self.counts.blocks_issued += 1
            block = self.counts.blocks_issued
        self.blocks[block].level = level
        self.blocks[block].parent = 0
        self.clear(block)
        return block

    cdef void free_block(self, int block) noexcept nogil:
        self.blocks[block].parent = self.counts.unused_block
        self.counts.unused_block = block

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

    cdef void append_child(self, int node, int child) noexcept nogil:
        self.blocks[child].parent = node
        self.blocks[child].lane = self.blocks[node].count
        self.entries(node)[self.blocks[node].count] = child
        self.blocks[node].count += 1
        self.fit_box(child)

    cdef void drop_lane(self, int block, int lane) noexcept nogil:
        """Moves the last entry into `lane`."""
        self.blocks[block].count -= 1
        cdef int row, last = self.blocks[block].count
        cdef bint is_node = self.blocks[block].level > 0
        cdef int step = FANOUT if is_node else LEAF_SIZE
        cdef int32_t* entries = self.entries(block)
        cdef float* rows = self.rows(block)
        entries[lane] = entries[last]
        if is_node:
            entries[FANOUT + lane] = entries[FANOUT + last]
            self.blocks[entries[lane]].lane = lane
        for row in range(self.dims << is_node):
            rows[row * step + lane] = rows[row * step + last]
            rows[row * step + last] = INFINITY

    cdef void fit_box(self, int block) noexcept nogil:
        """Makes the parent's box and least id for this block exact."""
        cdef Block* header = &self.blocks[block]
        cdef int upper = FANOUT if header.level else 0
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

    # Regrouping: gather the entries of some blocks, then deal them into new ones

    cdef void gather(self, int block) noexcept nogil:
        """Lifts out the block's entries and frees it."""
        cdef int upper = FANOUT if self.blocks[block].level else 0
        cdef const float* column
        cdef float* centre
        cdef int lane, d
        for lane in range(self.blocks[block].count):
            column = self.rows(block) + lane
            centre = self.gathered_centres + self.gathered * self.dims
            for d in range(self.dims):
                centre[d] = (column[d * LEAF_SIZE] + column[d * LEAF_SIZE + upper]) / 2
            self.gathered_entries[self.gathered] = self.entries(block)[lane]
            self.ranking[self.gathered].item = self.gathered
            self.gathered += 1
        self.free_block(block)

    cdef void gather_child(self, int child) noexcept nogil:
        self.drop_lane(self.blocks[child].parent, self.blocks[child].lane)
        self.gather(child)

    cdef int halve(self, Ranked* items, int count, int parts) noexcept nogil:
        """Cuts across the widest spread; returns how many go to the first `parts // 2` parts."""
        cdef float[MAX_DIMS] total, squares
        cdef const float* first = self.gathered_centres + items[0].item * self.dims
        cdef const float* centre
        cdef float offset, spread, widest_spread = -1
        cdef int i, d, widest = 0, cut = count * (parts // 2) // parts
        memset(total, 0, self.dims * sizeof(float))
        memset(squares, 0, self.dims * sizeof(float))
        for i in range(count):
            centre = self.gathered_centres + items[i].item * self.dims
            for d in range(self.dims):
                offset = centre[d] - first[d]
                total[d] += offset
                squares[d] += offset * offset
        for d in range(self.dims):
            spread = squares[d] - total[d] * (total[d] / count)
            if spread > widest_spread:
                widest, widest_spread = d, spread
        for i in range(count):
            items[i].key = self.gathered_centres[items[i].item * self.dims + widest]
        select(items, count, cut)
        return cut

    cdef void deal(self, Ranked* items, int count, int parts, int node) noexcept nogil:
        """Makes `parts` new children of `node` from these gathered entries."""
        cdef int i, cut, child, entry
        if parts > 1:
            cut = self.halve(items, count, parts)
            self.deal(items, cut, parts // 2, node)
            self.deal(items + cut, count - cut, parts - parts // 2, node)
            return
        child = self.new_block(self.blocks[node].level - 1)
        for i in range(count):
            entry = self.gathered_entries[items[i].item]
            if self.blocks[child].level:
                self.append_child(child, entry)
            else:
                self.append_point(child, entry, self.gathered_centres + items[i].item * self.dims)
        self.append_child(node, child)

    cdef uint32_t split(self, int block) noexcept nogil:
        """Makes room in a full block whose parent has room; returns the lanes that replace it."""
        cdef int parent = self.blocks[block].parent
        self.gathered = 0
        if self.blocks[block].level == 0:
            self.gather_child(block)
            self.deal(self.ranking, self.gathered, 2, parent)
            return 3u << (self.blocks[parent].count - 2)

        # Boxes drift into each other as they grow, so a node is repacked from its grandchildren.
        cdef int lane, cut, sibling
        cdef int packed = PACKED_POINTS if self.blocks[block].level == 1 else PACKED_CHILDREN
        for lane in range(FANOUT):
            self.gather(self.entries(block)[lane])
        self.clear(block)
        cdef int parts = (self.gathered + packed - 1) // packed
        cdef uint32_t lanes = 1u << self.blocks[block].lane
        if parts <= PACKED_CHILDREN:
            self.deal(self.ranking, self.gathered, parts, block)
        else:
            cut = self.halve(self.ranking, self.gathered, parts)
            sibling = self.new_block(self.blocks[block].level)
            self.deal(self.ranking, cut, parts // 2, block)
            self.deal(self.ranking + cut, self.gathered - cut, parts - parts // 2, sibling)
            self.append_child(parent, sibling)
            lanes |= 1u << self.blocks[sibling].lane
        self.fit_box(block)
        return lanes

    # Insertion

    cdef int closest_child(self, int node, uint32_t lanes) noexcept nogil:
        """The child whose box must grow least to take `point`; of several, the most central."""
        cdef float[FANOUT] cost
        cdef const float* row = self.rows(node)
        cdef float outside, off_centre, x
        cdef int d, lane
        memset(cost, 0, sizeof(cost))
        for d in range(self.dims):
            x = self.point[d]
            for lane in range(FANOUT):
                outside = min(max(x, row[lane]), row[FANOUT + lane]) - x
                off_centre = row[lane] + row[FANOUT + lane] - 2 * x
                cost[lane] += outside * outside + <float>1e-4 * off_centre * off_centre
            row += LEAF_SIZE
        return self.entries(node)[loops.nearest_lane(cost, lanes)]

    cdef int closest_leaf(self, int block) noexcept nogil:
        while self.blocks[block].level:
            block = self.closest_child(block, (1u << self.blocks[block].count) - 1)
        return block

    cdef int leaf_with_room(self) noexcept nogil:
        cdef int block, parent, leaf = self.closest_leaf(self.counts.root)
        # Each round splits one level lower than the last.
        while self.is_full(leaf):
            block = leaf
            while self.blocks[block].parent and self.is_full(self.blocks[block].parent):
                block = self.blocks[block].parent
            if block == self.counts.root:
                self.counts.root = self.new_block(self.blocks[block].level + 1)
                self.append_child(self.counts.root, block)
            parent = self.blocks[block].parent
            leaf = self.closest_leaf(self.closest_child(parent, self.split(block)))
        return leaf

    cdef void store(self, int id) noexcept nogil:
        """Stores `point` under an id that is not in use."""
        cdef int d, block = self.leaf_with_room()
        cdef float* box
        cdef int32_t* least_id
        self.append_point(block, id, self.point)
        self.counts.points += 1
        while block != self.counts.root:
            box = self.rows(self.blocks[block].parent) + self.blocks[block].lane
            for d in range(self.dims):
                box[d * LEAF_SIZE] = min(box[d * LEAF_SIZE], self.point[d])
                box[d * LEAF_SIZE + FANOUT] = max(box[d * LEAF_SIZE + FANOUT], self.point[d])
            least_id = self.entries(self.blocks[block].parent) + FANOUT + self.blocks[block].lane
            least_id[0] = min(least_id[0], id)
            block = self.blocks[block].parent

    cdef int add(self, const double* x) noexcept nogil:
        cdef int id, freed = self.counts.ids_issued - self.counts.points
        if freed:
            id = self.freed_ids[freed - 1]
        else:
            id = self.counts.ids_issued
            self.counts.ids_issued += 1
        if self.counts.points == 0:
            memcpy(self.origin, x, self.dims * sizeof(double))
        self.aim(x)
        self.store(id)
        return id

    # Removal

    cdef void merge_with_sibling(self, int block) noexcept nogil:
        cdef int parent = self.blocks[block].parent
        cdef int most = FANOUT if self.blocks[block].level else LEAF_SIZE
        self.gathered = 0
        self.gather_child(block)
        memcpy(self.point, self.gathered_centres, self.dims * sizeof(float))
        self.gather_child(self.closest_child(parent, (1u << self.blocks[parent].count) - 1))
        self.deal(self.ranking, self.gathered, 1 if self.gathered <= most else 2, parent)

    cdef void remove(self, int id) noexcept nogil:
        cdef int parent, least, block = self.leaf_of[id]
        self.drop_lane(block, self.lane_of(id))
        self.leaf_of[id] = 0
        self.freed_ids[self.counts.ids_issued - self.counts.points] = id
        self.counts.points -= 1
        while block != self.counts.root:
            parent = self.blocks[block].parent
            least = LEAST_CHILDREN if self.blocks[block].level else LEAST_POINTS
            if self.blocks[block].count < least and self.blocks[parent].count > 1:
                self.merge_with_sibling(block)
            else:
                self.fit_box(block)
            block = parent
        while self.blocks[block].level and self.blocks[block].count == 1:
            self.counts.root = self.entries(block)[0]
            self.free_block(block)
            block = self.counts.root
            self.blocks[block].parent = 0

    # For the owner's methods

    cdef int check_ids(self, cnp.ndarray ids) except -1:
        cdef Py_ssize_t i
        for i in range(cnp.PyArray_SIZE(ids)):
            if not self.holds(integers(ids)[i]):
                raise ValueError(f"no point has id {integers(ids)[i]}")
        return 0

    cdef int remove_all(self, Model owner, object ids) except -1:
        cdef cnp.ndarray chosen = as_integers(ids, "ids")
        cdef const int64_t* each = integers(chosen)
        cdef Py_ssize_t i, count = cnp.PyArray_SIZE(chosen)
        if count > 1 and not np.diff(np.sort(chosen)).all():
            raise ValueError("ids to remove must not repeat")
        owner.begin(True)
        try:
            self.check_ids(chosen)
            thread = release_gil_if(count > 16)
            for i in range(count):
                self.remove(each[i])
            regain_gil(thread)
        finally:
            owner.end()
        return 0

    cdef dict export(self, Model owner):
        """Points, not blocks: no answer depends on the tree's shape, and no file can bend it."""
        cdef cnp.ndarray ids = np.flatnonzero(owner.arrays["leaf_of"]).astype(np.int64)
        cdef cnp.ndarray points = np.empty((len(ids), self.dims), np.float32)
        cdef float* out = <float*>cnp.PyArray_DATA(points)
        cdef const int64_t* each = integers(ids)
        cdef const float* column
        cdef Py_ssize_t i, d
        with nogil:
            for i in range(self.counts.points):
                column = self.rows(self.leaf_of[each[i]]) + self.lane_of(each[i])
                for d in range(self.dims):
                    out[i * self.dims + d] = column[d * LEAF_SIZE]
        freed = owner.arrays["freed_ids"][:self.counts.ids_issued - self.counts.points].copy()
        origin = owner.arrays["origin"].copy()
        return {"ids": ids, "points": points, "freed_ids": freed, "origin": origin}

    cdef cnp.ndarray restore(self, Model owner, dict saved):
        """Fills an empty tree; returns the ids in use."""
        cdef cnp.ndarray ids = saved_array(saved, "ids", (None,), np.int64)
        cdef cnp.ndarray points = saved_array(saved, "points", (len(ids), self.dims), np.float32)
        freed = saved_array(saved, "freed_ids", (None,), np.int32)
        origin = saved_array(saved, "origin", (self.dims,), np.float64)
        issued = np.sort(np.concatenate([ids, freed]))
        if len(issued) > self.capacity or (issued != np.arange(len(issued))).any():
            raise ValueError("its ids are inconsistent")
        cdef Rows rows
        as_rows(origin, self.dims, "origin", &rows)
        self.check_range(&rows)
        if (np.abs(points) > 2.001 * LARGEST).any():
            raise ValueError("its points are out of range")
        owner.arrays["origin"][:] = origin
        owner.arrays["freed_ids"][:len(freed)] = freed
        self.counts.ids_issued = len(issued)
        cdef const float* given = <float*>cnp.PyArray_DATA(points)
        cdef const int64_t* each = integers(ids)
        cdef Py_ssize_t i, count = len(ids)
        with nogil:
            for i in range(count):
                memcpy(self.point, given + i * self.dims, self.dims * sizeof(float))
                self.store(each[i])
        return ids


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
