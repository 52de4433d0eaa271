"""The direct route: form the smaller of the two square matrices, and take its leading eigenpairs."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial

import numpy as np

from truepca.base import Floats
from truepca.linalg import costs
from truepca.linalg.bases import descending_eigh, orthonormal, random_vectors
from truepca.linalg.lanczos import lanczos
from truepca.linalg.problem import RANGE, TOLERANCE, Eigenpairs, Operator, Problem, UnresolvedError, Wanted
from truepca.linalg.threads import one_blas_thread, share
from truepca.linalg.tiles import ALL, cuts
from truepca.linalg.tridiagonal import partial_eigh

SHARPENED_RANGE = 1e-12  # of λ₁; a smaller eigenvalue's vector is too inexact for its Rayleigh quotient to help
SMALL_RESIDUAL = 1e-6  # of the gap to the next eigenvalue, so that r²/gap is far below the promised error
MOST_RESIDUALS = 64
SHARED_MATRIX = 750  # the side from which a product repays starting a worker
PANEL_ROWS = 128
NEEDLESSLY_THREADED = range(100, 256)  # LAPACK's threads gain nothing at these sizes, and crawl on a busy machine.


def direct(problem: Problem) -> Eigenpairs:
    """Return the wanted eigenpairs, or raise UnresolvedError if a formed matrix cannot give them accurately."""
    matrix = problem.tall_operator().cross() if problem.matrix is None else problem.matrix
    if not problem.wide:
        problem.matrix = matrix
    pairs = leading(matrix, problem.wanted)
    k = pairs.vectors.shape[1]
    if not (problem.resolves(pairs.values[:k]) or (pairs.complete and _sharpen(problem, matrix, pairs))):
        raise UnresolvedError
    # The rest of the spectrum is kept only where it is as accurate as the part asked for.
    rest = pairs.values[: min(problem.observations - 1, np.count_nonzero(problem.varying))]
    pairs.complete = pairs.complete and (len(rest) == k or problem.resolves(rest))
    return to_loadings(problem, pairs)


def _sharpen(problem: Problem, matrix: Floats, pairs: Eigenpairs) -> bool:
    """Replace the eigenvalues below RANGE by their vectors' Rayleigh quotients, if those can be shown to be accurate.

    They often can when variables differ in scale. An entry's rounding is in proportion to its own variables'
    deviations, so it moves λ by about ε·Σv²·diagonal; and a residual r moves the quotient by at most r²/gap.
    """
    k = pairs.vectors.shape[1]
    small = slice(min(k - 1, int(np.count_nonzero(pairs.values > RANGE * pairs.values[0]))), k)
    if pairs.values[k - 1] < SHARPENED_RANGE * pairs.values[0]:
        return False
    vectors = pairs.vectors[:, small]
    image = matrix @ vectors / pairs.values[0]
    quotients = np.einsum("ij,ij->j", vectors, image)
    residuals = np.linalg.norm(image - vectors * quotients, axis=0)
    steps = -np.diff(pairs.values / pairs.values[0], prepend=np.inf, append=-np.inf)
    gaps = np.minimum(steps[:-1], steps[1:])[small]
    noise = problem.analyzed_noise**2
    floors = RANGE * matrix.diagonal() + (noise.max() if problem.wide else noise)
    values = quotients * pairs.values[0]
    if np.any(values <= floors @ vectors**2) or np.any(residuals > SMALL_RESIDUAL * np.minimum(gaps, 1e3 * quotients)):
        return False
    pairs.values[small] = values
    return True


def leading(matrix: Floats, wanted: Wanted) -> Eigenpairs:
    """Return the wanted pairs of a formed matrix, by iteration while that promises to be quicker than finding all."""
    size, k = len(matrix), costs.expected_components(wanted)
    fraction = None if wanted.variance is None else wanted.variance / matrix.trace()
    if patience := costs.matrix_patience(size, k, fraction):
        start = random_vectors(size, costs.block_size(wanted, least=4))
        with one_blas_thread():  # Its threads gain nothing in so many brief steps, and crawl on a busy machine.
            pairs = lanczos(partial(symmetric_product, matrix), start, wanted, patience, every=3)
        if pairs is not None:
            if pairs.vectors.shape[1] < wanted.count(pairs.values):
                raise UnresolvedError
            return pairs
    if costs.finds_some_vectors(size, k):
        values, vectors = partial_eigh(matrix, wanted)
    else:
        with one_blas_thread() if size in NEEDLESSLY_THREADED else nullcontext():
            values, vectors = descending_eigh(matrix)
        vectors = np.array(vectors[:, : wanted.count(values)], order="F")
    return Eigenpairs(values, vectors, residual(matrix, values, vectors), complete=True)


def symmetric_product(matrix: Floats, vectors: Floats) -> Floats:
    """Return the matrix times a few vectors. The workers share its rows."""
    image, by_rows = np.empty(vectors.shape), matrix.T if matrix.flags.f_contiguous else matrix

    def work(panels: Iterator[slice]) -> None:
        for panel in panels:
            image[panel] = np.dot(vectors.T, by_rows[panel].T).T  # BLAS is quicker with the thin factor on the left.

    share(work, cuts(len(matrix), PANEL_ROWS) if len(matrix) >= SHARED_MATRIX else [ALL], matrix.size)
    return image


def residual(matrix: Floats, values: Floats, vectors: Floats) -> float:
    """Return the largest ‖Sv − λv‖ / λ₁ of some evenly spaced pairs, since those of one decomposition are alike."""
    some = slice(0, vectors.shape[1], vectors.shape[1] // MOST_RESIDUALS + 1)
    error = (matrix @ vectors[:, some] - vectors[:, some] * values[some]) / values[0]
    return float(np.maximum.reduce(np.add.reduce(error * error)) ** 0.5)


def to_loadings(problem: Problem, pairs: Eigenpairs) -> Eigenpairs:
    """Turn eigenvectors u of the n × n matrix into loadings Zᵀu/σ. That can stretch a residual by σ₁/σ."""
    if problem.wide:
        sigma = np.sqrt(pairs.values[: pairs.vectors.shape[1]])
        pairs.vectors = loadings_from(problem.tall_operator(), sigma**2, pairs.vectors)
        # An iteration holds each residual under TOLERANCE·λ, so the stretch cannot take it past TOLERANCE·λ₁.
        pairs.residual = min(pairs.residual * float(sigma[0] / sigma[-1]), max(pairs.residual, TOLERANCE))
    return pairs


def loadings_from(table: Operator, values: Floats, vectors: Floats) -> Floats:
    """Return Zᵀu/σ. Rounding tilts those of small σ toward the large ones, so that is projected out."""
    loadings = table.times(vectors / np.sqrt(values))
    if (large := np.count_nonzero(values > RANGE * values[0])) < len(values):
        loadings[:, large:] = orthonormal(loadings[:, large:], loadings[:, :large])
    return loadings
