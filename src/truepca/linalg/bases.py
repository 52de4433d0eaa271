"""Orthonormal bases and small symmetric eigenproblems."""

import numpy as np

from truepca.base import Floats


def descending_eigh(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the eigenvalues and eigenvectors of a symmetric matrix, or of a stack of them, largest first."""
    values, vectors = np.linalg.eigh(matrix)
    return values[..., ::-1], vectors[..., ::-1]


def random_vectors(size: int, count: int, seed: int = 0) -> Floats:
    return np.random.default_rng([seed, count]).standard_normal((size, count))


def orthonormal(vectors: Floats, against: Floats | None = None) -> Floats:
    """An orthonormal basis that spans these vectors in order, outside the span of `against`.

    Where they span too little, it is filled out with arbitrary directions.
    """
    q = vectors
    for attempt in range(1, 20):
        before = np.sqrt(np.einsum("ij,ij->j", q, q))
        if against is not None:
            q = q - against @ (against.T @ q)
        q, lengths = _qr(q)
        # Little cancellation in the last round means that rounding has not tilted the result.
        if against is None or np.all(lengths > 0.3 * before):
            break
        lost = lengths <= 1e-14 * before
        if lost.any():
            q[:, lost] = random_vectors(len(q), int(lost.sum()), seed=attempt + against.shape[1])
    return q


def _householder(vectors: Floats) -> tuple[Floats, Floats]:
    q, r = np.linalg.qr(vectors)
    return q, np.abs(r.diagonal())


def _qr(vectors: Floats) -> tuple[Floats, Floats]:
    """Q and the diagonal of R. Two Cholesky rounds are several times quicker than Householder's, where they hold."""
    q, lengths = vectors, np.ones(vectors.shape[1])
    if len(q) * len(lengths) ** 2 < 100_000:
        return _householder(vectors)
    for _ in range(2):
        gram = q.T @ q
        norms = np.sqrt(gram.diagonal())
        if not norms.all() or (least := np.linalg.eigvalsh(gram / norms / norms[:, None]).min(initial=1)) < 1e-8:
            return _householder(vectors)
        r = np.linalg.cholesky(gram / norms / norms[:, None]).T
        q, lengths = q @ (np.linalg.inv(r) / norms[:, None]), lengths * r.diagonal() * norms
        if least > 0.1:
            break
    return q, lengths
