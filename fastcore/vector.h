/* Builds vector_loops.h once per instruction set, and lists those that this CPU can run. */
#include <stdint.h>
#include <string.h>

enum { FANOUT = 16, LEAF_SIZE = 32, TILE = 8, BATCH = 16, MOST_TERMS = 3 };

/* A match orders by squared distance, then by id, both as an integer and as a normal double. */
enum { MATCH_BIAS = 0x00100000 };
typedef union { float value; uint32_t bits; } FloatBits;

static inline uint64_t as_match(float squared, int32_t id) {
    return (uint64_t)((FloatBits){.value = squared}.bits + MATCH_BIAS) << 32 | (uint32_t)id;
}

static inline float squared_of(uint64_t match) {
    return (FloatBits){.bits = (uint32_t)(match >> 32) - MATCH_BIAS}.value;
}

/* Rank-one terms left[t] * right[t]^T. */
typedef struct {
    double *left[MOST_TERMS], *right[MOST_TERMS];
} Terms;

typedef struct {
    const char *name;
    uint32_t (*box_distances)(const float *, const float *, int, float, float *);
    uint32_t (*point_distances)(const float *, const float *, int, float, float *);
    int (*take_nearest)(const float *, uint32_t *, float);
    void (*merge_matches)(uint64_t *, int, const float *, const int32_t *, uint32_t);
    void (*squared_distances)(const double *, const double *, const double *, int, int, double *);
    void (*gaussian)(double *, int);
    double (*dot)(const double *, const double *, int);
    void (*add_scaled)(double *, double, const double *, int);
    void (*mix)(double *, double, const double *, double, const double *, int);
    void (*add_squares)(double *, const double *, double, const double *, int);
    void (*gram)(const double *, const double *, int, int, double *);
    void (*update_and_multiply)(double *, int, const Terms *, int, const double *, double *);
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
#define SHIFT_IN(before, here) _mm256_shuffle_pd(_mm256_permute2f128_pd(before, here, 0x21), here, 5)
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
