/* The neighbour tree's inner loops, in single precision. */

/* Squared distances to a node's boxes; returns one bit for each that is at most `bound`.
   It sums in the order of point_distances, so rounding never puts a box beyond its points. */
TARGET static uint32_t PATH(box_distances)(
    const float *boxes, const float *query, int dims, float bound, float *squared) {
    enum { PARTS = FANOUT / FLOATS };
    const floats *edges = (const floats *)boxes;
    floats sum[PARTS] = {0};
    for (int d = 0; d < dims; d++, edges += 2 * PARTS) {
        floats q = ALL(floats, query[d]);
        EACH(i, PARTS) {
            floats gap = LOWER(HIGHER(q, edges[i]), edges[PARTS + i]) - q;
            sum[i] += gap * gap;
        }
    }
    uint32_t within = 0;
    EACH(i, PARTS) {
        ((floats *)squared)[i] = sum[i];
        within |= (uint32_t)AT_MOST(sum[i], ALL(floats, bound)) << (i * FLOATS);
    }
    return within;
}

/* The same for a leaf's points. */
TARGET static uint32_t PATH(point_distances)(
    const float *points, const float *query, int dims, float bound, float *squared) {
    enum { PARTS = LEAF_SIZE / FLOATS };
    const floats *row = (const floats *)points;
    floats sum[PARTS] = {0};
    for (int d = 0; d < dims; d++, row += PARTS) {
        EACH(i, PARTS) {
            floats gap = row[i] - query[d];
            sum[i] += gap * gap;
        }
    }
    uint32_t within = 0;
    EACH(i, PARTS) {
        ((floats *)squared)[i] = sum[i];
        within |= (uint32_t)AT_MOST(sum[i], ALL(floats, bound)) << (i * FLOATS);
    }
    return within;
}

/* Which of the boxes named by the bits of `lanes` is nearest. */
TARGET static int PATH(nearest_lane)(const float *squared, uint32_t lanes) {
    int nearest = __builtin_ctz(lanes);
    for (lanes &= lanes - 1; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        nearest = squared[lane] < squared[nearest] ? lane : nearest;
    }
    return nearest;
}
