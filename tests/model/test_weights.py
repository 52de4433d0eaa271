"""Row weights, against FactoMineR and exact arithmetic."""

from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from references import data_path, expected
from scipy import sparse

import truepca
from truepca.tables.files import stream

FACTOMINER = {name: np.array(value) for name, value in expected("usarrests")["correlation"]["weighted"].items()}
W = FACTOMINER["weights"]
FRAME = pd.read_csv(data_path("usarrests"), index_col=0)
X = FRAME.to_numpy()


def written(tmp_path, weights):
    FRAME.assign(w=weights).to_csv(tmp_path / "rows.csv")
    return tmp_path / "rows.csv"


@pytest.mark.parametrize("source", ["array", "sparse", "pandas", "polars", "file"])
def test_matches_factominer_up_to_its_divisor(source, tmp_path):
    data, weights = {
        "array": (X, W),
        "sparse": (sparse.csr_array(X), list(W)),
        "pandas": (FRAME.assign(w=W), "w"),
        "polars": (pl.from_pandas(FRAME), pl.Series(W)),
        "file": (written(tmp_path, W), "w"),
    }[source]
    fit, ratio = truepca.pca(data, weights=weights), np.sqrt(1 - W @ W / W.sum() ** 2)
    for name in ("eigenvalues", "loadings", "mean"):
        assert_allclose(getattr(fit, name), FACTOMINER[name], rtol=1e-9)
    assert_allclose(fit.sd * ratio, FACTOMINER["sd"], rtol=1e-9)
    assert_allclose(fit.scores[:10] / ratio, FACTOMINER["scores"], atol=1e-9)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_streamed_file(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "SMALL", 0)
    frame = FRAME.assign(w=W * (np.arange(50) >= 10))  # the first file has no weight at all
    for i in range(5):
        getattr(frame[10 * i : 10 * i + 10], f"to_{suffix}")(tmp_path / f"{i}.{suffix}", index=False)
    fit = truepca.pca(tmp_path / f"*.{suffix}", weights="w", scale=False)
    assert fit.model.rows.table.cells is None
    assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(np.cov(X.T, aweights=frame.w))[::-1], rtol=1e-11)
    assert_array_equal(fit.rows_used, np.arange(10, 50))


@pytest.mark.parametrize("size", [1e-200, 0.02, 7, 1e200])
@pytest.mark.parametrize("file", [False, True])
def test_equal_weights_of_any_size_change_nothing(size, file, tmp_path):
    data, weights = (written(tmp_path, size), "w") if file else (X, np.full(50, size))
    fit, plain = truepca.pca(data, weights=weights, scale=False), truepca.pca(X, scale=False)
    assert_allclose(fit.eigenvalues, plain.eigenvalues, rtol=1e-11)
    assert_allclose(fit.scores, plain.scores, atol=1e-9)


@pytest.mark.parametrize("heavy", [1e4, 1e8, 1e15])
@pytest.mark.parametrize("rows", [[7], [7, 30]])
def test_a_few_rows_may_outweigh_the_rest(heavy, rows):
    weights = np.where(np.isin(np.arange(50), rows), heavy, 1.0)
    w, x = (np.vectorize(Fraction)(values.astype(object)) for values in (weights, X + 1e6))
    z = x - w @ x / w.sum()
    variances = (w @ z**2 / (w.sum() - w @ w / w.sum())).astype(float)
    try:
        fit = truepca.pca(X + 1e6, weights=weights, scale=False)
    except truepca.InputError as refusal:
        assert "nearly all the weight" in str(refusal) and len(rows) == 1 and heavy > 1e8
    else:
        assert_allclose(fit.sd**2, variances, rtol=1e-8)


def test_wide_table():
    x, w = np.random.default_rng(0).standard_normal((12, 200)), np.arange(12.0)
    fit = truepca.pca(x, weights=w, scale=False)
    assert_allclose(fit.eigenvalues, np.linalg.eigvalsh(np.cov(x.T, aweights=w))[::-1][:10], rtol=1e-10)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (np.r_[W[:-1], -1], "negative"),
        (np.r_[W[:-1], np.nan], "missing"),
        (np.r_[W[:-1], np.inf], "infinite"),
        (0 * W, "all zero"),
    ],
)
@pytest.mark.parametrize("file", [False, True])
def test_refusals(weights, message, file, tmp_path):
    with pytest.raises(truepca.InputError, match=message):
        truepca.pca(written(tmp_path, weights), weights="w") if file else truepca.pca(X, weights=weights)
