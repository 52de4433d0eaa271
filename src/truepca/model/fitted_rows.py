"""The rows behind a fit: which are used, and reading them again, prepared."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from truepca.base import Cells, Floats, InputError, Ints, Mask
from truepca.linalg.gaps import InfinityError, find_gaps, select
from truepca.linalg.moments import Moments, probes
from truepca.linalg.prepared import Centering, Prepared
from truepca.linalg.problem import Operator
from truepca.linalg.sparse import Sparse, SparsePrepared, as_cells
from truepca.linalg.threads import without_spinning
from truepca.linalg.tiles import TILE, cuts
from truepca.model.sampling import RowSample, draw
from truepca.tables.table import Block, Table


@dataclass(slots=True)
class Usable:
    """A block's complete rows of positive weight."""

    cells: Cells
    weights: Floats | None
    positions: Ints | None = None  # within the block; None for all
    gaps: Ints | None = None  # per column
    incomplete: int = 0

    def placed(self, start: int) -> Ints:
        """Their positions in the table."""
        return np.arange(start, start + self.cells.shape[0]) if self.positions is None else start + self.positions

    def sample(self, start: int) -> RowSample:
        return draw(self.cells, start, self.positions, self.weights)


def usable(block: Block, look: bool = True) -> Usable:
    """Without `look`, the rows are taken to be complete: a sum over them will tell if they are not."""
    rows = Usable(as_cells(block.cells), block.weights)
    keep = None if block.weights is None else block.weights > 0
    if look:
        try:
            complete, rows.gaps = find_gaps(rows.cells)
        except InfinityError as error:
            raise InfinityError(block.start + error.args[0], error.args[1]) from None
        rows.incomplete = len(complete) - int(np.count_nonzero(complete))
        keep = complete if keep is None else keep & complete
    if keep is not None and not keep.all():
        rows.positions = np.flatnonzero(keep)
        rows.cells = select(rows.cells, rows.positions)
        rows.weights = None if block.weights is None else block.weights[rows.positions]
    return rows


def refuse_infinity(table: Table, error: InfinityError) -> InputError:
    row, column = error.args
    return InputError(
        f"Column {table.variables[column]!r} is infinite in {table.place(row)} of {table.name}. "
        "Correct the value, or leave the cell empty to drop that row."
    )


def prepared(
    cells: Cells, centering: Centering, sd: Floats, factor: Floats, weights: Floats | None = None, wide: bool = False
) -> Prepared:
    root = None if weights is None else np.sqrt(weights)
    if isinstance(cells, Sparse):
        full = np.flatnonzero((np.abs(centering.mean) > 4 * sd) & (factor != 0))
        return SparsePrepared(cells, centering, factor, root, wide, full)
    return Prepared(cells, centering, factor, root, wide)


@dataclass(frozen=True)
class PreparedBlock:
    """Some used rows, centered and, for correlation PCA, scaled. A constant column is 0."""

    positions: Ints
    z: Floats
    weights: Floats | None


@dataclass(frozen=True)
class FittedRows:
    table: Table
    moments: Moments
    whole: Usable | None  # None when the table streams
    varying: Mask
    sd: Floats  # 1 for a constant column
    scale: bool
    drawn: RowSample | None = None  # gathered during the fit, if the table streams

    def centering(self, slack: float = 1e-14) -> Centering:
        """To within `slack` deviations."""
        exact, largest = self._centering
        return exact if largest > slack else Centering(exact.mean)

    @cached_property
    def _centering(self) -> tuple[Centering, float]:
        mean = self.moments.mean
        remainder = (self.moments.shift - mean) + self.moments.offset
        return Centering(mean, remainder), float(np.max(np.abs(remainder) / self.sd))

    def _factor(self, standardized: bool) -> Floats:
        return self.varying / self.sd if standardized else self.varying.astype(float)

    def operator(self, standardized: bool, transposed: bool, exact: bool = True) -> Operator:
        """The table A for which AᵀA is R (`standardized`) or S."""
        factor, sd = self._factor(standardized) / np.sqrt(self.moments.divisor), self.sd
        centering = self.centering() if exact else self.centering(1e-9)

        def prepare(rows: Usable) -> Prepared:
            return prepared(rows.cells, centering, sd, factor, rows.weights, transposed)

        self.table.check_unchanged()
        return _Streamed(self.table, prepare) if self.whole is None else prepare(self.whole)

    def _parts(self) -> Iterator[tuple[Ints, Prepared, Floats | None]]:
        """Each block's used positions, its prepared rows without their weights, and the weights."""
        factor = self._factor(self.scale)
        for start, rows in self._usable():
            yield rows.placed(start), prepared(rows.cells, self.centering(), self.sd, factor), rows.weights

    def _usable(self) -> Iterator[tuple[int, Usable]]:
        if self.whole is not None:
            self.table.check_unchanged()
            yield 0, self.whole
            return
        for block in self.table.blocks():
            if (rows := usable(block)).cells.shape[0]:
                yield block.start, rows

    def sample(self) -> PreparedBlock:
        """Every used row of a small table; a fixed random sample of a large one."""
        drawn = self.drawn or reduce(RowSample.merge, (rows.sample(start) for start, rows in self._usable()))
        z = drawn.values - self.moments.shift
        z -= self.moments.offset
        z *= self._factor(self.scale)
        if len(z) == self.moments.count:
            self._verify(_fingerprint(0, z, drawn.weights), None)
        return PreparedBlock(drawn.positions, z, drawn.weights)

    @cached_property
    def used(self) -> Ints:
        """The used rows' positions in the table."""
        if self.moments.count == self.table.n_rows:
            used = np.arange(self.moments.count)
        else:
            used = np.concatenate([rows.placed(start) for start, rows in self._usable()])
        used.setflags(write=False)
        return used

    def blocks(self) -> Iterator[PreparedBlock]:
        """The used rows in order. A change to the data is found, and refused, at the end."""
        fingerprint = np.zeros(len(self.sd))
        for positions, part, weights in self._parts():
            for span, strip in part.strips(iter(part.spans())):
                piece = PreparedBlock(positions[span], strip * part.factor, None if weights is None else weights[span])
                fingerprint += _fingerprint(span.start, piece.z, piece.weights)
                yield piece
        self._verify(fingerprint, None)

    def project(self, vectors: Floats) -> Floats:
        """Z·V for the used rows."""
        # Changed data may hold anything, so floating-point errors are left for the check.
        with np.errstate(all="ignore"), without_spinning(self.moments.count * len(self.sd), 0):
            if self.whole is not None:
                self.table.check_unchanged()
                out = prepared(self.whole.cells, self.centering(), self.sd, self._factor(self.scale)).times(vectors)
                self._verify(_fingerprint(0, out, self.whole.weights), vectors)
                return out
        out, done = np.empty((self.moments.count, vectors.shape[1])), 0
        for positions, part, _ in self._parts():
            out[done : done + len(positions)] = part.times(vectors)
            done += len(positions)
        return out

    def _verify(self, fingerprint: Floats, vectors: Floats | None) -> None:
        """Refuse if the rows, or their projection on `vectors`, are not those of the fit. A file checks itself."""
        if self.whole is None:
            return
        factor = self._factor(self.scale)
        expected, slack = self.moments.fingerprint * factor, 1e-11 * self.moments.weight**0.5 * self.sd * factor
        slack *= 1 + self.moments.count / 1e4
        if vectors is not None:
            expected, slack = expected @ vectors, slack @ np.abs(vectors)
        if not np.all(np.abs(fingerprint - expected) <= slack):
            raise InputError(
                f"The values in {self.table.name} have changed since the fit, so its rows cannot be used again. "
                "Fit again, or read `scores` before changing the data."
            )


def _fingerprint(start: int, z: Floats, weights: Floats | None) -> Floats:
    total = np.zeros(z.shape[1])
    for span in cuts(len(z), TILE):
        probe = probes(slice(start + span.start, start + span.stop))[1]
        total += (probe if weights is None else probe * np.sqrt(weights[span])) @ z[span]
    return total


@dataclass(frozen=True)
class _Streamed:
    """A table without random access as an operator: each product is one pass."""

    table: Table
    prepare: Callable[[Usable], Prepared]

    def square(self, vectors: Floats, *, inner: bool = False) -> Floats:
        prepare = self.prepare  # not self: on a cluster this function travels, and the table must not

        def summarize(block: Block) -> Floats:
            rows, k = usable(block), vectors.shape[1]
            if not rows.cells.shape[0]:
                return np.zeros((len(vectors) + k * inner, k))
            return prepare(rows).square(vectors, inner=inner)

        return self.table.fold(summarize, np.add)
