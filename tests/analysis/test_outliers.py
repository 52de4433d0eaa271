import numpy as np
import pytest
from designs import codes, draw, factors, frame, reference_fit
from numpy.testing import assert_allclose
from scipy import stats

import truepca
from truepca.analysis.t2_q_limits import limits_for_fitted_rows, limits_for_new_rows, t2_and_q
from truepca.model.scoring import prepare
from truepca.model.table_fit import fit_table
from truepca.tables import open_table


@pytest.mark.parametrize("kept", [2, None])
def test_t2_and_q_are_their_definitions(kept):
    z = stats.zscore(frame("mtcars").to_numpy(), ddof=1)
    u, s, _ = np.linalg.svd(z, full_matrices=False)
    found = reference_fit("mtcars", n_components=kept).outliers(2)
    assert_allclose(found.t2, 31 * (u[:, :2] ** 2).sum(axis=1))
    assert_allclose(found.q, u[:, 2:] ** 2 @ s[2:] ** 2)
    assert_allclose(found.q_limit, reference_fit("mtcars").outliers().q_limit)


@pytest.mark.parametrize(("n", "k"), [(10, 1), (25, 3), (5_000, 2)])
def test_t2_limits_are_the_beta_and_f_quantiles(n, k):
    model, chance = truepca.pca(factors(np.random.default_rng(0), n, 5)).model, 0.025 / n
    beta, f = stats.beta.isf(chance, k / 2, (n - k - 1) / 2), stats.f.isf(chance, k, n - k)
    assert_allclose(limits_for_fitted_rows(model, k).t2, (n - 1) ** 2 / n * beta, rtol=0.01)
    assert_allclose(limits_for_new_rows(model, k).t2, k * (n**2 - 1) / (n * (n - k)) * f, rtol=0.03)


@pytest.mark.parametrize(("n", "p"), [(15, 5), (800, 8), (25, 200)])
def test_most_clean_tables_flag_nothing_and_neither_do_new_rows(n, p):
    rng, own, new = np.random.default_rng(n), 0, 0
    for _ in range(60):
        x = factors(rng, 2 * n, p)
        fit = truepca.pca(x[:n])
        own += fit.outliers(2).flagged.size > 0
        bounds, (t2, q) = limits_for_new_rows(fit.model, 2), t2_and_q(fit.model, prepare(fit.model, x[n:]), 2)
        new += t2.max() > bounds.t2 or q.max() > bounds.q
    assert max(own, new) <= 7


def test_an_outlier_is_placed_in_the_input_and_its_variable_named():
    x = factors(np.random.default_rng(1), 200, 8, (3, 2))
    x[5, 0] = np.nan
    x[40, 3] -= 14
    found = truepca.pca(x).outliers(2)
    assert found.flagged.tolist() == [40]
    assert (found.unusual[0].label, found.unusual[0].variables) == ("row 41", ("x4",))
    assert_allclose(found.unusual[0].deviations[0] * np.nanstd(x[:, 3]), -14, rtol=0.25)


def test_a_noisier_row_of_a_wide_table_is_found():
    rng = np.random.default_rng(2)
    x = factors(rng, 30, 3_000)
    x[4] += 0.7 * draw(rng, 3_000)
    assert truepca.pca(x, n_components=2).outliers().flagged.tolist() == [4]


def test_the_q_limit_without_the_whole_spectrum(monkeypatch):
    x = factors(np.random.default_rng(3), 900, 500)
    exact = truepca.pca(x).outliers(2).q_limit
    monkeypatch.setattr(truepca.analysis.full_spectrum, "MOST_EIGENVALUES", 100)
    assert_allclose(
        limits_for_fitted_rows(fit_table(open_table(x), n_components=2, route="lanczos"), 2).q, exact, rtol=0.03
    )


def test_with_every_component_q_is_0_and_has_no_limit():
    found = reference_fit("usarrests").outliers(4)
    assert found.q_limit is None
    assert not found.q.any()


def test_many_flagged_rows_are_explained():
    assert codes(truepca.pca(np.random.default_rng(4).lognormal(size=(3_000, 4))).outliers(1)) == ["many-outliers"]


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
