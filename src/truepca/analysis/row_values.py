"""row_values."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.analysis.used_rows import require_rows
from truepca.base import InputError, count
from truepca.model.result import Model
from truepca.tables.table import Table


def labels_of(table: Table, positions: Iterable[Any], *, locate: bool = False) -> tuple[str, ...]:
    """What the user calls the rows at these positions. To `locate` one that has no label may mean reading its file."""
    labels = table.labels()
    unlabeled = table.place if locate else lambda row: f"row {row + 1:,}"
    return tuple(unlabeled(i) if labels is None or labels[i] is None else str(labels[i]) for i in map(int, positions))


def column_of(model: Model, name: str, values: Any = None) -> NDArray[Any]:
    """One value for each row used: the table's column of that name, or `values`, given for each row or each row used.

    Numbers come as float64 with NaN for a gap, and anything else as objects with None.
    """
    rows = require_rows(model, f"Relating {name} to the components needs")
    column = np.asarray(rows.table.column(name) if values is None else values)
    column = column[:, 0] if column.shape[1:] == (1,) else column
    if column.shape not in ((rows.table.n_rows,), rows.used.shape):
        raise InputError(
            f"{name} has shape {column.shape}, but needs one value for each of {count(rows.table.n_rows, 'row')}."
        )
    if len(column) != len(rows.used):
        column = column[rows.used]
    if column.dtype.kind not in "biuf":
        # A gap is None, or a value such as NaN or pandas' NA that is not plainly equal to itself.
        cells = [cell if (cell == cell) is True else None for cell in column.tolist()]
        numeric = all(cell is None or isinstance(cell, Real) for cell in cells)
        column = np.array(cells, dtype=float if numeric else object)
    if column.dtype == object:
        return column
    if (infinite := np.isinf(column)).any():
        raise InputError(f"{name} is infinite in {rows.table.place(int(rows.used[infinite.argmax()]))}.")
    return column.astype(float)
