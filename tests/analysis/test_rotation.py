import numpy as np
import pytest
from designs import reference_fit
from numpy.testing import assert_allclose
from references import TABLES, expected

import truepca


def assert_same_columns(ours, theirs, atol):
    """Up to order and sign."""
    theirs = np.array(theirs)
    overlap = (ours / np.linalg.norm(ours, axis=0)).T @ theirs
    nearest = np.abs(overlap).argmax(axis=0)
    assert_allclose(ours[:, nearest] * np.sign(overlap[nearest, range(len(nearest))]), theirs, atol=atol, rtol=0)


@pytest.mark.parametrize("name", [*TABLES, "harman74"])
@pytest.mark.parametrize(("method", "key"), [("varimax", "varimax3"), ("promax", "promax3_converged")])
def test_rotations_are_those_of_r(name, method, key):
    found = reference_fit(name).rotate(method, n_components=3)
    assert_same_columns(found.scaled_loadings, expected(name)["correlation"][key], atol=1e-5)


@pytest.mark.parametrize("name", ["usarrests", "decathlon", "wine", "harman74"])
def test_oblimin_is_that_of_statsmodels(name):
    from statsmodels.multivariate.factor_rotation import rotate_factors

    fit = reference_fit(name)
    theirs, _ = rotate_factors(fit.scaled_loadings[:, :3], "quartimin")
    assert_same_columns(fit.rotate("oblimin", 3).scaled_loadings, theirs, atol=1e-4)


@pytest.mark.parametrize("method", ["varimax", "promax", "oblimin"])
@pytest.mark.parametrize("scale", [True, False])
def test_rotated_scores_and_loadings_rebuild_the_same_table(method, scale):
    fit = reference_fit("decathlon", scale=scale, n_components=3)
    found = fit.rotate(method)
    assert found.components == ("RC1", "RC2", "RC3")
    assert_allclose(found.scores @ found.scaled_loadings.T, fit.scores @ fit.loadings.T, atol=1e-9)
    assert_allclose(np.cov(found.scores.T), found.correlations, atol=1e-9)
    assert_allclose(found.variance.sum(), fit.eigenvalues.sum())


def test_varimax_leaves_the_symmetric_start_of_two_variables():
    found = truepca.from_matrix([[1, 0.6], [0.6, 1]]).rotate("varimax", 2)
    assert_allclose(np.sort(found.scaled_loadings), np.sqrt([[0.1, 0.9], [0.1, 0.9]]))
