/* Gaussian kernels and vector arithmetic, in double precision. Counts are whole tiles. */

INLINE double PATH(total)(reals values) {
    EACH(round, __builtin_ctz(REALS)) {
        reals upper = values;
        EACH(i, REALS) upper[i] = values[i ^ (REALS >> (round + 1))];
        values += upper;
    }
    return values[0];
}

INLINE void PATH(measure_tiles)(
    const double *centres, const double *metrics, const double *x, int dims, int first, int tiles,
    double *squared) {
    enum { PARTS = TILE / REALS };
    reals sum[4][PARTS] = {0};
    for (int d = 0; d < dims; d++) {
        EACH(t, tiles) EACH(i, PARTS) {
            size_t at = (size_t)(first + t * TILE) * dims + d * TILE + i * REALS;
            reals gap = AT(reals, centres + at) - x[d];
            if (metrics) sum[t][i] += gap * AT(reals, metrics + at) * gap;
            else sum[t][i] += gap * gap;
        }
    }
    EACH(t, tiles) EACH(i, PARTS) AT(reals, squared + first + t * TILE + i * REALS) = sum[t][i];
}

/* From x to each centre. `centres` and the diagonal `metrics` (or NULL) hold TILE points at a
   time, dimension by dimension. */
TARGET static void PATH(squared_distances)(
    const double *centres, const double *metrics, const double *x, int dims, int count,
    double *squared) {
    enum { TILES = BYTES == 16 ? 2 : 4 }; /* at once, which hides each sum's latency */
    int first = 0;
    for (; first + TILES * TILE <= count; first += TILES * TILE)
        PATH(measure_tiles)(centres, metrics, x, dims, first, TILES, squared);
    for (; first < count; first += TILE)
        PATH(measure_tiles)(centres, metrics, x, dims, first, 1, squared);
}

/* Replaces each s by exp(-s / 2), and by 0 under 1e-30, which keeps slow subnormals away. */
TARGET static void PATH(gaussian)(double *values, int count) {
    static const double taylor[] = {
        1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320,
        1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1,
    };
    const double rounder = 0x1.8p52, log2_e = 0x1.71547652b82fep0;
    const double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
    for (int at = 0; at < count; at += REALS) {
        reals x = -0.5 * AT(reals, values + at);
        longs matters = (longs)(x > -69.0);
        x = (reals)((longs)x & matters);
        reals shifted = x * log2_e + rounder, doublings = shifted - rounder;
        reals rest = x - doublings * ln2_high - doublings * ln2_low;
        reals series = ALL(reals, taylor[0]);
        EACH(i, 13) series = series * rest + taylor[i + 1];
        AT(longs, values + at) = ((longs)series + ((longs)shifted << 52)) & matters;
    }
}

INLINE double PATH(dot)(const double *a, const double *b, int count) {
    enum { PARTS = TILE / REALS };
    reals sum[PARTS] = {0};
    for (int at = 0; at < count; at += TILE)
        EACH(i, PARTS) sum[i] += AT(reals, a + at + i * REALS) * AT(reals, b + at + i * REALS);
    EACH(i, PARTS - 1) sum[0] += sum[i + 1];
    return PATH(total)(sum[0]);
}

/* sum += scale * a */
INLINE void PATH(add_scaled)(double *sum, double scale, const double *a, int count) {
    for (int at = 0; at < count; at += REALS) AT(reals, sum + at) += scale * AT(reals, a + at);
}

/* out = scale_a * a + scale_b * b, where `out` may be either. */
TARGET static void PATH(mix)(
    double *out, double scale_a, const double *a, double scale_b, const double *b, int count) {
    for (int at = 0; at < count; at += REALS)
        AT(reals, out + at) = scale_a * AT(reals, a + at) + scale_b * AT(reals, b + at);
}

/* sum += (a + scale * b)^2 */
TARGET static void PATH(add_squares)(
    double *sum, const double *a, double scale, const double *b, int count) {
    for (int at = 0; at < count; at += REALS) {
        reals value = AT(reals, a + at) + scale * AT(reals, b + at);
        AT(reals, sum + at) += value * value;
    }
}

/* One projection of partial least squares: returns the residual's score along `direction`, and
   takes out of the residual what that score explains. */
TARGET static double PATH(deflate)(
    double *residual, const double *direction, const double *input_score, double score_squares,
    int count) {
    double score = PATH(dot)(direction, residual, count);
    PATH(add_scaled)(residual, score * (-1 / score_squares), input_score, count);
    return score;
}

/* The same, while the projection learns from a sample of weight `w`. Its three vectors lie in a
   row: the direction, and the sums of residual times target and of residual times score. */
TARGET static double PATH(deflate_and_learn)(
    double *residual, double *direction, double score_squares, double keep, double w,
    double target, int count) {
    double *input_target = direction + count, *input_score = input_target + count;
    double score = PATH(dot)(direction, residual, count), loading = score * (1 / score_squares);
    reals squares = {0};
    for (int at = 0; at < count; at += REALS) {
        reals x = AT(reals, residual + at), by_score = AT(reals, input_score + at);
        reals by_target = (0.9 + 0.1 * keep) * AT(reals, input_target + at) + w * target * x;
        AT(reals, residual + at) = x - loading * by_score;
        AT(reals, input_score + at) = keep * by_score + w * score * x;
        AT(reals, input_target + at) = by_target;
        squares += by_target * by_target;
    }
    double length = sqrt(PATH(total)(squares)), inverse = 1 / length;
    if (length > 1e-12)
        for (int at = 0; at < count; at += REALS)
            AT(reals, direction + at) = inverse * AT(reals, input_target + at);
    return score;
}

/* Moves `mean` a `step` towards x, and writes what is left of x. */
TARGET static void PATH(follow)(
    double *mean, double step, const double *x, double *residual, int count) {
    for (int at = 0; at < count; at += REALS) {
        reals moved = AT(reals, mean + at) + step * (AT(reals, x + at) - AT(reals, mean + at));
        AT(reals, mean + at) = moved;
        AT(reals, residual + at) = AT(reals, x + at) - moved;
    }
}

/* The tiles on and above the diagonal of rows^T diag(weights) rows, which is `width` square. */
TARGET static void PATH(gram)(
    const double *rows, const double *weights, int count, int width, double *product) {
    for (int top = 0; top < width; top += TILE) {
        for (int at = top; at < width; at += REALS) {
            reals sum[TILE] = {0};
            for (int n = 0; n < count; n++) {
                reals weighted = weights[n] * AT(reals, rows + n * width + at);
                EACH(i, TILE) sum[i] += rows[n * width + top + i] * weighted;
            }
            EACH(i, TILE) AT(reals, product + (top + i) * width + at) = sum[i];
        }
    }
}
