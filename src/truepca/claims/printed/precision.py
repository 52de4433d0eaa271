"""How far a number may be from the one it stands for, judging by how it was written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats
from truepca.claims.typed import Number

Cell = Number | None  # None is a blank
FLOAT64_EPSILON = DOUBLE = float(np.finfo(np.float64).eps)
FLOAT32_EPSILON = SINGLE = float(np.finfo(np.float32).eps)


@dataclass(frozen=True, eq=False)
class Rounding:
    """The most decimals and significant digits that each column shows; inf means exact.

    Both arrays broadcast against the values, and it is sliced and transposed as they are.
    """

    decimals: Floats
    digits: Floats
    epsilon: float = DOUBLE  # the relative spacing of the stored type

    @classmethod
    def shown(cls, columns: Iterable[Sequence[Cell]], epsilon: float = DOUBLE) -> "Rounding":
        """What these printed columns show.

        Nobody rounds to a single digit, so a column such as 1, 0, 0 is as precise as the rest of its table, and a
        table of single digits is exact. So are whole numbers among fractions and roots.
        """
        listed = [[cell for cell in column if cell is not None] for column in columns]
        plain = [[cell for cell in column if not cell.operations] for column in listed]
        shown = [_most(column) for column in plain]
        rounded = [most for most in shown if most is not None]
        if not rounded or (plain != listed and all(decimals <= 0 for decimals, _ in rounded)):
            return cls(np.full((1, 1), np.inf), np.full((1, 1), np.inf), epsilon)
        finest = (max(decimals for decimals, _ in rounded), np.inf)
        decimals, digits = np.array([most or finest for most in shown], dtype=np.float64).T
        return cls(decimals[None], digits[None], epsilon)

    @property
    def T(self) -> "Rounding":
        return Rounding(self.decimals.T, self.digits.T, self.epsilon)

    def __getitem__(self, key: tuple[Any, Any]) -> "Rounding":
        key = (key[0] if len(self.digits) > 1 else slice(None), key[1] if self.digits.shape[1] > 1 else slice(None))
        return Rounding(self.decimals[key], self.digits[key], self.epsilon)

    def of(self, values: NDArray[Any]) -> Floats:
        """Half a unit of the last decimal or of the last significant digit, whichever is looser."""
        size = np.abs(values, dtype=np.float64)
        with np.errstate(divide="ignore"):
            last_digit = np.floor(np.log10(size)) + 1 - self.digits
        tolerance: Floats = np.fmax(0.5 * 10.0 ** np.fmax(-self.decimals, last_digit), self.epsilon * size)
        return tolerance


def _most(column: list[Number]) -> tuple[int, int] | None:
    """The most decimals and significant digits in a column, or None if it holds only single digits."""
    decimals = max([cell.decimals for cell in column], default=0)
    if decimals <= 0 and all(abs(cell.value) < 10 for cell in column):
        return None
    return decimals, max(2, *[cell.digits for cell in column])


def stored_epsilon(cells: Sequence[Sequence[Cell]]) -> float:
    """The spacing of the type that these numbers were written from: float32 leaves a ragged 7 to 9 digits."""
    numbers = [cell for row in cells for cell in row if cell is not None]
    digits = max([cell.digits for cell in numbers], default=0)
    if digits < 8 or len(numbers) < 4 or not all(abs(cell.value) < 1e38 for cell in numbers):
        return DOUBLE
    if digits > 9:  # widened to float64 before it was written
        single = all(float(np.float32(cell.value)) == cell.value for cell in numbers)
    else:
        lines = zip(*cells, strict=True) if len(cells) > 1 else cells
        ragged = any(len({cell.decimals for cell in line if cell}) > 1 for line in lines)
        # In scientific notation NumPy pads the shorter ones with the float32's further digits.
        padded = all("e" in str(cell.form) for cell in numbers)
        single = (ragged or padded) and all(_spells_a_single(cell, padded) for cell in numbers)
    return SINGLE if single else DOUBLE


def _spells_a_single(cell: Number, padded: bool) -> bool:
    nearest = np.float32(cell.value)
    return float(str(nearest)) == cell.value or (padded and abs(float(nearest) - cell.value) <= cell.error)
