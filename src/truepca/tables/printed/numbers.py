"""A labeled table of numbers that remembers how each was written."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats
from truepca.tables.printed.precision import Cell, Rounding, stored_epsilon


@dataclass(frozen=True, eq=False)
class NumberTable:
    cells: Sequence[Sequence[Cell]]  # rectangular; of a large table, only a sample of its rows
    rows: Sequence[str] | None = None
    columns: Sequence[str] | None = None
    title: str = ""
    flat: bool = False  # given as one list, and not as a row or a column
    ignored: tuple[str, ...] = ()  # the columns of text that were left out
    large: NDArray[Any] | None = None  # the whole of a large table, which is never copied

    @cached_property
    def values(self) -> NDArray[Any]:
        """NaN for a blank."""
        if self.large is not None:
            return self.large
        return np.array([[np.nan if cell is None else cell.value for cell in row] for row in self.cells])

    @cached_property
    def rounding(self) -> Rounding:
        return Rounding.shown(zip(*self.cells, strict=True), stored_epsilon(self.cells))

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


def padded(rows: Sequence[Sequence[Cell]]) -> list[list[Cell]]:
    """Ragged rows filled with blanks: on the left if they shrink as an upper triangle does, else on the right."""
    width = max(len(row) for row in rows)
    upper = [len(row) for row in rows] == list(range(width, 0, -1))
    return [[*[None] * (gap := width - len(row)) * upper, *row, *[None] * gap * (not upper)] for row in rows]
