"""Opening data that is held in memory, without importing the library that it comes from."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import InputError, count
from truepca.linalg.devices import Device, DeviceCells
from truepca.tables.arrays import ArrayTable, check_array, open_sparse
from truepca.tables.choices import ColumnChoice
from truepca.tables.frame_table import FrameTable
from truepca.tables.names import as_text, made_up
from truepca.tables.numerals import EXACT
from truepca.tables.pairing import paired_columns
from truepca.tables.pandas_columns import PandasColumns
from truepca.tables.schema import Kind
from truepca.tables.spelled_vectors import wanted_vectors
from truepca.tables.table import Table
from truepca.tables.typed_columns import ArrayColumns, Columns, is_default_index


def open_container(data: Any, request: ColumnChoice) -> Table:
    """Return an array, a sparse matrix, a list of rows, a dict of columns or a frame as a table."""
    if isinstance(data, np.ndarray):
        return open_array(data, request)
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(data):
        return open_sparse(data, request)
    if isinstance(data, list | tuple | range):
        return _open_rows(data, request)
    if isinstance(data, DeviceCells):
        return _open_on_device(data, data.device, request)
    if device := Device.of(data):
        return _open_on_device(device.cells(data), device, request)
    return _open_frame(data, request)


def _open_on_device(cells: Any, device: Device, request: ColumnChoice) -> Table:
    """Return an array of another library as a table that remembers its device."""
    stays = isinstance(cells, DeviceCells) and cells.dtype.kind in "fiub" and not request.nominal
    if isinstance(cells, DeviceCells) and not stays:
        cells = cells[:, :]
    table = ArrayTable(cells, request) if stays else open_array(cells, request)
    table.schema = replace(table.schema, device=device)
    return table


def open_array(array: NDArray[Any], request: ColumnChoice, name: str = "the data") -> Table:
    """Return a NumPy array as a table. The fields of a structured one are its columns."""
    if array.ndim == 2 and array.dtype.kind in "fiub" and not request.nominal:
        plain = type(array) is np.ndarray or np.ma.is_masked(array)
        return ArrayTable(array if plain else np.asarray(array), request, name)
    if array.dtype.names:
        return open_columns({field: np.atleast_1d(array[field]) for field in array.dtype.names}, request, name)
    if array.ndim == 1 and request.like:
        return open_array(array[:, None] if len(request.columns or ()) == 1 else array[None], request, name)
    check_array(array, name)
    return open_columns(dict(zip(made_up(array.shape[1]), array.T, strict=True)), request, name, named=False)


def _open_rows(rows: Sequence[Any], request: ColumnChoice) -> Table:
    if not len(rows):
        raise InputError("The data is empty. Give one list of numbers for each row.")
    if all(_is(row, "pandas", "Series") for row in rows):
        return _open_frame(sys.modules["pandas"].DataFrame(list(rows)), request)
    if all(isinstance(row, Mapping) for row in rows):
        names = dict.fromkeys(name for row in rows for name in row)
        return open_columns({name: [row.get(name) for row in rows] for name in names}, request)
    if hasattr(rows[0], "_fields") and all(type(row) is type(rows[0]) for row in rows):
        return open_columns(dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True)), request)
    widths = [len(row) if _is_several(row) else 1 for row in rows]
    if len(set(widths)) > 1:
        row = next(i for i, width in enumerate(widths) if width != widths[0])
        raise InputError(
            f"Row {row + 1} of the data has {count(widths[row], 'value')}, but row 1 has {widths[0]}. "
            "Give every row the same length, with None for a missing value."
        )
    return open_array(_as_array(rows), request)


def _is_several(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def _as_array(values: Any) -> NDArray[Any]:
    """Return an array with no value altered. NumPy would make text of numbers beside text, and round large integers."""
    if isinstance(values, np.ndarray):
        return values
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("Some cells of the data hold several values. Give one number in each cell.") from None
    if array.dtype.kind == "O" and set(map(type, array.flat)) <= {float, int, bool, type(None)}:
        with suppress(OverflowError):
            array = array.astype(np.float64)
    large = array.dtype.kind == "f" and bool((np.abs(array) >= EXACT).any())
    return np.array(values, dtype=object) if large or array.dtype.kind in "US" else array


def open_columns(
    data: Mapping[Any, Any], request: ColumnChoice, name: str = "the data", *, named: bool = True
) -> Table:
    """Return a dict of columns as a table. Any pandas series among them are paired by their labels."""
    return FrameTable(_dict_columns(data), request, name, named=named)


def _dict_columns(data: Mapping[Any, Any]) -> ArrayColumns:
    if any(isinstance(values, Mapping) for values in data.values()):
        raise InputError("The data is a dict of dicts. Give a dict of columns, a list of rows or a dataframe.")
    data, index = paired_columns(data)
    names = [as_text(key) for key in data]
    arrays = [_as_array(values if _is_several(values) else [values]) for values in data.values()]
    for heading, array in zip(names, arrays, strict=True):
        if len(array) != len(arrays[0]):
            raise InputError(
                f"Column {heading!r} has {count(len(array), 'value')}, but {names[0]!r} has {len(arrays[0]):,}. "
                "Give every column the same length, with None for a missing value."
            )
    return ArrayColumns(names, arrays, index)


def _open_frame(data: Any, request: ColumnChoice) -> Table:
    if isinstance(data, Mapping):
        return open_columns(data, request)
    if columns := _columns_of(data):
        # A frame made from an array has only numbers for names, which match nothing in a model with real ones.
        numbered = request.like and columns.library == "pandas" and _is(data.columns, "pandas", "RangeIndex")
        named = not numbered or all(str(name).isdigit() for name in request.columns or ())
        return _open_vectors(data, columns, request) or FrameTable(columns, request, named=named)
    if _is(data, "pandas", "Series") or _is(data, "polars", "Series"):
        return _open_series(data, request)
    if _is(data, "anndata", "AnnData"):
        from truepca.tables.anndata_tables import open_anndata

        return open_anndata(data, request)
    return open_container(_converted(data), request)


def _columns_of(data: Any) -> Columns | None:
    """Return the columns of a pandas, Polars or Arrow frame, or None for anything else."""
    if _is(data, "pandas", "DataFrame"):
        return PandasColumns(data)
    if _is(data, "polars", "DataFrame") or _is(data, "pyarrow", "Table"):
        from truepca.tables.narwhals_columns import NarwhalsColumns

        return NarwhalsColumns(data)
    return None


def named_columns(data: Any) -> Columns:
    """Return the columns of a frame, of a series or of a dict of columns."""
    if isinstance(data, Mapping):
        return _dict_columns(data)
    if _is(data, "pandas", "Series") or _is(data, "polars", "Series"):
        data = data.to_frame()
    if columns := _columns_of(_collected(data) if _is(data, "polars", "LazyFrame") else data):
        return columns
    raise InputError(f"The metadata is of type {type(data).__name__}. Give a frame, a dict of columns or a path.")


def _open_vectors(frame: Any, columns: Columns, request: ColumnChoice, *, named: bool = True) -> Table | None:
    """Return the vectors in a frame as a table, or None if its plain columns are to be analyzed."""
    kinds = {j: kind for j, kind in enumerate(columns.types) if isinstance(kind, Kind)}
    firsts = {j: _first_object(columns, j) for j, kind in kinds.items() if kind is Kind.TEXT}
    suspects = [j for j in kinds if kinds[j] is Kind.OTHER or isinstance(firsts.get(j), list | tuple | np.ndarray)]
    names = [columns.names[j] for j in firsts]
    spelled = wanted_vectors(names, list(firsts.values()), len(columns.types) - len(kinds), request)
    if not (suspects or spelled):
        return None
    from truepca.tables.vector_frames import arrow_columns
    from truepca.tables.vectors import open_vectors

    return open_vectors(arrow_columns(frame, columns, suspects, spelled), request, named=named)


def _first_object(columns: Columns, j: int) -> Any:
    return next((cell for cell in columns.first_objects(j) if cell is not None), None)


def _open_series(series: Any, request: ColumnChoice) -> Table:
    """Return a series as rows if it holds lists, as one new row for a model of several variables, or as one column."""
    from_pandas = _is(series, "pandas", "Series")
    frame = series.to_frame()
    if vectors := _open_vectors(frame, named_columns(frame), request, named=False):
        return vectors
    if len(series) and _is_several(next(iter(series))):
        rows = series.to_list()
        if from_pandas and not is_default_index(series.index):
            table = _open_rows(rows, ColumnChoice())
            columns = ArrayColumns(table.variables, list(map(table.column, table.variables)), series.index)
            return FrameTable(columns, request, named=table.schema.named)
        return _open_rows(rows, request)
    if request.like and len(request.columns or ()) > 1:
        return open_container(series.to_frame().T.infer_objects() if from_pandas else series.to_numpy(), request)
    return _open_frame(frame, request)


def _converted(data: Any) -> Any:
    """Return any other library's table as one of those that are read directly, or refuse it."""
    if _is(data, "polars", "LazyFrame"):
        return _collected(data)
    if _is(data, "sparse", "SparseArray"):  # PyData's sparse arrays refuse to become dense unasked
        return data.asformat("coo").to_scipy_sparse() if data.ndim == 2 and data.fill_value == 0 else data.todense()
    if hasattr(data, "__arrow_c_stream__") and not _is(data, "pyarrow", "ChunkedArray"):
        import pyarrow as pa

        return pa.table(data)
    if hasattr(data, "__array__"):
        return np.asarray(data)
    advice = "Collect its rows in a list first." if isinstance(data, Iterable) else "Give an array, a frame or a path."
    raise InputError(f"The data is of type {type(data).__name__}, which is not a table. {advice}")


def _collected(query: Any) -> Any:
    from polars.exceptions import PolarsError

    try:
        return query.collect()
    except (PolarsError, OSError) as error:
        raise InputError(f"The LazyFrame could not be collected: {str(error).splitlines()[0]}") from error


def _is(data: Any, library: str, kind: str) -> bool:
    """Return whether the data is of a library's class, which it cannot be unless that library has been imported."""
    return isinstance(data, getattr(sys.modules.get(library), kind, ()))
