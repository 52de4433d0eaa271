"""Making a dataframe of results in the caller's own library."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np


def make_frame(
    library: str, columns: Mapping[str, Any], labels: Sequence[Any] | None = None, label_name: str = ""
) -> Any:
    """Return a frame of `library`. The labels become the pandas index, or elsewhere a first column."""
    if library == "pandas":
        import pandas as pd

        index = labels if labels is None or isinstance(labels, pd.Index) else pd.Index(labels, name=label_name or None)
        return pd.DataFrame(dict(columns), index=index)
    if labels is not None:
        heading = label_name or "label"
        while heading in columns:
            heading += "_"
        columns = {heading: _one_type(labels), **columns}
    columns = {name: _one_type(v) if isinstance(v, np.ndarray) else v for name, v in columns.items()}
    if library == "pyarrow":
        import pyarrow as pa

        return pa.table(columns)
    import polars as pl

    return pl.DataFrame(columns)


def _one_type(values: Any) -> Any:
    """Return mixed values as text, since Polars and Arrow hold one type in a column."""
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values
    cells = list(values)
    mixed = len(set(map(type, cells)) - {type(None)}) > 1
    return [None if cell is None else str(cell) for cell in cells] if mixed else cells
