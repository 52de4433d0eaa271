import numpy as np
import pytest
from designs import draw, factors, regression_pipeline
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import truepca
from truepca.analysis import cross_validation


@pytest.mark.parametrize("p", [4, 150])
@pytest.mark.parametrize("scale", [True, False])
def test_the_pca_is_refitted_in_each_fold(p, scale):
    rng = np.random.default_rng(1)
    x, y = factors(rng, 10, p), draw(rng, 10)  # ten rows in ten folds, so the folds are known
    theirs = [
        np.sqrt(np.mean((cross_val_predict(regression_pipeline(k, scale), x, y, cv=LeaveOneOut()) - y) ** 2))
        for k in (1, 3)
    ]
    assert_allclose(truepca.pca(x, scale=scale).regress(y).cv_rmse[[1, 3]], theirs)


def test_both_routes_agree_on_a_weighted_sparse_table(monkeypatch):
    rng = np.random.default_rng(2)
    x = sparse.random_array((200, 12), density=0.3, format="csr", random_state=rng)
    y, fit = x @ draw(rng, 12) + draw(rng, 200) / 5, truepca.pca(x, weights=rng.uniform(1, 3, 200))
    y[:9] = np.nan
    summed = fit.regress(y).cv_rmse
    monkeypatch.setattr(cross_validation, "MOST_SUMMED_VARIABLES", 0)
    assert_allclose(fit.regress(y).cv_rmse, summed)


def test_a_component_too_small_for_sums_of_products_still_predicts():
    x = draw(np.random.default_rng(4), (50, 3)) * [1e6, 1, 1e-6] + [0, 1e7, 0]
    assert_allclose(truepca.pca(x, scale=False).regress(x[:, 2] * 1e6).coefficients[2], 1e6)
