"""What each centered column is divided by."""

from enum import Enum

import numpy as np

from truepca.advice import option
from truepca.base import Floats, InputError


class ColumnScaling(Enum):
    """A scaling divides each column by a power of its standard deviation. Its value is that of `scale=`."""

    NONE = False, 0.0, "covariance", "in their own units"
    UNIT_VARIANCE = True, 1.0, "correlation", "scaled to unit variance"
    PARETO = "pareto", 0.5, "Pareto-scaled", "divided by the square root of their standard deviation"

    _value_: bool | str
    power: float
    analysis: str  # the word before "PCA"
    description: str  # of the variables

    def __new__(cls, argument: bool | str, power: float, analysis: str, description: str) -> "ColumnScaling":
        member = object.__new__(cls)
        member._value_, member.power, member.analysis, member.description = argument, power, analysis, description
        return member

    @classmethod
    def of(cls, scale: object) -> "ColumnScaling":
        """Return the scaling that the argument `scale` asks for."""
        if isinstance(scale, int | str | np.bool_) and scale in _BY_ARGUMENT:
            return _BY_ARGUMENT[scale]
        choices = " or ".join(f"{option('scale', member.value)} ({member.analysis} PCA)" for member in cls)
        raise InputError(f"scale is {scale!r}. Give {choices}.")

    @property
    def standardizes(self) -> bool:
        """Whether every column gets variance 1, so that the analyzed matrix is R."""
        return self is ColumnScaling.UNIT_VARIANCE

    def divisors(self, sd: Floats) -> Floats:
        """Return the divisor for each deviation. A constant column, whose deviation is 0, is divided by 1."""
        return np.where(sd > 0, sd, 1.0) ** self.power

    def factors(self, sd: Floats) -> Floats:
        """Return the reciprocals of the divisors, but 0 for a constant column, which takes no part in a PCA."""
        factors: Floats = (sd > 0) / self.divisors(sd)
        return factors


_BY_ARGUMENT: dict[object, ColumnScaling] = {member.value: member for member in ColumnScaling}
