"""Why no data can have a claimed matrix, in the audit's words."""

import numpy as np

from truepca.auditing.layout.aligned import AlignedPiece
from truepca.claims import FLOAT32_EPSILON, Mark
from truepca.linalg.matrices import DefectKind, entry_slack, find_defect, has_unit_diagonal

# Another program's sums over many rows lose a few more digits than one rounding does, and that is no defect.
SUMMING_EPSILON = 1e-13
# A matrix with larger entries than this is one of covariances, however many ones are on its diagonal.
MOST_MISTYPED_CORRELATION = 1.25


def is_correlation_matrix(matrix: AlignedPiece) -> bool:
    """Return whether the diagonal is 1 for every variable that is not constant."""
    varying = matrix.values.any(axis=0)
    return has_unit_diagonal(matrix.values[np.ix_(varying, varying)])


def defect_of(matrix: AlignedPiece, *, of_correlations: bool) -> str | None:
    """Return a sentence that says why no data has this matrix, or None if it is valid or has gaps."""
    if not matrix.given.all():
        return None
    values, names = matrix.values, matrix.rows
    defect = find_defect(values, matrix.tolerance, _epsilon(matrix))
    if defect is not None and defect.kind is DefectKind.ASYMMETRIC:
        i, j = defect.variables
        sides = f"{values[i, j]:.12g} on one side and {values[j, i]:.12g} on the other"
        return f"It is not symmetric: the entry for {names[i]} and {names[j]} is {sides}."
    if of_correlations and (strays := _not_one_on_diagonal(matrix)):
        j = strays[0]
        return f"A correlation matrix has 1 all along its diagonal, but this has {values[j, j]:g} for {names[j]}."
    if defect is None:
        return None
    least = np.linalg.eigvalsh(values)[0]
    return (
        f"It has the eigenvalue {least:.3g}: a negative variance, and further below 0 than its rounding explains. "
        "Pairwise deletion of missing values can do that, and the data would show whether it did."
    )


def defect_as_source(matrix: AlignedPiece, scale: bool | None) -> str | None:
    """Return why the matrix cannot be taken as true. For correlation PCA it may be R, or S that is to be scaled."""
    mostly_ones = 2 * len(_not_one_on_diagonal(matrix)) <= len(matrix.values)
    looks_like_correlations = mostly_ones and np.abs(matrix.values).max() <= MOST_MISTYPED_CORRELATION
    return defect_of(matrix, of_correlations=bool(scale and looks_like_correlations))


def _epsilon(matrix: AlignedPiece) -> float:
    return FLOAT32_EPSILON if Mark.FLOAT32 in matrix.marks else SUMMING_EPSILON


def _not_one_on_diagonal(matrix: AlignedPiece) -> list[int]:
    """Return the variables that vary, and whose diagonal entry cannot have been rounded from 1."""
    slack = matrix.as_source.slack + entry_slack(matrix.values, epsilon=_epsilon(matrix))
    strays = (np.abs(matrix.values.diagonal() - 1) > slack.diagonal()) & matrix.values.any(axis=0)
    return [int(j) for j in np.flatnonzero(strays)]
