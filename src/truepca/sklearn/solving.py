"""The engine's components in scikit-learn's terms, from a whole table or from a factor of the batches so far.

scikit-learn counts min(n, p) components, and accepts tables in which nothing varies. The extra components are null.
"""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import assert_all_finite

from truepca.base import Floats, InputError
from truepca.linalg.bases import orthonormal
from truepca.linalg.factors import Factor, factor, square_root
from truepca.linalg.moments import Moments, NotFiniteError
from truepca.linalg.sparse import as_cells
from truepca.model.result import Model
from truepca.model.scoring import fitted_rows
from truepca.model.settling import apply_sign_rule
from truepca.model.survey import survey
from truepca.model.table_fit import fit_table
from truepca.sklearn.dimension import most_likely
from truepca.tables import Table, open_table
from truepca.tables.arrays import epsilon_of

Request = int | float | str | None
MOST_RESUMABLE = 200  # variables; beyond this, their matrix would dwarf an estimator of a few components


@dataclass(frozen=True)
class Solution:
    moments: Moments
    unit: Floats  # p: what the centered variables are divided by
    components: Floats  # k × p
    variances: Floats  # k
    total: float
    noise: float  # the mean variance of the components left out
    matrix: Floats | None = None  # the analyzed matrix, where it is small and enough to go on from


def solve_table(x: Any, request: Request, scale: bool) -> Solution:
    table = open_table(x)
    try:
        model = _fit(table, request, scale)
    except InputError:
        refuse_gaps(x)
        moments = survey(table, "none").moments
        if moments is None or moments.varying(epsilon_of(x.dtype)).any():
            raise
        return _solution(None, moments, request, 1.0)
    if model.n_dropped:
        refuse_gaps(x)
    solution = _solution(model, fitted_rows(model).moments, request, 1.0)
    small = x.shape[1] <= MOST_RESUMABLE and x.shape[1] < x.shape[0]
    return replace(solution, matrix=model.matrix) if small else solution


def solve_factor(summary: Factor, epsilon: float, request: Request, scale: bool) -> Solution:
    """The engine is given a few made-up rows with the same cross-products, so its careful route serves here too."""
    moments = summary.moments
    varying = moments.varying(epsilon)
    if not varying.any():
        return _solution(None, moments, request, 1.0)
    table = open_table(summary.rows() * varying)
    # Those rows are centered, but the real ones were rounded in proportion to their distance from 0.
    sd = np.sqrt(np.where(varying, moments.squares, 1) / moments.divisor)
    table.epsilon = epsilon * (1 + varying * np.abs(moments.mean) / sd / 4)
    return _solution(_fit(table, request, scale), moments, request, (table.n_rows - 1) / moments.divisor)


def summarize(x: Any) -> Factor:
    try:
        return factor(as_cells(x), epsilon_of(x.dtype))
    except NotFiniteError:
        refuse_gaps(x)
        raise InputError("X has values so large that their sum overflows. Express them in a larger unit.") from None


def resumed(solution: Solution) -> Factor:
    """The factor of the rows that `fit` saw."""
    if not solution.noise:
        root = solution.components * np.sqrt(solution.variances)[:, None]
    elif solution.matrix is not None:
        root = square_root(solution.matrix)
    else:
        raise InputError(
            "partial_fit cannot go on from this fit, which kept only the leading components of a large or wide table. "
            "Use partial_fit for the first batch too."
        )
    return Factor(solution.moments, root * (solution.unit * np.sqrt(solution.moments.divisor)))


def refuse_gaps(x: Any) -> None:
    assert_all_finite(x, estimator_name="PCA", input_name="X")
    if not np.isfinite(x.data if hasattr(x, "nnz") else x).all():  # scikit-learn can be set to skip its check
        raise InputError("Input X contains NaN or infinity.")


def _fit(table: Table, request: Request, scale: bool) -> Model:
    if request is None or isinstance(request, str):
        return fit_table(table, scale=scale)
    if not isinstance(request, Integral):  # the fraction is to be passed, not just reached
        return fit_table(table, scale=scale, n_components=min(float(request) + 1e-11, 1.0))
    try:
        return fit_table(table, scale=scale, n_components=max(1, min(int(request), table.n_rows - 1)))
    except InputError:  # perhaps fewer columns vary than that
        return fit_table(table, scale=scale)


def _solution(model: Model | None, moments: Moments, request: Request, stretch: float) -> Solution:
    """`stretch` turns the variances of the model's rows into those of the rows that `moments` summarizes."""
    p = len(moments.shift)
    size = min(moments.count, p)
    spectrum, loadings, unit, total = np.zeros(size), np.empty((p, 0)), np.ones(p), 0.0
    if model is not None:
        known = (model.eigenvalues if model.spectrum is None else model.spectrum)[: moments.count - 1]
        spectrum[: len(known)] = known * (1 if model.scale else stretch)
        loadings, total = model.loadings, model.total_variance * (1 if model.scale else stretch)
        unit = np.where(model.varying & model.scale, model.unit * np.sqrt(stretch), 1.0)
    k = min(_count(request, spectrum, total, moments.count), size)
    left = spectrum[k:].sum() if model is None or model.spectrum is not None else max(total - spectrum[:k].sum(), 0)
    noise = left / (size - k) if k < size else 0.0
    return Solution(moments, unit, _padded(loadings, k).T, spectrum[:k], total, float(noise))


def _count(request: Request, spectrum: Floats, total: float, n: int) -> int:
    if request is None:
        return len(spectrum)
    if isinstance(request, str):
        return most_likely(spectrum, n)
    if isinstance(request, Integral):
        return int(request)
    short = np.cumsum(spectrum / (total or 1)) <= request
    return 1 + int(min(np.count_nonzero(short), np.count_nonzero(spectrum[1:])))


def _padded(loadings: Floats, k: int) -> Floats:
    """k orthonormal columns. Any extra ones start from the least used variables, so a constant gets its own axis."""
    p, found = loadings.shape
    if k <= found:
        return loadings[:, :k]
    axes = np.zeros((p, k - found))
    axes[np.argsort(np.einsum("ij,ij->i", loadings, loadings), kind="stable")[: k - found], np.arange(k - found)] = 1
    extra = np.asfortranarray(orthonormal(axes, loadings))
    apply_sign_rule(extra)
    return np.vstack([loadings.T, extra.T]).T
