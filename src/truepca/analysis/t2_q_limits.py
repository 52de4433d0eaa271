"""How far a row lies from the others within the components (Hotelling's T²) and off them (Q), and how far is too far.

Each limit is passed by one normal row in 40·n, so that 19 in 20 clean tables flag nothing. It is widened where the
ordinary rows themselves spread more than normal rows would.
"""

from contextlib import suppress
from math import erfc, log, sqrt
from statistics import NormalDist

import numpy as np

from truepca.analysis.array_math import column_quantiles
from truepca.analysis.full_spectrum import all_eigenvalues, count_components
from truepca.analysis.retention import components_to_keep
from truepca.analysis.sample_size import effective_rows
from truepca.analysis.used_rows import row_sample
from truepca.base import Floats, InputError
from truepca.model.result import Limits, Model

FALSE_ALARMS = 0.05  # per table, shared between T² and Q
MANY = 1e7  # degrees of freedom that leave no uncertainty
QUARTILE_ERROR = 1.8  # over √n: the relative standard error of the distance from the median to a quartile
STRAIGHT = 0.85  # with one degree of freedom, the cube root's tail is this much shorter than its quartile suggests
ROUNDING = 1 + 1e-8


def t2_and_q(model: Model, z: Floats, n_components: int) -> tuple[Floats, Floats]:
    """T² = Σ score² / eigenvalue and Q = ‖z − its projection‖², for rows centered and scaled as the model's."""
    loadings = model.loadings[:, :n_components]
    scores = z @ loadings
    residuals = scores @ loadings.T
    residuals -= z
    return scores**2 @ (1 / model.eigenvalues[:n_components]), np.einsum("ij,ij->i", residuals, residuals)


def limits_for_new_rows(model: Model, n_components: int | None = None) -> Limits:
    """For new rows, which lie farther out than the rows that the components were fitted to."""
    k, n = components_to_keep(model, n_components), effective_rows(model)
    if n < k + 3:
        raise InputError(f"Limits for {k} components need at least {k + 3} rows. Use fewer components.")
    chance = FALSE_ALARMS / 2 / (model.n_used or n)
    t2 = k * (n**2 - 1) / (n * (n - k)) * _f_limit(k, n - k, chance)
    left, copies = _left_over(model, k)
    if not left.size:
        return _widened(model, Limits(k, t2, None), chance)
    # Q is a weighted sum of chi-squares with about h degrees of freedom, and its mean is itself an estimate.
    h = float((copies @ left) ** 2 / (copies @ left**2))
    uncertainty = _f_limit(h, h * (n - 1 - k), chance) / _f_limit(h, MANY, chance)
    overfit = (n + 1) / n * ((n - 1) / (n - 1 - k)) ** 2
    q = MANY * _mean_limit(left, copies, MANY, chance) * uncertainty * overfit
    return _widened(model, Limits(k, t2, q * model.total_variance), chance)


def limits_for_fitted_rows(model: Model, k: int) -> Limits:
    """For the fit's own rows.

    A normal row's standardized scores point in a uniformly random direction among n − 1, whatever the eigenvalues,
    so T² and Q are each (n − 1)²/n times a randomly weighted mean. That holds for wide tables too.
    """
    n = effective_rows(model)
    if n < 0.999 * (model.n_used or n):
        return limits_for_new_rows(model, k)  # a row of little weight is as good as new
    chance, longest = FALSE_ALARMS / 2 / n, (n - 1) ** 2 / n * ROUNDING
    t2 = longest * _mean_limit(np.ones(1), np.array([k]), n - 1, chance)
    left, copies = _left_over(model, k)
    q = longest * _mean_limit(left, copies, n - 1, chance) * model.total_variance if left.size else None
    return _widened(model, Limits(k, t2, q), chance)


def _widened(model: Model, normal: Limits, chance: float) -> Limits:
    """To the limits of the chi-square that has the distances' own median and upper quartile, where those are wider.

    A chi-square's cube root is nearly normal (Wilson and Hilferty). Outliers in under a quarter of the rows hardly
    move those quantiles, and three standard errors are taken off their distance, so normal rows keep their limits.
    """
    sample = None
    with suppress(InputError):  # data that has changed since the fit should not cost a saved model its limits
        sample = row_sample(model)
    if sample is None:
        return normal
    roots = np.cbrt(np.column_stack(t2_and_q(model, sample.z, normal.n_components)))
    median, sure = column_quantiles(roots, 0.5), max(1 - 3 * QUARTILE_ERROR / sqrt(len(roots)), 0)
    spread = STRAIGHT * sure * (column_quantiles(roots, 0.75) - median) / NormalDist().inv_cdf(0.75)
    t2, q = ((median - spread * NormalDist().inv_cdf(chance)) ** 3).tolist()
    return Limits(normal.n_components, max(normal.t2, t2), normal.q and max(normal.q, q))


def _left_over(model: Model, k: int) -> tuple[Floats, Floats]:
    """The proportions of variance beyond the first k components, and how many components have each."""
    shares = all_eigenvalues(model) / model.total_variance
    left = shares[k:][shares[k:] > 0]
    unknown = 1 - shares.sum()
    if len(shares) == count_components(model) or unknown < 1e-12:
        return left, np.ones(len(left))
    typical = np.clip(_typical_share(model, unknown), unknown / (count_components(model) - len(shares)), shares[-1])
    return np.append(left, typical), np.append(np.ones(len(left)), unknown / typical)


def _typical_share(model: Model, unknown: float) -> float:
    """Σλ² / Σλ over the components that were not computed, from the products of sampled rows' residuals."""
    if (sample := row_sample(model)) is None:
        return 1.0
    z = sample.z / sqrt(model.total_variance)
    residuals = z - z @ model.loadings @ model.loadings.T
    products = (residuals @ residuals.T)[np.triu_indices(len(z), 1)]
    return float(np.mean(products**2) / unknown + unknown / effective_rows(model))


def _f_limit(top: float, bottom: float, chance: float) -> float:
    """The value that Fisher's F exceeds with this chance."""
    beta = _mean_limit(np.ones(1), np.array([top]), top + bottom, chance)
    return beta / (1 - beta) * bottom / top


def _mean_limit(values: Floats, copies: Floats, total: float, chance: float) -> float:
    """What Σ value·g² / Σ g² exceeds with this chance, for `total` normal g; the values not listed are 0.

    By the saddlepoint approximation, which keeps its accuracy far out in the tail. Tilting the g toward the
    large values raises the mean and lowers its chance, so the search is over that tilt.
    """
    top = float(values.max())
    values, copies = np.append(values / top, 0.0), np.append(copies, max(total - copies.sum(), 0.0))
    low, high, mean = 0.0, 1.0, 1.0
    for _ in range(45):
        tilt = (low + high) / 2
        weights = copies / (1 - tilt * values)
        mean = float(weights @ values / weights.sum())
        steps = tilt * (values - mean) / (1 - tilt * mean)
        r = sqrt(max(float(copies @ np.log1p(-steps)), 0.0))
        u = sqrt(copies @ (steps / (1 - steps)) ** 2 / 2)
        likely = r * u == 0 or erfc((r + log(u / r) / r) / sqrt(2)) / 2 > chance
        low, high = (tilt, high) if likely else (low, tilt)
    return mean * top


distances, limits = t2_and_q, limits_for_new_rows  # old names
