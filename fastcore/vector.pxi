# Chooses the inner loops for this CPU, once, at import.

cdef extern from "vector.h" nogil:
    enum:
        FANOUT
        LEAF_SIZE
        TILE
        BATCH
        MOST_TERMS
        MOST_SORTED
        NO_KEY

    ctypedef struct Search:
        const float* query
        uint64_t* matches
        uint64_t worst
        int k
        int budget
        float squared_length

    ctypedef struct Boxes:
        float squared[FANOUT]

    ctypedef struct Terms:
        double* left[MOST_TERMS]
        double* right[MOST_TERMS]

    ctypedef struct Loops:
        const char* name
        uint32_t (*point_distances)(const float*, const float*, int, float, float*) noexcept nogil
        int32_t (*rank_boxes)(const float*, const float*, int, Boxes*) noexcept nogil
        int32_t (*next_key)(const Boxes*, int32_t) noexcept nogil
        void (*search_twig)(Search*, const float*, const float*, int, int, int32_t) noexcept nogil
        void (*search_leaf)(Search*, uint64_t, const float*, int) noexcept nogil
        void (*choose_searches)(
            const Search*, uint64_t, const float*, int, uint64_t*
        ) noexcept nogil
        void (*squared_distances)(
            const double*, const double*, const double*, int, int, double*
        ) noexcept nogil
        void (*gaussian)(double*, int) noexcept nogil
        double (*dot)(const double*, const double*, int) noexcept nogil
        void (*add_scaled)(double*, double, const double*, int) noexcept nogil
        void (*mix)(double*, double, const double*, double, const double*, int) noexcept nogil
        void (*add_squares)(double*, const double*, double, const double*, int) noexcept nogil
        double (*deflate)(double*, const double*, const double*, double, int) noexcept nogil
        double (*deflate_and_learn)(
            double*, double*, double, double, double, double, int
        ) noexcept nogil
        void (*follow)(double*, double, const double*, double*, int) noexcept nogil
        void (*gram)(const double*, const double*, int, int, double*) noexcept nogil
        void (*update_and_multiply)(
            double*, int, const Terms*, int, const double*, double*
        ) noexcept nogil
        double (*quadratic_form)(const double*, int, const double*) noexcept nogil
        void (*quadratic_forms)(const double*, int, const double*, double*) noexcept nogil

    int supported_loops(const Loops** paths)
    uint64_t as_match(float squared, int32_t id)
    float squared_of(uint64_t match)
    int32_t last_key(uint64_t match)
    void sift_down(uint64_t* heap, int size, uint64_t value)
    void prefetch "__builtin_prefetch"(const void* address)
    int lowest_bit "__builtin_ctz"(uint32_t bits)


cdef Loops loops


cdef tuple choose_loops(str wanted):
    global loops
    cdef const Loops* paths[3]
    names = tuple([paths[i].name.decode() for i in range(supported_loops(paths))])
    if wanted and wanted not in names:
        raise ValueError(f"PACENOTE_VECTOR is {wanted!r}, but this CPU runs {', '.join(names)}")
    loops = paths[<int>names.index(wanted) if wanted else 0][0]
    return names


VECTOR_PATHS = choose_loops(os.environ.get("PACENOTE_VECTOR", "").strip().lower())
VECTOR_PATH = loops.name.decode()


cdef inline int whole_tiles(int count) noexcept nogil:
    return (count + TILE - 1) // TILE * TILE


cdef inline double* in_tiles(double* table, int dims, int point) noexcept nogil:
    """A point's first coordinate in a table for `squared_distances`; the rest are TILE apart."""
    return table + <size_t>(point // TILE) * dims * TILE + point % TILE
