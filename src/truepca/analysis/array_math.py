"""array_math."""

from math import ceil
from typing import Any

import numpy as np

from truepca.base import Floats


def divide_or_zero(top: Floats, bottom: Floats | float) -> Floats:
    """top / bottom, and 0 where there is nothing to divide by: a constant column, or a null component."""
    quotient: Floats = np.divide(
        top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=np.greater(bottom, 0)
    )
    return quotient


def column_quantiles(values: Floats, level: float) -> Floats:
    """Of each column: the draw that a new one exceeds with chance at most 1 − level.

    NumPy's own quantile and median import its masked arrays, which takes longer than a small table's whole overview.
    """
    found: Floats = np.sort(values, axis=0)[min(ceil(level * (len(values) + 1)), len(values)) - 1]
    return found


def leading_run(passed: Any) -> int:
    """How many entries are true before the first that is false."""
    return int(np.logical_and.accumulate(passed).sum())
