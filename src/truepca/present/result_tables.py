"""A fit's arrays as labeled frames."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from enum import StrEnum, auto
from typing import Any

import numpy as np

from truepca.base import InputError, UnavailableError, listing
from truepca.model.model import Model
from truepca.model.scoring import fitted_rows
from truepca.tables.frames import make_frame


class TableName(StrEnum):
    """A table's name is that of the fit's attribute that holds its numbers. "variance" joins the next three."""

    VARIANCE = auto()
    EIGENVALUES = auto()
    PROPORTION = auto()
    CUMULATIVE = auto()
    LOADINGS = auto()
    SCALED_LOADINGS = auto()
    CORRELATIONS = auto()
    CONTRIBUTIONS = auto()
    COS2 = auto()
    MEAN = auto()
    SD = auto()
    SCORES = auto()
    ROW_CONTRIBUTIONS = auto()
    ROW_COS2 = auto()
    ROWS_USED = auto()


OF_COMPONENTS = (TableName.EIGENVALUES, TableName.PROPORTION, TableName.CUMULATIVE)
OF_ROWS = (TableName.SCORES, TableName.ROW_CONTRIBUTIONS, TableName.ROW_COS2, TableName.ROWS_USED)


def result_table(model: Model, name: str, attribute: Callable[[str], Any]) -> Any:
    """Return the named table as a frame of the caller's library. `attribute` gives the fit's array of a name."""
    table = _table_name(name)
    if table is TableName.VARIANCE:
        columns = {part.value: attribute(part) for part in OF_COMPONENTS}
    else:
        columns = _columns(model, table, attribute(table))
    return make_frame(model.library, columns, *_labels(model, table))


def _table_name(name: str) -> TableName:
    try:
        return TableName(name)
    except ValueError:
        choices = get_close_matches(str(name), list(TableName), n=1) or list(TableName)
        raise InputError(f"There is no table named {name!r}. Try {listing(choices, most=len(choices))}.") from None


def _columns(model: Model, table: TableName, array: Any) -> dict[str, Any]:
    """Return a vector as one column, and a matrix as a column for each component."""
    if array is None:
        raise UnavailableError(f"This fit has no {table}: its matrix was given without it.")
    values = np.asarray(array)  # This computes the lazy scores of a table on a cluster.
    if values.ndim == 1:
        return {table.value: values}
    return dict(zip(model.components, values.T, strict=True))


def _labels(model: Model, table: TableName) -> tuple[Sequence[Any], str]:
    """Return the labels of the table's rows, and their heading."""
    if table is TableName.VARIANCE or table in OF_COMPONENTS:
        return list(model.components), "component"
    if table in OF_ROWS:
        return _row_labels(model)
    return list(model.variables), "variable"


def _row_labels(model: Model) -> tuple[Any, str]:
    """Return the used rows' own labels, or else their positions."""
    rows = fitted_rows(model)
    labels: Any = rows.table.labels()
    if labels is None:
        return rows.used, "row"
    # `take` keeps a pandas index as it is, with its type and its levels.
    used = labels.take(rows.used) if hasattr(labels, "take") else [labels[i] for i in rows.used]
    return used, rows.table.schema.label_name or ""
