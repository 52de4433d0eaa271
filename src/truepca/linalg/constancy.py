"""Whether a column is constant, judged from its extreme values or, where only sums are known, from those."""

import numpy as np

from truepca.base import Floats, Mask

FEW_ULPS = 4  # values that differ by no more than this many units in the last place count as equal
# A variance found as a difference of sums, each good to about 1e-14, is only rounding below this share of them.
CANCELLED = 1e-12


def values_differ(low: Floats, high: Floats, epsilon: Floats | float) -> Mask:
    """Return which columns vary, given their extremes and the relative spacing of the stored values."""
    differ: Mask = high > low + FEW_ULPS * epsilon * np.abs(np.nan_to_num(high))
    return differ


def variances_from_sums(means: Floats, mean_squares: Floats) -> Floats:
    """Return the variances of columns that are already nearly centered, with exactly 0 for the constant ones."""
    variances = mean_squares - means**2
    return np.where(variances > CANCELLED * mean_squares, variances, 0.0)
