/* Builds vector_loops.h once per instruction set, and lists those that this CPU can run. */
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { FANOUT = 16, LEAF_SIZE = 32, TILE = 8, BATCH = 24, MOST_TERMS = 3 };

enum { AHEAD = 384 }; /* entries of a matrix that are fetched before their turn */

#include "search.h"

/* Rank-one terms left[t] * right[t]^T. */
typedef struct {
    double *left[MOST_TERMS], *right[MOST_TERMS];
} Terms;

typedef struct {
    const char *name;
    uint32_t (*point_distances)(const float *, const float *, int, float, float *);
    int32_t (*rank_boxes)(const float *, const float *, int, Boxes *);
    int32_t (*next_key)(const Boxes *, int32_t);
    void (*search_twig)(Search *, const float *, const float *, int, int, int32_t);
    void (*search_leaf)(Search *, uint64_t, const float *, int);
    void (*choose_searches)(const Search *, uint64_t, const float *, int, uint64_t *);
    void (*squared_distances)(const double *, const double *, const double *, int, int, double *);
    void (*gaussian)(double *, int);
    double (*dot)(const double *, const double *, int);
    void (*add_scaled)(double *, double, const double *, int);
    void (*mix)(double *, double, const double *, double, const double *, int);
    void (*add_squares)(double *, const double *, double, const double *, int);
    double (*deflate)(double *, const double *, const double *, double, int);
    double (*deflate_and_learn)(double *, double *, double, double, double, double, int);
    void (*follow)(double *, double, const double *, double *, int);
    void (*gram)(const double *, const double *, int, int, double *);
    void (*update_and_multiply)(double *, int, const Terms *, int, const double *, double *);
    double (*quadratic_form)(const double *, int, const double *);
    void (*quadratic_forms)(const double *, int, const double *, double *);
} Loops;

#if defined(__x86_64__)
#include <immintrin.h>

#define PATH(name) name##_avx512
#define PATH_NAME "avx512"
#define TARGET __attribute__((target("avx512f,avx512dq,avx2,fma")))
#define BYTES 64
#define X86(operation) _mm512_##operation
#define AT_MOST(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ)
#define SHIFT_IN(before, here) (reals)_mm512_alignr_epi64((__m512i)(here), (__m512i)(before), 7)
#include "vector_loops.h"

#define PATH(name) name##_avx2
#define PATH_NAME "avx2"
#define TARGET __attribute__((target("avx2,fma")))
#define BYTES 32
#define X86(operation) _mm256_##operation
#define AT_MOST(a, b) _mm256_movemask_ps((floats)((a) <= (b)))
#define SHIFT_IN(before, here) _mm256_shuffle_pd(_mm256_permute2f128_pd(before, here, 33), here, 5)
#include "vector_loops.h"

#define X86(operation) _mm_##operation
#define AT_MOST(a, b) _mm_movemask_ps((floats)((a) <= (b)))
#define PATH_NAME "baseline"
#elif defined(__aarch64__)
#include <arm_neon.h>
#define AT_MOST(a, b) vaddvq_u32((uint32x4_t)((a) <= (b)) & (uint32x4_t){1, 2, 4, 8})
#define PATH_NAME "neon"
#else
#define AT_MOST(a, b) ({ ints m = ((a) <= (b)) & (ints){1, 2, 4, 8}; m[0] | m[1] | m[2] | m[3]; })
#define PATH_NAME "baseline"
#endif

#define PATH(name) name##_baseline
#define TARGET
#define BYTES 16
#define SHIFT_IN(before, here) ((reals){before[1], here[0]})
#include "vector_loops.h"

/* Writes up to three paths, fastest first, and returns their number. */
static int supported_loops(const Loops **paths) {
    int count = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
            paths[count++] = &loops_avx512;
        paths[count++] = &loops_avx2;
    }
#endif
    paths[count++] = &loops_baseline;
    return count;
}
