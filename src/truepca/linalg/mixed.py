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
from truepca.linalg.threads import one_blas_thread

PROBES = 3  # random directions that measure ‖E‖
BLAS_WIDTH = 8  # products are quickest with a multiple of this many vectors
MOST_PATCHES = 3  # each costs a pass, so after these the direct route is cheaper

Apply = Callable[[Floats], Floats]


def mixed(problem: Problem) -> Eigenpairs | None:
    """Return the wanted eigenpairs, or None if the patched matrix cannot be shown to give them accurately."""
    matrix = problem.tall_operator().cross(single=True) if problem.float32_matrix is None else problem.float32_matrix
    problem.float32_matrix = None
    size = len(matrix)
    apply: Apply = partial(symmetric_product, matrix)
    pairs: Eigenpairs | None = leading(matrix, problem.wanted)
    for attempt in range(MOST_PATCHES):
        if pairs is None or (k := pairs.vectors.shape[1]) + PROBES + BLAS_WIDTH > size:
            break
        if k < problem.wanted.count(pairs.values) or not problem.resolves(pairs.values[:k]):
            raise UnresolvedError
        probes = PROBES + -(k + PROBES) % BLAS_WIDTH
        basis = np.hstack([pairs.vectors, orthonormal(random_vectors(size, probes, attempt), pairs.vectors)])
        missing = problem.tall_operator().square(basis) - apply(basis)
        apply = _patched(apply, basis, missing)
        with one_blas_thread():
            pairs = lanczos(apply, basis, problem.wanted, patience=10 * size)
        if pairs is not None and _holds(pairs, basis, missing[:, k:], problem):
            return to_loadings(problem, pairs)
    return None


def _patched(apply: Apply, basis: Floats, missing: Floats) -> Apply:
    """Return the symmetric operator that gives `missing` more on `basis`, and is unchanged outside it."""
    half = missing - basis @ (basis.T @ missing) / 2
    return lambda v: apply(v) + half @ (basis.T @ v) + basis @ (half.T @ v)


def _holds(pairs: Eigenpairs, basis: Floats, probed: Floats, problem: Problem) -> bool:
    """Return whether the error left outside the basis is too small to matter, and add it to the residual."""
    values = pairs.values[: pairs.vectors.shape[1]]
    error = np.linalg.norm(probed / values[0]) * np.sqrt(len(basis) / probed.shape[1])  # Frobenius norm, over λ₁
    outside = np.linalg.norm(pairs.vectors - basis @ (basis.T @ pairs.vectors), axis=0)
    pairs.residual += float(error * outside.max())
    accurate = bool(np.all(error * outside <= TOLERANCE * values / values[0]))
    return accurate and len(values) == problem.wanted.count(pairs.values)
