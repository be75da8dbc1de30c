# Chooses the inner loops for this CPU, once, at import.

cdef extern from "vector.h" nogil:
    enum:
        FANOUT
        LEAF_SIZE
        TILE
        BATCH
        MOST_TERMS

    ctypedef struct Terms:
        double* left[MOST_TERMS]
        double* right[MOST_TERMS]

    ctypedef struct Loops:
        const char* name
        uint32_t (*box_distances)(const float*, const float*, int, float, float*) noexcept nogil
        uint32_t (*point_distances)(const float*, const float*, int, float, float*) noexcept nogil
        int (*take_nearest)(const float*, uint32_t*, float) noexcept nogil
        void (*merge_matches)(uint64_t*, int, const float*, const int32_t*, uint32_t) noexcept nogil
        void (*squared_distances)(
            const double*, const double*, const double*, int, int, double*
        ) noexcept nogil
        void (*gaussian)(double*, int) noexcept nogil
        double (*dot)(const double*, const double*, int) noexcept nogil
        void (*add_scaled)(double*, double, const double*, int) noexcept nogil
        void (*mix)(double*, double, const double*, double, const double*, int) noexcept nogil
        void (*add_squares)(double*, const double*, double, const double*, int) noexcept nogil
        void (*gram)(const double*, const double*, int, int, double*) noexcept nogil
        void (*update_and_multiply)(
            double*, int, const Terms*, int, const double*, double*
        ) noexcept nogil
        void (*quadratic_forms)(const double*, int, const double*, double*) noexcept nogil

    int supported_loops(const Loops** paths)
    uint64_t as_match(float squared, int32_t id)
    float squared_of(uint64_t match)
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
