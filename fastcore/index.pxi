cdef class NeighborIndex(Model):
    """Exact Euclidean neighbours among points that come and go.

    Ids are slots in [0, capacity), given out 0, 1, 2... and reused after removal.
    """

    cdef Tree tree
    cdef readonly int dims

    def __cinit__(self, dims, capacity):
        self.dims = as_count(dims, "dims", 1, MAX_DIMS)
        self.tree = Tree(self, self.dims, capacity, np.ones(self.dims))
        self.settings = {"dims": self.dims, "capacity": self.tree.capacity}

    def __len__(self):
        return self.tree.counts.points

    def add(self, points):
        """Stores one point or rows of points, and returns their ids."""
        cdef Rows rows
        cdef cnp.ndarray _keep = as_rows(points, self.dims, "points", &rows)
        cdef cnp.ndarray ids = new_column(&rows, cnp.NPY_INT64)
        cdef int64_t* id = integers(ids)
        cdef Py_ssize_t i
        self.begin(True)
        try:
            if rows.count > self.tree.capacity - self.tree.counts.points:
                raise ValueError(
                    f"the index is too full to add {rows.count}: "
                    f"it holds {len(self)} of {self.tree.capacity} points"
                )
            thread = release_gil_if(rows.count > 16)
            for i in range(rows.count):
                id[i] = add_point(self.tree, rows.data + i * self.dims)
            regain_gil(thread)
        finally:
            self.end()
        return unwrap(ids)

    def remove(self, ids):
        remove_points(self, self.tree, ids)

    def query(self, x, k=1):
        """Distances and ids of the k nearest points, nearest first; ties go to the lower id."""
        return query_rows(self, self.tree, x, k)

    cdef dict export(self):
        return export_tree(self, self.tree)

    cdef int restore(self, dict saved) except -1:
        restore_tree(self, self.tree, saved)
        return 0
