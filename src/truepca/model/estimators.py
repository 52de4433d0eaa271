"""The ways to estimate the analyzed matrix from the rows. To add one, write its function and list it here."""

from collections.abc import Callable
from dataclasses import dataclass

from truepca.base import Floats
from truepca.model.fitted_rows import FittedRows


@dataclass(frozen=True)
class Estimator:
    """An estimator says how the correlations of the variables follow from the prepared rows."""

    name: str  # as it is saved
    # None stands for Pearson's, which the solvers take from the rows themselves, and often never form.
    correlations: Callable[[FittedRows], Floats] | None = None

    @property
    def classical(self) -> bool:
        """Whether the matrix is ZᵀZ / (n − 1), as resampling by sums and the limits of T² and Q assume."""
        return self.correlations is None


CLASSICAL = Estimator("classical")
ESTIMATORS = {estimator.name: estimator for estimator in (CLASSICAL,)}
