"""These names are moving to `truepca.claims`."""

from truepca.claims.numbers.precision import FLOAT32_EPSILON, FLOAT64_EPSILON
from truepca.claims.numbers.precision import Rounding as Rounding

DOUBLE, SINGLE = FLOAT64_EPSILON, FLOAT32_EPSILON
