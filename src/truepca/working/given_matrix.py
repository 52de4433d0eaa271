"""A given matrix must pass the same test of validity as in `from_matrix` and the audit."""

from collections.abc import Sequence

import numpy as np

from truepca.base import UnavailableError
from truepca.claims import FLOAT32_EPSILON, FLOAT64_EPSILON, Mark
from truepca.linalg.matrices import DefectKind, find_defect, has_unit_diagonal
from truepca.working.exercise import Given
from truepca.working.real import FLOAT_NOISE, Matrix, as_floats


def valid_matrix(given: Given, names: Sequence[str]) -> Matrix:
    """Return the upper triangle mirrored, exactly as it was given, unless no data could have this matrix."""
    floats = as_floats(given.values)
    defect = find_defect(floats, given.tolerance, FLOAT32_EPSILON if Mark.FLOAT32 in given.marks else FLOAT64_EPSILON)
    if defect is None:
        positions = range(len(names))
        return [[given.values[min(j, k)][max(j, k)] for k in positions] for j in positions]
    if defect.kind is DefectKind.ASYMMETRIC:
        j, k = sorted(defect.variables)
        raise UnavailableError(
            f"The matrix is not symmetric: for {names[j]} and {names[k]} it has {floats[j, k]:g} and {floats[k, j]:g}."
        )
    if defect.kind is DefectKind.INDEFINITE:
        subject = "The matrix" if has_unit_diagonal(floats) else "Standardized, the matrix"
        problem = f"{subject} has the negative eigenvalue {defect.value:.4g}"
    else:  # exact numbers are finite, so this is the only other defect
        problem = f"The matrix gives {names[defect.variables[0]]} the negative variance {defect.value:g}"
    raise UnavailableError(f"{problem}, so no data has it as its covariances or correlations. Check its entries.")


def triangles_differ(given: Given) -> bool:
    """Return whether the two triangles were written differently, beyond what floating point explains."""
    floats = as_floats(given.values)
    return not np.allclose(floats, floats.T, rtol=FLOAT_NOISE, atol=0)
