"""How far a row lies from the others within the components (Hotelling's T²) and off them (Q), and how far is too far.

Each limit is passed by one normal row in 40·n, so that 19 in 20 clean tables flag nothing. It is widened where the
ordinary rows themselves spread more than normal rows would.
"""

from dataclasses import replace
from math import sqrt
from statistics import NormalDist

import numpy as np

from truepca.advice import option
from truepca.analysis.applicability import require_classical
from truepca.analysis.array_math import column_quantiles
from truepca.analysis.distributions import beta_quantile, f_quantile, weighted_mean_quantile
from truepca.analysis.full_spectrum import all_eigenvalues, count_components
from truepca.analysis.retention import components_to_keep
from truepca.analysis.sample_size import effective_rows
from truepca.analysis.used_rows import row_sample
from truepca.base import DataChangedError, Floats, UnavailableError
from truepca.model.model import Limits, Model

FALSE_ALARMS = 0.025  # This is the chance that some row of a clean table passes one limit, and there are two limits.
SPARE_ROWS = 3  # The limit of T² for a new row needs this many rows more than components.
INFINITE_DOF = 1e7  # So many degrees of freedom leave no uncertainty.
NEARLY_EQUAL_WEIGHTS = 0.999  # Weights that leave this share of the rows' worth count as equal.
QUARTILE_ERROR = 1.8  # Divided by √n, this is the relative standard error of the distance from median to quartile.
QUARTILE_ERRORS_ALLOWED = 3  # So many standard errors are taken off that distance, so normal rows keep their limits.
TAIL_SHORTENING = 0.85  # With one degree of freedom, the cube root's tail is this much shorter than its quartile says.
ROUNDING = 1e-8  # A row that lies exactly at its largest possible distance must not pass the limit by rounding.
NO_VARIANCE = 1e-12  # A smaller share of the total variance is only the rounding of a sum.


def t2_and_q(model: Model, z: Floats, n_components: int) -> tuple[Floats, Floats]:
    """Return T² = Σ score² / eigenvalue and Q = ‖z − its projection‖² for prepared rows."""
    loadings = model.loadings[:, :n_components]
    scores = z @ loadings
    residuals = scores @ loadings.T
    residuals -= z
    return scores**2 @ (1 / model.eigenvalues[:n_components]), np.einsum("ij,ij->i", residuals, residuals)


def limits_for_new_rows(model: Model, n_components: int | None = None) -> Limits:
    """Return the limits for new rows, which lie farther out than the rows that the components were fitted to.

    If the data has changed since the fit, they come from the model alone, so that it can still be saved.
    """
    try:
        return _predictive_limits(model, components_to_keep(model, n_components))
    except DataChangedError:
        return limits_for_new_rows(replace(model, rows=None), n_components)


def limits_for_fitted_rows(model: Model, k: int) -> Limits:
    """Return the limits for the fit's own rows.

    A normal row's standardized scores point in a uniformly random direction among n − 1, whatever the eigenvalues,
    so T² and Q are each (n − 1)²/n times a randomly weighted mean. That holds for wide tables too.
    """
    require_classical(model, "The limits of T² and Q")
    n = effective_rows(model)
    if n < NEARLY_EQUAL_WEIGHTS * (model.n_used or n):
        return _predictive_limits(model, k)  # A row of little weight is as good as new.
    chance, largest_t2 = FALSE_ALARMS / n, (n - 1) ** 2 / n * (1 + ROUNDING)
    t2, q = largest_t2 * beta_quantile(k, n - 1, chance), None
    shares, copies = _residual_shares(model, k)
    if shares.size:
        q = largest_t2 * weighted_mean_quantile(shares, copies, n - 1, chance) * model.total_variance
    return _widened_to_the_sample(model, Limits(k, t2, q), chance)


def _predictive_limits(model: Model, k: int) -> Limits:
    require_classical(model, "The limits of T² and Q")
    n = effective_rows(model)
    if n < k + SPARE_ROWS:
        raise UnavailableError(
            f"Limits for {k} components need at least {k + SPARE_ROWS} rows. Use fewer with {option('n_components')}."
        )
    chance = FALSE_ALARMS / (model.n_used or n)
    t2, q = k * (n**2 - 1) / (n * (n - k)) * f_quantile(k, n - k, chance), None
    shares, copies = _residual_shares(model, k)
    if shares.size:
        # Q is a weighted sum of chi-squares (Box), and its mean is itself an estimate from rows that were fitted.
        dof = float((copies @ shares) ** 2 / (copies @ shares**2))
        if_known = INFINITE_DOF * weighted_mean_quantile(shares, copies, INFINITE_DOF, chance)
        uncertainty = f_quantile(dof, dof * (n - 1 - k), chance) / f_quantile(dof, INFINITE_DOF, chance)
        overfit = (n + 1) / n * ((n - 1) / (n - 1 - k)) ** 2
        q = if_known * uncertainty * overfit * model.total_variance
    return _widened_to_the_sample(model, Limits(k, t2, q), chance)


def _widened_to_the_sample(model: Model, normal: Limits, chance: float) -> Limits:
    """Return the limits of the chi-squares that have the distances' own median and upper quartile, where wider.

    A chi-square's cube root is nearly normal (Wilson and Hilferty). Outliers in under a quarter of the rows hardly
    move those quantiles.
    """
    sample = row_sample(model)
    if sample is None:
        return normal
    roots = np.cbrt(np.column_stack(t2_and_q(model, sample.z, normal.n_components)))
    median, quartile = column_quantiles(roots, 0.5), column_quantiles(roots, 0.75)
    certain_part = max(1 - QUARTILE_ERRORS_ALLOWED * QUARTILE_ERROR / sqrt(len(roots)), 0)
    sd = TAIL_SHORTENING * certain_part * (quartile - median) / NormalDist().inv_cdf(0.75)
    t2, q = ((median - sd * NormalDist().inv_cdf(chance)) ** 3).tolist()
    return Limits(normal.n_components, max(normal.t2, t2), None if normal.q is None else max(normal.q, q))


def _residual_shares(model: Model, k: int) -> tuple[Floats, Floats]:
    """Return the proportions of variance beyond the first k components, and how many components have each."""
    shares, m = all_eigenvalues(model) / model.total_variance, count_components(model)
    known = shares[k:][shares[k:] > 0]
    unknown = 1 - shares.sum()
    if len(shares) == m or unknown < NO_VARIANCE:
        return known, np.ones(len(known))
    typical = np.clip(_typical_unknown_share(model, unknown), unknown / (m - len(shares)), shares[-1])
    return np.append(known, typical), np.append(np.ones(len(known)), unknown / typical)


def _typical_unknown_share(model: Model, unknown: float) -> float:
    """Return Σλ² / Σλ over the components that were not computed, from the products of sampled rows' residuals."""
    sample = row_sample(model)
    if sample is None:
        return 1.0  # The largest possible value gives the widest limit.
    z = sample.z / sqrt(model.total_variance)
    residuals = z - z @ model.loadings @ model.loadings.T
    products = (residuals @ residuals.T)[np.triu_indices(len(z), 1)]
    return float(np.mean(products**2) / unknown + unknown / effective_rows(model))
