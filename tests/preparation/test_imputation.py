"""Imputation: the published iteration, hidden cells of real tables, and awkward patterns of gaps."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from references import data_path
from scipy import sparse

import truepca
from truepca.preparation import imputation
from truepca.preparation.imputation.iteration import iterate
from truepca.tables.files import stream


def table(name):
    if name == "spectra":  # mixtures of six overlapping peaks at 400 wavelengths, with noise
        rng = np.random.default_rng(0)
        peaks = np.exp(-(((np.arange(400) - rng.uniform(0, 400, (6, 1))) / 40) ** 2))
        return rng.random((40, 6)) @ peaks + 0.01 * rng.standard_normal((40, 400))
    return truepca.pca(data_path(name)).model.rows.table.cells[:, :].astype(float)


def masked(x, share=0.15):
    hidden = np.random.default_rng(1).random(x.shape) < share
    hidden[hidden.all(axis=1)] = False
    return np.where(hidden, np.nan, x)


def completed(gappy, **options):
    fit = truepca.pca(gappy, missing="impute", **options)
    return fit, fit.inverse_transform(fit.scores)


@pytest.mark.parametrize(
    ("name", "most"),
    [("usarrests", 0.9), ("iris", 0.6), ("mtcars", 0.7), ("decathlon", 0.9), ("wine", 0.8), ("spectra", 0.2)],
)
def test_beats_mean_filling(name, most):
    x = table(name)
    gappy = masked(x)
    fit, filled = completed(gappy)
    by_means = np.where(np.isnan(gappy), np.nanmean(gappy, axis=0), gappy)
    assert np.linalg.norm((filled - x) / x.std(axis=0)) < most * np.linalg.norm((by_means - x) / x.std(axis=0))
    assert_allclose(filled[~np.isnan(gappy)], x[~np.isnan(gappy)], atol=1e-9)
    assert (fit.imputation.cells, fit.imputation.converged, fit.n_dropped) == (np.isnan(gappy).sum(), True, 0)
    assert f"Filled {fit.imputation.cells:,} cells" in fit.notices[0].message


@pytest.mark.parametrize("name", ["mtcars", "spectra"])
def test_reaches_the_fixed_point_of_the_plain_iteration(name):
    gappy = masked(table(name)[:, :60])
    fit, filled = completed(gappy)
    (n, p), gaps, r = gappy.shape, np.isnan(gappy), fit.imputation.rank
    x = np.where(gaps, np.nanmean(gappy, axis=0), gappy)
    for _ in range(300):
        mean, sd = x.mean(axis=0), x.std(axis=0)
        u, s, vt = np.linalg.svd((x - mean) / sd, full_matrices=False)
        noise = max(n - 1, p) * (s[r:] ** 2).sum() / ((n - 1 - r) * (p - r) * (1 - gaps.mean()))
        shrunk = np.maximum(s[:r] - fit.imputation.ridge * noise / s[:r], 0)
        x = np.where(gaps, mean + (u[:, :r] * shrunk) @ vt[:r] * sd, gappy)
    assert_allclose((filled - x) / sd, 0, atol=0.01)


def test_restores_a_table_of_exact_rank():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((80, 2)) @ rng.standard_normal((2, 12)) + 1e4
    assert_allclose(completed(masked(x, 0.1))[1], x, atol=1e-4, rtol=0)


def test_settles_quickly_where_plain_rounds_creep():
    from sklearn.datasets import load_digits

    found = truepca.pca(masked(load_digits().data[:400], 0.3), missing="impute").imputation
    assert found.converged and found.iterations < 45


def test_invents_nothing_in_noise():
    x = np.random.default_rng(0).standard_normal((200, 10))
    gappy = masked(x)
    by_means = np.where(np.isnan(gappy), np.nanmean(gappy, axis=0), gappy)
    assert np.linalg.norm(completed(gappy)[1] - x) < 1.02 * np.linalg.norm(by_means - x)


def test_too_few_rows_to_learn_from_are_filled_with_the_means():
    fit, filled = completed([[1, 5], [2, None], [None, 7], [None, None]])
    assert fit.imputation.rank == 0 and "with the means" in fit.notices[0].message
    assert_allclose(filled, [[1, 5], [2, 6], [1.5, 7]])


def test_units_order_and_components_kept_do_not_change_the_filling():
    gappy, units = masked(table("usarrests")), np.array([1e-100, 1, 1e6, 1e100])
    fit, filled = completed(gappy)
    assert_allclose(completed(gappy[::-1] * units)[1][::-1] / units, filled, rtol=1e-8)
    assert_allclose(completed(gappy, scale=False)[1], filled, rtol=1e-8)
    assert_allclose(truepca.pca(gappy, missing="impute", n_components=2).scores, fit.scores[:, :2], atol=1e-10)


def test_transform_scores_incomplete_rows():
    gappy = masked(table("iris"))
    gappy[3] = np.nan
    fit = truepca.pca(gappy, missing="impute")
    scores = fit.transform(gappy)
    assert (fit.n_used, fit.n_dropped) == (149, 1) and np.isnan(scores[3]).all()
    assert_allclose(scores[fit.rows_used], fit.scores, atol=1e-12)
    with pytest.raises(truepca.InputError, match="'x2' is infinite in row 1"):
        fit.transform([np.nan, np.inf, 1, 1])


def test_a_complete_table_is_unchanged_but_can_score_gaps():
    x = table("iris")
    fit = truepca.pca(x, missing="impute")
    assert_array_equal(fit.eigenvalues, truepca.pca(x).eigenvalues)
    assert np.abs(fit.transform(x * [1, 1, np.nan, 1]) - fit.scores)[:, 0].mean() < 0.15


def test_weights_count_in_the_filling():
    gappy, w = masked(table("mtcars")), np.r_[np.ones(32), np.zeros(5)]
    junk = np.vstack([gappy, masked(1e3 * np.random.default_rng(0).random((5, 11)))])
    assert_allclose(completed(junk, weights=3 * w)[1], completed(gappy)[1], rtol=1e-8, atol=1e-10)
    x = np.r_[np.arange(40.0), np.arange(40.0)]
    y = np.r_[x[:40], -x[40:]]
    y[35] = np.nan
    assert completed(np.c_[x, y], weights=np.repeat([1, 1e-4], 40))[1][35, 1] == pytest.approx(35, abs=1)


@pytest.mark.parametrize("source", ["float32", "sparse", "frame", "stream"])
def test_every_source_gives_the_same(source, tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "SMALL", 0)
    gappy = masked(table("mtcars").astype(np.float32)).astype(float)
    for i in range(2):
        pd.DataFrame(gappy[16 * i : 16 * i + 16]).add_prefix("v").to_parquet(tmp_path / f"{i}.parquet")
    data = {
        "float32": gappy.astype(np.float32, order="F"),
        "sparse": sparse.csr_array(gappy),
        "frame": pd.DataFrame(gappy).astype("Float64"),
        "stream": tmp_path / "*.parquet",
    }[source]
    assert_allclose(completed(data)[1], completed(gappy)[1], atol=1e-7)


def test_constant_and_nearly_empty_columns():
    gappy = masked(np.c_[table("iris"), np.full(150, 0.1), np.r_[5, np.full(149, np.nan)]])
    gappy[0, 5] = 5
    fit = truepca.pca(gappy, missing="impute")
    assert len(fit.eigenvalues) == 4 and not fit.loadings[4:].any()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, None], [2, None], [3, None]], "no value to fill from in 'x2'"),
        ([[1, 2], [None, np.inf], [3, 1]], "'x2' is infinite in row 2"),
        ([[1, 2], [None, None]], "at least two"),
        ([[1e200, 2], [-1e200, 3], [3e200, None], [0, 7]], "'x1' .*varies too much"),
    ],
)
def test_refusals(data, message):
    with pytest.raises(truepca.InputError, match=message):
        truepca.pca(np.array(data, dtype=float), missing="impute")


def test_says_when_it_has_not_converged(monkeypatch):
    monkeypatch.setattr(imputation, "iterate", lambda *arguments: iterate(*arguments, most=2))
    fit = truepca.pca(masked(table("iris")), missing="impute")
    assert not fit.imputation.converged and "not-converged" in [notice.code for notice in fit.notices]


def test_the_table_is_neither_copied_nor_changed_and_a_change_is_noticed():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((600_000, 1)) + rng.standard_normal((600_000, 8))
    x[::500, 2] = np.nan
    tracemalloc.start()
    fit = truepca.pca(x, missing="impute")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.7 * x.nbytes and np.isnan(x).sum() == 1200
    x[5, 5] = np.nan
    with pytest.raises(truepca.InputError, match="changed since the fit"):
        _ = fit.scores
