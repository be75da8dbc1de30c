/* The neighbour tree's inner loops, in single precision. tree.pxi describes a block. */

INLINE floats PATH(least)(floats values) {
    EACH(round, __builtin_ctz(FLOATS)) {
        floats other = values;
        EACH(i, FLOATS) other[i] = values[i ^ (FLOATS >> (round + 1))];
        values = LOWER(values, other);
    }
    return values;
}

/* From the query to one vector of a row's points, or of its boxes. */
INLINE floats PATH(gap)(const float *row, int boxes, float query) {
    floats q = ALL(floats, query), nearest = AT(floats, row);
    if (boxes) nearest = LOWER(HIGHER(q, nearest), AT(floats, row + FANOUT));
    return q - nearest;
}

/* Squared distances to a block's points or boxes, fetching the block `ahead` meanwhile. Both are
   summed in the same order, so rounding never puts a box beyond its points. */
INLINE void PATH(measure)(
    const float *block, int boxes, const float *query, int dims, const float *ahead, floats *sum) {
    const int parts = (boxes ? FANOUT : LEAF_SIZE) / FLOATS, wide = parts < 4 ? parts : 4;
    EACH(chunk, parts / wide) {
        const float *row = block + LEAF_SIZE + chunk * wide * FLOATS;
        floats even[4] = {0}, odd[4] = {0};
        int d = 0;
        for (; d + 1 < dims; d += 2, row += 2 * LEAF_SIZE) {
            if (ahead && !chunk)
                EACH(line, 4) __builtin_prefetch(ahead + d * LEAF_SIZE + line * 16);
            EACH(i, wide) {
                floats gap = PATH(gap)(row + i * FLOATS, boxes, query[d]);
                even[i] = MULTIPLY_ADD(gap, gap, even[i]);
                gap = PATH(gap)(row + LEAF_SIZE + i * FLOATS, boxes, query[d + 1]);
                odd[i] = MULTIPLY_ADD(gap, gap, odd[i]);
            }
        }
        if (ahead && !chunk) EACH(line, 2) __builtin_prefetch(ahead + d * LEAF_SIZE + line * 16);
        if (d < dims) EACH(i, wide) {
            floats gap = PATH(gap)(row + i * FLOATS, boxes, query[d]);
            even[i] = MULTIPLY_ADD(gap, gap, even[i]);
        }
        EACH(i, wide) sum[chunk * wide + i] = even[i] + odd[i];
    }
}

/* One bit for each of `count` lanes that is at most `bound`. */
INLINE uint32_t PATH(within)(const floats *sum, int count, float bound) {
    uint32_t lanes = 0;
    EACH(i, count / FLOATS) lanes |= (uint32_t)AT_MOST(sum[i], ALL(floats, bound)) << (i * FLOATS);
    return lanes;
}

TARGET static uint32_t PATH(point_distances)(
    const float *leaf, const float *query, int dims, float bound, float *squared) {
    PATH(measure)(leaf, 0, query, dims, NULL, (floats *)squared);
    return PATH(within)((floats *)squared, LEAF_SIZE, bound);
}

/* The key of the nearest box after the one with key `last`, or NO_KEY. */
INLINE int32_t PATH(next_key)(const Boxes *boxes, int32_t last) {
    floats least = (floats)ALL(ints, NO_KEY);
    EACH(i, FANOUT / FLOATS) {
        ints keys = AT(ints, boxes->keys + i * FLOATS);
        least = LOWER(least, (floats)(keys | ((keys <= last) & NO_KEY)));
    }
    return ((ints)PATH(least)(least))[0];
}

/* Fills `boxes`, and returns the key of the nearest. */
INLINE int32_t PATH(rank_boxes)(const float *node, const float *query, int dims, Boxes *boxes) {
    static const int32_t lanes[FANOUT] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    floats sum[FANOUT / FLOATS], least = (floats)ALL(ints, NO_KEY);
    PATH(measure)(node, 1, query, dims, NULL, sum);
    EACH(i, FANOUT / FLOATS) {
        ints keys = ((((ints)sum[i] >> 2) & -FANOUT) | AT(ints, lanes + i * FLOATS)) + KEY_BIAS;
        AT(floats, boxes->squared + i * FLOATS) = sum[i];
        AT(ints, boxes->keys + i * FLOATS) = keys;
        least = LOWER(least, (floats)keys);
    }
    return ((ints)PATH(least)(least))[0];
}

/* Inserts a leaf's `lanes` into ascending matches, with no branch to mispredict. */
INLINE void PATH(merge_matches)(
    reals *matches, int vectors, const float *squared, const int32_t *ids, uint32_t lanes) {
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        reals added = (reals)(as_match(squared[lane], ids[lane]) + (longs){0}), before = {0};
        _Pragma("GCC unroll 4") for (int i = 0; i < vectors; i++) {
            reals here = matches[i];
            matches[i] = LOWER_REALS(here, HIGHER_REALS(added, SHIFT_IN(before, here)));
            before = here;
        }
    }
}

/* Takes those of a leaf's points that beat the worst match. */
INLINE void PATH(take_matches)(Search *search, const floats *sum, const int32_t *ids) {
    enum { PARTS = LEAF_SIZE / FLOATS, FEW = 16 };
    floats least = sum[0];
    EACH(i, PARTS - 1) least = LOWER(least, sum[i + 1]);
    if (!AT_MOST(least, ALL(floats, squared_of(search->worst)))) return;
    int k = search->k;
    float bound = k == 1 ? PATH(least)(least)[0] : squared_of(search->worst);
    uint32_t lanes = PATH(within)(sum, LEAF_SIZE, bound);
    float squared[LEAF_SIZE];
    EACH(i, PARTS) AT(floats, squared + i * FLOATS) = sum[i];
    if (k == 1) {
        uint64_t worst = search->worst;
        for (; lanes; lanes &= lanes - 1) {
            uint64_t match = as_match(bound, ids[__builtin_ctz(lanes)]);
            worst = match < worst ? match : worst;
        }
        search->worst = search->matches[0] = worst;
    } else if (k <= FEW) {
        reals held[FEW / REALS]; /* in registers */
        EACH(i, FEW / REALS) held[i] = AT(reals, search->matches + i * REALS);
        PATH(merge_matches)(held, FEW / REALS, squared, ids, lanes);
        EACH(i, FEW / REALS) AT(reals, search->matches + i * REALS) = held[i];
        search->worst = search->matches[k - 1];
    } else if (k <= MOST_SORTED) {
        PATH(merge_matches)((reals *)search->matches, (k + REALS - 1) / REALS, squared, ids, lanes);
        search->worst = search->matches[k - 1];
    } else {
        for (; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            uint64_t match = as_match(squared[lane], ids[lane]);
            if (match < search->worst) sift_down(search->matches, k, match);
            search->worst = search->matches[0];
        }
    }
}

/* Searches a twig's leaves, nearest first, while the budget lasts. During the last it fetches
   `next_block`, if a box with `next_block_key` may still matter. */
TARGET static void PATH(search_twig)(
    Search *search, const float *pool, const float *twig, int dims, int next_block,
    int32_t next_block_key) {
    const int32_t *children = (const int32_t *)twig;
    const size_t block_floats = (dims + 1) * LEAF_SIZE;
    Boxes boxes;
    int32_t key = PATH(rank_boxes)(twig, search->query, dims, &boxes);
    while (key <= last_key(search->worst) && search->budget > 0) {
        int lane = key % FANOUT;
        key = PATH(next_key)(&boxes, key);
        if (as_match(boxes.squared[lane], children[FANOUT + lane]) >= search->worst) continue;
        int following = children[lane], sibling = children[key % FANOUT];
        following = next_block_key <= last_key(search->worst) ? next_block : following;
        following = key <= last_key(search->worst) ? sibling : following;
        const float *leaf = pool + children[lane] * block_floats;
        const float *ahead = pool + following * block_floats;
        floats sum[LEAF_SIZE / FLOATS];
        PATH(measure)(leaf, 0, search->query, dims, ahead, sum);
        PATH(take_matches)(search, sum, (const int32_t *)leaf);
        search->budget--;
    }
}

/* Those of the `chosen` searches that a leaf may serve. Dot products take half the arithmetic of
   distances but round worse, so the squared lengths are shrunk by more than that error. */
INLINE uint64_t PATH(screen)(const Search *searches, uint64_t chosen, const float *leaf, int dims) {
    enum { PARTS = LEAF_SIZE / FLOATS, GROUP = 12 / PARTS }; /* sums that fit in registers */
    const floats *rows = (const floats *)(leaf + LEAF_SIZE);
    const float shrink = 1 - 8 * (dims + 4) * FLT_EPSILON, underflow = 1e-30f;
    floats half_lengths[PARTS] = {0};
    for (int d = 0; d < dims; d++)
        EACH(i, PARTS) half_lengths[i] += rows[d * PARTS + i] * rows[d * PARTS + i];
    EACH(i, PARTS) half_lengths[i] *= shrink / 2;
    uint64_t passed = 0;
    for (int left = __builtin_popcountll(chosen); left >= GROUP; left -= GROUP) {
        int which[GROUP];
        floats sum[GROUP][PARTS];
        EACH(g, GROUP) {
            which[g] = __builtin_ctzll(chosen);
            chosen &= chosen - 1;
            EACH(i, PARTS) sum[g][i] = half_lengths[i];
        }
        for (int d = 0; d < dims; d++) {
            EACH(i, PARTS) {
                floats row = rows[d * PARTS + i];
                IN_REGISTER(row);
                EACH(g, GROUP) sum[g][i] -= row * searches[which[g]].query[d];
            }
        }
        EACH(g, GROUP) {
            const Search *search = searches + which[g];
            float bound = (squared_of(search->worst) - shrink * search->squared_length) / 2;
            ints near = {0}; /* -1 for true. A minimum would not do: unused lanes may be NaN. */
            EACH(i, PARTS) near |= sum[g][i] <= bound + underflow;
            uint32_t lanes = AT_MOST(__builtin_convertvector(near, floats), ALL(floats, -1.0f));
            passed |= (uint64_t)(lanes != 0) << which[g];
        }
    }
    return passed | chosen;
}

/* Searches one leaf for each of the `chosen` searches, a bit for each. */
TARGET static void PATH(search_leaf)(
    Search *searches, uint64_t chosen, const float *leaf, int dims) {
    enum { CROWD = 6 }; /* searches that repay screening */
    if (__builtin_popcountll(chosen) >= CROWD) chosen = PATH(screen)(searches, chosen, leaf, dims);
    for (; chosen; chosen &= chosen - 1) {
        Search *search = searches + __builtin_ctzll(chosen);
        floats sum[LEAF_SIZE / FLOATS];
        PATH(measure)(leaf, 0, search->query, dims, NULL, sum);
        PATH(take_matches)(search, sum, (const int32_t *)leaf);
    }
}

/* Writes, for each of a node's boxes, which of the `chosen` searches it may serve. */
TARGET static void PATH(choose_searches)(
    const Search *searches, uint64_t chosen, const float *node, int dims, uint64_t *by_lane) {
    uint64_t served[FANOUT] = {0};
    for (; chosen; chosen &= chosen - 1) {
        int which = __builtin_ctzll(chosen);
        floats sum[FANOUT / FLOATS];
        PATH(measure)(node, 1, searches[which].query, dims, NULL, sum);
        uint64_t lanes = PATH(within)(sum, FANOUT, squared_of(searches[which].worst));
        EACH(i, FANOUT / REALS) {
            longs lane = {0};
            EACH(j, REALS) lane[j] = i * REALS + j;
            AT(longs, served + i * REALS) |= ((lanes >> lane) & 1) << which;
        }
    }
    memcpy(by_lane, served, sizeof served);
}
