/* The inner loops, on vectors of BYTES bytes. */
#define floats PATH(floats)
#define ints PATH(ints)
#define reals PATH(reals)
#define longs PATH(longs)
typedef float floats __attribute__((vector_size(BYTES), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(BYTES), aligned(4), may_alias));
typedef double reals __attribute__((vector_size(BYTES), aligned(8), may_alias));
typedef uint64_t longs __attribute__((vector_size(BYTES), aligned(8), may_alias));

#define FLOATS (BYTES / 4)
#define REALS (BYTES / 8)
#define INLINE TARGET static inline __attribute__((always_inline))
#define AT(type, address) (*(type *)(address))
#define ALL(type, value) ((value) - (type){0})
#define EACH(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)
#if defined(__x86_64__)
#define LOWER X86(min_ps)
#define HIGHER X86(max_ps)
#elif defined(__aarch64__)
#define LOWER vminq_f32
#define HIGHER vmaxq_f32
#else
#define CHOOSE(mask, a, b) (floats)(((mask) & (ints)(a)) | (~(mask) & (ints)(b)))
#define LOWER(a, b) CHOOSE((a) < (b), a, b)
#define HIGHER(a, b) CHOOSE((a) > (b), a, b)
#endif

#include "search_loops.h"
#include "kernel_loops.h"
#include "symmetric_loops.h"

static const Loops PATH(loops) = {
    PATH_NAME, PATH(box_distances), PATH(point_distances), PATH(nearest_lane),
    PATH(squared_distances), PATH(gaussian), PATH(dot), PATH(add_scaled), PATH(add_squares),
    PATH(update_and_multiply), PATH(quadratic_forms),
};

#undef PATH
#undef PATH_NAME
#undef TARGET
#undef BYTES
#undef X86
#undef AT_MOST
