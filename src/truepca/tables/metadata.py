"""Columns that describe a table's rows, and are kept apart from it: a sample sheet, or an AnnData's obs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from truepca.advice import option
from truepca.base import Floats, InputError, Ints
from truepca.linalg.tiles import ALL
from truepca.tables.choices import ColumnChoice
from truepca.tables.labeled_weights import reweighted
from truepca.tables.names import UnknownColumnError, find, quoted, unique
from truepca.tables.pairing import as_key
from truepca.tables.schema import Schema
from truepca.tables.table import Block, DerivedTable, Table
from truepca.tables.typed_columns import Columns

T = TypeVar("T")


@dataclass(frozen=True)
class Metadata:
    """Metadata are named columns, each of which is read only when it is needed."""

    name: str
    names: Sequence[str]
    read: Callable[[str, slice], NDArray[Any]]  # float64 with NaN, or objects with None, as `Table.column` gives
    index: Any = None  # the pandas index of its rows
    paths: tuple[Path, ...] = ()  # the files that it was read from

    @classmethod
    def of(cls, columns: Columns, name: str) -> Self:
        """Return the columns of a frame as metadata."""
        names = unique(columns.names)[0]
        return cls(name, names, partial(_named_column, columns, names), columns.index)

    def for_rows(self, places: Ints) -> Self:
        """Return the metadata with its rows at these places, and with gaps where a place is −1."""
        return replace(self, read=partial(_at_places, self.read, places))


def _named_column(columns: Columns, names: Sequence[str], name: str, rows: slice) -> NDArray[Any]:
    return column_values(columns, names.index(name), rows)


def column_values(columns: Columns, j: int, rows: slice = ALL) -> NDArray[Any]:
    """Return a frame's column as numbers or as text. Truth values, dates and numbered categories are text."""
    dtype = columns.types[j]
    if isinstance(dtype, np.dtype) and dtype.kind != "b":
        return columns.numbers(j, rows).astype(np.float64)
    cells = columns.objects(j, rows)
    if not set(map(type, cells)) <= {str, type(None)}:
        cells = [None if cell is None else as_key(cell) for cell in cells]
    return np.fromiter(cells, object, len(cells))


def _at_places(read: Callable[[str, slice], NDArray[Any]], places: Ints, name: str, rows: slice) -> NDArray[Any]:
    values = read(name, ALL)
    return np.append(values, np.array([None], values.dtype))[places[rows]]


def open_beside(open_data: Callable[[ColumnChoice], Table], request: ColumnChoice, metadata: Metadata) -> Table:
    """Return the data as a settled table, opened without those parts of the request that name the metadata."""
    used = used_columns(request, metadata)
    if isinstance(request.weights, str) and request.weights in used:
        request = request._replace(weights=None, frequencies=False)
    try:
        table = open_data(
            request._replace(reserved=[key for key in request.reserved if key not in used], provisional=False)
        )
    except UnknownColumnError as error:
        if request.like or not metadata.names:
            raise
        raise InputError(f"{error} Those of {metadata.name} are {quoted(metadata.names)}.") from None
    table.settle()
    return table


def used_columns(request: ColumnChoice, metadata: Metadata) -> list[str]:
    """Return the columns of the metadata that a request reserves, or takes its weights from."""
    return [key for key in (*request.reserved, request.weights) if isinstance(key, str) and key in metadata.names]


def with_metadata(table: Table, metadata: Metadata, request: ColumnChoice, /, **schema_fields: Any) -> Table:
    """Return the table with further columns, which have its rows in its order. `request` may use them."""
    if both := [name for name in used_columns(request, metadata) if name in table.variables]:
        raise InputError(
            f"Both {table.name} and {metadata.name} have a column {quoted(both)}. "
            f"To use that of the metadata, give {option('exclude', both)}."
        )
    names = [name for name in metadata.names if name not in table.variables]
    all_names = tuple(dict.fromkeys([*table.schema.metadata, *names]))
    schema = replace(table.schema, metadata=all_names, paths=(*table.schema.paths, *metadata.paths))
    described = _DescribedTable(table, replace(metadata, names=names), replace(schema, **schema_fields))
    if isinstance(request.weights, str) and request.weights in names:
        return reweighted(described, described.column(request.weights), request.frequencies)
    return described


class _DescribedTable(DerivedTable):
    """A described table is a settled table that also offers the columns of its metadata."""

    def __init__(self, source: Table, metadata: Metadata, schema: Schema) -> None:
        super().__init__(source)
        self.schema, self._metadata = schema, metadata
        self.cells, self.weights = source.cells, source.weights

    @property
    def sparse(self) -> bool:
        return self._source.sparse

    def blocks(self, *, labels: bool = False) -> Iterator[Block]:
        return self._source.blocks(labels=labels)

    def fold(self, summarize: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        return self._source.fold(summarize, merge)

    def map_blocks(self, convert: Callable[[Block], Floats], width: int, *, whole: bool) -> Any:
        return self._source.map_blocks(convert, width, whole=whole)

    def column(self, name: str) -> NDArray[Any]:
        names = [*self._metadata.names, *self._source.schema.metadata, *self.schema.source_columns]
        found = name if name in names else names[find([name], names, f"{self.name} or its metadata")[0]]
        return self._metadata.read(found, ALL) if found in self._metadata.names else self._source.column(found)
