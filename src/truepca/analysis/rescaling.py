"""Applying a recipe's scaling again, to a resample or a fold of rows that the fit has already prepared."""

import numpy as np

from truepca.base import Floats
from truepca.preparation import Preparation


def rescaling_factors(preparation: Preparation, variances: Floats) -> Floats:
    """Return what to multiply prepared columns by, so that rows in which they have these variances are scaled afresh.

    The factor undoes the fit's divisor and applies the new one. It is 0 for a column that is constant in those rows.
    """
    deviations = np.sqrt(variances.clip(0)) * preparation.divisors
    return preparation.divisors * preparation.scaling.factors(deviations)
