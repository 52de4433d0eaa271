"""Every method on every kind of fit gives finite numbers that print, or a refusal with its reason."""

import json

import numpy as np
import pytest
from designs import codes, factors, frame, reference_fit
from numpy.testing import assert_allclose
from scipy import sparse

import truepca
from truepca.analysis.contributions import contribution_tables
from truepca.present.json import dumps

X = factors(np.random.default_rng(0), 30, 5)
FITS = {
    "two rows": lambda: truepca.pca(X[:2]),
    "four rows": lambda: truepca.pca(X[:4, :3]),
    "one variable": lambda: truepca.pca(X[:, :1]),
    "collinear": lambda: truepca.pca(np.outer(X[:, 0], [1, 2, -3]), scale=False),
    "constant column": lambda: truepca.pca(np.column_stack([np.full(30, 0.1), X])),
    "uncorrelated": lambda: truepca.pca([[1, 1], [1, -1], [-1, 1], [-1, -1]] * 8),
    "wide": lambda: truepca.pca(factors(np.random.default_rng(1), 12, 120), scale=False),
    "wide of rank 2": lambda: truepca.pca(X[:9, :2] @ np.random.default_rng(1).normal(size=(2, 70))),
    "steeply graded": lambda: truepca.pca(X * [1e60, 1e-3, 1e20, 1e-60, 1e-50], scale=False),
    "sparse": lambda: truepca.pca(sparse.csr_array(X * (X > 0)), n_components=2),
    "huge": lambda: truepca.pca(X * 1e100, scale=False),
    "tiny": lambda: truepca.pca(X * 1e-100, scale=False),
    "graded": lambda: truepca.pca(X * [1e10, 1e5, 1, 1e-5, 1e-10], scale=False),
    "one heavy row": lambda: truepca.pca(X, weights=[1e4, 0, *[1] * 28]),
    "matrix": lambda: truepca.from_matrix(np.cov(X.T), n_components=2),
    "matrix with n": lambda: truepca.from_matrix(np.corrcoef(X.T), n=30),
}
CALLS = {
    "interpret": lambda fit: fit.interpret(),
    "retention": lambda fit: fit.retention(),
    "stability": lambda fit: fit.stability(),
    "adequacy": lambda fit: fit.adequacy(),
    "outliers": lambda fit: fit.outliers(),
    "scaling": lambda fit: fit.scaling(),
    "varimax": lambda fit: fit.rotate("varimax"),
    "promax": lambda fit: fit.rotate("promax", min(fit.rank, len(fit.eigenvalues))),
    "oblimin": lambda fit: fit.rotate("oblimin"),
    "regress": lambda fit: fit.regress(np.sin(np.arange(fit.n_used or 0))),
    "supplementary": lambda fit: fit.supplementary({"odd": np.arange(fit.n_used or 0) % 2}, categories="odd"),
}
ROWS = {"stability", "outliers", "regress", "supplementary"}
REFUSED = {
    "two rows": {"stability", "adequacy", "regress"},
    "one variable": {"adequacy"},
    "collinear": {"adequacy"},
    "wide": {"adequacy"},
    "wide of rank 2": {"adequacy"},
    "one heavy row": {"outliers", "stability"},
    "matrix": ROWS,
    "matrix with n": ROWS,
}


@pytest.mark.parametrize("kind", FITS)
@pytest.mark.parametrize("call", CALLS)
def test_a_finite_result_or_a_reason(kind, call):
    fit = FITS[kind]()
    if call in REFUSED.get(kind, ()) or (call == "scaling" and fit.scale):
        with pytest.raises(truepca.InputError):
            CALLS[call](fit)
        return
    result = CALLS[call](fit)
    numbers = [value for value in vars(result).values() if isinstance(value, float | np.ndarray)]
    assert all(np.isfinite(value).all() for value in numbers)
    assert max(map(len, repr(result).splitlines())) <= 80
    assert json.loads(dumps(result))


@pytest.mark.parametrize("kind", FITS)
def test_tables_are_fractions(kind):
    found = contribution_tables(FITS[kind]().model)
    for table in (found.cos2, found.contributions, found.row_cos2, found.row_contributions):
        assert table is None or 0 <= table.min() <= table.max() <= 1 + 1e-9


def test_adequacy_says_what_is_undefined():
    with pytest.raises(truepca.InputError, match="singular: one of x1, x2 and x6 follows"):
        truepca.pca(np.column_stack([X, X[:, 0] + X[:, 1]])).adequacy()
    without_n = FITS["matrix"]().adequacy()
    assert (without_n.bartlett_p, codes(without_n)) == (None, ["no-n"])
    assert_allclose([without_n.kmo, FITS["constant column"]().adequacy().kmo], truepca.pca(X).adequacy().kmo)
    assert FITS["uncorrelated"]().adequacy().kmo is None


def test_a_loaded_model_answers_what_it_can(tmp_path):
    reference_fit("wine", n_components=2).save(tmp_path / "model")
    loaded = truepca.load(tmp_path / "model")
    assert loaded.interpret().readings[0].kind == "contrast"
    assert_allclose(loaded.rotate().scaled_loadings, reference_fit("wine").rotate("varimax", 2).scaled_loadings)
    with pytest.raises(truepca.InputError, match="saved model"):
        loaded.outliers()


@pytest.mark.parametrize("method", ["varimax", "promax", "oblimin"])
@pytest.mark.parametrize("scale", [True, False])
def test_rotated_scores_and_loadings_rebuild_the_same_table(method, scale):
    fit = reference_fit("decathlon", scale=scale, n_components=3)
    found = fit.rotate(method)
    assert found.components == ("RC1", "RC2", "RC3")
    assert_allclose(found.scores @ found.scaled_loadings.T, fit.scores @ fit.loadings.T, atol=1e-9)
    assert_allclose(np.cov(found.scores.T), found.correlations, atol=1e-9)
    assert_allclose(found.variance.sum(), fit.eigenvalues.sum())


def test_varimax_leaves_the_symmetric_start_of_two_variables():
    found = truepca.from_matrix([[1, 0.6], [0.6, 1]]).rotate("varimax", 2)
    assert_allclose(np.sort(found.scaled_loadings), np.sqrt([[0.1, 0.9], [0.1, 0.9]]))


def test_scaling_compares_with_correlation_pca():
    covariance, correlation = reference_fit("usarrests", scale=False), reference_fit("usarrests")
    found, variances = covariance.scaling(), frame("usarrests").var()
    assert_allclose(found.share, variances / variances.sum())
    assert_allclose(found.correlation_loadings, correlation.loadings[:, :3])
    assert_allclose(found.agreement[1], abs(np.corrcoef(covariance.scores[:, 1], correlation.scores[:, 1])[0, 1]))


def test_supplementary_gaps_and_markup():
    fit = truepca.pca(X)
    number, text = X[:, 0] ** 3, [None, *["<b>", "b"] * 14, float("nan")]
    number[:4] = np.nan
    found = fit.supplementary({"number": number, "text": text})
    assert_allclose(found.correlations[0, 1], np.corrcoef(number[4:], fit.scores[4:, 1])[0, 1])
    assert (found.categories[0], found.category_sizes) == (("text", "(missing)"), (2, 14, 14))
    assert "&lt;b&gt;" in found._repr_html_()
