"""Every route gives the same answer, on planted spectra."""

import tracemalloc
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from planted import by_svd, exact_eigenvalues, planted
from scipy import sparse

import truepca
from truepca.linalg import products, routes
from truepca.model import table_fit
from truepca.model.recipe import Recipe
from truepca.model.scoring import scores
from truepca.model.table_fit import fit_table
from truepca.tables import open_table

ROUTES = ["direct", "mixed", "lanczos", "careful"]
SPECTRA = {
    "decaying": 1 / np.arange(1, 151),
    "flat": np.linspace(1, 0.9, 150),
    "tied": np.r_[np.full(20, 4.0), np.linspace(2, 1, 130)],
    "deficient": np.arange(12.0, 0, -1),
    "offset": 0.9 ** np.arange(150),
    "steep": 0.33 ** np.arange(24),
}
K = 24


@cache
def case(spectrum, wide, scale):
    x = planted(*((160, 400) if wide else (400, 160)), SPECTRA[spectrum])[0] + (1e9 if spectrum == "offset" else 0)
    return x, *by_svd(x, scale)


@pytest.mark.parametrize("route", [*ROUTES, "sparse"])
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("spectrum", SPECTRA)
def test_routes_agree(spectrum, wide, scale, route):
    x, values, vectors, z = case(spectrum, wide, scale)
    if route == "sparse":
        x, route = (sparse.csc_array if wide else sparse.csr_array)(x), "lanczos"
    model = fit_table(open_table(x), Recipe.of(scale=scale, n_components=K), route=route)
    if route == "lanczos" or spectrum not in ("deficient", "steep"):
        assert model.route == {"direct": "gram" if wide else "cross-products"}.get(route, route)
    real = min(K, len(SPECTRA[spectrum]))
    assert_allclose(model.eigenvalues[:real], values[:real], rtol=1e-8)
    assert not model.eigenvalues[real:].any()
    assert_allclose(model.total_variance, values.sum(), rtol=1e-12)
    assert_allclose(model.loadings.T @ model.loadings, np.eye(K), atol=1e-8)
    error = z.T @ (z @ model.loadings) / (len(z) - 1) - model.loadings * model.eigenvalues
    assert np.linalg.norm(error, axis=0).max() / values[0] <= min(1e-8, 10 * model.residual + 1e-12)
    apart = slice(20 if spectrum == "tied" and not scale else 0, real)
    assert_allclose(model.loadings[:, apart], vectors[:, apart], atol=2e-6)
    assert_allclose(scores(model), z @ model.loadings, atol=1e-9)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize(("spectrum", "fraction"), [("decaying", 0.6), ("flat", 0.4), ("deficient", 0.999999)])
def test_a_fraction_on_every_route(route, wide, spectrum, fraction):
    x, values, _, _ = case(spectrum, wide, False)
    k = np.argmax(np.cumsum(values) / values.sum() >= fraction) + 1
    model = fit_table(open_table(x), Recipe.of(scale=False, n_components=fraction), route=route)
    assert_allclose(model.proportion, values[:k] / values.sum(), rtol=1e-8)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("shape", [(1500, 130), (140, 1500)])
def test_gaps_weights_and_constants_on_every_route(route, layout, shape):
    rng = np.random.default_rng(0)
    x = rng.poisson(0.05 + rng.random((shape[0], 3)) ** 4 @ rng.random((3, shape[1]))).astype(float)
    x[:, 3], x[:, 5], x[:, 7] = 0, 0.1, x[:, 7] + 1e9
    x[[4, 50], [1, 100]] = np.nan
    weights = rng.integers(0, 4, len(x))
    kept = ~np.isnan(x).any(axis=1) & (weights > 0)
    repeated = np.delete(x, [3, 5], axis=1)[kept].repeat(weights[kept], axis=0)
    values, vectors, _ = by_svd(repeated, True)
    model = fit_table(open_table(layout(x), weights=weights), Recipe.of(n_components=3), route=route)
    assert_allclose(model.eigenvalues, values[:3], rtol=1e-8)
    assert_allclose(np.delete(model.loadings, [3, 5], axis=0), vectors[:, :3], atol=1e-7)
    assert model.rows.used.tolist() == np.flatnonzero(kept).tolist()
    assert_allclose(np.cov(scores(model).T, aweights=weights[kept]), np.diag(values[:3]), atol=1e-6)


@pytest.mark.parametrize("route", ["direct", "mixed"])
def test_products_by_panels(route, monkeypatch):
    monkeypatch.setattr(products, "WIDE", 100)
    monkeypatch.setattr(products, "PANEL", 48)
    x, values, _, _ = case("decaying", False, True)
    assert_allclose(fit_table(open_table(x), Recipe.of(n_components=5), route=route).eigenvalues, values[:5], rtol=1e-8)


@pytest.mark.parametrize("size", [1e-30, 1e30])
@pytest.mark.parametrize("wide", [False, True])
def test_values_beyond_float32_leave_the_mixed_route(size, wide):
    x, values, _, _ = case("decaying", wide, False)
    model = fit_table(open_table(x * size), Recipe.of(scale=False, n_components=5), route="mixed")
    assert_allclose(model.eigenvalues, values[:5] * size**2, rtol=1e-8)


def test_all_components_of_a_thin_sparse_table():
    x = sparse.random_array((3000, 70), density=0.01, format="csr", rng=np.random.default_rng(0))
    assert_allclose(truepca.pca(x).eigenvalues, by_svd(x.toarray(), True)[0], rtol=1e-9)


def peak(call):
    call()
    tracemalloc.start()
    call()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize(("shape", "share"), [((600_000, 20), 0.1), ((100_000, 200), 0.1), ((200, 100_000), 0.25)])
def test_the_input_is_not_copied(shape, share, dtype):
    x = np.random.default_rng(0).random(shape, dtype=dtype)
    x.setflags(write=False)
    assert peak(lambda: truepca.pca(x, n_components=2)) < share * x.nbytes


def test_a_sparse_table_is_never_made_dense():
    rng = np.random.default_rng(0)
    x = sparse.random_array((40_000, 20_000), density=2e-4, format="csr", rng=rng) @ sparse.diags_array(
        1 / np.arange(1, 20_001)
    )
    assert peak(lambda: truepca.pca(x, scale=False, n_components=3)) < 100e6


def test_a_job_too_large_says_what_would_fit(monkeypatch):
    for module in (routes, table_fit):
        monkeypatch.setattr(module, "memory_limit", lambda: 8e9)
    with pytest.raises(truepca.InputError, match=r"GB.*at most 200 components"):
        truepca.pca(sparse.eye_array(200_000, 100_000, format="csr"))


@pytest.mark.parametrize("route", ROUTES)
def test_two_distinct_rows_have_one_component(route):
    a = [38.920744381805676, -21.270904269026495, -4.364557195126183]
    b = [38.713857620044, -20.89675899572214, -4.797949993420119]
    assert fit_table(open_table([a, b, a]), Recipe.of(scale=False, n_components=2), route=route).rank == 1


def test_lanczos_measures_eigenvalues_that_span_two_ranges():
    for seed in range(40):
        x = planted(6, 4, [1, 9e-7, 1.5e-12], seed)[0] - 0.4
        model = fit_table(open_table(sparse.csc_array(x)), Recipe.of(scale=False, n_components=3), route="lanczos")
        assert_allclose(model.eigenvalues, exact_eigenvalues(x, False)[:3], rtol=2e-9)
