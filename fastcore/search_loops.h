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

/* Takes out of `lanes` the boxes beyond `bound` and then the nearest (to 20 bits), which it
   returns; -1 if none is left. */
TARGET static int PATH(take_nearest)(const float *squared, uint32_t *lanes, float bound) {
    enum { PARTS = FANOUT / FLOATS, SMALLEST_NORMAL = 0x00800000, LARGEST = 0x7F7FFFFF };
    static const int32_t numbers[FANOUT] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    uint32_t within = 0;
    EACH(i, PARTS)
        within |= AT_MOST(AT(floats, squared + i * FLOATS), ALL(floats, bound)) << (i * FLOATS);
    *lanes &= within;
    if (!*lanes) return -1;
    floats least = (floats)ALL(ints, LARGEST);
    EACH(i, PARTS) {
        ints lane = AT(ints, numbers + i * FLOATS);
        ints absent = ((1 << lane) & (int32_t)*lanes) == 0;
        ints key = ((AT(ints, squared + i * FLOATS) & -FANOUT) | lane) + SMALLEST_NORMAL;
        least = LOWER(least, (floats)((key & ~absent) | (LARGEST & absent)));
    }
    EACH(round, __builtin_ctz(FLOATS)) {
        floats other = least;
        EACH(i, FLOATS) other[i] = least[i ^ (FLOATS >> (round + 1))];
        least = LOWER(least, other);
    }
    int nearest = ((ints)least)[0] & (FANOUT - 1);
    *lanes ^= 1u << nearest;
    return nearest;
}

/* Inserts a leaf's `lanes` into ascending matches, with no branch to mispredict. */
TARGET static void PATH(merge_matches)(
    uint64_t *matches, int k, const float *squared, const int32_t *ids, uint32_t lanes) {
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        reals added = (reals)(as_match(squared[lane], ids[lane]) + (longs){0}), before = {0};
        for (int at = 0; at < k; at += REALS) {
            reals here = AT(reals, matches + at), shifted = SHIFT_IN(before, here);
            AT(reals, matches + at) = LOWER_REALS(here, HIGHER_REALS(added, shifted));
            before = here;
        }
    }
}
