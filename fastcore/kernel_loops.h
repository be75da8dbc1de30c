/* Gaussian kernels and vector arithmetic, in double precision. Counts are whole tiles. */

INLINE double PATH(total)(reals values) {
    EACH(round, __builtin_ctz(REALS)) {
        reals upper = values;
        EACH(i, REALS) upper[i] = values[i ^ (REALS >> (round + 1))];
        values += upper;
    }
    return values[0];
}

/* From x to each centre. `centres` and the diagonal `metrics` (or NULL) hold TILE points at a
   time, dimension by dimension. */
TARGET static void PATH(squared_distances)(
    const double *centres, const double *metrics, const double *x, int dims, int count,
    double *squared) {
    enum { PARTS = TILE / REALS };
    size_t at = 0;
    for (int first = 0; first < count; first += TILE) {
        reals sum[PARTS] = {0};
        for (int d = 0; d < dims; d++, at += TILE) {
            EACH(i, PARTS) {
                reals gap = AT(reals, centres + at + i * REALS) - x[d];
                reals metric = ALL(reals, 1.0);
                if (metrics) metric = AT(reals, metrics + at + i * REALS);
                sum[i] += gap * metric * gap;
            }
        }
        EACH(i, PARTS) AT(reals, squared + first + i * REALS) = sum[i];
    }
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

TARGET static double PATH(dot)(const double *a, const double *b, int count) {
    enum { PARTS = TILE / REALS };
    reals sum[PARTS] = {0};
    for (int at = 0; at < count; at += TILE)
        EACH(i, PARTS) sum[i] += AT(reals, a + at + i * REALS) * AT(reals, b + at + i * REALS);
    EACH(i, PARTS - 1) sum[0] += sum[i + 1];
    return PATH(total)(sum[0]);
}

/* sum += scale * a */
TARGET static void PATH(add_scaled)(double *sum, double scale, const double *a, int count) {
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
