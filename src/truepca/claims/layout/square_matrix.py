"""Complete a covariance or correlation matrix, of which a paper may print just one triangle."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from truepca.base import Floats, InputError, count
from truepca.claims.layout.number_table import NumberTable
from truepca.claims.numbers.written import WRITTEN_ONE, Cell
from truepca.tables.numerals import counts_up


@dataclass(frozen=True, eq=False)
class SquareMatrix:
    """A square matrix has every entry and its tolerance, but has not been checked for symmetry."""

    values: Floats
    tolerance: Floats
    names: tuple[str, ...] | None
    cells: Sequence[Sequence[Cell]] | None  # each entry as it was written, unless the matrix is large
    # A matrix file of SPSS or SAS may also say these of the data.
    n: int | None
    mean: Floats | None
    sd: Floats | None


def complete_matrix(table: NumberTable) -> SquareMatrix:
    """Return the matrix in a table, with each blank filled from across the diagonal."""
    table.refuse_percentages()
    table = _in_row_order(_as_square(table))
    saved = table.matrix_file
    n, mean, sd = (saved.n, saved.mean, saved.sd) if saved else (None, None, None)
    values = np.asarray(table.values, dtype=np.float64)
    if np.isinf(values).any():
        raise InputError("It holds an infinite value.")
    matrix = SquareMatrix(values, table.tolerance, _variable_names(table), table.all_cells, n, mean, sd)
    return _mirrored(matrix) if np.isnan(values).any() else matrix


def _mirrored(matrix: SquareMatrix) -> SquareMatrix:
    """Return a matrix with its blanks filled, or refuse if an entry is in neither triangle."""
    blank = np.isnan(matrix.values)
    missing = blank & blank.T
    if blank.diagonal().all() and np.nanmax(np.abs(matrix.values)) <= 1:  # papers leave out a diagonal of ones
        np.fill_diagonal(missing, False)
    if missing.any():
        i, j = np.argwhere(missing)[0]
        row, column = (matrix.names[i], matrix.names[j]) if matrix.names else (i + 1, j + 1)
        raise InputError(f"It has no entry for row {row}, column {column}. Give the whole matrix or one triangle.")
    values = np.where(blank, matrix.values.T, matrix.values)
    tolerance = np.where(blank, matrix.tolerance.T, matrix.tolerance)
    implied_ones = np.isnan(values)
    values[implied_ones], tolerance[implied_ones] = 1.0, 0.0
    cells = matrix.cells
    if cells is not None:
        cells = [[cell or cells[j][i] or WRITTEN_ONE for j, cell in enumerate(row)] for i, row in enumerate(cells)]
    return replace(matrix, values=values, tolerance=tolerance, cells=cells)


def _as_square(table: NumberTable) -> NumberTable:
    """Return the table, with the empty last column that a lower triangle without its diagonal may omit."""
    height, width = table.values.shape
    if height == width + 1 and table.large is None and np.isnan(table.values[np.triu_indices(width)]).all():
        return replace(table, cells=[[*row, None] for row in table.cells], columns=None)
    if height != width:
        raise InputError(
            f"It has {count(height, 'row')} and {count(width, 'column')}, but a covariance or correlation matrix is "
            "square. Type one as in 9 3; 3 4."
        )
    return table


def _in_row_order(table: NumberTable) -> NumberTable:
    """Return the table with its columns in the order of its rows, where both name the same variables."""
    rows, columns = list(table.rows or ()), list(table.columns or ())
    if rows == columns or sorted(rows) != sorted(columns) or len(set(rows)) < len(rows):
        return table
    position = {name: j for j, name in enumerate(columns)}
    return table.take_columns([position[name] for name in rows])


def _variable_names(table: NumberTable) -> tuple[str, ...] | None:
    """Return the row labels, or failing those the column labels, without a paper's numbering as in '1. Anxiety'."""
    for labels in (table.rows, table.columns):
        if labels and all(labels) and not counts_up(labels):
            numbered = all(re.match(rf"{i}[.)]? +\S", label) for i, label in enumerate(labels, 1))
            return tuple(label.split(maxsplit=1)[1] if numbered else label for label in labels)
    return None
