"""How an analyst's raw rows became Z, with bounds on the numbers that they used."""

from collections.abc import Callable
from dataclasses import dataclass

from truepca.auditing.bounded import Bounded
from truepca.base import Floats, Ints

RowFunction = Callable[[Floats, Ints], Floats]  # from raw rows and their ordinals to the prepared rows


@dataclass(frozen=True, eq=False)
class BoundedPreparation:
    """A bounded preparation makes Z = (X − center)/divisors. Either is None where the source does not give it.

    It is the audit's view of a `Preparation`. Its numbers carry their rounding, and a mistake may replace them.
    """

    center: Bounded | None
    divisors: Bounded | None
    power: float  # of the standard deviation in `divisors`: 0 for covariance PCA, and 1 for correlation PCA
    by_row: RowFunction | None = None  # takes the formula's place where the rows were not all treated alike

    def apply(self, raw: Bounded, ordinals: Ints) -> Bounded:
        """Return the prepared rows."""
        if self.by_row is not None:
            return Bounded.of(self.by_row(raw.value, ordinals))
        assert self.center is not None and self.divisors is not None
        return (raw - self.center) / self.divisors
