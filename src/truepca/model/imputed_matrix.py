"""The analyzed matrix of a table whose gaps were filled: that of the filled rows, plus the variance that they lack.

A wide table has no room for a p × p matrix. Its noise spreads evenly over its components, and so does what it lacks.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np

from truepca.base import Floats
from truepca.linalg.moments import Moments
from truepca.linalg.problem import Wanted
from truepca.model.components import Components
from truepca.model.fitted_rows import FittedRows
from truepca.preparation import FittedStep

if TYPE_CHECKING:
    from truepca.preparation.imputation.lost_variance import LostVariance

MOST_FORMED_VARIABLES = 2_000  # Past this, solving the whole matrix takes far longer than finding a few components.


@dataclass(frozen=True, eq=False)
class GapVariance:
    """This is what the analyzed matrix has beyond ZᵀZ / (n − 1)."""

    observed: Floats  # p: the share of each column that is not gaps
    variances: Floats  # p
    matrix: Floats | None  # p × p, or None if each eigenvalue is raised by `level` instead
    level: float

    def times(self, vectors: Floats) -> Floats:
        return self.level * vectors if self.matrix is None else self.matrix @ vectors


def restored_deviations(sd: Floats, steps: tuple[FittedStep, ...], moments: Moments) -> Floats:
    """Return the columns' deviations with the variance that their filled cells lack, if they have any."""
    lost = _lost(steps)
    return sd if lost is None else np.sqrt(sd**2 + lost.variances * (moments.weight / moments.divisor))


def gap_variance(rows: FittedRows) -> GapVariance | None:
    """Return what the analyzed matrix has beyond that of the rows, or None if no gap was filled."""
    lost, moments = _lost(rows.preparation.steps), rows.moments
    if lost is None:
        return None
    factors = rows.preparation.factors * np.sqrt(moments.weight / moments.divisor)
    variances, p = lost.variances * factors**2, int(rows.preparation.varying.sum())
    if lost.covariances is not None:
        return GapVariance(lost.observed, variances, lost.covariances * factors * factors[:, None], 0.0)
    if len(factors) < min(moments.count, MOST_FORMED_VARIABLES):
        return GapVariance(lost.observed, variances, np.diag(variances), 0.0)
    return GapVariance(lost.observed, variances, None, float(variances.sum()) / min(moments.observations - 1, p))


def raised(components: Components, level: float, wanted: Wanted) -> Components:
    """Return the wanted components, from at least as many of the filled rows', with each eigenvalue raised."""
    eigenvalues = components.eigenvalues + level
    spectrum = None if components.spectrum is None else components.spectrum + level
    k, rank = wanted.count(eigenvalues), len(eigenvalues if spectrum is None else spectrum)
    loadings = components.loadings[:, :k]
    return replace(components, eigenvalues=eigenvalues[:k], loadings=loadings, spectrum=spectrum, rank=rank)


def _lost(steps: tuple[FittedStep, ...]) -> "LostVariance | None":
    """Return what the last step lost. Only an imputation loses anything, and it is always the last."""
    return cast("LostVariance | None", getattr(steps[-1], "lost", None)) if steps else None
