"""Sums over the prepared rows z = y − center of a sparse table, at a cost that follows the stored entries y."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from truepca.base import Floats
from truepca.linalg.sparse import Sparse
from truepca.model.result import Model


@dataclass(frozen=True)
class SparseRows:
    y: Any  # CSR, scaled but not centered
    center: Floats
    weights: Floats

    def __getitem__(self, row: int) -> Floats:
        return np.asarray(self.y[[row]].toarray()[0] - self.center)

    def squared_lengths(self) -> Floats:
        return np.asarray(
            self.y**2 @ np.ones(len(self.center)) - 2 * (self.y @ self.center) + self.center @ self.center
        )

    def sums(self, rows: Any, scores: Floats) -> tuple[float, Floats, Floats, Floats]:
        """Σw, Σw·z, Σw·z² and Σw·z·scores over some rows."""
        columns, w, center = self.y[rows].T, self.weights[rows], self.center
        total, weighted = columns @ w, scores[rows] * w[:, None]
        squares = columns**2 @ w - 2 * center * total + w.sum() * center**2
        return w.sum(), total - w.sum() * center, squares, columns @ weighted - np.outer(center, weighted.sum(axis=0))


def sparse_rows(model: Model) -> SparseRows | None:
    """None for a dense table, and where a mean so dwarfs its spread that centering afterward would cancel digits."""
    rows = model.rows
    if rows is None or rows.whole is None or not isinstance(cells := rows.whole.cells, Sparse):
        return None
    if (np.abs(rows.moments.mean) > 100 * rows.sd)[model.varying].any():
        return None
    from scipy.sparse import csr_array, diags_array

    factor, weights = model.varying / model.unit, rows.whole.weights
    y = csr_array(cells.matrix) @ diags_array(factor)
    return SparseRows(y, rows.moments.mean * factor, np.ones(cells.shape[0]) if weights is None else weights)
