"""Sparse tables, centered implicitly: (X − 1mᵀ)V = XV − 1(mᵀV).

That subtraction cancels digits when a column's mean dwarfs its spread. Only a nearly full column can do so, and those
few are treated as dense.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Cells, Floats, Ints, Mask
from truepca.linalg import products
from truepca.linalg.dense_operator import Centering, DenseOperator
from truepca.linalg.device_operator import DeviceOperator
from truepca.linalg.devices import DeviceCells
from truepca.linalg.moments import UNDERFLOW, Moments, NotFiniteError, all_probes, moments, weight_totals
from truepca.linalg.threads import WORTH_A_THREAD, share
from truepca.linalg.tiles import LANES, TILE

FAR_MEAN = 4  # deviations from 0; a column whose mean is farther is centered explicitly
THIN = 0.02  # below this fill, a sparse product beats dense strips
THIN_IF_COMPILED = 0.35  # and below this one, the compiled products do
FULL_IN_PANELS = 0.13  # above this fill, a column is quicker to multiply with its zeros
FILL_STRIDE = 13  # of the entries that are counted to estimate the fills
COMPILED_TERMS = 48_000_000  # in one such product; from here on, a fit repays loading Numba


def worth_compiling(entries: int, vectors: int = LANES) -> bool:
    """Return whether to multiply so many stored entries by so many vectors with the compiled kernels."""
    return entries * min(vectors, LANES) >= COMPILED_TERMS


def as_cells(cells: Any) -> Cells:
    """Return cells whose tiles are dense, which those of a SciPy matrix are not."""
    return SparseCells(cells) if hasattr(cells, "indptr") else cells


class SparseCells:
    """These cells wrap a CSR or CSC matrix. Indexing gives a dense tile, and `dot` works on the stored entries."""

    def __init__(self, matrix: Any) -> None:
        if not matrix.has_canonical_format:  # SciPy would merge repeated entries in the caller's own arrays.
            matrix = matrix.copy()
            matrix.sum_duplicates()
        self.matrix, self.shape, self.by_rows = matrix, matrix.shape, matrix.format == "csr"

    @property
    def _minor_length(self) -> int:
        """The length of the axis that is not compressed."""
        length: int = self.shape[1] if self.by_rows else self.shape[0]
        return length

    @cached_property
    def _other_format(self) -> Any:
        return self.matrix.asformat("csc" if self.by_rows else "csr")

    def __getitem__(self, key: tuple[slice, slice], /) -> NDArray[Any]:
        spans = [len(range(length)[part]) / length for length, part in zip(self.shape, key, strict=True)]
        along, across = spans if self.by_rows else spans[::-1]
        # Cutting across the compressed axis reads every entry, for each tile.
        source = self._other_format if along > 0.5 and across < 0.5 else self.matrix
        tile: NDArray[Any] = source[key].toarray()
        return tile

    def not_finite(self) -> tuple[Ints, Ints, Mask]:
        """Return the rows and columns of such entries, and which of them are infinite."""
        at = np.flatnonzero(~np.isfinite(self.matrix.data))
        major, minor = np.searchsorted(self.matrix.indptr, at, side="right") - 1, self.matrix.indices[at]
        rows, columns = (major, minor) if self.by_rows else (minor, major)
        return rows, columns, np.isinf(self.matrix.data[at])

    @cached_property
    def _spans(self) -> list[slice]:
        """The runs of the compressed axis, an even number of them with about equally many entries."""
        pointers = self.matrix.indptr
        step = max(8 * TILE, 32 * self._minor_length)
        pieces = 2 * max(1, round(int(pointers[-1]) / step / 2))
        edges = np.searchsorted(pointers, np.linspace(0, pointers[-1], pieces + 1)[1:-1])
        return [slice(a, b) for a, b in pairwise(sorted({0, *edges.tolist(), len(pointers) - 1}))]

    def _piece(self, span: slice, flipped: bool, power: int) -> Any:
        """Return a run as CSR, or its transpose as CSC, on views that SciPy's constructor would have copied."""
        from scipy.sparse import csc_array, csr_array

        pointers = self.matrix.indptr[span.start : span.stop + 1]
        shape = (span.stop - span.start, self._minor_length)
        piece: Any = csc_array(shape[::-1]) if flipped else csr_array(shape)
        data = self.matrix.data[pointers[0] : pointers[-1]].astype(float, copy=False)
        piece.data = data if power == 1 else data**power
        piece.indices, piece.indptr = self.matrix.indices[pointers[0] : pointers[-1]], pointers - pointers[0]
        return piece

    def dot(self, vectors: Floats, transposed: bool = False, power: int = 1) -> Floats:
        """Return X·V or Xᵀ·V, with X's entries raised to `power`."""
        flipped = self.by_rows == transposed
        if power == 1 and worth_compiling(self.matrix.nnz, vectors.shape[1]) and np.can_cast(self.matrix.dtype, float):
            from truepca.linalg import sparse_kernels

            return sparse_kernels.product(self.matrix, self._spans, vectors, flipped)
        v = np.ascontiguousarray(vectors)
        shape = (self.shape[1] if transposed else self.shape[0], v.shape[1])
        shared = np.empty(0 if flipped else shape)

        def work(spans: Iterator[slice]) -> Floats:
            own = np.zeros(shape if flipped else 0)
            with np.errstate(all="ignore"):
                for span in spans:
                    if flipped:
                        own += self._piece(span, True, power) @ v[span]
                    else:
                        shared[span] = self._piece(span, False, power) @ v
            return own

        parts = share(work, self._spans, self.matrix.nnz * v.shape[1])
        return products.total(parts) if flipped else shared

    def weighted_cross(self, weights: Floats, transposed: bool) -> Floats:
        """Return XᵀWX, or XWXᵀ if `transposed`."""
        if not worth_compiling(self.matrix.nnz):
            x = (self.matrix.T if transposed else self.matrix).astype(float, copy=False)
            return np.asarray((x.T @ x.multiply(weights[:, None])).toarray(order="C"))
        from truepca.linalg import sparse_kernels

        if self.by_rows == transposed:
            return SparseCells(self._other_format).weighted_cross(weights, transposed)
        width, fills = self._minor_length, self._sampled_fills()
        order, n_panels = np.argsort(-fills, kind="stable"), int(np.count_nonzero(fills > FULL_IN_PANELS)) // LANES

        def work(spans: Iterator[slice]) -> Floats:
            pieces = ((self._piece(span, False, 1), weights[span]) for span in spans)
            return sparse_kernels.upper_cross(pieces, order, n_panels)

        most_workers = max(2, self.matrix.nnz // width**2)  # Together their matrices stay about as large as the table.
        cross = products.mirrored(products.total(share(work, self._spans, most_workers * WORTH_A_THREAD)))
        places = np.argsort(order)
        return cross.take(places, axis=0).take(places, axis=1, out=cross, mode="clip")

    def _sampled_fills(self) -> Floats:
        """Return about what share of its cells each line across the compressed axis has stored."""
        counts = np.bincount(self.matrix.indices[::FILL_STRIDE], minlength=self._minor_length)
        return counts.astype(np.float64) * FILL_STRIDE / (len(self.matrix.indptr) - 1)


def sparse_moments(cells: SparseCells, weights: Floats | None, epsilon: Floats) -> Moments:
    """Return the moments, without cross-products, at a cost that follows the stored entries."""
    n, p = cells.shape
    w = np.ones(n) if weights is None else weights
    probe = all_probes(n)[1] * np.sqrt(w)
    (weight, concentration), sums = weight_totals(n, weights), cells.dot(np.column_stack([w, probe]), True)
    if not np.isfinite(sums).all():
        raise NotFiniteError
    with np.errstate(all="ignore"):
        mean, raw = sums[:, 0] / weight, cells.dot(w[:, None], True, power=2)[:, 0]
        squares, fingerprint = raw - sums[:, 0] * mean, sums[:, 1] - probe.sum() * mean
    empty = (raw == 0) & (sums[:, 1] == 0)
    extremes = np.where(empty, 0.0, [[-np.inf], [np.inf]])
    summary = Moments(n, weight, concentration, mean, np.zeros(p), squares, None, fingerprint, extremes)
    if len(full := np.flatnonzero(~empty & ~(FAR_MEAN**2 * squares > raw + UNDERFLOW * weight))):
        dense = moments(SparseCells(cells.matrix[:, full]), weights, epsilon[full], "none")
        for name in ("shift", "offset", "squares", "fingerprint"):
            getattr(summary, name)[full] = getattr(dense, name)
        if dense.extremes is not None:
            extremes[:, full] = dense.extremes
    return summary


def operator_of(
    cells: Cells, centering: Centering, sd: Floats, factors: Floats, weights: Floats | None, transposed: bool
) -> DenseOperator:
    """Return the operator that suits these cells. `sd` holds the columns' deviations before `factors`."""
    root = None if weights is None else np.sqrt(weights)
    if isinstance(cells, SparseCells):
        full = np.flatnonzero((np.abs(centering.mean) > FAR_MEAN * sd) & (factors != 0))
        return SparseOperator(cells, centering, factors, root, transposed, full)
    if isinstance(cells, DeviceCells):
        return DeviceOperator(cells, centering, factors, root, transposed)
    return DenseOperator(cells, centering, factors, root, transposed)


@dataclass(frozen=True)
class SparseOperator(DenseOperator):
    """This operator gives the dense one's products, at a cost that follows the stored entries."""

    cells: SparseCells
    full: Ints | None = None  # the columns to center explicitly

    @cached_property
    def _parts(self) -> tuple[Floats, Ints, Floats]:
        """The factors with 0 for the full columns, those columns' positions, and their prepared values."""
        full = np.empty(0, dtype=np.intp) if self.full is None else self.full
        factor, dense = self.factors.copy(), np.empty((self.cells.shape[0], 0))
        if len(full):
            dense = self.cells.matrix[:, full].toarray() - self.centering.mean[full]
            if self.centering.remainder is not None:
                dense -= self.centering.remainder[full]
        factor[full] = 0
        return factor, full, dense * self.factors[full]

    def _forward(self, v: Floats) -> Floats:
        """Return Z·V, whether or not this operator is transposed."""
        factor, full, dense = self._parts
        scaled = v * factor[:, None]
        y = self.cells.dot(scaled)
        y -= self.centering.mean @ scaled
        if len(full):
            y += dense @ v[full]
        return y if self.root is None else y * self.root[:, None]

    def _backward(self, y: Floats) -> Floats:
        """Return Zᵀ·Y, whether or not this operator is transposed."""
        factor, full, dense = self._parts
        y = y if self.root is None else y * self.root[:, None]
        v = self.cells.dot(y, True)
        v -= self.centering.mean[:, None] * (np.ones(len(y)) @ y)
        v *= factor[:, None]
        v[full] = dense.T @ y
        return v

    def times(self, vectors: Floats) -> Floats:
        return self._backward(vectors) if self.transposed else self._forward(vectors)

    def square(self, vectors: Floats, *, inner: bool = False) -> Floats:
        if inner:  # Many vectors may come at once, and strips keep A·V small.
            return super().square(vectors, inner=True)
        y = self.times(vectors)
        return self._forward(y) if self.transposed else self._backward(y)

    def cross(self, single: bool = False) -> Floats:
        (length, width), matrix = self.shape, self.cells.matrix
        most_fill = THIN_IF_COMPILED if worth_compiling(matrix.nnz) else THIN
        return self._cross_from_entries() if matrix.nnz < most_fill * length * width else super().cross(single)

    def _cross_from_entries(self) -> Floats:
        """Return AᵀA from the uncentered products, where A = diag(long)·(M − abᵀ)·diag(short), and M is X or Xᵀ."""
        factor, full, dense = self._parts
        n = self.cells.shape[0]
        root, ones, mean = np.ones(n) if self.root is None else self.root, np.ones(n), self.centering.mean
        long, short, a, b = (factor, root, mean, ones) if self.transposed else (root, factor, ones, mean)
        weights = long**2
        out = self.cells.weighted_cross(weights, self.transposed)
        sums = self.cells.dot((weights * a)[:, None], not self.transposed)[:, 0] - (weights @ a**2 / 2) * b
        products.add_outer(out, -sums, b)
        products.add_outer(out, -b, sums)
        out *= short
        out *= short[:, None]
        dense = dense * root[:, None]
        if len(full) and self.transposed:
            out += dense @ dense.T
        elif len(full):
            out[:, full] = self._backward(dense)
            out[full] = out[:, full].T
        return out
