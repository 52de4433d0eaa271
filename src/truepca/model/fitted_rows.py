"""The rows behind a fit, which can be read again, prepared."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from operator import methodcaller
from typing import Any

import numpy as np

from truepca.base import DataChangedError, Floats, Ints, Mask
from truepca.linalg.dense_operator import DenseOperator
from truepca.linalg.device_operator import DeviceOperator
from truepca.linalg.moments import Moments, all_probes, probes
from truepca.linalg.problem import Operator
from truepca.linalg.threads import without_spinning
from truepca.linalg.tiles import TILE, cuts
from truepca.preparation import ColumnScaling, Preparation
from truepca.preparation.preparation import NEGLIGIBLE_REMAINDER
from truepca.tables.sampling import RowSample
from truepca.tables.table import Block, Table
from truepca.tables.usable import UsableRows, usable_rows

ROUGH_CENTERING = 1e-9  # in deviations; only the eigenvalues that the careful route measures can feel this much
# Rounding moves a fingerprint by about this share of its column's length, and as much again for every so many rows.
FINGERPRINT_ROUNDING, FINGERPRINT_ROWS = 1e-11, 1e4


@dataclass(frozen=True)
class PreparedBlock:
    """A prepared block holds some rows of Z, with their positions in the table. A constant column is 0."""

    positions: Ints
    z: Floats
    weights: Floats | None


@dataclass(frozen=True)
class FittedRows:
    """The fitted rows are the usable rows of a table, with the preparation that makes them Z."""

    source: Table  # as it was opened
    table: Table  # after the preparation's steps, and not yet centered
    preparation: Preparation
    moments: Moments
    whole: UsableRows | None  # None when the table streams
    streamed_sample: RowSample | None = None  # gathered during the fit, if the table streams
    counted: "FittedRows | None" = None  # those that the matrix is made of, if a robust fit set others aside

    @cached_property
    def used(self) -> Ints:
        """The used rows' positions in the table."""
        if self.moments.count == self.table.n_rows:
            used = np.arange(self.moments.count)
        else:
            used = np.concatenate([rows.positions_from(start) for start, rows in self._usable()])
        used.setflags(write=False)
        return used

    @cached_property
    def input_positions(self) -> Ints:
        """The used rows' positions in the caller's data, as every public result gives them."""
        positions = self.table.input_positions(self.used)
        positions.setflags(write=False)
        return positions

    @property
    def is_counted(self) -> Mask:
        """Which of the used rows the matrix is made of."""
        return np.ones(len(self.used), bool) if self.counted is None else np.isin(self.used, self.counted.used)

    @property
    def set_aside(self) -> Ints:
        """The positions in the caller's data of the used rows that are not counted."""
        return self.input_positions[~self.is_counted]

    def operator(self, standardized: bool, transposed: bool, exact: bool = True) -> Operator:
        """Return the table A for which AᵀA is the analyzed matrix, or R if it is to be `standardized`."""
        preparation = self.preparation
        assert preparation.sd is not None
        factors = ColumnScaling.UNIT_VARIANCE.factors(preparation.sd) if standardized else preparation.factors
        slack = NEGLIGIBLE_REMAINDER if exact else ROUGH_CENTERING
        of_rows = partial(
            preparation.operator, factors=factors / self.moments.divisor**0.5, transposed=transposed, slack=slack
        )
        self.table.check_unchanged()
        if self.whole is None:
            return _StreamedOperator(self.table, of_rows)
        return of_rows(self.whole.cells, weights=self.whole.weights)

    def sample(self) -> PreparedBlock:
        """Return every used row of a small table, or a fixed random sample of a large one."""
        drawn = self.streamed_sample or reduce(RowSample.merge, (rows.sample(start) for start, rows in self._usable()))
        z = self.preparation.standardize(drawn.values)
        z *= self.preparation.varying
        if len(z) == self.moments.count:
            self._verify(_fingerprint(0, z, drawn.weights))
        return PreparedBlock(drawn.positions, z, drawn.weights if self.moments.weighted else None)

    def blocks(self) -> Iterator[PreparedBlock]:
        """Yield the used rows in order. A change to the data is found, and refused, at the end."""
        fingerprint = np.zeros(len(self.table.variables))
        for start, rows in self._usable():
            positions, operator = rows.positions_from(start), self._unweighted(rows)
            for span, strip in operator.strips(iter(operator.spans())):
                weights = None if rows.weights is None else rows.weights[span]
                block = PreparedBlock(positions[span], strip * operator.factors, weights)
                fingerprint += _fingerprint(span.start, block.z, block.weights)
                yield block
        self._verify(fingerprint)

    def project(self, vectors: Floats) -> Floats:
        """Return Z·V for the used rows."""
        if self.whole is None:
            return self._project_streamed(vectors)
        self.table.check_unchanged()
        # Changed data may hold anything, so floating-point errors are left for the fingerprint to find.
        with np.errstate(all="ignore"), without_spinning(self.moments.count * len(vectors), vectors.shape[1]):
            projected = self._unweighted(self.whole).times(vectors)
            self._verify(_fingerprint(0, projected, self.whole.weights), vectors)
        return projected

    def project_on_device(self, vectors: Floats) -> Any:
        """Return the same as an array of the device that holds the rows."""
        assert self.whole is not None
        operator, weights = self._unweighted(self.whole), self.whole.weights
        assert isinstance(operator, DeviceOperator)
        projected, device = operator.times_on_device(vectors), operator.cells.device
        probe = all_probes(self.moments.count)[1] * (1 if weights is None else np.sqrt(weights))
        self._verify(device.fetch(device.send(probe) @ projected), vectors)
        return projected

    def _project_streamed(self, vectors: Floats) -> Floats:
        projected, done = np.empty((self.moments.count, vectors.shape[1])), 0
        for _, rows in self._usable():
            n = rows.cells.shape[0]
            projected[done : done + n] = self._unweighted(rows).times(vectors)
            done += n
        return projected

    def _unweighted(self, rows: UsableRows) -> DenseOperator:
        return self.preparation.operator(rows.cells, self.preparation.factors)

    def _usable(self) -> Iterator[tuple[int, UsableRows]]:
        """Yield the position at which each block starts, and its usable rows if it has any."""
        if self.whole is not None:
            self.table.check_unchanged()
            yield 0, self.whole
            return
        for block in self.table.blocks():
            rows = usable_rows(block)
            if rows.cells.shape[0]:
                yield block.start, rows

    def _verify(self, fingerprint: Floats, vectors: Floats | None = None) -> None:
        """Refuse if the rows, or their projection on `vectors`, are not those of the fit. A file checks itself."""
        if self.whole is None:
            return
        moments, preparation = self.moments, self.preparation
        # An estimate may center the rows elsewhere than at their own mean.
        assert preparation.mean is not None and preparation.mean_remainder is not None
        off_center = moments.shift - preparation.mean + moments.offset - preparation.mean_remainder
        expected = moments.fingerprint * preparation.factors
        if off_center.any():
            ones = np.ones((moments.count, 1))
            expected += _fingerprint(0, ones, self.whole.weights) * off_center * preparation.factors
        lengths = np.sqrt(moments.squares.clip(0) + moments.weight * off_center**2) * preparation.factors
        slack = FINGERPRINT_ROUNDING * lengths * (1 + self.moments.count / FINGERPRINT_ROWS)
        if vectors is not None:
            expected, slack = expected @ vectors, slack @ np.abs(vectors)
        if not np.all(np.abs(fingerprint - expected) <= slack):
            raise DataChangedError(
                f"The values in {self.table.name} have changed since the fit, so its rows cannot be used again. "
                "Fit again, or read `scores` before changing the data."
            )


def _fingerprint(start: int, z: Floats, weights: Floats | None) -> Floats:
    """Return these rows' part of `Moments.fingerprint`, given the position of the first among the used rows."""
    total = np.zeros(z.shape[1])
    for span in cuts(len(z), TILE):
        probe = probes(slice(start + span.start, start + span.stop))[1]
        total += (probe if weights is None else probe * np.sqrt(weights[span])) @ z[span]
    return total


@dataclass(frozen=True)
class _StreamedOperator:
    """This operator is a table without random access, for which each product takes one pass."""

    table: Table
    of_rows: Callable[..., Operator]

    def times(self, vectors: Floats) -> Floats:
        products = self._of_each_block(methodcaller("times", vectors))
        return np.concatenate(self.table.fold(products, list.__add__))

    def square(self, vectors: Floats, *, inner: bool = False) -> Floats:
        return self._summed(methodcaller("square", vectors, inner=inner))

    def cross(self, single: bool = False) -> Floats:
        return self._summed(methodcaller("cross", single))

    def _summed(self, product: Callable[[Operator], Floats]) -> Floats:
        (total,) = self.table.fold(self._of_each_block(product), _add_lists)
        return total

    def _of_each_block(self, product: Callable[[Operator], Floats]) -> Callable[[Block], list[Floats]]:
        """Return the function that gives a block's product in a list, which is empty if no row is usable."""
        of_rows = self.of_rows  # On a cluster the function travels, and must not take the table with it.

        def of_block(block: Block) -> list[Floats]:
            rows = usable_rows(block)
            return [product(of_rows(rows.cells, weights=rows.weights))] if rows.cells.shape[0] else []

        return of_block


def _add_lists(first: list[Floats], second: list[Floats]) -> list[Floats]:
    return [first[0] + second[0]] if first and second else first + second
