"""R's results and the worked examples."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from references import REFERENCE, TABLES, data_path, expected

import truepca


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("kind", ["correlation", "covariance"])
def test_matches_prcomp(name, kind):
    reference = expected(name)
    fit = truepca.pca(data_path(name), columns=reference["columns"], scale=kind == "correlation")
    assert (fit.n_used, fit.n_dropped) == (reference["n_used"], reference["n_dropped"])
    for key in ("mean", "sd", "eigenvalues", "proportion"):
        assert_allclose(getattr(fit, key), reference[kind][key], rtol=1e-9)
    assert_allclose(fit.loadings, reference[kind]["loadings"], atol=1e-9)
    assert_allclose(fit.scores[:10], reference[kind]["scores"], atol=1e-8)


def test_matches_princomp_on_a_published_matrix():
    fit = truepca.from_matrix(REFERENCE / "harman74" / "matrix.csv", n=145)
    reference = expected("harman74")["correlation"]
    assert fit.scale
    assert_allclose(fit.eigenvalues, reference["eigenvalues"], rtol=1e-10)
    assert_allclose(fit.loadings, reference["loadings"], atol=1e-9)


def test_size_axis_example():
    fit = truepca.pca({"a": [2, 3, 4, 5, 6, 7], "b": [4, 5, 7, 8, 11, 12], "c": [1, 2, 2, 4, 3, 5]})
    assert_allclose(fit.eigenvalues, [2.829, 0.168, 0.002], atol=5e-4)
    assert_allclose(fit.cumulative[:2], [0.943, 0.999], atol=5e-4)
    assert_allclose(fit.loadings[:, 0], [0.59, 0.58, 0.56], atol=5e-3)


def test_collinear_example():
    fit = truepca.pca([[11, 1], [12, 3], [13, 5]], scale=False)
    assert_allclose(fit.mean, [12, 3])
    assert_allclose(fit.eigenvalues, [5, 0], rtol=1e-14)
    assert fit.rank == 1
    assert_allclose(fit.loadings, np.array([[1, 2], [2, -1]]) / 5**0.5)
    assert_allclose(fit.scores[:, 0], [-(5**0.5), 0, 5**0.5], atol=1e-14)


def test_matrix_examples():
    s = [[9, 3], [3, 4]]
    assert_allclose(truepca.from_matrix(s).eigenvalues[0], (13 + 61**0.5) / 2)
    assert_allclose(truepca.from_matrix(s).loadings[:, 0], [0.906, 0.424], atol=5e-4)
    assert_allclose(truepca.from_matrix(s, scale=True).eigenvalues, [1.5, 0.5])
    assert_allclose(truepca.from_matrix(s, scale=True).loadings, np.array([[1, 1], [1, -1]]) / 2**0.5)
    assert_allclose(truepca.from_matrix([[4, 0], [0, 1]]).proportion, [0.8, 0.2])
    assert_allclose(truepca.from_matrix([[16, 4], [4, 1]], scale=True).eigenvalues, [2, 0])
    assert_allclose(truepca.from_matrix(np.diag([5, 3, 2]), n_components=1).proportion, [0.5])


def test_scores_example():
    p = np.array([[2, -2, 1], [2, 1, -2], [1, 2, 2]]) / 3
    fit = truepca.from_matrix(p @ np.diag([6, 2, 1]) @ p.T, mean=[0, 0, 0])
    assert_allclose(fit.proportion, [2 / 3, 2 / 9, 1 / 9])
    # The sign rule turns the second and third columns of P over.
    assert_allclose(fit.transform([3, 0, 0]), [[2, 2, -1]])
    assert_allclose(fit.inverse_transform([2, 2, -1]), [[3, 0, 0]], atol=1e-14)
