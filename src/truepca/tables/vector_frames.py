"""Finding the columns of vectors in a pandas, Polars or Arrow frame."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from truepca.tables.metadata import Metadata
from truepca.tables.spelled_vectors import parsed_lists
from truepca.tables.typed_columns import Columns
from truepca.tables.vectors import ArrowColumns, vector_dtype


def arrow_columns(frame: Any, columns: Columns, suspects: Sequence[int], spelled: Sequence[str]) -> ArrowColumns:
    """Return a frame's columns. Its vectors are the `spelled` ones, and the `suspects` that hold lists of numbers."""
    others = Metadata.of(columns, "the data")
    types, lists = {}, {}
    for j, (name, dtype) in enumerate(zip(others.names, columns.types, strict=True)):
        if isinstance(dtype, np.dtype):
            types[name] = pa.from_numpy_dtype(dtype)
        elif name in spelled:
            lists[name] = parsed_lists(others, name)
            types[name] = lists[name].type
        elif j in suspects:
            with suppress(pa.ArrowException):
                if vector_dtype((column := _as_arrow(frame, columns, j)).type):
                    types[name], lists[name] = column.type, column
    return ArrowColumns(
        others=others,
        types=types,
        count_rows=partial(len, frame),
        batches=partial(_one_batch, frame, columns, others.names, lists),
        index=columns.index,
        label_name=(columns.index.name or "") if columns.labeled else None,
        saved_index=[others.names[j] for j in columns.saved_index],
        library=columns.library,
    )


def _as_arrow(frame: Any, columns: Columns, j: int) -> Any:
    if columns.library == "pandas":  # This joins a column of separate arrays or lists in one buffer.
        return pa.array(frame.iloc[:, j], from_pandas=True)
    return frame.column(j) if columns.library == "pyarrow" else frame.to_series(j).to_arrow()


def _one_batch(
    frame: Any, columns: Columns, names: Sequence[str], lists: Mapping[str, Any], wanted: Sequence[str], _: int
) -> Iterator[list[Any]]:
    yield [lists[name] if name in lists else _as_arrow(frame, columns, names.index(name)) for name in wanted]
