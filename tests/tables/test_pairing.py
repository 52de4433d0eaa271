"""Labels pair values with rows. Position is used only where a side has none."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import truepca

RNG = np.random.default_rng(0)
N = 30
X, W = RNG.standard_normal((N, 3)) @ np.triu(np.ones((3, 3))), RNG.lognormal(size=N)
ORDER = RNG.permutation(N)
INDEXES = {
    "default": pd.RangeIndex(N),
    "names": pd.Index([f"site {i}" for i in range(N)]),
    "shuffled": pd.Index(RNG.permutation(N)),
    "dates": pd.date_range("2024-01-01", periods=N),
    "two levels": pd.MultiIndex.from_product([range(N // 2), ["a", "b"]]),
}


def frame(index):
    return pd.DataFrame(X, index=index, columns=list("abc"))


def assert_weighted(fit, rows=slice(None)):
    assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(np.cov(X[rows].T, aweights=W[rows]))[::-1])


@pytest.mark.parametrize("form", [pd.Series.copy, pd.Series.to_frame, pd.Series.to_dict, pd.Series.sort_index])
@pytest.mark.parametrize("index", INDEXES)
def test_weights_follow_their_labels(index, form):
    weights = form(pd.Series(W, INDEXES[index]).iloc[ORDER])
    assert_weighted(truepca.pca(frame(INDEXES[index]), weights=weights, scale=False))


@pytest.mark.parametrize("index", ["names", "dates"])
@pytest.mark.parametrize("source", ["file", "column", "polars", "dask"])
def test_a_label_column_pairs_as_an_index_does(index, source, tmp_path):
    labeled = frame(INDEXES[index]).rename_axis("key")
    labeled.to_csv(tmp_path / "data.csv")
    data = {
        "file": tmp_path / "data.csv",
        "column": labeled.reset_index(),
        "polars": pl.from_pandas(labeled.reset_index()),
        "dask": dd.from_pandas(labeled, 3, sort=False),
    }[source]
    assert_weighted(truepca.pca(data, weights=pd.Series(W, INDEXES[index]).iloc[ORDER], scale=False))


def test_a_part_of_a_frame_takes_its_own_weights():
    assert_weighted(truepca.pca(frame(None).iloc[ORDER[:20]], weights=pd.Series(W), scale=False), ORDER[:20])


@pytest.mark.parametrize(
    ("data", "index"),
    [
        (X, INDEXES["names"]),
        (X, INDEXES["shuffled"]),
        (frame(INDEXES["names"]), None),
        (frame(np.arange(N) * 2), None),
        (frame(np.arange(N) % 15), None),
        (frame(np.arange(N) % 15), np.arange(N) % 15),
    ],
    ids=["array", "array and numbers", "bare series", "rows were dropped", "concatenated", "the same repeats"],
)
def test_position_serves_where_labels_cannot(data, index):
    assert_weighted(truepca.pca(data, weights=pd.Series(W, index), scale=False))


@pytest.mark.parametrize(
    ("data", "weights", "message"),
    [
        (frame(INDEXES["names"]), pd.Series(W, INDEXES["dates"]), r"no value for 30 rows \('site 0'"),
        (frame(INDEXES["names"]), pd.Series(W, INDEXES["names"])[1:], r"no value for 1 row \('site 0'\)"),
        (frame(None), pd.Series(W, np.arange(N) + 1), r"no value for 1 row \('0'\)"),
        (frame(np.arange(N) % 15), pd.Series(W, np.arange(N) // 2), "'0' occurs more than once"),
        (X, dict(enumerate(W)), "have none"),
    ],
)
def test_labels_that_do_not_match_are_refused(data, weights, message):
    with pytest.raises(truepca.InputError, match=message):
        truepca.pca(data, weights=weights)


@pytest.mark.parametrize("index", INDEXES)
def test_a_dict_of_series_is_joined_by_label(index):
    whole = frame(INDEXES[index])
    fit = truepca.pca({"a": whole.a, "b": whole.b.iloc[ORDER], "c": whole.c.sort_index()}, scale=False)
    assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(np.cov(X.T))[::-1])
    assert_allclose(fit.scores, (X - X.mean(axis=0)) @ fit.loadings)


def test_a_dict_of_series_with_other_labels_is_refused():
    with pytest.raises(truepca.InputError, match="labels of column 'b' do not match those of column 'a'"):
        truepca.pca({"a": pd.Series(W, INDEXES["names"]), "b": pd.Series(W, INDEXES["dates"])})


def test_positions_in_a_frame_count_its_rows_of_totals():
    parts = [frame(INDEXES["names"])[rows] + 9 for rows in (slice(15), slice(15, None))]
    parts[1].iloc[5, 0] = 99.5
    joined = pd.concat([pd.concat([part, part.sum().to_frame("Total").T]) for part in parts])
    fit = truepca.pca(joined, n_components=1)
    assert list(joined.index[fit.rows_used]) == list(INDEXES["names"])
    assert list(joined.index[fit.outliers().flagged]) == ["site 20"]
    scores = fit.transform(joined)
    assert_allclose(scores[fit.rows_used], fit.scores, atol=1e-12)
    assert list(joined.index[np.isnan(scores[:, 0])]) == ["Total", "Total"]
