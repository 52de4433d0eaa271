"""NumPy arrays, memory maps and SciPy sparse matrices as tables. No column of these is ever guessed away."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.advice import option
from truepca.base import Cells, Floats, InputError
from truepca.tables.choices import ColumnChoice
from truepca.tables.memory import MemoryTable, mapped, picked
from truepca.tables.names import find, made_up
from truepca.tables.numerals import DecimalMark
from truepca.tables.schema import Schema
from truepca.tables.table import is_sparse
from truepca.tables.tally import Numerals, too_large


class ArrayTable(MemoryTable):
    """A two-dimensional array of real numbers, dense or sparse."""

    def __init__(
        self,
        array: Any,
        request: ColumnChoice,
        name: str = "the data",
        *,
        check_unchanged: Callable[[], None] | None = None,
    ) -> None:
        self._check_unchanged = check_unchanged
        n_rows, width = array.shape
        self._array = self.cells = array
        self._names = made_up(width)
        epsilon = _epsilons(array.dtype, width) if request.epsilon is None else np.full(width, request.epsilon, float)
        self.schema = Schema(name, self._names, False, epsilon, n_rows, width, paths=request.paths)
        whole = request.columns is None or (request.like and len(request.columns) == width)
        if not (whole and width) or request.exclude or request.reserved or request.weights is not None:
            self._choose(request)
        if may_be_inexact(array.dtype):
            self._check_integers()
        if type(array) is not np.ndarray and np.ma.isMaskedArray(array):
            self.cells = mapped(unmasked, self.cells)
        if request.options.na:
            self.cells = without_marks(self.cells, request.options.na, name)

    def _choose(self, request: ColumnChoice) -> None:
        from truepca.tables.roles import Facts, assign, confirm
        from truepca.tables.weights import checked

        facts = Facts(self.name, self._names, False, self.n_rows)
        roles = assign(facts, request)
        confirm(facts, roles, request)
        self.schema = roles.schema(facts, request, _epsilons(self._array.dtype, len(roles.variables)))
        if roles.variables != list(range(len(self._names))):
            dense = isinstance(self._array, np.ndarray)
            self.cells = picked(self._array, roles.variables) if dense else self._array[:, roles.variables]
        if request.weights is not None:
            given = request.weights if roles.weight is None else self.column(request.weights)
            self.weights = checked(given, self.n_rows, self.place)

    def _check_integers(self) -> None:
        if found := first_inexact(self.cells):
            row, j, value = found
            raise InputError(f"Column {self.variables[j]!r} of {self.name} {too_large(value, self.place(row))}.")

    def check_unchanged(self) -> None:
        if self._check_unchanged:
            self._check_unchanged()

    def labels(self) -> None:
        return None

    def column(self, name: str) -> NDArray[Any]:
        values = self._array[:, find([name], self._names, self.name)]
        return unmasked(values if isinstance(values, np.ndarray) else values.toarray()).ravel()


def without_marks(cells: Cells, marks: Sequence[str], name: str) -> Cells:
    """Return the cells with gaps for the numbers among the caller's missing marks, such as -999."""
    numerals = Numerals(DecimalMark(None), marks)
    if numerals.codes and is_sparse(cells):
        raise InputError(f"{name} is sparse, and a sparse table has no missing marks. Leave out {option('na')}.")
    return mapped(numerals.without_codes, cells) if numerals.codes else cells


def unmasked(values: NDArray[Any]) -> Floats:
    return np.asarray(np.ma.filled(values.astype(np.float64), np.nan))


def epsilon_of(dtype: np.dtype[Any]) -> float:
    """The relative spacing of stored values, once they are in float64."""
    return max(float(np.finfo(dtype).eps), 2.0**-52) if dtype.kind == "f" else 0.0


@lru_cache(maxsize=16)
def _epsilons(dtype: np.dtype[Any], width: int) -> Floats:
    epsilons = np.full(width, epsilon_of(dtype))
    epsilons.setflags(write=False)
    return epsilons


def may_be_inexact(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "iu" and dtype.itemsize == 8


def first_inexact(cells: Any) -> tuple[int, int, int] | None:
    """Row, column and value of the first 64-bit integer that float64 would alter."""
    if hasattr(cells, "tocoo"):
        if found := first_inexact(cells.data[:, None]):
            entries = cells.tocoo()
            return int(entries.row[found[0]]), int(entries.col[found[0]]), found[2]
        return None
    n, p = cells.shape
    # Pieces follow the memory order, and stay in the cache between the two looks at them.
    tall = isinstance(cells, np.ndarray) and cells.strides[0] < cells.strides[1]
    height, width = (2**17, max(1, 2**17 // max(n, 1))) if tall else (max(1, 2**17 // p), p)
    for left in range(0, p, width):
        for top in range(0, n, height):
            part = cells[top : top + height, left : left + width]
            part = part if type(part) is np.ndarray else part.filled(0)
            if part.dtype.kind in "iu" and (part.max() > 2**53 or part.min() < -(2**53)):
                with np.errstate(invalid="ignore"):
                    floats = part.astype(np.float64)
                    altered = np.argwhere((floats.astype(part.dtype) != part) | (floats >= np.iinfo(part.dtype).max))
                for i, j in altered[:1].tolist():
                    return top + i, left + j, int(part[i, j])
    return None


def open_sparse(matrix: Any, request: ColumnChoice, name: str = "the data") -> ArrayTable:
    if matrix.ndim == 1 and request.like:
        matrix = matrix.reshape(1, -1)
    check_array(matrix, name)
    return ArrayTable(as_compressed(matrix), request, name)


def as_compressed(matrix: Any) -> Any:
    """CSR and CSC keep their arrays; the other formats become CSR."""
    from scipy import sparse

    from truepca.linalg.sparse import Sparse

    return Sparse(sparse.csc_array(matrix) if matrix.format == "csc" else sparse.csr_array(matrix)).matrix


def check_array(array: Any, name: str) -> None:
    if array.ndim != 2:
        advice = (
            "For one variable, use reshape(-1, 1)." if array.ndim == 1 else "Reshape it to one row per observation."
        )
        raise InputError(f"The shape of {name} is {array.shape}, but PCA needs rows and columns. {advice}")
    if array.dtype.kind == "c":
        raise InputError(
            f"There are complex numbers in {name}. Give the real and imaginary parts, or the magnitudes, as columns."
        )
