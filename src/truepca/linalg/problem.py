"""What a route is given, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from truepca.base import Floats, Mask
from truepca.linalg.prepared import Prepared

RANGE = 1e-6  # a product's rounding, about 1e-16·λ₁, leaves eigenvalues down to RANGE·λ₁ good to 1e-9
TOLERANCE = 5e-9  # an iteration stops at ‖Sv − λv‖ ≤ TOLERANCE·λ, which bounds λ's relative error too


class Operator(Protocol):
    """As much of `Prepared` as a stream or a given matrix can offer. It is enough once the matrix is formed."""

    def square(self, vectors: Floats, *, inner: bool = False) -> Floats: ...


class Operators(Protocol):
    def __call__(self, standardized: bool, transposed: bool, exact: bool = True) -> Operator:
        """Without `exact`, centering may be off by 1e-9 deviations, which only eigenvalues below RANGE can feel."""


@dataclass(frozen=True, slots=True)
class Wanted:
    """How many components: `most`, or the fewest whose variances add up to `variance`."""

    most: int
    variance: float | None = None

    def count(self, values: Floats) -> int:
        """The number wanted, given the leading values. If they fall short of `variance`, a number beyond them."""
        if self.variance is None:
            return self.most
        return min(self.most, int(np.searchsorted(np.cumsum(values), self.variance * (1 - 1e-12))) + 1)


@dataclass(slots=True)
class Pairs:
    """Leading eigenpairs, largest first. `values` may run on past the vectors."""

    values: Floats
    vectors: Floats
    residual: float  # the largest ‖Sv − λv‖ / λ₁
    complete: bool = False  # `values` holds every non-null eigenvalue
    digits: int = 8  # that hold in the least accurate eigenvalue, if fewer than promised


@dataclass(slots=True)
class Problem:
    """Find the leading eigenpairs of R or S. Vectors have one entry per column, constant ones too."""

    n: int
    varying: Mask
    sd: Floats  # 1 for a constant column
    scale: bool
    wanted: Wanted
    noise: Floats  # per column, in deviations: how far rounding may have moved a stored value
    operator: Operators
    wide: bool = False  # work on the n × n side
    matrix: Floats | None = None  # R or S, whichever is analyzed, once it is formed
    rough: Floats | None = None  # the same from float32 products

    @property
    def size(self) -> int:
        return self.n if self.wide else len(self.sd)

    @property
    def analyzed_noise(self) -> Floats:
        """`noise` in the units of the analyzed table."""
        return self.noise if self.scale else self.noise * self.sd

    def side(self, standardized: bool = False, exact: bool = False) -> Prepared:
        """The table, turned so that its square is the smaller matrix. It must have random access."""
        table = self.operator(self.scale or standardized, self.wide, exact or standardized)
        assert isinstance(table, Prepared)
        return table

    def resolves(self, values: Floats) -> bool:
        """Whether a formed matrix gives these eigenvalues to full accuracy, and none of them can be null."""
        return bool(values[-1] > max(RANGE * values[0], float(np.maximum.reduce(self.analyzed_noise)) ** 2))


class UnresolvedError(ArithmeticError):
    """A wanted eigenvalue is too small for any formed matrix to give it accurately."""
