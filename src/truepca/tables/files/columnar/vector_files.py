"""Finding the columns of vectors in Parquet and Arrow files."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from truepca.base import InputError
from truepca.tables.arrow import arrow_type
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.columnar.columnar_source import ColumnarSource
from truepca.tables.files.reader import name_of_files
from truepca.tables.files.source import Source
from truepca.tables.metadata import Metadata, column_values
from truepca.tables.schema import Kind
from truepca.tables.table import Table
from truepca.tables.vectors import ArrowColumns, open_vectors, vector_dtype

BATCH_ROWS = 2**14  # of one plain column


def open_vector_files(opened: Sequence[Source], request: ColumnChoice) -> Table | None:
    """Return the vectors in files that are read one after another, or None if plain columns are to be analyzed."""
    sources = [source for source in opened if isinstance(source, ColumnarSource)]
    return open_vectors(_arrow_columns(sources), request) if len(sources) == len(opened) else None


def _arrow_columns(sources: Sequence[ColumnarSource]) -> ArrowColumns:
    first = sources[0]
    stored = zip(first.schema.names, first.schema.types, strict=True)
    return ArrowColumns(
        others=Metadata(name_of_files(first.file.name, len(sources)), first.names, partial(_column, sources)),
        types={name: arrow for name, arrow in stored if vector_dtype(arrow) or isinstance(arrow_type(arrow), np.dtype)},
        count_rows=partial(_count_rows, sources),
        batches=partial(_batches, sources),
        on_disk=True,
        saved_index=[first.names[j] for j, kind in first.declared.kinds.items() if kind is Kind.ROW_NAMES],
    )


def _count_rows(sources: Sequence[ColumnarSource]) -> int:
    return sum(source.count_rows() for source in sources)


def _batches(sources: Sequence[ColumnarSource], names: Sequence[str], rows: int) -> Iterator[Sequence[Any]]:
    for source in sources:
        if absent := [name for name in names if name not in source.names]:
            raise InputError(f"{source.file.name} has no column {absent[0]!r}, though {sources[0].file.name} has.")
        source.file.check_unchanged()
        for batch, _ in source.batches([source.names.index(name) for name in names], rows):
            if batch.num_rows:
                yield batch.columns


def _column(sources: Sequence[ColumnarSource], name: str, rows: slice) -> NDArray[Any]:
    from truepca.tables.narwhals_columns import NarwhalsColumns

    values, n_read = [], 0
    for (column,) in _batches(sources, [name], rows.stop or BATCH_ROWS):
        values.append(column_values(NarwhalsColumns(pa.table([column], [name])), 0))
        n_read += len(column)
        if rows.stop is not None and n_read >= rows.stop:
            break
    return np.concatenate(values)[rows]
