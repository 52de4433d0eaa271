"""Finding the columns of vectors in a pandas, Polars or Arrow frame."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from truepca.tables.metadata import Metadata
from truepca.tables.typed_columns import Columns
from truepca.tables.vectors import ArrowColumns, vector_dtype


def arrow_columns(frame: Any, columns: Columns, suspects: Sequence[int]) -> ArrowColumns:
    """Return a frame's columns. Of the `suspects`, those that Arrow takes for lists of numbers count as vectors."""
    others = Metadata.of(columns, "the data")

    @cache
    def as_arrow(name: str) -> Any:
        j = others.names.index(name)
        if columns.library == "pandas":  # This joins a column of separate arrays or lists in one buffer.
            return pa.array(frame.iloc[:, j], from_pandas=True)
        return frame.column(j) if columns.library == "pyarrow" else frame.to_series(j).to_arrow()

    def batches(names: Sequence[str], _: int) -> Iterator[list[Any]]:
        yield list(map(as_arrow, names))

    types = {}
    for j, (name, dtype) in enumerate(zip(others.names, columns.types, strict=True)):
        if isinstance(dtype, np.dtype):
            types[name] = pa.from_numpy_dtype(dtype)
        elif j in suspects:
            with suppress(pa.ArrowException):
                if vector_dtype(as_arrow(name).type):
                    types[name] = as_arrow(name).type
    return ArrowColumns(
        others=others,
        types=types,
        count_rows=lambda: columns.n_rows,
        batches=batches,
        index=columns.index,
        label_name=(columns.index.name or "") if columns.labeled else None,
        saved_index=[others.names[j] for j in columns.saved_index],
        library=columns.library,
    )
