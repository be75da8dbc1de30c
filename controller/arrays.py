"""Names for the kinds of array that learning passes around."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]  # a row for each frame or point, or one such row alone
Mask = NDArray[np.bool_]
Ids = NDArray[np.int64]
