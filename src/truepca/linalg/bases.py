"""Orthonormal bases and small symmetric eigenproblems."""

import numpy as np

from truepca.base import Floats

MOST_ATTEMPTS = 20  # two rounds of projection nearly always do
LITTLE_CANCELLATION = 0.3  # of a vector's length; if this much survives a projection, rounding has not tilted it
LOST = 1e-14  # of a vector's length; what survives below this is only rounding
SMALL_QR = 100_000  # operations; below this Householder's QR is quicker than Cholesky's several calls
# Cholesky QR squares the condition number. It has these two limits on the Gram matrix's least eigenvalue.
CHOLESKY_FAILS, ONE_ROUND_ENOUGH = 1e-8, 0.1


def descending_eigh(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the eigenvalues and eigenvectors of a symmetric matrix, or of a stack of them, largest first."""
    values, vectors = np.linalg.eigh(matrix)
    return values[..., ::-1], vectors[..., ::-1]


def random_vectors(size: int, count: int, seed: int = 0) -> Floats:
    """Return normal vectors that are the same on every call, so that results repeat."""
    return np.random.default_rng([seed, count]).standard_normal((size, count))


def orthonormal(vectors: Floats, against: Floats | None = None) -> Floats:
    """Return an orthonormal basis that spans these vectors in order, outside the span of `against`.

    Where they span too little, it is filled out with arbitrary directions.
    """
    q = vectors
    for attempt in range(1, MOST_ATTEMPTS):
        before = np.sqrt(np.einsum("ij,ij->j", q, q))
        if against is not None:
            q = q - against @ (against.T @ q)
        q, lengths = _qr(q)
        if against is None or np.all(lengths > LITTLE_CANCELLATION * before):
            break
        lost = lengths <= LOST * before
        if lost.any():
            q[:, lost] = random_vectors(len(q), int(lost.sum()), seed=attempt + against.shape[1])
    return q


def _householder(vectors: Floats) -> tuple[Floats, Floats]:
    q, r = np.linalg.qr(vectors)
    return q, np.abs(r.diagonal())


def _qr(vectors: Floats) -> tuple[Floats, Floats]:
    """Return Q and the diagonal of R. CholeskyQR2 is several times quicker than Householder's QR, where it holds."""
    q, lengths = vectors, np.ones(vectors.shape[1])
    if len(q) * len(lengths) ** 2 < SMALL_QR:
        return _householder(vectors)
    for _ in range(2):
        gram = q.T @ q
        norms = np.sqrt(gram.diagonal())
        if (
            not norms.all()
            or (least := np.linalg.eigvalsh(gram / norms / norms[:, None]).min(initial=1)) < CHOLESKY_FAILS
        ):
            return _householder(vectors)
        r = np.linalg.cholesky(gram / norms / norms[:, None]).T
        q, lengths = q @ (np.linalg.inv(r) / norms[:, None]), lengths * r.diagonal() * norms
        if least > ONE_ROUND_ENOUGH:
            break
    return q, lengths
