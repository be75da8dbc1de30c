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
#define LOWER_REALS X86(min_pd)
#define HIGHER_REALS X86(max_pd)
#elif defined(__aarch64__)
#define LOWER vminq_f32
#define HIGHER vmaxq_f32
#define LOWER_REALS vminq_f64
#define HIGHER_REALS vmaxq_f64
#else
#define CHOOSE(mask, a, b) (((ints)(mask) & (ints)(a)) | (~(ints)(mask) & (ints)(b)))
#define LOWER(a, b) (__typeof__(a))CHOOSE((a) < (b), a, b)
#define HIGHER(a, b) (__typeof__(a))CHOOSE((a) > (b), a, b)
#define LOWER_REALS LOWER
#define HIGHER_REALS HIGHER
#endif

#include "search_loops.h"
#include "kernel_loops.h"
#include "symmetric_loops.h"

static const Loops PATH(loops) = {
    PATH_NAME,
    PATH(box_distances), PATH(point_distances), PATH(take_nearest), PATH(merge_matches),
    PATH(squared_distances), PATH(gaussian), PATH(dot), PATH(add_scaled), PATH(mix),
    PATH(add_squares), PATH(gram), PATH(update_and_multiply), PATH(quadratic_forms),
};

#undef PATH
#undef PATH_NAME
#undef TARGET
#undef BYTES
#undef X86
#undef AT_MOST
#undef SHIFT_IN
