/* What a search of the neighbour tree keeps, on every instruction set. */

enum { MOST_SORTED = 128 }; /* more matches than this are kept as a heap */

typedef struct {
    const float *query;
    uint64_t *matches;
    uint64_t worst;
    int k;
    int budget; /* of leaves */
    float squared_length; /* of the query; needed only in a packet */
} Search;

/* A match orders by squared distance, then by id, both as an integer and as a normal double. */
enum { MATCH_BIAS = 0x00100000 };
typedef union { float value; uint32_t bits; } FloatBits;

static inline uint64_t as_match(float squared, int32_t id) {
    return (uint64_t)((FloatBits){.value = squared}.bits + MATCH_BIAS) << 32 | (uint32_t)id;
}

static inline float squared_of(uint64_t match) {
    return (FloatBits){.bits = (uint32_t)(match >> 32) - MATCH_BIAS}.value;
}

/* A box's key is the leading bits of its squared distance, then its lane. Keys order both as
   integers and as normal floats, and NO_KEY has every bit that any of them has. */
enum { KEY_BIAS = 0x00800000, NO_KEY = 0x3FFFFFFF };

typedef struct {
    int32_t keys[FANOUT];
    float squared[FANOUT];
} Boxes;

/* The largest key of a box that may hold a point as near as `match`. */
static inline int32_t last_key(uint64_t match) {
    return ((((uint32_t)(match >> 32) - MATCH_BIAS) >> 2) | (FANOUT - 1)) + KEY_BIAS;
}

/* Replaces the largest of a heap. */
static inline void sift_down(uint64_t *heap, int size, uint64_t value) {
    int place = 0;
    for (int child = 1; child < size; place = child, child = 2 * child + 1) {
        child += child + 1 < size && heap[child + 1] > heap[child];
        if (heap[child] <= value) break;
        heap[place] = heap[child];
    }
    heap[place] = value;
}
