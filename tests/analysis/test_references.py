"""Adequacy, tables, supplementary elements and rotations against R's psych, FactoMineR and stats."""

import numpy as np
import pytest
from designs import frame, reference_fit
from numpy.testing import assert_allclose
from references import TABLES, expected

import truepca


def assert_same_columns(ours, theirs, atol):
    """Up to order and sign."""
    theirs = np.array(theirs)
    overlap = (ours / np.linalg.norm(ours, axis=0)).T @ theirs
    nearest = np.abs(overlap).argmax(axis=0)
    assert_allclose(ours[:, nearest] * np.sign(overlap[nearest, range(len(nearest))]), theirs, atol=atol, rtol=0)


def assert_tables(fit, theirs):
    k = len(theirs["var_cor"][0])
    assert_allclose(fit.correlations[:, :k], theirs["var_cor"], atol=1e-9)
    assert_allclose(fit.cos2[:, :k], theirs["var_cos2"], atol=1e-9)
    assert_allclose(100 * fit.contributions[:, :k], theirs["var_contrib"], atol=1e-9)
    assert_allclose(fit.row_cos2[:10, :k], theirs["ind_cos2"], atol=1e-9)
    assert_allclose(100 * fit.row_contributions[:10, :k], theirs["ind_contrib"], atol=1e-9)


@pytest.mark.parametrize("name", [*TABLES, "harman74"])
@pytest.mark.parametrize("options", [{}, {"n_components": 1}, {"scale": False}])
def test_adequacy_is_that_of_psych_whatever_was_fitted(name, options):
    found, theirs = reference_fit(name, **options).adequacy(), expected(name)["correlation"]
    assert_allclose([found.kmo, *found.kmo_per_variable], [theirs["kmo"], *theirs["kmo_per_variable"]], rtol=1e-9)
    bartlett = [theirs["bartlett"][key] for key in ("chisq", "df", "p")]
    assert_allclose([found.bartlett_chi2, found.bartlett_df, found.bartlett_p], bartlett, rtol=1e-7)


@pytest.mark.parametrize("name", TABLES)
def test_tables_are_those_of_factominer_even_when_truncated(name):
    theirs = expected(name)["correlation"]
    assert_tables(reference_fit(name, n_components=len(theirs["var_cor"][0])), theirs)


def test_weighted_tables():
    theirs = expected("usarrests")["correlation"]["weighted"]
    assert_tables(reference_fit("usarrests", weights=theirs["weights"]), theirs)


def test_supplementary_elements():
    theirs, data = expected("decathlon")["correlation"]["supplementary"], frame("decathlon")
    aside = data.iloc[np.array(theirs["ind_sup_rows"]) - 1]
    fit = truepca.pca(data.drop(aside.index), columns=expected("decathlon")["columns"], n_components=5)
    found = fit.supplementary([*theirs["quanti_sup_columns"], *theirs["quali_sup_columns"]], rows=aside)
    to_divisor_n = np.sqrt(fit.n_used / (fit.n_used - 1))
    assert list(found.row_labels) == theirs["ind_sup_labels"]
    assert [level for _, level in found.categories] == theirs["quali_sup_categories"]
    assert_allclose(found.row_scores * to_divisor_n, theirs["ind_sup_coord"], atol=1e-9)
    assert_allclose(found.row_cos2, theirs["ind_sup_cos2"], atol=1e-9)
    assert_allclose(found.correlations, theirs["quanti_sup_coord"], atol=1e-9)
    assert_allclose(found.category_scores * to_divisor_n, theirs["quali_sup_coord"], atol=1e-9)
    assert_allclose(found.v_tests, theirs["quali_sup_vtest"], atol=1e-9)
    assert_allclose(found.eta2, theirs["quali_sup_eta2"], atol=1e-9)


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
