"""Choosing the columns of a table in parts. Its first part decides, by the same rules as any other table."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from truepca.base import InputError, count, optional
from truepca.tables.choices import ColumnChoice, ReadOptions, choose, keys
from truepca.tables.names import as_text, find
from truepca.tables.opening import open_like, open_table
from truepca.tables.schema import Schema
from truepca.tables.table import Table


def open_distributed(data: Any, request: ColumnChoice) -> Table:
    """A Dask array or dataframe. Its work runs wherever Dask would run it."""
    if hasattr(type(data), "numblocks"):
        return _open_array(data, request)
    if hasattr(type(data), "divisions"):
        return _open_frame(data if data.ndim == 2 else data.to_frame(), request)
    if hasattr(type(data), "dims") and hasattr(type(data), "data"):  # xarray
        return _open_array(data.data, request)
    raise InputError(f"The data is a Dask {type(data).__name__}. Give a Dask array or dataframe.")


def open_on_cluster(
    source: Any,
    *,
    columns: Any = None,
    exclude: Any = None,
    weights: Any = None,
    frequencies: Any = None,
    reserved: Any = (),
    options: ReadOptions | None = None,
) -> Table:
    """Files that the workers read, one task each. This machine and the workers must see them at the same paths."""
    optional("dask", "dask")
    from truepca.tables.distributed.table import RemoteTable
    from truepca.tables.files.origin import locate

    if "-" in map(str, keys(source)):
        raise InputError("Workers cannot read standard input. Give files that they can see, or leave out --scheduler.")
    files = locate(source)
    request = choose(columns, exclude, weights, frequencies, reserved, options)
    name = files[0].name + (f" and {count(len(files) - 1, 'more file')}" if len(files) > 1 else "")
    facts = replace(_facts(files[0].path, request), name=name, paths=tuple(file.path for file in files))
    return RemoteTable(facts, request, [file.path for file in files], files=files)


def _open_array(array: Any, request: ColumnChoice) -> Table:
    from truepca.tables.distributed.table import RemoteTable

    if array.ndim != 2:
        raise InputError(f"The shape of the data is {array.shape}, but PCA needs rows and columns. Reshape it.")
    if math.isnan(array.shape[1]):
        array = array.copy().compute_chunk_sizes()
    (n, p), array = array.shape, array if array.numblocks[1] == 1 else array.rechunk({1: -1})
    facts = _facts(np.zeros((1, p), dtype=array.dtype), request)
    table = RemoteTable(facts, request, array.to_delayed().ravel(), lengths=None if math.isnan(n) else array.chunks[0])
    if n < p and not request.like:  # the table is smaller than its p × p summary, so it travels instead
        weights = request.weights if isinstance(request.weights, str) else table.given_weights
        here = open_table(array.compute(), columns=table.variables, weights=weights)
        table.cells, table.weights = here.cells, here.weights
    return table


def _open_frame(frame: Any, request: ColumnChoice) -> Table:
    from dask.delayed import delayed

    from truepca.tables.distributed.table import RemoteTable

    describe: Callable[[Any], Any] = delayed(partial(_partition_facts, request=request))
    facts = next(filter(None, (describe(partition).compute() for partition in frame.to_delayed())), None)
    if facts is None:
        raise InputError("There are no rows in the data.")
    names = [as_text(name) for name in frame.columns]
    weight = find([request.weights], names, "the data") if isinstance(request.weights, str) else []
    unused = set(facts.others) - {facts.label_name, *(names[j] for j in weight)}
    needed = [column for column, name in zip(frame.columns, names, strict=True) if name not in unused]
    abridged = frame[needed] if unused and frame.columns.is_unique else frame  # Parquet then reads only these
    return RemoteTable(facts, request, abridged.to_delayed(), unabridged=frame.to_delayed)


def _partition_facts(partition: Any, request: ColumnChoice) -> Schema | None:
    # A numeric column that is empty here may fill up later.
    numeric = partition.select_dtypes("number")
    empty = dict.fromkeys(numeric.columns[numeric.isna().all()], 0)
    return _facts(partition.fillna(empty) if empty else partition, request) if len(partition) else None


def _facts(first: Any, request: ColumnChoice) -> Schema:
    """The attributes that the whole table takes from its first part."""
    if request.like:
        table = open_like(first, [str(name) for name in request.columns or ()], named=request.named)
    else:
        reserved = (*request.reserved, *([request.weights] if isinstance(request.weights, str) else []))
        table = open_table(
            first, columns=request.columns, exclude=request.exclude, reserved=reserved, options=request.options
        )
    notices = tuple(notice for notice in table.notices if notice.code != "total-row")  # each part reports its own
    return replace(table.schema, name="the data", notices=notices)
