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
/* Stops the compiler from moving an array into more registers than there are. */
#define IN_MEMORY(array) if (BYTES < 64) __asm__ volatile("" : : "r"(array) : "memory")
#define EACH(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)
#if defined(__x86_64__)
#define IN_REGISTER(vector) __asm__("" : "+v"(vector)) /* loaded once, not at each use */
#define LOWER X86(min_ps)
#define HIGHER X86(max_ps)
#define LOWER_REALS X86(min_pd)
#define HIGHER_REALS X86(max_pd)
#elif defined(__aarch64__)
#define IN_REGISTER(vector)
#define LOWER vminq_f32
#define HIGHER vmaxq_f32
#define LOWER_REALS vminq_f64
#define HIGHER_REALS vmaxq_f64
#else
#define IN_REGISTER(vector)
#define CHOOSE(mask, a, b) (((ints)(mask) & (ints)(a)) | (~(ints)(mask) & (ints)(b)))
#define LOWER(a, b) (__typeof__(a))CHOOSE((a) < (b), a, b)
#define HIGHER(a, b) (__typeof__(a))CHOOSE((a) > (b), a, b)
#define LOWER_REALS LOWER
#define HIGHER_REALS HIGHER
#endif
/* Spelled out where two sums must round alike: a compiler may fuse one and not the other. */
#if BYTES > 16
#define MULTIPLY_ADD X86(fmadd_ps)
#elif defined(__aarch64__)
#define MULTIPLY_ADD(a, b, c) vfmaq_f32(c, a, b)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

#include "search_loops.h"
#include "kernel_loops.h"
#include "symmetric_loops.h"

static const Loops PATH(loops) = {
    PATH_NAME,
    PATH(point_distances), PATH(rank_boxes), PATH(next_key), PATH(search_twig), PATH(search_leaf),
    PATH(choose_searches),
    PATH(squared_distances), PATH(gaussian), PATH(dot), PATH(add_scaled), PATH(mix),
    PATH(add_squares), PATH(deflate), PATH(deflate_and_learn), PATH(follow), PATH(gram),
    PATH(update_and_multiply), PATH(quadratic_form), PATH(quadratic_forms),
};

#undef PATH
#undef PATH_NAME
#undef TARGET
#undef BYTES
#undef X86
#undef MULTIPLY_ADD
#undef AT_MOST
#undef SHIFT_IN
