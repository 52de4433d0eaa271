"""Measures of a sampled column's shape, which the checks for skewness and for curves share."""

import numpy as np

from truepca.analysis.array_math import divide_or_zero
from truepca.base import Floats, Ints, Mask

FEWEST_CONTINUOUS_VALUES = 8  # With fewer distinct values, a column is a rating or a code.


def skewness(x: Floats) -> Floats:
    """Return each column's third standardized moment."""
    x = x - x.mean(axis=0)
    squares = x * x
    return divide_or_zero((squares * x).mean(axis=0), squares.mean(axis=0) ** 1.5)


def count_distinct(x: Floats) -> Ints:
    """Return the number of different values in each column."""
    return np.asarray(1 + (np.diff(np.sort(x, axis=0), axis=0) > 0).sum(axis=0))


def is_continuous(x: Floats) -> Mask:
    """Return which columns have enough different values to have a shape."""
    return count_distinct(x) >= FEWEST_CONTINUOUS_VALUES


def extreme_row_count(n: int) -> int:
    """Return how many of n rows a shape must survive the loss of, so that outliers are not mistaken for one."""
    return 1 + n // 100
