"""A given matrix as an operator, for solvers that expect a table."""

from dataclasses import dataclass

import numpy as np

from truepca.base import Floats
from truepca.linalg.factors import square_root

# A product of factors with so few bits is exact in float64, and so is a sum of many such products.
MATRIX_BITS, VECTOR_BITS = 18, 20


@dataclass(frozen=True)
class MatrixOperator:
    """This operator stands for any table A with AᵀA = diag(factors)·matrix·diag(factors)."""

    matrix: Floats
    factors: Floats

    def times(self, vectors: Floats) -> Floats:
        return square_root(self.cross()) @ vectors

    def square(self, vectors: Floats, *, inner: bool = False) -> Floats:
        """Return AᵀA·V in extended precision, which keeps the digits of a nearly null vector's image."""
        power = 2.0 ** np.frexp(self.factors)[1]  # Scaling by a power of two is exact.
        rest = (self.factors / power)[:, None]
        a, v = self.matrix * power * power[:, None], vectors * rest
        a_high, v_high = _rounded(a, MATRIX_BITS), _rounded(v, VECTOR_BITS)
        image = a_high @ v_high + (a_high @ (v - v_high) + (a - a_high) @ v)
        return np.vstack([image * rest, v.T @ image]) if inner else image * rest

    def cross(self, single: bool = False) -> Floats:
        return self.matrix * self.factors * self.factors[:, None]


def _rounded(values: Floats, bits: int) -> Floats:
    return np.round(values * 2.0**bits) / 2.0**bits
