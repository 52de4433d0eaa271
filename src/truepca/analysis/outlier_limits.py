"""The limits beyond which one of a fit's own rows is an outlier. 19 in 20 clean tables should flag nothing.

They start from those of normal rows, and are widened where the ordinary rows spread more or have heavier tails.
"""

from dataclasses import replace
from math import ceil, exp, isqrt, sqrt
from statistics import NormalDist

import numpy as np

from truepca.analysis.array_math import column_quantiles
from truepca.analysis.full_spectrum import all_eigenvalues
from truepca.analysis.t2_q_limits import normal_limits_for_fitted_rows, scores_and_residuals, t2_and_q
from truepca.analysis.used_rows import row_sample
from truepca.base import Floats, Mask
from truepca.model.model import Limits, Model

QUARTILE_ERROR = 1.8  # Divided by √n, this is the relative standard error of the distance from median to quartile.
QUARTILE_ERRORS_ALLOWED = 3  # So many standard errors are taken off that distance, so normal rows keep their limits.
TAIL_SHORTENING = 0.85  # With one degree of freedom, the cube root's tail is this much shorter than its quartile says.
# Heavy tails are doubted below the first number of standard errors of excess kurtosis, and accepted past the second.
DOUBTFUL_KURTOSIS, CLEAR_KURTOSIS = 0.5, 2.5
UNTRIMMED = 0.995  # The other rows within the limits may be the nearest of a group of outliers.
FEWEST_FOR_TAIL = 10  # Fewer rows say nothing about a tail.
TAIL_ROOTS = 2  # The tail is the largest 2√n of n distances.
WILD, MOST_WILD = 8, 2  # No tail puts a column's two farthest values this many times as far out as the third.
SHORT_OF_WILD = 0.99
NEAR_CEILING = 0.9  # A row this near the largest distance that a fitted row can have is flagged whatever the tails.


def outlier_limits(model: Model, k: int) -> Limits:
    """Return the limits of T² and Q for the fit's own rows."""
    normal, sample = normal_limits_for_fitted_rows(model, k), row_sample(model)
    if sample is None or len(sample.z) < FEWEST_FOR_TAIL:
        return normal
    assert normal.level is not None and model.n_used is not None
    chance, (t2, q) = 1 - normal.level, t2_and_q(model, sample.z, k)
    nearness = np.maximum(t2 / _inner_limit(t2, normal.t2), q / _inner_limit(q, normal.q or np.inf))
    ordinary = np.argsort(nearness)[: ceil(UNTRIMMED * np.count_nonzero(nearness <= 1))]
    heaviness, wild = _heaviness(model, sample.z[ordinary], normal), _has_wild_value(sample.z)

    def widened(limit: float, distances: Floats, ceiling: float) -> float:
        end_of_tail = _end_of_tail(distances, _inner_limit(distances, limit), ceiling, chance)
        limit = max(limit, _chi_square_limit(distances, chance))
        heavy: float = limit * max(end_of_tail / limit, 1) ** heaviness
        # Scaling shrinks a wild value until it looks like part of a tail, so the widening stops short of its row.
        nearest_wild = distances[wild & (distances > limit)].min(initial=np.inf)
        return min(heavy, max(limit, SHORT_OF_WILD * float(nearest_wild)))

    # A fitted row's T² is below n, and its Q below n times the next eigenvalue.
    spectrum = all_eigenvalues(model)
    next_eigenvalue = spectrum[min(k, len(spectrum) - 1)]
    q_limit = None if normal.q is None else widened(normal.q, q, model.n_used * next_eigenvalue)
    return replace(normal, t2=widened(normal.t2, t2, model.n_used), q=q_limit)


def _inner_limit(distances: Floats, normal_limit: float) -> float:
    """Return the normal limit, lowered where outliers have raised it by pulling the mean past the upper quartile."""
    quartile, mean = float(column_quantiles(distances, 0.75)), float(distances.mean())
    return normal_limit * quartile / mean if 0 < quartile < mean else normal_limit


def _heaviness(model: Model, ordinary: Floats, limits: Limits) -> float:
    """Return how sure it is, from 0 to 1, that the rows within the normal limits have heavy tails themselves.

    Gross errors among normal rows leave the others normal, while a heavy tail shows in the kurtosis of them all.
    """
    if len(ordinary) < FEWEST_FOR_TAIL:
        return 0.0
    scores, residuals = scores_and_residuals(model, ordinary, limits.n_components)
    cells = scores if limits.q is None else np.hstack([scores, residuals])
    squares = (cells - cells.mean(axis=0)) ** 2
    squares = squares[:, squares.any(axis=0)]
    if not squares.size:
        return 0.0
    n = len(squares)
    kurtosis = np.mean((squares / squares.mean(axis=0)) ** 2)
    # These are the mean and variance of the kurtosis of n normal values.
    expected, variance = 3 * (n - 1) / (n + 1), 24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    errors = (kurtosis - expected) / sqrt(variance / squares.shape[1])
    return float(np.interp(errors, [DOUBTFUL_KURTOSIS, CLEAR_KURTOSIS], [0, 1]))


def _has_wild_value(z: Floats) -> Mask:
    """Return which rows have a value that lies many times farther from its column's median than nearly all others."""
    deviations = np.abs(z - column_quantiles(z, 0.5))
    usual = np.sort(deviations, axis=0)[-1 - MOST_WILD]
    wild: Mask = ((deviations > WILD * usual) & (usual > 0)).any(axis=1)
    return wild


def _chi_square_limit(distances: Floats, chance: float) -> float:
    """Return the limit of the chi-square that has the distances' own median and upper quartile.

    A chi-square's cube root is nearly normal (Wilson and Hilferty). Outliers in under a quarter of the rows hardly
    move those quantiles.
    """
    roots = np.cbrt(distances)
    median, quartile = column_quantiles(roots, 0.5), column_quantiles(roots, 0.75)
    certain_part = max(1 - QUARTILE_ERRORS_ALLOWED * QUARTILE_ERROR / sqrt(len(roots)), 0)
    sd = TAIL_SHORTENING * certain_part * (quartile - median) / NormalDist().inv_cdf(0.75)
    return float(median - sd * NormalDist().inv_cdf(chance)) ** 3


def _end_of_tail(distances: Floats, start: float, ceiling: float, chance: float) -> float:
    """Return the limit of the tail that the distances up to `start` belong to, following it outward as far as it goes.

    The distances that the tail accounts for join it and extend it. A group of outliers beyond a gap never does.
    """
    ascending, limit, n_within = np.sort(distances), start, FEWEST_FOR_TAIL - 1
    while (n := int(np.searchsorted(ascending, limit, side="right"))) > n_within:
        limit, n_within = _power_law_limit(ascending[:n], ceiling, chance), n
    return limit


def _power_law_limit(ascending: Floats, ceiling: float, chance: float) -> float:
    """Return the limit of a power law through the largest distances, by Hill's estimator.

    A fitted row pulls the fit toward itself, so however wild it is, its distance stays below a ceiling. The law is
    fitted to the odds of reaching that ceiling, which have no bound.
    """
    n = len(ascending)
    m = min(TAIL_ROOTS * isqrt(n), n // 2)
    shares = np.minimum(ascending[: -m - 2 : -1] / ceiling, NEAR_CEILING)
    if shares[-1] == 0:
        return 0.0
    log_odds = np.log(shares / (1 - shares))
    exponent = np.mean(log_odds[:-1] - log_odds[-1])
    rarity = (m + 1) / (n + 1) / chance
    limit = log_odds[-1] + exponent * m * (rarity ** (1 / m) - 1)  # This allows for the error in the exponent.
    return ceiling * min(1 / (1 + exp(-limit)), NEAR_CEILING)
