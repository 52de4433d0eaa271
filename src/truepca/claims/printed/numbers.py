"""A labeled table of numbers that remembers how each was written."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, InputError, count
from truepca.claims.printed.precision import SINGLE, Cell, Rounding, stored_epsilon

MOST_CELLS = 1_000_000
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class NumberTable:
    cells: Sequence[Sequence[Cell]]  # rectangular; of a large table, only a sample of its rows
    rows: Sequence[str] | None = None
    columns: Sequence[str] | None = None
    title: str = ""
    flat: bool = False  # given as one list, and not as a row or a column
    ignored: tuple[str, ...] = ()  # the columns of text that were left out
    single: bool = False  # known to have been stored as float32
    large: NDArray[Any] | None = None  # the whole of a large table, which is never copied

    @cached_property
    def values(self) -> NDArray[Any]:
        """NaN for a blank."""
        if self.large is not None:
            return self.large
        return np.array([[np.nan if cell is None else cell.value for cell in row] for row in self.cells])

    @cached_property
    def rounding(self) -> Rounding:
        return Rounding.shown(zip(*self.cells, strict=True), SINGLE if self.single else stored_epsilon(self.cells))

    @cached_property
    def tolerance(self) -> Floats:
        """How far each entry may be from the number it stands for."""
        tolerance = self.rounding.of(self.values)
        if self.large is None:
            for i, row in enumerate(self.cells):
                for j, cell in enumerate(row):
                    if cell is not None and cell.operations:
                        tolerance[i, j] = cell.error + cell.operations * self.rounding.epsilon * abs(cell.value)
        return tolerance

    @property
    def whole(self) -> bool:
        """Whether no entry is written with decimals."""
        return not any(cell.error for row in self.cells for cell in row if cell is not None)


def padded(rows: Sequence[Sequence[T]], blank: T, width: int = 0) -> list[list[T]]:
    """The rows, filled out on the right to one length."""
    width = max(width, *map(len, rows))
    if width * len(rows) > MOST_CELLS:
        raise InputError(f"It has {len(rows):,} rows of up to {width:,} cells, and the limit is {MOST_CELLS:,} cells.")
    return [[*row, *[blank] * (width - len(row))] for row in rows]


def rectangle(rows: Sequence[Sequence[Cell]]) -> list[list[Cell]]:
    """Rows of one length as they are, or a triangle with blanks for its other half."""
    lengths = [len(row) for row in rows]
    steps = list(range(1, len(rows) + 1))
    if lengths == steps[::-1]:
        return [row[::-1] for row in padded([row[::-1] for row in rows], None)]
    if lengths != steps and len(set(lengths)) > 1:
        i = next(i for i, length in enumerate(lengths) if length != lengths[0])
        raise InputError(f"Row {i + 1} has {count(lengths[i], 'number')}, but row 1 has {lengths[0]}.")
    return padded(rows, None)
