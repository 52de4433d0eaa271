"""Long, wide and sparse tables, and a fit's audit of itself."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from references import data_path
from scipy import sparse

import truepca
from truepca.auditing.self_check import check_model


def planted(n, p):
    rng = np.random.default_rng(0)
    return (
        (rng.standard_normal((n, 6)) * [9, 7, 5, 4, 3, 2]) @ rng.standard_normal((6, p))
        + rng.standard_normal((n, p))
        + 8
    )


def by_svd(z, k=3):
    left, singular, right = np.linalg.svd(z, full_matrices=False)
    return {
        "eigenvalues": singular[:k] ** 2 / (len(z) - 1),
        "loadings": right[:k].T.copy(),
        "scores": left[:, :k] * singular[:k],
    }


def codes(found):
    return [finding.code for finding in found.findings]


@pytest.mark.parametrize("decimals", [None, 3])
def test_every_row_of_a_long_table_is_checked(decimals):
    x = planted(60_000, 8)
    right = by_svd(x - x.mean(axis=0))
    scores = right.pop("scores").round(decimals or 20)
    assert truepca.audit(x, scores=scores, **right).verdict == "correct"
    assert codes(truepca.audit(x, scores=scores[::-1], **right)) == ["scores-rows-permuted"]
    scores[43_210, 1] += 0.01
    (finding,) = truepca.audit(x, scores=scores, **right).findings
    assert (finding.code, finding.evidence[0].place) == ("single-entry", "row 43211, PC2")
    scores[777, 2] += 0.01
    assert codes(truepca.audit(x, scores=scores, **right)) == ["unexplained"]


def test_every_row_of_a_long_standardized_table_is_checked():
    x = planted(40_000, 8)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    assert truepca.audit(x, standardized=z).verdict == "correct"
    z[31_111, 5] *= -1
    assert codes(truepca.audit(x, standardized=z)) == ["single-entry"]


def test_a_wide_table_needs_no_square_matrix():
    x = planted(30, 6000)
    centered = x - x.mean(axis=0)
    claims = {
        "correct": by_svd(centered, 30),
        "not-centered": by_svd(x),
        "wrong-matrix": by_svd(centered / x.std(axis=0)),
    }
    tracemalloc.start()
    found = {code: truepca.audit(x, scale=False, **claim) for code, claim in claims.items()}
    own = truepca.pca(x, n_components=3).check()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [codes(one) for one in found.values()] == [[], ["not-centered"], ["wrong-matrix"]]
    assert own.verdict == "correct"
    assert peak < 8 * 6000**2 / 3


def test_a_sparse_table():
    x = sparse.random_array((900, 400), density=0.05, rng=0).tocsr() * 0.97 ** np.arange(400)
    x, dense = sparse.csr_array(x), x.toarray()
    assert truepca.audit(x, scale=False, **by_svd(dense - dense.mean(axis=0))).verdict == "correct"
    assert codes(truepca.audit(x, scale=False, **by_svd(dense))) == ["not-centered"]


def own_fits():
    x, rng = planted(200, 12), np.random.default_rng(1)
    gaps = np.where(rng.random(x.shape) < 0.03, np.nan, x)
    return {
        "file": lambda: truepca.pca(data_path("airquality")),
        "covariance": lambda: truepca.pca(x * 10.0 ** np.arange(12), scale=False),
        "truncated": lambda: truepca.pca(planted(500, 300), n_components=3),
        "wide": lambda: truepca.pca(planted(10, 40)),
        "huge": lambda: truepca.pca(x * 1e100, scale=False, n_components=2),
        "offset": lambda: truepca.pca(x + 1e9),
        "float32": lambda: truepca.pca((x + 1e4).astype("float32")),
        "null and constant": lambda: truepca.pca(np.column_stack([x, x[:, 0] + x[:, 1], np.full(200, 0.1)])),
        "weighted": lambda: truepca.pca(x, weights=rng.random(200)),
        "imputed": lambda: truepca.pca(gaps, missing="impute"),
        "frequencies": lambda: truepca.pca(x, frequencies=np.arange(200) % 5),
        "logarithms": lambda: truepca.pca(np.exp(x / 10), prepare=["log"]),
        "Pareto": lambda: truepca.pca(x, scale="pareto"),
        "Pareto, truncated": lambda: truepca.pca(planted(100, 900), scale="pareto", n_components=3),
        "all at once": lambda: truepca.pca(
            np.exp(gaps / 10), prepare=["log"], scale="pareto", missing="impute", frequencies=1 + np.arange(200) % 3
        ),
        "sparse": lambda: truepca.pca(sparse.random_array((300, 80), density=0.1, rng=0).tocsr(), n_components=4),
        "matrix": lambda: truepca.from_matrix("9 3; 3 4"),
        "rounded matrix": lambda: truepca.from_matrix(np.corrcoef(planted(6, 9).T).round(2)),
    }


@pytest.mark.parametrize("name", own_fits())
def test_a_fit_passes_its_own_check(name):
    found = own_fits()[name]().check()
    assert (found.verdict, found.findings) == ("correct", ())
    assert [check.status for check in found.checks].count("passed") == (3 if "matrix" in name else 5)


def test_a_loaded_fit_does_not_pass_for_checked_against_data(tmp_path):
    truepca.pca(planted(50, 5)).save(tmp_path / "model.json")
    checks = {check.name: check.status for check in truepca.load(tmp_path / "model.json").check().checks}
    assert (checks["centering"], checks["scores"], checks["proportions"]) == ("unchecked", "unchecked", "passed")


@pytest.mark.parametrize("options", [{}, {"scale": "pareto", "prepare": ["log"], "frequencies": np.arange(200) % 3}])
def test_the_own_check_measures_the_data_and_does_not_trust_the_fit(options):
    x = planted(200, 12) + 200
    whole, model = truepca.pca(x, **options).model, truepca.pca(x, n_components=2, **options).model
    turn = np.array([[np.cos(1e-5), -np.sin(1e-5)], [np.sin(1e-5), np.cos(1e-5)]])
    for spoiled in (
        replace(model, eigenvalues=model.eigenvalues * (1 + 1e-6)),
        replace(model, loadings=model.loadings @ turn),
        replace(model, total_variance=11.0),
        replace(model, eigenvalues=whole.eigenvalues[1:3], loadings=whole.loadings[:, 1:3]),
    ):
        assert check_model(spoiled).verdict == "wrong"


def test_the_own_check_refuses_data_that_has_changed():
    x = planted(200, 5)
    fit = truepca.pca(x)
    x[3, 3] += 1
    with pytest.raises(truepca.InputError, match="changed since the fit"):
        fit.check()


def test_a_fit_passes_the_audit_of_anyone_elses():
    data = pd.read_csv(data_path("airquality"), index_col=0)
    fit = truepca.pca(data)
    pieces = {name: fit.table(name) for name in ("mean", "sd", "eigenvalues", "proportion", "loadings", "scores")}
    found = truepca.audit(data, scale=True, **pieces)
    assert (found.verdict, found.conventions) == ("correct", ())
