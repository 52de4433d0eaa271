"""Arrays of other libraries give the results of NumPy's SVD, and their rows and scores stay on their device."""

import pickle
from functools import partial

import array_api_strict as xp
import numpy as np
import pytest
from array_api_compat import is_writeable_array
from numpy.testing import assert_allclose
from planted import by_svd, planted

import truepca
from truepca.linalg import devices
from truepca.linalg.devices import Device
from truepca.model.recipe import Recipe
from truepca.model.table_fit import fit_table
from truepca.tables import open_table

OTHER = xp.Device("device1")  # NumPy cannot read an array there, as it cannot on a GPU.
X = planted(300, 6, [9, 5, 3, 0.2, 0.15, 0.1])[0] + 1e6 * np.arange(6)


@pytest.fixture(params=["strict", "torch", "torch on a GPU", "cupy", "jax on a GPU"])
def send(request, monkeypatch):
    """Return the function that puts an array on a device, where it is worked on in several strips."""
    monkeypatch.setattr(devices, "STRIP_CELLS", 700)
    if request.param == "strict":
        return lambda values: xp.asarray(values, device=OTHER, copy=True)
    library = pytest.importorskip(request.param.split()[0])
    if request.param == "torch":
        monkeypatch.setattr(Device, "shares_host_memory", False)  # This makes PyTorch multiply, as on a GPU.
        return library.tensor
    if request.param == "torch on a GPU" and library.cuda.is_available():
        return partial(library.tensor, device="cuda")
    if request.param == "cupy" and library.is_available():
        return library.asarray
    if request.param == "jax on a GPU" and library.default_backend() == "gpu":
        library.config.update("jax_enable_x64", True)
        return library.numpy.asarray
    pytest.skip("there is no GPU")


def fetched(result, like):
    assert type(result) is type(like) and result.device == like.device
    return np.from_dlpack(result, device="cpu")


@pytest.mark.parametrize("route", ["direct", "mixed", "lanczos", "careful"])
@pytest.mark.parametrize("shape", [(90, 40), (40, 90)])
def test_every_route(send, route, shape):
    x = planted(*shape, 0.7 ** np.arange(30))[0] + 1e6
    values, vectors, _ = by_svd(x, True)
    model = fit_table(open_table(send(x)), Recipe.of(n_components=4), route=route)
    assert_allclose(model.eigenvalues, values[:4], rtol=1e-8)
    assert_allclose(model.loadings, vectors[:, :4], atol=1e-7)


def test_scores_stay_on_the_device(send):
    (_, vectors, z), x = by_svd(X, False), send(X)
    fit = truepca.pca(x, scale=False)
    assert_allclose(fetched(fit.scores, x), z @ vectors, atol=1e-9)
    assert_allclose(fetched(fit.transform(x[:5, :]), x), z[:5] @ vectors, atol=1e-9)
    assert_allclose(fetched(fit.transform(x[0, :]), x), z[:1] @ vectors, atol=1e-9)
    assert_allclose(fetched(fit.inverse_transform(fit.scores), x), X, atol=1e-8)
    assert type(fit.transform(X)) is np.ndarray and fit.table("scores").shape[0] == len(X)
    assert_allclose(fetched(pickle.loads(pickle.dumps(fit)).transform(x), x), z @ vectors, atol=1e-9)


def test_gaps_weights_constants_and_chosen_columns(send):
    x, weights = np.c_[X, np.full(300, 0.1), X[:, 0]], np.arange(300) % 3
    x[[4, 50], [1, 7]] = np.nan
    kept = (weights > 0) & (np.arange(300) != 4)
    values, _, _ = by_svd(X[kept].repeat(weights[kept], axis=0), True)
    fit = truepca.pca(send(x), frequencies=send(weights), exclude=[7])
    assert_allclose(fit.eigenvalues, values, rtol=1e-8)
    assert_allclose(np.cov(fetched(fit.scores, send(x)).T, fweights=weights[kept]), np.diag(values), atol=1e-9)
    assert np.flatnonzero(np.isnan(fetched(fit.transform(send(x)), send(x))[:, 0])).tolist() == [4]
    assert "constant-columns" in {notice.code for notice in fit.notices}


def test_steps_and_transposing_return_to_the_device(send):
    x = np.random.default_rng(0).poisson(9, (40, 5))
    _, vectors, z = by_svd(np.log1p(x), True)
    assert_allclose(fetched(truepca.pca(send(x), prepare="log1p").scores, send(x)), z @ vectors, atol=1e-9)
    turned = truepca.pca(send(np.log1p(x.T)), transpose=True)
    assert_allclose(fetched(turned.scores, send(x)), z @ vectors, atol=1e-9)


def test_outcomes_and_claims_on_a_device(send):
    (values, vectors, z), x = by_svd(X, True), send(X)
    assert truepca.audit(x, eigenvalues=send(values), scores=send(z @ vectors)).verdict == "correct"
    assert_allclose(truepca.pca(x).regress(x[:, 1], 6).predict(x), X[:, 1], rtol=1e-12)


def test_refusals(send):
    x = X.copy()
    x[7, 2] = np.inf
    for refused in (truepca.pca, truepca.pca(X).transform):
        with pytest.raises(truepca.InputError, match="'x3' is infinite in row 8"):
            refused(send(x))
    for bad, words in [(X * 1j, "complex"), (X[0], "rows and columns"), (np.array([[1, 2], [2**53 + 1, 4]]), "row 2")]:
        with pytest.raises(truepca.InputError, match=words):
            truepca.pca(send(bad))


def test_rows_that_changed_after_the_fit(send):
    changed = send(X)
    if not is_writeable_array(changed):
        pytest.skip("this library's arrays cannot change")
    fit = truepca.pca(changed)
    changed[3, 0] = 50.0
    with pytest.raises(truepca.InputError, match="have changed"):
        _ = fit.scores


@pytest.mark.parametrize("dtype", [np.float32, np.int64])
def test_only_small_results_are_fetched(monkeypatch, dtype):
    x = np.random.default_rng(0).poisson(9, (40_000, 20)).astype(dtype)
    x[:, 3] = 1
    sizes, fetch = [], Device.fetch
    monkeypatch.setattr(Device, "fetch", lambda self, array: sizes.append(array.size) or fetch(self, array))
    on_device = xp.asarray(x, device=OTHER)
    fit = truepca.pca(on_device)
    assert fit.scores.shape == fit.transform(on_device).shape == (40_000, 19)
    assert sum(sizes) < 0.01 * x.size


def test_a_device_without_float64_keeps_the_accuracy():
    if "no_float64" not in str(xp.__array_namespace_info__().devices()):
        pytest.skip("this version of array-api-strict has no such device")
    single = (X % 1000).astype(np.float32)
    x = xp.asarray(single, device=xp.Device("no_float64"))
    (values, vectors, z), fit = by_svd(single, True), truepca.pca(x)
    assert_allclose(fit.eigenvalues, values, rtol=1e-8)
    assert_allclose(fetched(fit.scores, x), z @ vectors, atol=1e-6)


def test_tensors_with_gradients_or_in_bfloat16():
    torch = pytest.importorskip("torch")
    x = torch.tensor(X - X.mean(axis=0), dtype=torch.bfloat16, requires_grad=True)
    fit = truepca.pca(x)
    assert_allclose(fit.eigenvalues, by_svd(x.detach().double().numpy(), True)[0], rtol=1e-8)
    assert isinstance(fit.scores, torch.Tensor)
    with pytest.raises(truepca.InputError, match="to_dense"):
        truepca.pca(torch.eye(3).to_sparse())
