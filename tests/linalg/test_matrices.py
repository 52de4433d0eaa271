"""One test of validity serves from_matrix, the audit and the worked steps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from truepca.linalg.matrices import DefectKind, find_defect


@pytest.mark.parametrize(
    ("matrix", "tolerance", "kind"),
    [
        ([[1, 0.5], [0.51, 1]], [[0.5, 0.05], [0.005, 0.5]], DefectKind.ASYMMETRIC),
        ([[1, 0.8, 0.2], [0.8, 1, 0.8], [0.2, 0.8, 1]], 0.05, DefectKind.INDEFINITE),
        ([[4, 5], [5, 4]], 0.5, DefectKind.INDEFINITE),
        ([[10, 11], [11, 12]], 0.5, DefectKind.INDEFINITE),
        ([[-1, 0], [0, 1]], 0, DefectKind.NEGATIVE_VARIANCE),
        ([[1, np.inf], [np.inf, 1]], 0, DefectKind.NOT_FINITE),
        ([[0, 1], [1, 2]], 0, DefectKind.INDEFINITE),
    ],
)
def test_a_matrix_that_no_data_has(matrix, tolerance, kind):
    assert find_defect(np.array(matrix, float), np.array(tolerance)).kind is kind


@given(st.integers(0, 10**6), st.integers(2, 12), st.integers(2, 6))
def test_the_rounded_correlations_of_any_table_are_valid(seed, p, decimals):
    rng = np.random.default_rng(seed)
    table = rng.standard_normal((rng.integers(3, 20), p))
    assert find_defect(np.corrcoef(table.T).round(decimals), 0.5 * 10.0**-decimals) is None


def test_triangles_that_were_printed_to_different_digits_agree():
    assert find_defect(np.array([[1, 0.503], [0.5026, 1]]), np.array([[0, 5e-4], [5e-5, 0]])) is None
