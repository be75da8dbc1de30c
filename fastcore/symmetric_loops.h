/* Passes over a symmetric matrix, stored as the TILE x TILE tiles of its lower triangle, band by
   band. Tiles on the diagonal are whole. */

#define ROWS (BYTES == 64 ? TILE : TILE / 2) /* as many as the registers can work on at once */

/* Adds the terms to ROWS rows of one tile, and adds their share of the product to `across` (for
   the rows) and `down` (for the columns; NULL on the diagonal). */
INLINE void PATH(sweep_rows)(
    double *rows, const Terms *terms, int count, double (*factors)[ROWS], int column,
    const double *x, reals *across, double *down) {
    enum { WIDE = TILE / ROWS };
    EACH(i, ROWS) __builtin_prefetch(rows + AHEAD + i * TILE);
    EACH(part, TILE / REALS / WIDE) {
        int first = part * WIDE * REALS;
        reals entry[ROWS][WIDE], held[WIDE];
        EACH(i, ROWS) EACH(v, WIDE) entry[i][v] = AT(reals, rows + i * TILE + first + v * REALS);
        EACH(t, count) {
            EACH(v, WIDE) held[v] = AT(reals, terms->right[t] + column + first + v * REALS);
            EACH(i, ROWS) EACH(v, WIDE) entry[i][v] += factors[t][i] * held[v];
            IN_MEMORY(factors);
        }
        EACH(v, WIDE) {
            held[v] = AT(reals, x + column + first + v * REALS);
            EACH(i, ROWS) across[i] += entry[i][v] * held[v];
        }
        IN_MEMORY(factors);
        if (count) EACH(i, ROWS) EACH(v, WIDE)
            AT(reals, rows + i * TILE + first + v * REALS) = entry[i][v];
        if (!down) continue;
        EACH(v, WIDE) held[v] = AT(reals, down + first + v * REALS);
        EACH(i, ROWS) EACH(v, WIDE) held[v] += entry[i][v] * factors[MOST_TERMS][i];
        EACH(v, WIDE) AT(reals, down + first + v * REALS) = held[v];
    }
}

INLINE void PATH(sweep)(
    double *rows, int size, Terms terms, int count, const double *x, double *product) {
    enum { SETS = TILE / ROWS };
    for (int row = 0; row < size; row += TILE) {
        reals across[SETS][ROWS] = {0};
        double factors[SETS][MOST_TERMS + 1][ROWS]; /* of these rows: each term's, then x's */
        EACH(s, SETS) EACH(i, ROWS) {
            EACH(t, count) factors[s][t][i] = terms.left[t][row + s * ROWS + i];
            factors[s][MOST_TERMS][i] = x[row + s * ROWS + i];
        }
        for (int column = 0; column < row; column += TILE) {
            EACH(s, SETS) {
                IN_MEMORY(across);
                PATH(sweep_rows)(
                    rows, &terms, count, factors[s], column, x, across[s], product + column);
                rows += ROWS * TILE;
            }
        }
        EACH(s, SETS) {
            PATH(sweep_rows)(rows, &terms, count, factors[s], row, x, across[s], NULL);
            rows += ROWS * TILE;
            EACH(i, ROWS) product[row + s * ROWS + i] = PATH(total)(across[s][i]);
        }
    }
}

/* Adds `count` terms to the matrix and multiplies it by x, in one pass over its memory. */
TARGET static void PATH(update_and_multiply)(
    double *tiles, int size, const Terms *terms, int count, const double *x, double *product) {
    switch (count) {
    case 0: PATH(sweep)(tiles, size, *terms, 0, x, product); break;
    case 1: PATH(sweep)(tiles, size, *terms, 1, x, product); break;
    case 2: PATH(sweep)(tiles, size, *terms, 2, x, product); break;
    default: PATH(sweep)(tiles, size, *terms, 3, x, product);
    }
}

/* x^T M x */
TARGET static double PATH(quadratic_form)(const double *tile, int size, const double *x) {
    reals form = {0};
    for (int row = 0; row < size; row += TILE) {
        reals across[TILE] = {0};
        for (int column = 0; column <= row; column += TILE, tile += TILE * TILE) {
            if (column == row) EACH(i, TILE) across[i] *= 2;
            EACH(i, TILE) {
                __builtin_prefetch(tile + AHEAD + i * TILE);
                EACH(v, TILE / REALS) across[i] +=
                    AT(reals, tile + i * TILE + v * REALS) * AT(reals, x + column + v * REALS);
            }
        }
        EACH(i, TILE) form += across[i] * x[row + i];
    }
    return PATH(total)(form);
}

/* Adds to `forms` the share of `count` tiles side by side, `times` over. `rows` and `columns`
   are their parts of the batch. Fetches as many tiles at `ahead`. */
INLINE void PATH(add_forms)(
    const double *tiles, int count, double times, const double *rows, const double *columns,
    const double *ahead, double *forms) {
    enum { WIDE = 3 };
    for (int top = 0; top < TILE; top += ROWS) {
        for (int first = 0; first < BATCH; first += WIDE * REALS) {
            reals sum[ROWS][WIDE] = {0};
            for (int n = 0; n < count; n++) {
                const double *tile = tiles + (n * TILE + top) * TILE;
                EACH(i, ROWS) __builtin_prefetch(ahead + (n * TILE + top + i) * TILE, 0, 2);
                _Pragma("GCC unroll 1") for (int j = 0; j < TILE; j++) {
                    const reals *x_j = (const reals *)(columns + (n * TILE + j) * BATCH + first);
                    EACH(i, ROWS) EACH(v, WIDE) sum[i][v] += tile[i * TILE + j] * x_j[v];
                }
            }
            EACH(v, WIDE) {
                reals share = {0};
                int at = first + v * REALS;
                EACH(i, ROWS) share += sum[i][v] * AT(reals, rows + (top + i) * BATCH + at);
                AT(reals, forms + at) += times * share;
            }
        }
    }
}

/* x^T M x for each of the BATCH columns of `x`. */
TARGET static void PATH(quadratic_forms)(
    const double *tiles, int size, const double *x, double *forms) {
    enum { STRIP = 12 * TILE }; /* columns whose part of x stays in the nearest cache */
    memset(forms, 0, BATCH * sizeof(double));
    for (int left = 0; left < size; left += STRIP) {
        for (int row = left; row < size; row += TILE) {
            const double *strip = tiles + (size_t)row * (row + TILE) / 2 + left * TILE;
            const double *ahead = strip + (row + TILE) * TILE, *rows = x + row * BATCH;
            int count = (row - left < STRIP ? row - left : STRIP) / TILE;
            PATH(add_forms)(strip, count, 2, rows, x + left * BATCH, ahead, forms);
            if (row - left < STRIP)
                PATH(add_forms)(strip + count * TILE * TILE, 1, 1, rows, rows, ahead, forms);
        }
    }
}
