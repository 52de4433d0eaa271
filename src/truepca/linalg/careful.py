"""The careful route, for small and null eigenvalues.

It works on the standardized table, where rank is defined: small eigenvalues are measured again on the data, null ones
are dropped, and for covariance PCA the deviations are multiplied back into a factor.
"""

import numpy as np

from truepca.base import Floats, Mask
from truepca.linalg.bases import descending_eigh
from truepca.linalg.direct import loadings_from, residual
from truepca.linalg.graded import echelon, graded_svd
from truepca.linalg.moments import EPSILON
from truepca.linalg.problem import RANGE, Eigenpairs, Operator, Problem


def careful(problem: Problem) -> Eigenpairs:
    if problem.matrix is None:
        standardized = problem.tall_operator(standardized=True).cross()
    else:
        factor = problem.varying / problem.sd
        standardized = problem.matrix * factor * factor[:, None]
    live = np.ones(problem.size, dtype=bool) if problem.wide else problem.varying
    values, vectors = _eigh_within(standardized, live)
    del standardized
    values, vectors = refine(values, vectors, problem.operator(True, problem.wide))
    most = min(problem.n - 1, np.count_nonzero(values > 0))
    values, vectors = values[:most], vectors[:, :most]
    if problem.wide:
        vectors = loadings_from(problem.tall_operator(standardized=True), values, vectors)
    values, vectors = drop_nulls(problem, values, vectors, standardized=True)
    digits = int(np.clip(np.log10(np.sqrt(values[-1] / values[0]) / EPSILON) + 0.4, 0, 8))
    if not problem.standardized:
        values, vectors = _with_deviations(problem, values, vectors)
    vectors = np.asfortranarray(vectors[:, : problem.wanted.count(values)])
    return Eigenpairs(values, vectors, measured_residual(problem, values, vectors), complete=True, digits=digits)


def _eigh_within(matrix: Floats, live: Mask) -> tuple[Floats, Floats]:
    values, inner = descending_eigh(matrix if live.all() else matrix[np.ix_(live, live)])
    vectors = np.zeros((len(live), len(values)), order="F")
    vectors[live] = inner
    return values.copy(), vectors


def refine(values: Floats, vectors: Floats, table: Operator) -> tuple[Floats, Floats]:
    """Measure the eigenvalues below RANGE again, from the table's projection on their vectors.

    In the eigenvectors' basis the matrix is [Λ B; Bᵀ C], with B at rounding level. The small eigenvalues are those of
    C − BᵀΛ⁻¹B, whose entries are each accurate in proportion to their own size.
    """
    large = np.count_nonzero(values > RANGE * values[0])
    if large == len(values):
        return values, vectors
    big, small = vectors[:, :large], vectors[:, large:]
    image, inner = np.split(table.square(small, inner=True), [len(small)])
    coupling = big.T @ image
    leak = coupling / values[:large, None]
    norms = np.sqrt(
        np.abs(inner.diagonal()) + 1e-100
    )  # of C: the difference's own diagonal can cancel below its rounding
    inner = inner - coupling.T @ leak
    spectrum, axes = descending_eigh(inner / norms / norms[:, None])
    sigma, turn = graded_svd(np.sqrt(np.maximum(spectrum, 0))[:, None] * axes.T * norms, absolute=1e-19)
    values[large:], vectors[:, large:] = sigma**2, (small - big @ leak) @ turn
    order = np.argsort(-values, kind="stable")
    return values[order], vectors[:, order]


def null_floor(problem: Problem, largest: float) -> float:
    """A variance that is null in any direction, or else lost in the rounding of products with the table."""
    noise = problem.analyzed_noise[problem.varying]
    return float(max((64 * EPSILON) ** 2 * largest, noise.min() ** 2))


def drop_nulls(problem: Problem, values: Floats, vectors: Floats, standardized: bool) -> tuple[Floats, Floats]:
    """Keep the components that rounding of the stored values cannot explain.

    Noise is weighed along each component, so that one coarsely stored column does not cost the others their digits.
    """
    spread = problem.varying * (1.0 if standardized else problem.sd)
    arithmetic = max(problem.n, len(spread), 8) * EPSILON * np.sqrt(values[0]) / spread.max()
    noise = np.einsum("ij,ij,i->j", vectors, vectors, (spread * (arithmetic + problem.noise)) ** 2)
    real = values > noise
    real[0] |= not real.any()  # a column that varies by more than a few ulps has a component
    kept = np.count_nonzero(real)
    return values[real], vectors[:, :kept] if real[:kept].all() else vectors[:, real]


def _with_deviations(problem: Problem, values: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    """From R = FᵀF to the eigenpairs of S = (FD)ᵀ(FD)."""
    factor, sd = (vectors * np.sqrt(values)).T, problem.sd * problem.varying
    if len(values) < np.count_nonzero(sd) and sd.max() > 1e3 * sd[problem.varying].min():
        slack = min(max(1e-12, problem.noise.max()), np.sqrt(values[-1] / len(sd)) / 4)
        factor = echelon(factor, np.argsort(-sd, kind="stable"), slack)
    sigma, vectors = graded_svd(factor * sd)
    return sigma**2, vectors


def measured_residual(problem: Problem, values: Floats, vectors: Floats) -> float:
    if problem.matrix is not None:
        return residual(problem.matrix, values, vectors)
    # Measured on the table, for the first component and the smallest, whose errors are largest.
    chosen = np.unique([0, *range(vectors.shape[1])[-7:]])
    v = vectors[:, chosen]
    error = problem.operator(False, False).square(v) - v * values[chosen]
    return float(np.linalg.norm(error / values[0], axis=0).max())
