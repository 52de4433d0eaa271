"""Regressions of an outcome on the first 0, 1, 2, ... scores, all from one matrix of cross-products.

That matrix is AᵀWA, for the columns A = [outcome, 1, scores] and the rows' weights W.
"""

import numpy as np

from truepca.analysis.array_math import divide_or_zero
from truepca.base import Floats

OUTCOME, INTERCEPT, PREDICTORS = 0, 1, slice(2, None)  # These are the places of A's columns.
RIDGE = 1e-13  # This keeps the factorization going when a score is constant over the rows that have an outcome.


def cross_products(outcome: Floats, predictors: Floats, weights: Floats) -> Floats:
    """Return AᵀWA over the rows whose outcome is known."""
    columns = np.column_stack([np.nan_to_num(outcome), np.ones(len(outcome)), predictors])
    columns *= np.where(np.isnan(outcome), 0.0, np.sqrt(weights))[:, None]
    return np.asarray(columns.T @ columns)


def nested_fits(products: Floats) -> tuple[Floats, Floats]:
    """Return the fits, and the sum of squares that each score explains beyond those before it.

    Column j of the fits holds the intercept and the slopes on the first j scores.
    """
    factors = divide_or_zero(1.0, np.sqrt(np.diag(products)[INTERCEPT:]))
    design = products[INTERCEPT:, INTERCEPT:] * factors * factors[:, None] + RIDGE * np.eye(len(factors))
    inverse_root = np.linalg.inv(np.linalg.cholesky(design)) * factors
    effects = inverse_root @ products[INTERCEPT:, OUTCOME]
    return np.cumsum(inverse_root.T * effects, axis=1), effects[1:] ** 2


def total_sum_of_squares(products: Floats) -> float:
    """Return the outcome's weighted sum of squares about its mean."""
    return float(products[OUTCOME, OUTCOME] - products[OUTCOME, INTERCEPT] ** 2 / products[INTERCEPT, INTERCEPT])


def squared_errors(fits: Floats, products: Floats) -> Floats:
    """Return each fit's weighted sum of squared errors on the rows behind `products`."""
    to_residuals = np.vstack([np.ones(fits.shape[1]), -fits])
    return np.asarray((to_residuals * (products @ to_residuals)).sum(axis=0).clip(0))
