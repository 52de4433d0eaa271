"""The compiled sparse products, on tables far smaller than those that they are meant for."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from truepca.linalg import sparse as sparse_products
from truepca.model.recipe import Recipe
from truepca.model.scoring import scores
from truepca.model.table_fit import fit_table
from truepca.tables import open_table

K = 20  # more than one panel of vectors, and not a whole number of them


@pytest.fixture(autouse=True)
def _always_compiled(monkeypatch):
    monkeypatch.setattr(sparse_products, "COMPILED_TERMS", 0)
    monkeypatch.setattr(sparse_products, "TILE", 16)  # The table then comes in several spans.


def counts(n, p):
    """Thin counts with an empty row, an empty column, and a full column whose mean dwarfs its spread."""
    rng = np.random.default_rng(0)
    x = rng.poisson(0.06 * rng.lognormal(0, 0.7, p), (n, p)).astype(float)
    x[3], x[:, 5] = 0, 0
    x[:, 7] = 1e9 + rng.normal(size=n)
    return x, rng.uniform(0.5, 2, n)


@pytest.mark.parametrize("route", ["direct", "lanczos"])
@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("shape", [(1500, 130), (130, 1500)])
@pytest.mark.parametrize(("scale", "weighted"), [(True, False), (False, True)])
def test_fits_agree_with_the_svd(route, layout, shape, scale, weighted):
    x, w = counts(*shape)
    w = w if weighted else np.ones(len(x))
    divisor = w.sum() - w @ w / w.sum()
    z = x - x[0]
    z -= w @ z / w.sum()
    if scale:
        sd = np.sqrt(w @ z**2 / divisor)
        z /= np.where(sd > 0, sd, 1)
    expected = np.linalg.svd(z * np.sqrt(w / divisor)[:, None], compute_uv=False)[:K] ** 2

    table = open_table(layout(x), weights=w if weighted else None)
    model = fit_table(table, Recipe.of(scale=scale, n_components=K), route=route)

    assert (model.route == "lanczos") == (route == "lanczos")
    assert_allclose(model.eigenvalues, expected, rtol=1e-10)
    assert_allclose(z.T @ (w[:, None] * z @ model.loadings) / divisor, model.loadings * expected, atol=1e-7)
    assert_allclose(scores(model), z @ model.loadings, atol=1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.int64, np.longdouble])
def test_any_stored_type_gives_scipys_product(dtype):
    x = sparse.csr_array(np.random.default_rng(1).poisson(0.3, (50, 40)).astype(dtype))
    vectors = np.arange(120.0).reshape(40, 3)
    assert np.array_equal(sparse_products.SparseCells(x).dot(vectors), x.astype(float) @ vectors)


def test_a_small_table_does_not_load_numba():
    script = (
        "import sys, truepca; from scipy import sparse; "
        "truepca.pca(sparse.random(900, 300, 0.05, 'csr', random_state=0), n_components=5).scores; "
        "assert 'numba' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(("width", "fullest"), [(70, 0.05), (70, 0.6), (64, 50), (9, 50)])
def test_cross_products_of_whole_numbers_are_exact_at_any_fill(layout, transposed, width, fullest):
    rng = np.random.default_rng(2)
    x = rng.poisson(rng.uniform(0, fullest, width), (400, width)) * rng.choice([-1, 1], (400, width))
    weights = rng.integers(1, 4, 400)
    cells = sparse_products.SparseCells(layout(x.T if transposed else x))
    assert np.array_equal(cells.weighted_cross(weights.astype(float), transposed), x.T @ (weights[:, None] * x))
