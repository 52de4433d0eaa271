"""What makes a matrix one of covariances or correlations, for every part of the program that is given one."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from truepca.base import Floats
from truepca.linalg.moments import EPSILON

# In units of correlation, this is the rounding of two decimals. Someone who types 0.5 beside 0.51 means 0.50.
TWO_DECIMALS = 0.005
# A matrix of correlations this small was set by hand as an exercise, so its 0.8 is 0.80 too.
MOST_HAND_SET_VARIABLES = 3
# Nobody rounds a covariance to one or two digits, so whole numbers below this are an exercise's exact values.
WHOLE_NUMBER_TOLERANCE, SMALL_WHOLE_NUMBERS = 0.5, 100
# Two roundings of one number cannot be a whole last digit apart, so this share of the finer one's slack is withheld.
SHORT_OF_LAST_DIGIT = 0.02
ARITHMETIC_ULPS = 16  # by which sound arithmetic may leave the two triangles apart
UNIT_DIAGONAL = 1e-6  # correlations that were computed in float32 are this close to 1


class DefectKind(Enum):
    """These are the reasons why no data can have a given matrix."""

    NOT_FINITE = auto()
    NEGATIVE_VARIANCE = auto()
    ASYMMETRIC = auto()
    INDEFINITE = auto()


@dataclass(frozen=True)
class MatrixDefect:
    """A defect gives the reason why a matrix is not valid, and where to look."""

    kind: DefectKind
    variables: tuple[int, ...]  # an entry's row and column, or those that load on the negative eigenvalue
    value: float  # that entry, or that eigenvalue of the standardized matrix


def deviations_of(covariances: Floats) -> Floats:
    """Return the square roots of the diagonal, with 1 for a constant variable so that they can be divided by."""
    variances = covariances.diagonal()
    return np.sqrt(np.where(variances > 0, variances, 1.0))


def correlations_of(covariances: Floats) -> Floats:
    """Return R from S. A constant variable keeps its row and column of zeros."""
    sd = deviations_of(covariances)
    correlations: Floats = covariances / sd / sd[:, None]
    np.fill_diagonal(correlations, covariances.diagonal() > 0)
    return correlations


def has_unit_diagonal(matrix: Floats) -> bool:
    """Return whether the matrix is to be read as correlations."""
    return bool(np.all(np.abs(matrix.diagonal() - 1) <= UNIT_DIAGONAL))


def entry_slack(matrix: Floats, tolerance: Floats | float = 0.0, epsilon: float = EPSILON) -> Floats:
    """Return how far each entry may be from its true value.

    `tolerance` is half a unit of each entry's last digit, and `epsilon` the spacing of the type it was computed in.
    """
    size = _entry_sizes(matrix)
    exact = np.equal(tolerance, WHOLE_NUMBER_TOLERANCE) & (size < SMALL_WHOLE_NUMBERS)
    rounding = np.where(exact, 0.0, tolerance)
    if len(matrix) <= MOST_HAND_SET_VARIABLES and has_unit_diagonal(matrix):
        rounding = np.minimum(rounding, TWO_DECIMALS)
    return rounding + ARITHMETIC_ULPS * max(epsilon, EPSILON) * size


def find_defect(matrix: Floats, tolerance: Floats | float = 0.0, epsilon: float = EPSILON) -> MatrixDefect | None:
    """Return why no data has this square matrix, even allowing for its rounding, or None if it is valid."""
    if not np.isfinite(matrix).all():
        return _at_largest(DefectKind.NOT_FINITE, matrix, 1.0 * ~np.isfinite(matrix))
    if (matrix.diagonal() < 0).any():
        return _at_largest(DefectKind.NEGATIVE_VARIANCE, matrix, np.diag(-matrix.diagonal()))
    slack = entry_slack(matrix, tolerance, epsilon)
    fine_slack = np.minimum(slack, TWO_DECIMALS * _entry_sizes(matrix))
    allowed = fine_slack + fine_slack.T - SHORT_OF_LAST_DIGIT * np.minimum(fine_slack, fine_slack.T)
    excess = np.abs(matrix - matrix.T) - allowed
    if excess.max() > 0:
        return _at_largest(DefectKind.ASYMMETRIC, matrix, excess)
    return _negative_eigenvalue((matrix + matrix.T) / 2, np.maximum(slack, slack.T))


def _entry_sizes(matrix: Floats) -> Floats:
    """Return the largest that each entry could be, which is the product of its two variables' deviations."""
    sd = np.sqrt(np.abs(matrix.diagonal()))
    return np.outer(sd, sd)


def _at_largest(kind: DefectKind, matrix: Floats, badness: Floats) -> MatrixDefect:
    row, column = np.unravel_index(badness.argmax(), matrix.shape)
    return MatrixDefect(kind, (int(row), int(column)), float(matrix[row, column]))


def _negative_eigenvalue(matrix: Floats, slack: Floats) -> MatrixDefect | None:
    """Find an eigenvector v with vᵀMv < 0 for every matrix M within the slack, which shows that none is valid."""
    sd = deviations_of(matrix)
    values, vectors = np.linalg.eigh(correlations_of(matrix))
    arithmetic = len(values) * EPSILON * values[-1]
    slack = slack / sd / sd[:, None]
    for value, sizes in zip(values[values < -arithmetic], np.abs(vectors.T), strict=False):
        if value < -sizes @ slack @ sizes - arithmetic:
            involved = np.flatnonzero(sizes > sizes.max() / 2)
            return MatrixDefect(DefectKind.INDEFINITE, tuple(involved.tolist()), float(value))
    return None
