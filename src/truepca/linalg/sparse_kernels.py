"""Products with a large sparse matrix, compiled by Numba. They are several times as fast as SciPy's.

Importing Numba takes longer than a small job does, so only `sparse.py` imports this file, and only for a large one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types, uintp
from numba.extending import intrinsic, models, register_model

from truepca.base import Floats, Ints
from truepca.linalg.products import total
from truepca.linalg.threads import share
from truepca.linalg.tiles import LANES, cuts

CACHE_LINE = 64  # bytes

# Numba does not vectorize the loop over a row's lanes by itself, so a row is given LLVM's own vector type.
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):
    """This is Numba's type for one row of LANES numbers, held in registers."""


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Return the address of a row, given a panel and the row's position as the first two arguments."""
    panel = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(panel.data, _VECTOR.as_pointer()), [arguments[1]], source_etype=_VECTOR)


@intrinsic
def _load(_: Any, panel: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8, typ=_VECTOR)

    return _lanes(panel, types.intp), generate


@intrinsic
def _store(_: Any, panel: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(panel, types.intp, _lanes), generate


@intrinsic
def _plus_multiple(_: Any, partial_sum: Any, factor: Any, lanes: Any) -> Any:
    """Return partial_sum + factor·lanes. The product is rounded first, so that every processor gives the same bits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        partial_sum, factor, lanes = arguments
        first = builder.insert_element(_VECTOR(None), factor, ir.IntType(32)(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        return builder.fadd(partial_sum, builder.fmul(repeated, lanes))

    return _lanes(_lanes, types.float64, _lanes), generate


def _compiled(function: Callable[..., None]) -> Any:
    try:
        return njit(nogil=True, cache=True)(function)
    except RuntimeError:  # No folder for the cache can be written, so each process compiles anew.
        return njit(nogil=True)(function)


def _zero_panel(rows: int) -> Floats:
    """Return zeros for LANES vectors. The rows start on cache lines, since one that straddles a third is slower."""
    memory = np.zeros((rows + 1) * LANES)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[start : start + rows * LANES].reshape(rows, LANES)


# Positions are made unsigned below, which spares Numba's test for a negative index.


@_compiled
def _add_product(pointers: Any, indices: Any, data: Any, panel: Floats, out: Floats) -> None:
    """Add X·panel to `out`."""
    for row in range(len(pointers) - 1):
        partial_sum = _load(out, row)
        for at in range(uintp(pointers[row]), uintp(pointers[row + 1])):
            partial_sum = _plus_multiple(partial_sum, data[at], _load(panel, indices[at]))
        _store(out, row, partial_sum)


@_compiled
def _add_transposed_product(pointers: Any, indices: Any, data: Any, panel: Floats, out: Floats) -> None:
    """Add Xᵀ·panel to `out`."""
    for row in range(len(pointers) - 1):
        lanes = _load(panel, row)
        for at in range(uintp(pointers[row]), uintp(pointers[row + 1])):
            _store(out, indices[at], _plus_multiple(_load(out, indices[at]), data[at], lanes))


@_compiled
def _add_cross_in_panels(
    pointers: Any, indices: Any, data: Floats, weights: Floats, cursors: Any, panels: Floats
) -> None:
    """Add each LANES of the first columns of XᵀWX to a panel, from the diagonal down. The cursors move past them."""
    spread = np.zeros((1, LANES))  # a row's entries in the panel's columns
    nothing = _load(spread, 0)
    for number, panel in enumerate(panels):
        for row in range(len(pointers) - 1):
            first, end = cursors[row], pointers[row + 1]
            while cursors[row] < end and indices[cursors[row]] < (number + 1) * LANES:
                spread[0, indices[cursors[row]] % LANES] = weights[row] * data[cursors[row]]
                cursors[row] += 1
            if cursors[row] > first:
                lanes = _load(spread, 0)
                _store(spread, 0, nothing)
                for at in range(uintp(first), uintp(end)):
                    _store(panel, indices[at], _plus_multiple(_load(panel, indices[at]), data[at], lanes))


@_compiled
def _add_cross_by_pairs(
    pointers: Any, indices: Any, data: Floats, weights: Floats, cursors: Any, starts: Any, rows: Any, out: Floats
) -> None:
    """Add the last columns' part of XᵀWX to the upper triangle of `out`. `starts` and `rows` list their entries."""
    line = np.zeros(len(out))  # One row of the result stays in the first-level cache.
    first = len(out) + 1 - len(starts)
    for column in range(first, len(out)):  # The columns are visited in order, so each row's entries are too.
        for listed in range(starts[column - first], starts[column - first + 1]):
            row = rows[listed]
            factor = weights[row] * data[cursors[row]]
            for at in range(uintp(cursors[row]), uintp(pointers[row + 1])):
                line[uintp(indices[at])] += factor * data[at]
            cursors[row] += 1
        for other in range(uintp(column), uintp(len(out))):
            out[column, other] += line[other]
            line[other] = 0


def upper_cross(pieces: Iterable[tuple[Any, Floats]], order: Ints, n_panels: int) -> Floats:
    """Return a matrix whose upper triangle is that of XᵀWX, for CSR pieces of X with their weights.

    The columns are taken in `order`, the fullest first. Those of the first panels are multiplied LANES at a time, zeros
    included. The others are so empty that it is quicker to multiply each pair of entries by itself.
    """
    width, n_full = len(order), n_panels * LANES
    out, panels = np.zeros((width, width)), _zero_panel(n_panels * width).reshape(n_panels, width, LANES)
    for piece, weights in pieces:
        by_column = piece.tocsc()[:, order]
        by_row = by_column.tocsr()
        rows = by_row.indptr, by_row.indices, by_row.data, weights, by_row.indptr.copy()
        _add_cross_in_panels(*rows, panels)
        _add_cross_by_pairs(*rows, by_column.indptr[n_full:], by_column.indices, out)
    out[:n_full].reshape(n_panels, LANES, width)[:] = panels.swapaxes(1, 2)
    return out


def product(matrix: Any, spans: Sequence[slice], vectors: Floats, flipped: bool) -> Floats:
    """Return X·V, or Xᵀ·V if `flipped`, where the rows of X are the compressed axis. `spans` cuts them up."""
    shape = matrix.shape if matrix.format == "csr" else matrix.shape[::-1]
    length, parts = shape[1] if flipped else shape[0], []
    for columns in cuts(vectors.shape[1], LANES):
        panel, width = _zero_panel(len(vectors)), columns.stop - columns.start
        panel[:, :width] = vectors[:, columns]
        parts.append(_panel_product(matrix, spans, panel, length, flipped)[:, :width])
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def _panel_product(matrix: Any, spans: Sequence[slice], panel: Floats, length: int, flipped: bool) -> Floats:
    shared = _zero_panel(0 if flipped else length)

    def work(own_spans: Iterator[slice]) -> Floats:
        own = _zero_panel(length if flipped else 0)
        for span in own_spans:
            rows = matrix.indptr[span.start : span.stop + 1], matrix.indices, matrix.data
            if flipped:
                _add_transposed_product(*rows, panel[span], own)
            else:
                _add_product(*rows, panel, shared[span])
        return own

    parts = share(work, spans, matrix.nnz * LANES)
    return total(parts) if flipped else shared
