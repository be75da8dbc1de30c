# A Tree is saved as points, not blocks: no answer depends on its shape, and no file can bend it.

cdef dict export_tree(Model owner, Tree tree):
    cdef cnp.ndarray ids = np.flatnonzero(owner.arrays["leaf_of"]).astype(np.int64)
    cdef cnp.ndarray points = np.empty((len(ids), tree.dims), np.float32)
    cdef float* out = <float*>cnp.PyArray_DATA(points)
    cdef const int64_t* each = integers(ids)
    cdef Py_ssize_t i
    with nogil:
        for i in range(tree.counts.points):
            tree.read_lane(tree.leaf_of[each[i]], tree.lane_of(each[i]), out + i * tree.dims)
    freed = owner.arrays["freed_ids"][:tree.counts.ids_issued - tree.counts.points].copy()
    origin = owner.arrays["origin"].copy()
    return {"ids": ids, "points": points, "freed_ids": freed, "origin": origin}


cdef cnp.ndarray restore_tree(Model owner, Tree tree, dict saved):
    """Fills an empty tree; returns the ids in use."""
    cdef cnp.ndarray ids = saved_array(saved, "ids", (None,), np.int64)
    cdef cnp.ndarray points = saved_array(saved, "points", (len(ids), tree.dims), np.float32)
    freed = saved_array(saved, "freed_ids", (None,), np.int32)
    origin = saved_array(saved, "origin", (tree.dims,), np.float64)
    issued = np.sort(np.concatenate([ids, freed]))
    if len(issued) > tree.capacity or (issued != np.arange(len(issued))).any():
        raise ValueError("its ids are inconsistent")
    cdef Rows rows
    as_rows(origin, tree.dims, "origin", &rows)
    tree.check_range(&rows)
    if (np.abs(points) > 2.001 * LARGEST).any():
        raise ValueError("its points are out of range")
    owner.arrays["origin"][:] = origin
    owner.arrays["freed_ids"][:len(freed)] = freed
    tree.counts.ids_issued, tree.counts.points = len(issued), len(ids)
    cdef const float* given = <float*>cnp.PyArray_DATA(points)
    cdef const int64_t* each = integers(ids)
    cdef Py_ssize_t i, count = len(ids)
    with nogil:
        for i in range(count):
            memcpy(tree.point, given + i * tree.dims, tree.dims * sizeof(float))
            store_point(tree, each[i])
    return ids
