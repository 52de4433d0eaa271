"""The direct route: form the smaller of the two square matrices, and take its leading eigenpairs."""

from functools import partial

import numpy as np

from truepca.base import Floats
from truepca.linalg import costs
from truepca.linalg.bases import descending_eigh, random_vectors
from truepca.linalg.lanczos import BLOCK, lanczos
from truepca.linalg.problem import TOLERANCE, Pairs, Problem, UnresolvedError, Wanted
from truepca.linalg.tiles import cuts


def direct(problem: Problem) -> Pairs:
    if problem.wide:
        matrix = problem.side().cross()
    elif (matrix := problem.matrix) is None:  # type: ignore[assignment]
        matrix = problem.matrix = problem.side().cross()
    pairs = leading(matrix, problem.wanted)
    if not problem.resolves(pairs.values[: pairs.vectors.shape[1]]):
        raise UnresolvedError
    # The rest of the spectrum is kept only where it is as accurate as the part asked for.
    rest = pairs.values[: min(problem.n - 1, np.count_nonzero(problem.varying))]
    pairs.complete = pairs.complete and (len(rest) == pairs.vectors.shape[1] or problem.resolves(rest))
    return to_loadings(problem, pairs)


def leading(matrix: Floats, wanted: Wanted) -> Pairs:
    """The wanted pairs of a formed matrix: by iteration while that promises to be quicker than finding all."""
    size = len(matrix)
    if patience := costs.matrix_patience(size, wanted):
        pairs = lanczos(partial(symmetric_product, matrix), random_vectors(size, BLOCK), wanted, patience, every=3)
        if pairs is not None:
            if pairs.vectors.shape[1] < wanted.count(pairs.values):
                raise UnresolvedError
            return pairs
    values, vectors = descending_eigh(matrix)
    vectors = np.array(vectors[:, : wanted.count(values)], order="F")
    return Pairs(values, vectors, residual(matrix, values, vectors), complete=True)


def symmetric_product(matrix: Floats, vectors: Floats) -> Floats:
    return (vectors.T @ matrix).T  # BLAS is quicker with the thin factor on the left


def residual(matrix: Floats, values: Floats, vectors: Floats) -> float:
    worst = 0.0
    for part in cuts(vectors.shape[1], 512):
        error = (matrix @ vectors[:, part] - vectors[:, part] * values[part]) / values[0]
        worst = max(worst, np.maximum.reduce(np.add.reduce(error * error)))
    return float(worst**0.5)


def to_loadings(problem: Problem, pairs: Pairs) -> Pairs:
    """On the n × n side, turn eigenvectors u into loadings Zᵀu/σ. That can stretch a residual by σ₁/σ."""
    if problem.wide:
        sigma = np.sqrt(pairs.values[: pairs.vectors.shape[1]])
        pairs.vectors = problem.side().times(pairs.vectors / sigma)
        pairs.residual = min(pairs.residual * float(sigma[0] / sigma[-1]), max(pairs.residual, TOLERANCE))
    return pairs
