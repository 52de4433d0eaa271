"""Finding the complete rows."""

from collections.abc import Iterator

import numpy as np

from truepca.base import Cells, Ints, Mask
from truepca.linalg.sparse import Sparse
from truepca.linalg.threads import share
from truepca.linalg.tiles import Selection, grid


class InfinityError(ArithmeticError):
    """Its arguments are the row and the column."""


def find_gaps(cells: Cells) -> tuple[Mask, Ints]:
    """Which rows are complete, and how many gaps each column has."""
    n, p = cells.shape
    complete = np.ones(n, dtype=bool)

    def mark(rows: Ints, columns: Ints, infinite: Mask) -> Ints:
        if infinite.any():
            raise InfinityError(int(rows[infinite][0]), int(columns[infinite][0]))
        complete[rows] = False
        return columns

    def work(tiles: Iterator[tuple[slice, slice]]) -> Ints:
        gaps = np.zeros(p, dtype=np.intp)
        for rows, columns in tiles:
            x = cells[rows, columns]
            with np.errstate(all="ignore"):
                suspects = np.flatnonzero(~np.isfinite(np.dot(x, np.ones(x.shape[1], dtype=x.dtype))))
            i, j = np.nonzero(~np.isfinite(x[suspects]))
            i = suspects[i]
            np.add.at(gaps, mark(i + rows.start, j + columns.start, np.isinf(x[i, j])), 1)
        return gaps

    if isinstance(cells, Sparse):
        return complete, np.bincount(mark(*cells.not_finite()), minlength=p)
    return complete, np.sum(share(work, grid(cells), n * p), axis=0)


def select(cells: Cells, positions: Ints) -> Cells:
    return Sparse(cells.matrix[positions]) if isinstance(cells, Sparse) else Selection(cells, positions)
