import numpy as np
import pytest
from designs import codes, draw, factors, frame
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import truepca
from truepca.analysis import cross_validation as validation


def pipeline(k, scale=True):
    return make_pipeline(StandardScaler(with_std=scale), PCA(k, svd_solver="full"), LinearRegression())


@pytest.mark.parametrize("scale", [True, False])
def test_coefficients_and_predictions_are_those_of_a_scikit_learn_pipeline(scale):
    cars = frame("mtcars")
    x = cars.drop(columns="mpg")
    found = truepca.pca(cars, exclude="mpg", scale=scale).regress("mpg", 3)
    theirs = pipeline(3, scale).fit(x, cars["mpg"])
    assert_allclose(found.intercept + x @ found.coefficients, theirs.predict(x))
    assert_allclose(found.predict(cars.iloc[:, ::-1]), theirs.predict(x))
    assert_allclose(found.r2, theirs.score(x, cars["mpg"]))


def test_with_every_component_it_is_weighted_least_squares_on_the_rows_with_an_outcome():
    rng = np.random.default_rng(0)
    x, y, weights = factors(rng, 60, 4) * [1, 10, 100, 1] + 50, draw(rng, 60), rng.uniform(1, 5, 60)
    x[0, 1] = y[1] = y[2] = np.nan
    found = truepca.pca(x, weights=weights).regress(y, 4)
    theirs = LinearRegression().fit(x[3:], y[3:], weights[3:])
    assert_allclose([found.intercept, *found.coefficients], [theirs.intercept_, *theirs.coef_], rtol=1e-8)
    assert (found.n_used, codes(found)[0]) == (57, "missing-outcome")


@pytest.mark.parametrize("p", [4, 150])
@pytest.mark.parametrize("scale", [True, False])
def test_the_pca_is_refitted_in_each_fold(p, scale):
    rng = np.random.default_rng(1)
    x, y = factors(rng, 10, p), draw(rng, 10)  # ten rows in ten folds, so the folds are known
    theirs = [
        np.sqrt(np.mean((cross_val_predict(pipeline(k, scale), x, y, cv=LeaveOneOut()) - y) ** 2)) for k in (1, 3)
    ]
    assert_allclose(truepca.pca(x, scale=scale).regress(y).cv_rmse[[1, 3]], theirs)


def test_both_routes_agree_on_a_weighted_sparse_table(monkeypatch):
    rng = np.random.default_rng(2)
    x = sparse.random_array((200, 12), density=0.3, format="csr", random_state=rng)
    y, fit = x @ draw(rng, 12) + draw(rng, 200) / 5, truepca.pca(x, weights=rng.uniform(1, 3, 200))
    y[:9] = np.nan
    summed = fit.regress(y).cv_rmse
    monkeypatch.setattr(validation, "MOST_SUMMED_VARIABLES", 0)
    assert_allclose(fit.regress(y).cv_rmse, summed)


def test_a_small_component_that_matters_is_kept_or_pointed_out():
    rng = np.random.default_rng(3)
    x = draw(rng, (300, 5)) * [10, 5, 2, 0.3, 0.1]
    y = x[:, 3] / 0.3 + draw(rng, 300) / 3
    found = truepca.pca(x, scale=False).regress(y)
    assert (found.n_components, found.outcome_share.argmax(), codes(found)) == (4, 3, ["small-component-matters"])
    truncated = truepca.pca(x, scale=False, n_components=2).regress(y, 2)
    assert "PC4" in truncated.notices[0].message
    assert "leaves it out" in truncated.notices[0].message
    assert codes(truepca.pca(x, scale=False).regress(x[:, 0] + draw(rng, 300))) == []


def test_a_component_too_small_for_sums_of_products_still_predicts():
    x = draw(np.random.default_rng(4), (50, 3)) * [1e6, 1, 1e-6] + [0, 1e7, 0]
    assert_allclose(truepca.pca(x, scale=False).regress(x[:, 2] * 1e6).coefficients[2], 1e6)


def test_an_unrelated_outcome_gets_no_components():
    rng = np.random.default_rng(5)
    found = truepca.pca(factors(rng, 200, 5)).regress(draw(rng, 200))
    assert (found.n_components, codes(found)) == (0, ["no-prediction"])


@pytest.mark.parametrize(
    ("y", "reason"),
    [
        ("Sepal.Width", "would predict itself"),
        ("Species", "must be numbers"),
        ("Specis", "Species"),
        (np.ones(150), "nothing to predict"),
        (np.arange(149), "each of 150 rows"),
        (np.append(np.arange(149), np.inf), "infinite in row 150"),
    ],
)
def test_refusals(y, reason):
    with pytest.raises(truepca.InputError, match=reason):
        truepca.pca(frame("iris")).regress(y)
