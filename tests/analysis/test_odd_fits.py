"""Every method on every kind of fit gives finite numbers that print, or a refusal with its reason."""

import json

import numpy as np
import pytest
from designs import factors, reference_fit
from numpy.testing import assert_allclose
from scipy import sparse

import truepca
from truepca.analysis.contributions import contribution_tables
from truepca.base import UnavailableError
from truepca.present.json_output import dumps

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
    "pareto": lambda: truepca.pca(np.column_stack([np.full(30, 0.1), X * [1, 10, 100, 1, 1]]), scale="pareto"),
    "logged": lambda: truepca.pca(np.exp(X), prepare=["log"]),
    "imputed": lambda: truepca.pca(np.where(X > 2, np.nan, X), missing="impute"),
    "huge counts": lambda: truepca.pca(X, frequencies=[10**12, 1, *[10**6] * 28]),
    "three rows counted often": lambda: truepca.pca(X[:3], frequencies=[20, 30, 10]),
    "wide and counted": lambda: truepca.pca(factors(np.random.default_rng(1), 12, 120), frequencies=[50] * 12),
    "wide, counted and truncated": lambda: truepca.pca(
        factors(np.random.default_rng(1), 40, 1_200), frequencies=[50] * 40, n_components=2
    ),
    "matrix": lambda: truepca.from_matrix(np.cov(X.T), n_components=2),
    "matrix with n": lambda: truepca.from_matrix(np.corrcoef(X.T), n=30),
}


def row_count(fit):
    return len(fit.rows_used) if fit.model.rows else 0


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
    "regress": lambda fit: fit.regress(np.sin(np.arange(row_count(fit)))),
    "supplementary": lambda fit: fit.supplementary({"odd": np.arange(row_count(fit)) % 2}, categories="odd"),
}
ROWS = {"stability", "outliers", "regress", "supplementary"}
REFUSED = {
    "two rows": {"stability", "adequacy", "regress"},
    "one variable": {"adequacy"},
    "collinear": {"adequacy"},
    "wide": {"adequacy"},
    "wide of rank 2": {"adequacy"},
    "three rows counted often": {"adequacy"},
    "wide and counted": {"adequacy"},
    "wide, counted and truncated": {"adequacy"},
    "one heavy row": {"outliers", "stability"},
    "matrix": ROWS,
    "matrix with n": ROWS,
}


@pytest.mark.parametrize("kind", FITS)
@pytest.mark.parametrize("call", CALLS)
def test_a_finite_result_or_a_reason(kind, call):
    fit = FITS[kind]()
    if call in REFUSED.get(kind, ()) or (call == "scaling" and fit.scale is True):
        too_few_outcomes = (kind, call) == ("two rows", "regress")
        with pytest.raises(truepca.InputError if too_few_outcomes else UnavailableError):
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


def test_a_loaded_model_answers_what_it_can(tmp_path):
    reference_fit("wine", n_components=2).save(tmp_path / "model")
    loaded = truepca.load(tmp_path / "model")
    assert loaded.interpret().readings[0].kind == "contrast"
    assert_allclose(loaded.rotate().scaled_loadings, reference_fit("wine").rotate("varimax", 2).scaled_loadings)
    with pytest.raises(truepca.InputError, match="saved model"):
        loaded.outliers()
