"""One view of typed columns, whether pandas, Polars, Arrow or plain Python holds them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Cells
from truepca.tables.arrays import as_compressed, unmasked
from truepca.tables.arrow import arrow_type, parts, saved_index, stored, validity
from truepca.tables.memory import ALL, SMALL, Computed
from truepca.tables.names import as_text

FLOAT = np.dtype(np.float64)
# How numbers are stored, or else "text" (which may turn out to spell numbers), "category", "date", "complex", "other".
Type = np.dtype[Any] | str


class Columns(ABC):
    library = "polars"
    names: Sequence[str]
    types: Sequence[Type]
    n_rows: int
    index: Sequence[Any] | None = None  # row labels kept apart from the columns
    index_name = ""
    saved_index: Sequence[int] = ()  # columns that were a pandas index before they were converted

    @abstractmethod
    def numbers(self, j: int, rows: slice = ALL) -> NDArray[Any]:
        """A numeric column: in its own dtype if it has no gaps, and then a view where possible."""

    @abstractmethod
    def objects(self, j: int, rows: slice = ALL) -> list[Any]:
        """Any column as Python values, with None for a gap."""

    def strips(self, columns: Sequence[int]) -> list[Cells]:
        """Numeric columns side by side, without copying them."""
        return [self.strip(j) for j in columns]

    def strip(self, j: int) -> Cells:
        return self.numbers(j)[:, None] if self.is_flat(j) else self._on_demand(self.numbers, j)

    def _on_demand(self, read: Callable[[int, slice], NDArray[Any]], j: int) -> Cells:
        return Computed((self.n_rows, 1), partial(_one_column, read, j))

    def is_flat(self, j: int) -> bool:
        """Whether `numbers` is a view."""
        return False

    def integers(self, j: int) -> Cells:
        """An integer column as it is stored, where `numbers` would round it to make room for gaps."""
        return self.strip(j) if self.is_flat(j) else self._on_demand(self._filled, j)

    @abstractmethod
    def _filled(self, j: int, rows: slice) -> NDArray[Any]:
        """An integer column with 0 in its gaps."""

    def sparse(self, columns: Sequence[int]) -> Any:
        """These columns as a SciPy matrix, if that is how they are stored."""
        return None


def _one_column(read: Callable[[int, slice], NDArray[Any]], j: int, rows: slice, _: slice) -> NDArray[Any]:
    return read(j, rows)[:, None]


def numpy_type(dtype: np.dtype[Any]) -> Type:
    if dtype.kind in "fiub":
        return dtype
    return {"c": "complex", "M": "date", "m": "date", "V": "other"}.get(dtype.kind, "text")


class ArrayColumns(Columns):
    """A one-dimensional array for each column."""

    def __init__(self, names: Sequence[str], arrays: Sequence[NDArray[Any]]) -> None:
        self.names, self._arrays = names, arrays
        self.types = [numpy_type(array.dtype) if array.ndim == 1 else "other" for array in arrays]
        self.n_rows = len(arrays[0]) if arrays else 0

    def is_flat(self, j: int) -> bool:
        return not np.ma.isMaskedArray(self._arrays[j])

    def numbers(self, j: int, rows: slice = ALL) -> NDArray[Any]:
        return self._arrays[j][rows] if self.is_flat(j) else unmasked(self._arrays[j][rows])

    def _filled(self, j: int, rows: slice) -> NDArray[Any]:
        return np.ma.filled(self._arrays[j][rows], 0)

    def objects(self, j: int, rows: slice = ALL) -> list[Any]:
        values = self._arrays[j][rows]
        cells = (values.astype(str) if values.dtype.kind in "MS" else values).tolist()
        return [None if isinstance(cell, float) and cell != cell else cell for cell in cells]


class PandasColumns(Columns):
    library = "pandas"

    def __init__(self, frame: Any) -> None:
        import pandas as pd

        self._frame = frame.copy(deep=False)  # keeps today's columns, whatever the caller adds or drops later
        self._arrays: dict[int, Any] = {}
        self.names = [as_text(label) for label in frame.columns.tolist()]
        self._dtypes = frame.dtypes.tolist()
        known = {dtype: self._type(dtype) for dtype in set(self._dtypes)}
        self.types = [known[dtype] for dtype in self._dtypes]
        self.n_rows = len(frame)
        index = frame.index
        default = index.name is None and index.dtype.kind == "i" and index.equals(pd.RangeIndex(len(frame)))
        if not default:
            self.index, self.index_name = index, " ".join(str(name) for name in index.names if name is not None)

    @staticmethod
    def _type(dtype: Any) -> Type:
        if hasattr(dtype, "pyarrow_dtype"):
            return arrow_type(dtype.pyarrow_dtype)
        if dtype.name == "category":
            return "category"
        if dtype.kind == "M" or dtype.name.startswith("period"):
            return "date"
        inner = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype) if dtype.kind != "O" else dtype)
        return numpy_type(inner) if isinstance(inner, np.dtype) else "text"

    def _array(self, j: int) -> Any:
        if j not in self._arrays:
            self._arrays[j] = self._frame.iloc[:, j].array
        return self._arrays[j]

    def is_flat(self, j: int) -> bool:
        return isinstance(self._dtypes[j], np.dtype)

    def numbers(self, j: int, rows: slice = ALL) -> NDArray[Any]:
        if self.is_flat(j):
            return np.asarray(self._array(j))[rows]
        return np.asarray(self._array(j)[rows].to_numpy(dtype=np.float64, na_value=np.nan))

    def _filled(self, j: int, rows: slice) -> NDArray[Any]:
        return np.asarray(self._array(j)[rows].to_numpy(dtype=self.types[j], na_value=0))

    def objects(self, j: int, rows: slice = ALL) -> list[Any]:
        values = self._array(j)[rows]
        return list(np.where(values.isna(), np.array(None), np.asarray(values, dtype=object)))

    def strips(self, columns: Sequence[int]) -> list[Cells]:
        runs = groupby(enumerate(columns), lambda pair: (pair[1] - pair[0], self._dtypes[pair[1]]))
        return [strip for _, run in runs for strip in self._run([j for _, j in run])]

    def _run(self, run: list[int]) -> list[Cells]:
        """Neighbors of one dtype, as one view if pandas keeps them in one array."""
        if len(run) > 1 and self.is_flat(run[0]):
            # Before pandas 3, taking columns can copy them too, so the whole step is first tried on one row.
            once, again = (_side_by_side(self._frame.iloc[:1], run) for _ in range(2))
            if self.n_rows * len(run) <= SMALL or np.may_share_memory(once, again):
                return [_side_by_side(self._frame, run)]
        return [self.strip(j) for j in run]

    def sparse(self, columns: Sequence[int]) -> Any:
        if all(getattr(self._dtypes[j], "fill_value", None) == 0 for j in columns):
            return as_compressed(self._frame.iloc[:, list(columns)].sparse.to_coo().tocsc())
        return None


def _side_by_side(frame: Any, run: list[int]) -> NDArray[Any]:
    return np.asarray((frame if len(run) == frame.shape[1] else frame.iloc[:, run[0] : run[-1] + 1]).to_numpy())


class PolarsColumns(Columns):
    def __init__(self, frame: Any) -> None:
        self._series = frame.get_columns()
        self.names, self.n_rows = frame.columns, frame.height
        self._dtypes = [type(dtype).__name__ for dtype in frame.dtypes]
        known = {name: self._type(name) for name in set(self._dtypes)}
        self.types = [known[name] for name in self._dtypes]

    @staticmethod
    def _type(name: str) -> Type:
        if name in ("Decimal", "Null", "Int128", "UInt128"):
            return "text"  # read through their digits
        if name.startswith(("Int", "UInt", "Float", "Bool")):
            return np.dtype(name.lower().removesuffix("ean"))
        kinds = {"String": "text", "Object": "text", "Categorical": "category", "Enum": "category"}
        return kinds.get(name, "date" if name in ("Date", "Datetime", "Time", "Duration") else "other")

    def is_flat(self, j: int) -> bool:
        series = self._series[j]
        return self._dtypes[j] != "Boolean" and series.n_chunks() == 1 and not series.null_count()

    def numbers(self, j: int, rows: slice = ALL) -> NDArray[Any]:
        series = self._series[j] if rows == ALL else self._series[j][rows]
        return np.asarray((series.cast(float) if series.null_count() else series).to_numpy())

    def _filled(self, j: int, rows: slice) -> NDArray[Any]:
        return np.asarray(self._series[j][rows].fill_null(0).to_numpy())

    def objects(self, j: int, rows: slice = ALL) -> list[Any]:
        return list(self._series[j][rows].to_list())


class ArrowColumns(Columns):
    library = "pyarrow"

    def __init__(self, table: Any) -> None:
        self._arrays = table.columns
        self.names, self.n_rows = table.schema.names, table.num_rows
        self.types = [arrow_type(dtype) for dtype in table.schema.types]
        self.saved_index = saved_index(table.schema)

    def is_flat(self, j: int) -> bool:
        array = self._arrays[j]
        return getattr(array, "num_chunks", 1) == 1 and not array.null_count and self.types[j] != np.bool_

    def numbers(self, j: int, rows: slice = ALL) -> NDArray[Any]:
        return self._values(j, rows, np.nan)

    def _filled(self, j: int, rows: slice) -> NDArray[Any]:
        return self._values(j, rows, 0)

    def _values(self, j: int, rows: slice, gap: float) -> NDArray[Any]:
        some, dtype = range(self.n_rows)[rows], np.dtype(self.types[j])
        if some.step != 1:
            return self._values(j, ALL, gap)[rows]
        pieces = [
            np.where(validity(part), stored(part, dtype), gap) if part.null_count else stored(part, dtype)
            for _, part in parts(self._arrays[j].slice(some.start, len(some)))
        ]
        return pieces[0] if len(pieces) == 1 else np.concatenate([np.empty(0, dtype), *pieces])

    def objects(self, j: int, rows: slice = ALL) -> list[Any]:
        return list(self._arrays[j][rows].to_pylist())
