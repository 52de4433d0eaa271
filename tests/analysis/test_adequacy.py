import numpy as np
import pytest
from designs import codes, factors, reference_fit
from numpy.testing import assert_allclose
from references import TABLES, expected

import truepca
from truepca.base import UnavailableError

X = factors(np.random.default_rng(0), 30, 5)


@pytest.mark.parametrize("name", [*TABLES, "harman74"])
@pytest.mark.parametrize("options", [{}, {"n_components": 1}, {"scale": False}])
def test_adequacy_is_that_of_psych_whatever_was_fitted(name, options):
    found, theirs = reference_fit(name, **options).adequacy(), expected(name)["correlation"]
    assert_allclose([found.kmo, *found.kmo_per_variable], [theirs["kmo"], *theirs["kmo_per_variable"]], rtol=1e-9)
    bartlett = [theirs["bartlett"][key] for key in ("chisq", "df", "p")]
    assert_allclose([found.bartlett_chi2, found.bartlett_df, found.bartlett_p], bartlett, rtol=1e-7)


def test_adequacy_says_what_is_undefined():
    with pytest.raises(UnavailableError, match="singular: one of x1, x2 and x6 follows"):
        truepca.pca(np.column_stack([X, X[:, 0] + X[:, 1]])).adequacy()
    without_n = truepca.from_matrix(np.cov(X.T), n_components=2).adequacy()
    assert (without_n.bartlett_p, codes(without_n)) == (None, ["no-n"])
    assert_allclose(
        [without_n.kmo, truepca.pca(np.column_stack([np.full(30, 0.1), X])).adequacy().kmo],
        truepca.pca(X).adequacy().kmo,
    )
    assert truepca.pca([[1, 1], [1, -1], [-1, 1], [-1, -1]] * 8).adequacy().kmo is None
