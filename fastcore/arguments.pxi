# Checks and converts what callers pass, before anything is changed.

from cpython.long cimport PyLong_AsLongLongAndOverflow

cdef enum:
    MAX_DIMS = 1024

# Sums of squares of numbers up to this size stay finite in single precision.
cdef double LARGEST = 1e15


cdef struct Rows:
    const double* data
    Py_ssize_t count
    bint single


cdef inline double* doubles(cnp.ndarray array) noexcept:
    return <double*>cnp.PyArray_DATA(array)


cdef inline int64_t* integers(cnp.ndarray array) noexcept:
    return <int64_t*>cnp.PyArray_DATA(array)


cdef inline bint is_plain(object value) noexcept:
    return (
        cnp.PyArray_CheckExact(value)
        and cnp.PyArray_TYPE(<cnp.ndarray>value) == cnp.NPY_DOUBLE
        and cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>value)
    )


cdef cnp.ndarray as_doubles(object value, str name):
    """Only a single sample is used in place: other threads run while rows are worked on."""
    if is_plain(value) and cnp.PyArray_NDIM(<cnp.ndarray>value) == 1:
        return <cnp.ndarray>value
    cdef cnp.ndarray array
    try:
        array = cnp.PyArray_FROM_O(value)
        if not cnp.PyArray_ISCOMPLEX(array) and not cnp.PyArray_ISFLEXIBLE(array):
            return cnp.PyArray_FROM_OTF(
                array,
                cnp.NPY_DOUBLE,
                cnp.NPY_ARRAY_CARRAY | cnp.NPY_ARRAY_FORCECAST | cnp.NPY_ARRAY_ENSURECOPY
                | cnp.NPY_ARRAY_ENSUREARRAY,
            )
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name} must be an array of real numbers")


cdef int check_finite(const double* values, Py_ssize_t count, str name) except -1:
    cdef Py_ssize_t i
    for i in range(count):
        if not fabs(values[i]) <= LARGEST:
            raise ValueError(f"{name} must be finite and within {LARGEST:g}, but has {values[i]}")
    return 0


cdef cnp.ndarray as_rows(object value, int width, str name, Rows* rows):
    """Describes one sample or rows of samples in `rows`; keep the result alive meanwhile."""
    cdef cnp.ndarray array = as_doubles(value, name)
    cdef int ndim = cnp.PyArray_NDIM(array)
    if not 1 <= ndim <= 2 or cnp.PyArray_DIM(array, ndim - 1) != width:
        raise ValueError(
            f"{name} must have shape ({width},) or (n, {width}), not {np.shape(array)}"
        )
    rows.data = doubles(array)
    rows.single = ndim == 1
    rows.count = 1 if rows.single else cnp.PyArray_DIM(array, 0)
    check_finite(rows.data, rows.count * width, name)
    return array


cdef cnp.ndarray as_sample(object value, int width, str name):
    cdef Rows rows
    cdef cnp.ndarray array = as_rows(value, width, name, &rows)
    if not rows.single:
        raise ValueError(f"{name} must be one sample of shape ({width},), not {np.shape(array)}")
    return array


cdef cnp.ndarray as_targets(object y, int width, Rows* given, Rows* rows):
    """Like `as_rows`, with one row for each of `given`."""
    cdef cnp.ndarray array = as_rows(y, width, "y", rows)
    if rows.count != given.count:
        raise ValueError(f"y must have {given.count} rows, not {rows.count}")
    return array


cdef cnp.ndarray one_each(cnp.ndarray array, Py_ssize_t count, str name):
    """Spreads a number over `count` places. Always a private copy."""
    if cnp.PyArray_NDIM(array) == 0:
        return array if count == 1 else np.full(count, array)
    if cnp.PyArray_NDIM(array) != 1 or cnp.PyArray_DIM(array, 0) != count:
        raise ValueError(f"{name} must be a number or have shape ({count},), not {np.shape(array)}")
    return array.copy()


cdef cnp.ndarray as_amounts(object value, Py_ssize_t count, str name, double least):
    cdef cnp.ndarray array = one_each(as_doubles(value, name), count, name)
    cdef const double* amounts = doubles(array)
    cdef Py_ssize_t i
    for i in range(count):
        if not least <= amounts[i] <= LARGEST:
            raise ValueError(f"{name} must be from {least:g} to {LARGEST:g}, not {amounts[i]}")
    return array


cdef struct Weights:
    const double* each  # NULL when they are all `shared`
    double shared


cdef object as_weights(object value, Py_ssize_t count, Weights* weights):
    """Describes sample weights in `weights`; keep the result alive meanwhile."""
    if type(value) is float and 0 <= <double>value <= LARGEST:
        weights.each, weights.shared = NULL, value
        return None
    cdef cnp.ndarray array = as_amounts(value, count, "weight", 0)
    weights.each = doubles(array)
    return array


cdef inline double weight_of(Weights* weights, Py_ssize_t row) noexcept nogil:
    return weights.each[row] if weights.each else weights.shared


cdef cnp.ndarray as_scales(object value, int count, str name):
    return as_amounts(value, count, name, 1 / LARGEST).reshape(count)


cdef cnp.ndarray as_integers(object value, str name):
    cdef cnp.ndarray array = cnp.PyArray_FROM_O(value)
    if cnp.PyArray_NDIM(array) > 1:
        raise ValueError(f"{name} must be a number or a flat list, not shape {np.shape(array)}")
    if cnp.PyArray_ISSIGNED(array):
        return array.astype(np.int64)
    if cnp.PyArray_ISUNSIGNED(array) or cnp.PyArray_ISFLOAT(array):
        with np.errstate(invalid="ignore"):
            whole = array.astype(np.int64)
        if (whole == array).all():
            return whole
    raise ValueError(f"{name} must be whole numbers that fit in 64 bits")


cdef int64_t as_count(object value, str name, int64_t least, int64_t most) except -1:
    cdef int overflow = 1
    cdef int64_t count = PyLong_AsLongLongAndOverflow(value, &overflow) if type(value) is int else 0
    if not overflow and least <= count <= most:
        return count
    if not isinstance(value, numbers.Integral) or not least <= value <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return value


cdef double as_number(object value, str name, double least, double most=LARGEST) except -1:
    if not isinstance(value, numbers.Real) or not least <= value <= most:
        raise ValueError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}")
    return value


cdef inline cnp.ndarray new_result(Rows* rows, Py_ssize_t width, int dtype):
    """Shape (width,) for one sample, (n, width) for rows."""
    cdef cnp.npy_intp[2] shape = [rows.count, width]
    return cnp.PyArray_SimpleNew(2 - rows.single, &shape[rows.single], dtype)


cdef inline cnp.ndarray new_column(Rows* rows, int dtype):
    """One number per sample; pass it through `unwrap` once filled."""
    cdef cnp.npy_intp count = rows.count
    return cnp.PyArray_SimpleNew(1 - rows.single, &count, dtype)


cdef inline object unwrap(cnp.ndarray column):
    return column if cnp.PyArray_NDIM(column) else column[()]
