"""What a route is given, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from truepca.base import Floats, Mask

PROMISED_DIGITS = 8  # of every eigenvalue
RANGE = 1e-6  # a product's rounding, about 1e-16·λ₁, leaves eigenvalues down to RANGE·λ₁ good to 1e-9
TOLERANCE = 5e-9  # an iteration stops at ‖Sv − λv‖ ≤ TOLERANCE·λ, which bounds λ's relative error too
REACHED = 1 - 1e-12  # of the wanted variance, so that rounding cannot ask for one component too many


class Operator(Protocol):
    """An operator is all that a solver sees of a table A: its products, with A itself never formed."""

    def times(self, vectors: Floats) -> Floats:
        """Return A·V."""

    def square(self, vectors: Floats, *, inner: bool = False) -> Floats:
        """Return AᵀA·V. With `inner`, (AV)ᵀ(AV) is stacked below it, which keeps the digits that Vᵀ(AᵀAV) loses."""

    def cross(self, single: bool = False) -> Floats:
        """Return AᵀA, from products in float32 if `single`."""


class OperatorSource(Protocol):
    """A source gives the analyzed table as an operator, in the form that a solver asks for."""

    def __call__(self, standardized: bool, transposed: bool, exact: bool = True) -> Operator:
        """Return the operator. Without `exact`, it may be off center by what only eigenvalues below RANGE can feel."""


@dataclass(frozen=True, slots=True)
class Wanted:
    """This asks for `most` components, or for the fewest whose variances add up to `variance`."""

    most: int
    variance: float | None = None

    def count(self, values: Floats) -> int:
        """Return the number wanted, given the leading values. It is beyond them if they fall short of `variance`."""
        if self.variance is None:
            return self.most
        return min(self.most, int(np.searchsorted(np.cumsum(values), self.variance * REACHED)) + 1)


@dataclass(slots=True)
class Eigenpairs:
    """These are leading eigenpairs, largest first. The values may run on past the vectors."""

    values: Floats
    vectors: Floats
    residual: float  # the largest ‖Sv − λv‖ / λ₁
    complete: bool = False  # whether `values` holds every non-null eigenvalue
    digits: int = PROMISED_DIGITS  # that hold in the least accurate eigenvalue


@dataclass(slots=True)
class Problem:
    """A problem asks for the leading eigenpairs of the analyzed matrix, with an entry for every column."""

    n: int  # rows
    observations: int  # more than the rows if they have frequencies
    varying: Mask
    sd: Floats  # of the analyzed columns, and 1 for a constant one
    standardized: bool  # whether they are all 1, so that the matrix is R
    wanted: Wanted
    noise: Floats  # per column, in deviations: how far rounding may have moved a stored value
    operator: OperatorSource
    wide: bool = False  # whether to work with the n × n matrix, and not the p × p one
    matrix: Floats | None = None  # the analyzed matrix, once it is formed
    float32_matrix: Floats | None = None  # the same from products in float32

    @property
    def size(self) -> int:
        """The side of the square matrix that is worked with."""
        return self.n if self.wide else len(self.sd)

    @property
    def analyzed_noise(self) -> Floats:
        """The noise in the units of the analyzed table."""
        return self.noise * self.sd

    def tall_operator(self, standardized: bool = False, exact: bool = False) -> Operator:
        """Return the table, transposed if it is wide, so that its cross-product is the smaller matrix."""
        return self.operator(standardized, self.wide, exact or standardized)

    def resolves(self, values: Floats) -> bool:
        """Return whether a formed matrix gives these eigenvalues to full accuracy, and none of them can be null."""
        return bool(values[-1] > max(RANGE * values[0], float(np.maximum.reduce(self.analyzed_noise)) ** 2))


class UnresolvedError(ArithmeticError):
    """A wanted eigenvalue is too small for any formed matrix to give it accurately."""
