"""PCA from sums agrees with the eigenvalues of the matrices that the sums describe."""

import numpy as np
from numpy.testing import assert_allclose

from truepca.linalg.constancy import variances_from_sums
from truepca.linalg.sums import pca_from_sums

TABLES = np.random.default_rng(0).standard_normal((3, 30, 5)) * [1, 2, 3, 4, 5]
COVARIANCES = np.array([np.cov(table.T) for table in TABLES])
VARIANCES = np.einsum("bii->bi", COVARIANCES)


def test_a_stack_of_tables_with_and_without_a_basis():
    expected = np.array([np.linalg.eigvalsh(np.corrcoef(table.T))[::-1] for table in TABLES])
    basis = np.random.default_rng(1).standard_normal((5, 5))
    whole = pca_from_sums(VARIANCES, COVARIANCES, VARIANCES**-0.5)
    within = pca_from_sums(VARIANCES, COVARIANCES @ basis, VARIANCES**-0.5, basis)
    for solutions in (whole, within):
        assert_allclose(solutions.eigenvalues, expected)
        assert_allclose(solutions.total, 5)
    assert_allclose(np.abs(within.loadings(np.eye(5))), np.abs(whole.loadings(np.eye(5))), atol=1e-9)


def test_a_constant_column_has_no_variance_left_from_rounding():
    columns = np.column_stack([np.full(7, 0.1), np.arange(7.0)])
    assert variances_from_sums(columns.mean(axis=0), (columns**2).mean(axis=0)).tolist() == [0, 4]
