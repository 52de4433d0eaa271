import numpy as np
import pytest
from designs import factors
from numpy.testing import assert_allclose
from scipy import stats

import truepca
from truepca.analysis.t2_q_limits import normal_limits_for_fitted_rows, normal_limits_for_new_rows, t2_and_q
from truepca.linalg.routes import Route
from truepca.model.recipe import Recipe
from truepca.model.table_fit import fit_table
from truepca.tables import open_table


@pytest.mark.parametrize(("n", "k"), [(10, 1), (25, 3), (5_000, 2)])
def test_t2_limits_are_the_beta_and_f_quantiles(n, k):
    model, chance = truepca.pca(factors(np.random.default_rng(0), n, 5)).model, 0.025 / n
    beta, f = stats.beta.isf(chance, k / 2, (n - k - 1) / 2), stats.f.isf(chance, k, n - k)
    assert_allclose(normal_limits_for_fitted_rows(model, k).t2, (n - 1) ** 2 / n * beta, rtol=0.01)
    assert_allclose(normal_limits_for_new_rows(model, k, chance).t2, k * (n**2 - 1) / (n * (n - k)) * f, rtol=0.03)


@pytest.mark.parametrize(("n", "p"), [(15, 5), (800, 8), (25, 200)])
def test_most_clean_tables_flag_nothing_and_neither_do_new_rows(n, p):
    rng, own, new = np.random.default_rng(n), 0, 0
    for _ in range(60):
        x = factors(rng, 2 * n, p)
        fit = truepca.pca(x[:n])
        own += fit.outliers(2).flagged.size > 0
        bounds, (t2, q) = (
            normal_limits_for_new_rows(fit.model, 2, 0.025 / n),
            t2_and_q(fit.model, fit.model.preparation.standardize(x[n:]), 2),
        )
        new += t2.max() > bounds.t2 or q.max() > bounds.q
    assert max(own, new) <= 7


def test_the_q_limit_without_the_whole_spectrum(monkeypatch):
    x = factors(np.random.default_rng(3), 900, 500)
    exact = truepca.pca(x).outliers(2).q_limit
    monkeypatch.setattr(truepca.analysis.full_spectrum, "MOST_EIGENVALUES", 100)
    assert_allclose(
        normal_limits_for_fitted_rows(fit_table(open_table(x), Recipe(n_components=2), route=Route.LANCZOS), 2).q,
        exact,
        rtol=0.03,
    )


def test_unit_length_embeddings_flag_only_the_planted_row():
    x = np.random.default_rng(0).normal(size=(4_000, 200)) / np.sqrt(np.arange(1, 201))
    x[17, 40:] *= 10
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    found = truepca.pca(x, scale=False, n_components=30).outliers()
    assert found.unusual[0].position == 17 and len(found.flagged) <= 2


def test_a_tenth_of_the_rows_do_not_hide_themselves_by_widening_the_limits():
    x = factors(np.random.default_rng(0), 2_000, 12, (3, 2))
    x[:200] += 5 * np.random.default_rng(1).normal(size=(200, 12))
    assert np.isin(np.arange(200), truepca.pca(x).outliers(2).flagged).mean() > 0.5


@pytest.mark.parametrize("n_components", [None, 2])
def test_a_model_is_saved_with_its_limits_after_its_data_has_changed(n_components, tmp_path):
    x = factors(np.random.default_rng(0), 200, 6, (3, 2))
    expected = normal_limits_for_new_rows(truepca.pca(x).model, 2, 1 - 0.9973)
    fit = truepca.pca(x, n_components=n_components)
    x[:] = 0
    assert truepca.load(fit.save(tmp_path / "model.json")).model.limits == expected
