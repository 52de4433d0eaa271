"""The mixed-precision route: a matrix from float32 products, made exact in float64 where it matters.

Let S̃ = S + E, and V span S̃'s leading eigenvectors. One float64 pass gives SV, so S̃ can be patched to agree with S on
V. What is left of E lies outside V, where the patched matrix's eigenvectors have only a tiny length δ. So their
residuals against S are at most ‖E‖δ, and their eigenvalues are off by about ‖E‖δ².
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from truepca.base import Floats
from truepca.linalg.bases import orthonormal, random_vectors
from truepca.linalg.direct import leading, symmetric_product, to_loadings
from truepca.linalg.lanczos import lanczos
from truepca.linalg.problem import TOLERANCE, Eigenpairs, Problem, UnresolvedError

PROBES = 3  # random directions that measure ‖E‖

Apply = Callable[[Floats], Floats]


def mixed(problem: Problem) -> Eigenpairs | None:
    matrix = problem.tall_operator().cross(single=True) if problem.float32_matrix is None else problem.float32_matrix
    problem.float32_matrix = None
    size = len(matrix)
    apply: Apply = partial(symmetric_product, matrix)
    pairs: Eigenpairs | None = leading(matrix, problem.wanted)
    for attempt in range(3):
        if pairs is None or (k := pairs.vectors.shape[1]) + PROBES + 8 > size:
            break
        if k < problem.wanted.count(pairs.values) or not problem.resolves(pairs.values[:k]):
            raise UnresolvedError
        probes = PROBES + -(k + PROBES) % 8  # BLAS is quickest on a multiple of 8
        basis = np.hstack([pairs.vectors, orthonormal(random_vectors(size, probes, attempt), pairs.vectors)])
        missing = problem.tall_operator().square(basis) - apply(basis)
        apply = _patched(apply, basis, missing)
        pairs = lanczos(apply, basis, problem.wanted, patience=10 * size)
        if pairs is not None and _holds(pairs, basis, missing[:, k:], problem):
            return to_loadings(problem, pairs)
    return None


def _patched(apply: Apply, basis: Floats, missing: Floats) -> Apply:
    """The symmetric operator that gives `missing` more on `basis`, and is unchanged outside it."""
    half = missing - basis @ (basis.T @ missing) / 2
    return lambda v: apply(v) + half @ (basis.T @ v) + basis @ (half.T @ v)


def _holds(pairs: Eigenpairs, basis: Floats, probed: Floats, problem: Problem) -> bool:
    """Whether the error left outside the basis is too small to matter. It is added to the residual."""
    values = pairs.values[: pairs.vectors.shape[1]]
    error = np.linalg.norm(probed / values[0]) * np.sqrt(len(basis) / probed.shape[1])  # Frobenius norm, over λ₁
    outside = np.linalg.norm(pairs.vectors - basis @ (basis.T @ pairs.vectors), axis=0)
    pairs.residual += float(error * outside.max())
    return len(values) == problem.wanted.count(pairs.values) and bool(
        np.all(error * outside <= TOLERANCE * values / values[0])
    )
