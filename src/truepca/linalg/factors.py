"""A summary of rows as a triangular factor, for batches that cannot be read a second time.

Cross-products square the table's condition number, and so lose its small components. A factor F, with FᵀF equal to the
centered cross-products, keeps them: stacking two factors and triangularizing again is backward stable.
"""

from dataclasses import dataclass, replace

import numpy as np

from truepca.base import Cells, Floats
from truepca.linalg.matrices import correlations_of, deviations_of
from truepca.linalg.moments import Moments, moments
from truepca.linalg.tiles import ALL, TILE, cuts

WELL_CONDITIONED = 1e-4  # the least eigenvalue of R for which its Cholesky factor keeps 11 digits in every direction


@dataclass(frozen=True)
class RowFactor:
    """A row factor summarizes some rows by their moments and a triangular factor of their cross-products."""

    moments: Moments  # without `cross`
    root: Floats  # F: at most p rows

    def merge(self, other: "RowFactor") -> "RowFactor":
        a, b = self.moments, other.moments
        step = (b.shift - a.shift) + (b.offset - a.offset)
        between = step * np.sqrt(a.weight * b.weight / (a.weight + b.weight))
        return RowFactor(a.merge(b), _triangular(self.root, other.root, between[None]))

    def rows(self) -> Floats:
        """Return a centered table, one row longer than F, that has the same cross-products.

        It is F below a row of zeros, reflected so that the zeros' direction becomes that of the mean.
        """
        size = len(self.root) + 1
        top = self.root.sum(axis=0) / np.sqrt(size)
        return np.vstack([top, self.root - top / (np.sqrt(size) - 1)])


def row_factor(cells: Cells, epsilon: float) -> RowFactor:
    """Return the factor of at least one complete row. `epsilon` is the stored values' spacing."""
    n, p = cells.shape
    summary = moments(cells, None, epsilon, "double" if n > 2 * p else "none")
    root = None if summary.cross is None else _cholesky(summary.cross)
    if root is None:
        root = np.empty((0, p))
        for span in cuts(n, max(4 * p, TILE // p)):
            root = _triangular(root, (cells[span, ALL] - summary.shift) - summary.offset)
    return RowFactor(replace(summary, cross=None), root)


def square_root(matrix: Floats) -> Floats:
    """Return a factor of a positive semidefinite matrix, as accurate as its standardized form allows."""
    values, vectors = np.linalg.eigh(correlations_of(matrix))
    real = values > len(values) * np.finfo(float).eps * values[-1]
    root: Floats = (vectors[:, real] * np.sqrt(values[real])).T * np.sqrt(matrix.diagonal())
    return root


def _cholesky(cross: Floats) -> Floats | None:
    """Return the Cholesky factor where it is safe, since it is many times quicker than a QR of the rows."""
    if not (cross.diagonal() > 0).all() or not np.isfinite(cross).all():
        return None
    correlations = correlations_of(cross)
    try:
        np.linalg.cholesky(correlations - WELL_CONDITIONED * np.eye(len(cross)))
    except np.linalg.LinAlgError:
        return None
    root: Floats = np.linalg.cholesky(correlations).T * deviations_of(cross)
    return root


def _triangular(*parts: Floats) -> Floats:
    return np.asarray(np.linalg.qr(np.vstack(parts), mode="r"))
