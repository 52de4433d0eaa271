"""Regressions of an outcome on the first 0, 1, 2, ... scores, all from one matrix of sums.

That matrix is AᵀWA for the columns A = [outcome, 1, scores].
"""

import numpy as np

from truepca.analysis.array_math import divide_or_zero
from truepca.base import Floats

RIDGE = 1e-13  # keeps the factorization going when the rows with an outcome leave a score constant


def sums(outcome: Floats, columns: Floats, weights: Floats) -> Floats:
    """AᵀWA over the rows whose outcome is known."""
    table = np.column_stack([np.nan_to_num(outcome), np.ones(len(outcome)), columns])
    table *= (np.sqrt(weights) * ~np.isnan(outcome))[:, None]
    return np.asarray(table.T @ table)


def nested_fits(products: Floats) -> tuple[Floats, Floats]:
    """Column j holds the intercept and slopes on the first j scores. Also the sum of squares that each score adds."""
    unit = divide_or_zero(np.ones(1), np.sqrt(np.diag(products)[1:]))
    design = products[1:, 1:] * unit * unit[:, None] + RIDGE * np.eye(len(unit))
    inverse = np.linalg.inv(np.linalg.cholesky(design)) * unit
    steps = inverse @ products[1:, 0]
    return np.cumsum(inverse.T * steps, axis=1), steps[1:] ** 2


def squared_errors(fits: Floats, products: Floats) -> Floats:
    """Each fit's weighted sum of squared errors, on the rows behind `products`."""
    residuals = np.vstack([np.ones(fits.shape[1]), -fits])
    return np.asarray((residuals * (products @ residuals)).sum(axis=0).clip(0))
