"""Another estimator of the matrix needs only a function and a registration."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import spearmanr

import truepca
from truepca.model import estimators
from truepca.model.recipe import Recipe
from truepca.model.table_fit import fit_table, refit
from truepca.tables import open_table

X = np.exp(np.random.default_rng(0).standard_normal((60, 4)) @ np.triu(np.ones((4, 4))))
SPEARMAN = estimators.Estimator("spearman", lambda rows: spearmanr(rows.sample().z).statistic)


def test_it_fits_refits_scores_and_saves(tmp_path, monkeypatch):
    monkeypatch.setitem(estimators.ESTIMATORS, SPEARMAN.name, SPEARMAN)
    values = np.linalg.eigvalsh(spearmanr(X).statistic)[::-1]
    fit = truepca.Fit(fit_table(open_table(X), Recipe(n_components=2, estimator=SPEARMAN)))
    assert_allclose(fit.eigenvalues, values[:2])
    assert_allclose(refit(fit.model, n_components=4).eigenvalues, values)
    assert_allclose(fit.scores, (X - X.mean(axis=0)) / X.std(axis=0, ddof=1) @ fit.loadings)
    loaded = truepca.load(fit.save(tmp_path / "model.json"))
    assert loaded.model.recipe.estimator is SPEARMAN

    monkeypatch.delitem(estimators.ESTIMATORS, SPEARMAN.name)
    with pytest.raises(truepca.InputError, match="newer truepca: it uses the estimator 'spearman'"):
        truepca.load(tmp_path / "model.json")
