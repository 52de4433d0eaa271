"""The steps that a worked solution may have. The audit uses them to say where an analysis first went wrong."""

from enum import StrEnum


class StepKey(StrEnum):
    """A key names a step. The keys are listed in the order in which the steps are done."""

    GIVEN = "given"
    MEANS = "means"
    CENTERED = "centered"
    SD = "sd"
    STANDARDIZED = "standardized"
    MATRIX = "matrix"
    POLYNOMIAL = "polynomial"
    EIGENVALUES = "eigenvalues"
    LOADINGS = "loadings"
    NEW_ROWS = "new_rows"
    SCORES = "scores"
    NEW_SCORES = "new_scores"
    RECONSTRUCTION = "reconstruction"
    PROPORTIONS = "proportions"
    CHECKS = "checks"

    @property
    def position(self) -> int:
        return list(StepKey).index(self)
