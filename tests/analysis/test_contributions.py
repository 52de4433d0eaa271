import pytest
from designs import reference_fit
from numpy.testing import assert_allclose
from references import TABLES, expected


def assert_tables(fit, theirs):
    k = len(theirs["var_cor"][0])
    assert_allclose(fit.correlations[:, :k], theirs["var_cor"], atol=1e-9)
    assert_allclose(fit.cos2[:, :k], theirs["var_cos2"], atol=1e-9)
    assert_allclose(100 * fit.contributions[:, :k], theirs["var_contrib"], atol=1e-9)
    assert_allclose(fit.row_cos2[:10, :k], theirs["ind_cos2"], atol=1e-9)
    assert_allclose(100 * fit.row_contributions[:10, :k], theirs["ind_contrib"], atol=1e-9)


@pytest.mark.parametrize("name", TABLES)
def test_tables_are_those_of_factominer_even_when_truncated(name):
    theirs = expected(name)["correlation"]
    assert_tables(reference_fit(name, n_components=len(theirs["var_cor"][0])), theirs)


def test_weighted_tables():
    theirs = expected("usarrests")["correlation"]["weighted"]
    assert_tables(reference_fit("usarrests", weights=theirs["weights"]), theirs)
