import numpy as np
import pytest
from designs import codes, draw, factors, frame, regression_pipeline
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

import truepca


@pytest.mark.parametrize("scale", [True, False])
def test_coefficients_and_predictions_are_those_of_a_scikit_learn_pipeline(scale):
    cars = frame("mtcars")
    x = cars.drop(columns="mpg")
    found = truepca.pca(cars, exclude="mpg", scale=scale).regress("mpg", 3)
    theirs = regression_pipeline(3, scale).fit(x, cars["mpg"])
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


def test_a_noise_outcome_seldom_keeps_a_component():
    rng = np.random.default_rng(0)
    fit = truepca.pca(factors(rng, 40, 8))
    assert np.mean([fit.regress(rng.standard_normal(40)).n_components > 0 for _ in range(200)]) <= 0.05
