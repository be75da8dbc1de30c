/* Passes over a symmetric matrix, stored as the TILE x TILE tiles of its lower triangle, band by
   band. Tiles on the diagonal are whole. */

/* Adds the terms to one tile and adds its share of the product to `across` (for its rows) and
   `down` (for its columns; NULL on the diagonal). */
INLINE void PATH(sweep_tile)(
    double *restrict tile, const Terms *terms, int count, int row, int column, const double *x,
    reals *restrict across, double *restrict down) {
    for (int at = 0; at < TILE; at += REALS) {
        reals right[MOST_TERMS], mirrored[2] = {0}, x_here = AT(reals, x + column + at);
        EACH(t, count) right[t] = AT(reals, terms->right[t] + column + at);
        EACH(i, TILE) {
            reals entry = AT(reals, tile + i * TILE + at);
            EACH(t, count) entry += terms->left[t][row + i] * right[t];
            if (count) AT(reals, tile + i * TILE + at) = entry;
            across[i] += entry * x_here;
            mirrored[i % 2] += entry * x[row + i];
        }
        if (down) AT(reals, down + at) += mirrored[0] + mirrored[1];
    }
}

INLINE void PATH(sweep)(
    double *tile, int size, Terms terms, int count, const double *x, double *product) {
    for (int row = 0; row < size; row += TILE) {
        reals across[TILE] = {0};
        for (int column = 0; column < row; column += TILE, tile += TILE * TILE)
            PATH(sweep_tile)(tile, &terms, count, row, column, x, across, product + column);
        PATH(sweep_tile)(tile, &terms, count, row, row, x, across, NULL);
        tile += TILE * TILE;
        EACH(i, TILE) product[row + i] = PATH(total)(across[i]);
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

/* x^T M x for each of the BATCH columns of `x`. */
TARGET static void PATH(quadratic_forms)(
    const double *band, int size, const double *x, double *forms) {
    enum { ROWS = BYTES == 64 ? TILE : TILE / 2, WIDE = 2 }; /* sums that fit in registers */
    memset(forms, 0, BATCH * sizeof(double));
    for (int row = 0; row < size; row += TILE, band += row * TILE) {
        for (int top = 0; top < TILE; top += ROWS) {
            for (int first = 0; first < BATCH; first += WIDE * REALS) {
                reals sum[ROWS][WIDE] = {0};
                for (int column = 0; column <= row; column += TILE) {
                    const double *tile = band + (column + top) * TILE;
                    if (column == row) EACH(i, ROWS) EACH(v, WIDE) sum[i][v] *= 2;
                    _Pragma("GCC unroll 1") for (int j = 0; j < TILE; j++) {
                        const reals *x_j = (const reals *)(x + (column + j) * BATCH + first);
                        EACH(i, ROWS) EACH(v, WIDE) sum[i][v] += tile[i * TILE + j] * x_j[v];
                    }
                }
                EACH(i, ROWS) EACH(v, WIDE) {
                    int at = first + v * REALS;
                    AT(reals, forms + at) += sum[i][v] * AT(reals, x + (row + top + i) * BATCH + at);
                }
            }
        }
    }
}
