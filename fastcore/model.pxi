# What the index and every learner share: fixed memory, one user at a time, copies and files.

cdef extern from "Python.h":
    ctypedef struct PyThreadState
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState*) nogil

cdef enum:
    CACHE_LINE = 64


cdef cnp.ndarray touched_array(object shape, object dtype):
    """Zeros on a cache line, with every page already written, so that no tick meets a fault."""
    size = int(np.prod(shape, dtype=object)) * np.dtype(dtype).itemsize
    if size > 2**36:
        raise ValueError(f"this capacity needs over {size >> 30} GB of memory")
    cdef cnp.ndarray raw = np.empty(size + CACHE_LINE, np.uint8)
    cdef char* start = <char*>cnp.PyArray_DATA(raw)
    cdef size_t length = size + CACHE_LINE
    with nogil:
        memset(start, 0, length)
    skip = (CACHE_LINE - <size_t>start % CACHE_LINE) % CACHE_LINE
    return raw[skip:skip + size].view(dtype).reshape(shape)


cdef class Model:
    """All state lives in named arrays, made at construction, and holds no pointers."""

    cdef dict settings
    cdef dict arrays
    cdef list scratch_arrays
    cdef bint working
    cdef bint changing
    cdef int copiers

    def __cinit__(self):
        self.arrays = {}
        self.scratch_arrays = []

    def __init__(self, *args, **kwargs):
        if self.settings is None:
            raise TypeError(f"{type(self).__name__} is a base class: make one of its subclasses")

    cdef void* state(self, str name, object shape, object dtype) except NULL:
        self.arrays[name] = touched_array(shape, dtype)
        return cnp.PyArray_DATA(self.arrays[name])

    cdef void* scratch(self, object shape, object dtype) except NULL:
        cdef cnp.ndarray array = touched_array(shape, dtype)
        self.scratch_arrays.append(array)
        return cnp.PyArray_DATA(array)

    cdef double* constants(self, cnp.ndarray values) except NULL:
        self.scratch_arrays.append(values)
        return doubles(values)

    # The flags change only under the GIL, which makes them a lock that never waits.
    cdef inline int begin(self, bint changing) except -1:
        if self.working or (changing and self.copiers):
            self.refuse()
        self.working = True
        self.changing = changing
        return 0

    cdef inline void end(self) noexcept:
        self.working = self.changing = False

    cdef int begin_copy(self) except -1:
        if self.changing:
            self.refuse()
        self.copiers += 1
        return 0

    cdef int refuse(self) except -1:
        raise RuntimeError(
            f"another thread is using this {type(self).__name__}: give each thread a copy()"
        )

    cdef dict export(self):
        """Private copies of the arrays from which `restore` makes an identical model."""
        return {name: array.copy() for name, array in self.arrays.items()}

    cdef int restore(self, dict saved) except -1:
        for name, array in self.arrays.items():
            array[...] = saved_array(saved, name, array.shape, array.dtype)
        return 0

    cdef dict snapshot(self):
        self.begin_copy()
        try:
            return self.export()
        finally:
            self.copiers -= 1

    @property
    def capacity(self):
        return self.settings["capacity"]

    @property
    def nbytes(self):
        """The memory it holds, which never changes."""
        return sum([array.nbytes for array in [*self.arrays.values(), *self.scratch_arrays]])

    def copy(self):
        """An independent twin. Another thread may go on predicting while it is made."""
        cdef Model twin = type(self)(**self.settings)
        self.begin_copy()
        try:
            for name, array in self.arrays.items():
                np.copyto(twin.arrays[name], array)
        finally:
            self.copiers -= 1
        return twin

    def save(self, path):
        """Writes plain arrays to exactly `path`, replacing it only once they are on disk."""
        write_model(path, type(self).__name__, self.settings, self.snapshot())

    @classmethod
    def load(cls, path):
        """The saved model, which behaves from here on exactly as the original would."""
        kind, settings, saved = read_model(path)
        found = globals().get(kind)
        if not (isinstance(found, type) and issubclass(found, cls)):
            raise ValueError(f"{path} holds a {kind}, not a {cls.__name__}")
        try:
            return rebuild(found, settings, saved)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path} is damaged: {error}") from error

    def __reduce__(self):
        return rebuild, (type(self), self.settings, self.snapshot())


def rebuild(kind, dict settings, dict saved):
    cdef Model model = kind(**settings)
    model.restore(saved)
    return model


cdef cnp.ndarray saved_array(dict saved, str name, tuple shape, object dtype):
    """A checked array from a file; None in `shape` stands for any length."""
    array = saved.get(name)
    if (
        not isinstance(array, np.ndarray)
        or array.dtype != dtype
        or array.ndim != len(shape)
        or any([want is not None and want != got for want, got in zip(shape, array.shape)])
        or not np.isfinite(array).all()
    ):
        raise ValueError(f"its array {name!r} is missing or malformed")
    return np.ascontiguousarray(array)


cdef inline PyThreadState* release_gil_if(bint long_call) noexcept:
    """A short call keeps the GIL: winning it back can take longer than a tick may."""
    return PyEval_SaveThread() if long_call else NULL


cdef inline void regain_gil(PyThreadState* thread) noexcept nogil:
    if thread:
        PyEval_RestoreThread(thread)


cdef class Learner(Model):
    """Maps inputs to outputs."""

    cdef readonly int inputs
    cdef readonly int outputs

    cdef int set_sizes(self, inputs, outputs) except -1:
        self.inputs = as_count(inputs, "inputs", 1, MAX_DIMS)
        self.outputs = as_count(outputs, "outputs", 1, MAX_DIMS)
        self.settings = {"inputs": self.inputs, "outputs": self.outputs}
        return 0

    cdef double* writable_output(self, object out) except NULL:
        if not (
            is_plain(out)
            and cnp.PyArray_ISWRITEABLE(<cnp.ndarray>out)
            and cnp.PyArray_NDIM(<cnp.ndarray>out) == 1
            and cnp.PyArray_DIM(<cnp.ndarray>out, 0) == self.outputs
        ):
            raise ValueError(
                f"out must be a writable, contiguous float64 array of shape ({self.outputs},)"
            )
        return doubles(<cnp.ndarray>out)
