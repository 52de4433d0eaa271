"""PCA from sums of products, for the many small solutions of resampling, cross-validation and imputation.

Every function takes a stack of tables at once: leading axes count the tables.
"""

from dataclasses import dataclass

import numpy as np

from truepca.base import Floats
from truepca.linalg.bases import descending_eigh
from truepca.linalg.constancy import CANCELLED


@dataclass(frozen=True)
class SummedSolutions:
    """These are m components of each of b tables, largest first."""

    eigenvalues: Floats  # b × m
    total: Floats  # b: each table's total variance
    frame: Floats  # b × p × m
    turn: Floats | None = None  # b × m × m; the loadings are frame @ turn, which is often not worth forming

    def loadings(self, combination: Floats) -> Floats:
        """Return loadings @ combination."""
        return self.frame @ (combination if self.turn is None else self.turn @ combination)

    def overlap(self, axes: Floats) -> Floats:
        """Return axesᵀ @ loadings."""
        return axes.T @ self.frame if self.turn is None else axes.T @ self.frame @ self.turn


def pca_from_sums(variances: Floats, cross: Floats, factors: Floats, basis: Floats | None = None) -> SummedSolutions:
    """Return the PCA of each table, after its variables are multiplied by `factors` (b × p).

    `cross` holds the variables' covariances with each other (b × p × p), or with their scores on a `basis` (p × m).
    The components are then those within the span of these scores (the Nyström approximation).
    """
    total = (variances * factors**2).sum(axis=-1)
    frame = cross * factors[..., :, None]
    if basis is None:
        eigenvalues, vectors = _eigenpairs(frame * factors[..., None, :])
        return SummedSolutions(eigenvalues, total, vectors)
    whiten = whitening(basis.T @ cross)
    # Covariances with uncorrelated scores of variance 1 are scaled loadings, up to a rotation.
    eigenvalues, rotation = _eigenpairs(whiten.mT @ (frame.mT @ frame) @ whiten)
    return SummedSolutions(eigenvalues, total, frame, whiten @ (rotation * _inverse_roots(eigenvalues, 0.0)))


def whitening(covariances: Floats) -> Floats:
    """Return the matrix that makes scores with these covariances uncorrelated and of variance 1.

    A direction without variance gets a column of zeros.
    """
    variances, axes = _eigenpairs(covariances)
    return axes * _inverse_roots(variances, CANCELLED * variances[..., :1])


def _inverse_roots(values: Floats, floor: Floats | float) -> Floats:
    """Return 1/√value as a row for each table, with 0 for a value that is not above the floor."""
    roots: Floats = np.sqrt(np.where(values > floor, values, np.inf))
    return 1 / roots[..., None, :]


def _eigenpairs(matrices: Floats) -> tuple[Floats, Floats]:
    eigenvalues, vectors = descending_eigh(matrices)
    return eigenvalues.clip(0), np.ascontiguousarray(vectors)
