"""The iterative route: Lanczos on the table itself, with no square matrix."""

import numpy as np

from truepca.base import Floats
from truepca.linalg.bases import orthonormal, random_vectors
from truepca.linalg.careful import drop_nulls, measured_residual, null_floor
from truepca.linalg.costs import block_size
from truepca.linalg.direct import loadings_from, to_loadings
from truepca.linalg.lanczos import lanczos
from truepca.linalg.problem import Eigenpairs, Problem, Wanted
from truepca.linalg.threads import one_blas_thread

AGREEMENT = 1e-4  # between a Ritz value and its vector's variance; a null component's vector is noise, and misses this
# Products with the table resolve σ to 1e-16·σ₁. Beyond these ratios, of eigenvalues and of the columns' deviations,
# they can hide a real column that is far smaller than the others.
RESOLVED_EIGENVALUES, RESOLVED_DEVIATIONS = 1e-12, 1e-4


def iterative(problem: Problem, patience: float) -> Eigenpairs | None:
    """Return the wanted eigenpairs, or None if they need over `patience` products or cannot be made accurate."""
    with one_blas_thread():  # Otherwise BLAS's idle threads would spin against the workers between products.
        pairs = _in_stages(problem, patience)
    if pairs is None:
        return None
    k = pairs.vectors.shape[1]
    if k == problem.wanted.count(pairs.values) and problem.resolves(pairs.values[:k]):
        return to_loadings(problem, pairs)
    # A run's small values carry the rounding of its large ones; ‖Av‖² does not.
    measured = np.square(problem.tall_operator(exact=True).times(pairs.vectors)).sum(axis=0)
    real = np.isclose(measured, pairs.values[:k], rtol=AGREEMENT, atol=0)
    pairs.values[:k] = np.minimum.accumulate(np.where(real, measured, pairs.values[:k]))
    if problem.wide:
        pairs.vectors = loadings_from(problem.tall_operator(exact=True), pairs.values[:k], pairs.vectors)
    values, vectors = drop_nulls(problem, pairs.values[:k], pairs.vectors, standardized=problem.standardized)
    found_all = len(values) < problem.wanted.count(values)
    sd = problem.sd[problem.varying]
    if values[-1] < RESOLVED_EIGENVALUES * values[0] or (found_all and sd.min() < RESOLVED_DEVIATIONS * sd.max()):
        return None
    return Eigenpairs(
        values, vectors, max(pairs.residual, measured_residual(problem, values, vectors)), complete=found_all
    )


def _in_stages(problem: Problem, patience: float) -> Eigenpairs | None:
    """Run Lanczos once for each RANGE of eigenvalues, with those already found projected out (deflation)."""
    table, size = problem.tall_operator(), problem.size
    values, locked, residual = np.empty(0), np.empty((size, 0)), 0.0

    def outside(v: Floats) -> Floats:
        return v - locked @ (locked.T @ v) if len(values) else v

    def deflated(v: Floats) -> Floats:
        return outside(table.square(outside(v)))

    while True:
        most, variance = problem.wanted.most, problem.wanted.variance
        rest = Wanted(most - len(values), None if variance is None else variance - values.sum())
        start = outside(random_vectors(size, min(block_size(rest, least=8), size - len(values))))
        floor = null_floor(problem, values[0]) if len(values) else 0.0
        pairs = lanczos(deflated, start, rest, patience, floor)
        if pairs is None:
            return None
        k, residual = pairs.vectors.shape[1], max(residual, pairs.residual)
        if k in (0, rest.count(pairs.values)):
            return Eigenpairs(np.concatenate([values, pairs.values]), np.hstack([locked, pairs.vectors]), residual)
        table = problem.tall_operator(exact=True)
        # One more product shrinks each vector's leak into the smaller components by their ratio.
        locked = np.hstack([locked, orthonormal(outside(table.square(pairs.vectors)), locked)])
        values = np.concatenate([values, pairs.values])
