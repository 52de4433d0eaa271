"""Steps that learn are fitted again in each resample and fold."""

import numpy as np
from numpy.testing import assert_allclose

import truepca
from truepca.analysis.refitting import can_refit, refitting_solver

RNG = np.random.default_rng(0)
X = np.exp(RNG.standard_normal((30, 1)) + RNG.standard_normal((30, 20)))


def test_a_resample_chooses_its_own_columns():
    model = truepca.pca(X, prepare=["log", "top:6"], scale=False).model
    copies = RNG.multinomial(30, np.full(30, 1 / 30))
    found = refitting_solver(model, 3, np.arange(30))(copies[None].astype(float))

    resample = np.log(X).repeat(copies, axis=0)
    kept = np.argsort(-resample.var(axis=0))[:6]
    values, vectors = np.linalg.eigh(np.cov(resample[:, kept].T, ddof=0))
    first = np.zeros(20)
    first[kept] = vectors[:, -1]
    own = [int(name[1:]) - 1 for name in model.variables]
    assert can_refit(model) and set(own) != set(kept)
    assert_allclose(found.eigenvalues[0], values[::-1][:3])
    assert_allclose(np.abs(found.frame[0, :, 0]), np.abs(first[own]), atol=1e-12)


def test_cross_validation_with_top_finds_the_outcome():
    y = np.log(X).mean(axis=1)
    regression = truepca.pca(X, prepare=["log", "top:6"]).regress(y)
    fixed = truepca.pca(np.log(X), columns=regression.variables).regress(y)
    assert regression.n_components >= 1 and not np.allclose(regression.cv_rmse[1:], fixed.cv_rmse[1:])


def test_intervals_take_in_the_choice_of_columns():
    fit = truepca.pca(X, prepare=["log", "top:6"], scale=False)
    refitted = fit.stability(1, resamples=40)
    given = truepca.pca(np.log(X), columns=fit.variables, scale=False).stability(1, resamples=40)
    assert (refitted.refitted, given.refitted) == (True, None)
    assert (refitted.upper - refitted.lower).mean() > 1.5 * (given.upper - given.lower).mean()
    assert refitted.eigenvalue_lower < fit.eigenvalues[0] < refitted.eigenvalue_upper
