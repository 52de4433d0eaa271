"""A covariance or correlation matrix, whole or as the one triangle that papers print."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from truepca.base import Floats, InputError, count
from truepca.claims.printed.cells import is_counting
from truepca.claims.printed.numbers import NumberTable
from truepca.claims.printed.precision import Cell
from truepca.claims.printed.sources import read_table
from truepca.claims.typed import is_typed
from truepca.claims.typed.number import ONE
from truepca.tables.choices import ReadOptions


@dataclass(frozen=True, eq=False)
class Matrix:
    """Square and complete, but not checked for symmetry."""

    values: Floats
    tolerance: Floats
    names: tuple[str, ...] | None
    table: NumberTable  # with the cells as they were written


def read_matrix(source: Any, options: ReadOptions | None = None) -> Matrix:
    with located("the matrix", source):
        return as_matrix(read_table(source, options))


def file_name(source: Any) -> str | None:
    return os.fspath(source) if isinstance(source, str | os.PathLike) and not is_typed(source) else None


@contextmanager
def located(what: str, source: Any) -> Iterator[None]:
    """Say in a refusal which input it is about."""
    try:
        yield
    except InputError as error:
        name = file_name(source)
        raise InputError(f"Cannot read {what}{f' in {name}' if name else ''}. {error}") from None


def as_matrix(table: NumberTable) -> Matrix:
    table = _in_row_order(_squared(table))
    values, tolerance = np.asarray(table.values, dtype=np.float64), table.tolerance
    names = _names(table)
    blank = np.isnan(values)
    if table.large is None and any(cell and cell.percent for row in table.cells for cell in row):
        raise InputError("It holds percentages. Write each as a plain number: 0.5 for 50%.")
    if np.isinf(values).any():
        raise InputError("It holds an infinite value.")
    if not blank.any():
        return Matrix(values, tolerance, names, table)
    diagonal = np.eye(len(values), dtype=bool)
    implied = blank[diagonal].all() and np.nanmax(np.abs(values)) <= 1  # papers leave out a diagonal of ones
    for i, j in np.argwhere(blank & blank.T & ~(diagonal & implied))[:1]:
        row, column = (names[i], names[j]) if names else (i + 1, j + 1)
        raise InputError(f"It has no entry for row {row}, column {column}. Give the whole matrix or one triangle.")
    values = np.where(blank & diagonal, 1.0, np.where(blank, values.T, values))
    tolerance = np.where(blank & diagonal, 0.0, np.where(blank, tolerance.T, tolerance))
    return Matrix(values, tolerance, names, table if table.large is not None else _mirrored(table))


def _squared(table: NumberTable) -> NumberTable:
    """The table, with the empty last column that a lower triangle without its diagonal may omit."""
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
    """The columns in the order of the rows, where both name the same variables."""
    rows, columns = list(table.rows or ()), list(table.columns or ())
    if rows == columns or sorted(rows) != sorted(columns) or len(set(rows)) < len(rows):
        return table
    position = {name: j for j, name in enumerate(columns)}
    order = [position[name] for name in rows]
    cells = [[row[j] for j in order] for row in table.cells]
    return replace(table, cells=cells, columns=rows, large=None if table.large is None else table.large[:, order])


def _names(table: NumberTable) -> tuple[str, ...] | None:
    """The row labels, less a paper's numbering ('1. Anxiety'), or failing those the column labels."""
    for labels in (table.rows, table.columns):
        if labels and all(labels) and not is_counting(labels):
            numbered = all(re.match(rf"{i}[.)]? +\S", label) for i, label in enumerate(labels, 1))
            return tuple(label.split(maxsplit=1)[1] if numbered else label for label in labels)
    return None


def _mirrored(table: NumberTable) -> NumberTable:
    cells: Sequence[Sequence[Cell]] = table.cells
    filled = [[cell or cells[j][i] or ONE for j, cell in enumerate(row)] for i, row in enumerate(cells)]
    return replace(table, cells=filled)
