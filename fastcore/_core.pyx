# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: auto_pickle=False, embedsignature=True
"""The compiled core: one extension, built from one included file per job."""

cimport cython
cimport numpy as cnp
from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, NAN, exp, fabs, log, nextafter, sqrt
from libc.stdint cimport INT32_MAX, INT64_MAX, INT64_MIN, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memmove, memset

import numbers
import os

import numpy as np

from .storage import read_model, write_model

cnp.import_array()

include "vector.pxi"
include "arguments.pxi"
include "model.pxi"
include "tree.pxi"
include "tree_splits.pxi"
include "tree_updates.pxi"
include "tree_export.pxi"
include "search.pxi"
include "spacing.pxi"
include "index.pxi"
include "neighbor_model.pxi"
include "modes.pxi"
include "weighted_average.pxi"
include "local_linear.pxi"
include "symmetric.pxi"
include "sogp.pxi"
include "receptive_field.pxi"
include "lwpr.pxi"
