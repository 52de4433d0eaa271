import numpy as np
import pytest
from designs import codes, correlated_groups, draw, factors, reference_fit
from scipy import signal, sparse
from scipy.fft import dct

import truepca
from truepca.analysis import full_spectrum
from truepca.analysis.overview import overview
from truepca.analysis.retention import retention
from truepca.linalg.routes import Route
from truepca.model.recipe import Recipe
from truepca.model.table_fit import fit_table
from truepca.tables import open_table

SHAPES = {"sign-flips": (60, 8), "simulation": (26_000, 8), "asymptotic": (150, 110)}


def test_each_rule_on_a_known_spectrum():
    # Average 2; the broken stick's pieces are 4.57, 2.57, 1.57, 0.9 and 0.4.
    found = truepca.from_matrix(np.diag([5, 2.5, 1.25, 0.75, 0.5])).retention(threshold=0.875)
    assert (found.kaiser, found.broken_stick, found.elbow, found.cumulative) == (2, 1, 2, 3)
    assert found.recommended is None
    assert codes(found) == ["no-n"]


@pytest.mark.parametrize(("name", "k"), [("usarrests", 1), ("iris", 2), ("mtcars", 2), ("wine", 3), ("harman74", 3)])
@pytest.mark.parametrize("n_components", [None, 1])
def test_the_recommendation_does_not_depend_on_the_components_kept(name, k, n_components):
    assert reference_fit(name, n_components=n_components).retention().recommended == k


@pytest.mark.parametrize("method", SHAPES)
@pytest.mark.parametrize("scale", [True, False])
def test_noise_gives_0_and_structure_is_counted(method, scale):
    rng, (n, p) = np.random.default_rng(1), SHAPES[method]
    noise = [draw(rng, (n, p), tails) * rng.lognormal(size=p) for tails in ["normal", "t5"] * 6]
    found = [truepca.pca(x, scale=scale).retention() for x in noise]
    assert found[0].method == method
    assert sum(each.recommended > 0 for each in found) <= 1
    two_groups = np.repeat(draw(rng, (n, 2)), p // 2, axis=1) + draw(rng, (n, p)) / 2
    assert truepca.pca(two_groups, scale=scale).retention().recommended == 2


@pytest.mark.parametrize("large", [10, 1e3, 1e6])
def test_one_large_variable_among_many_is_not_structure(large):
    tables = draw(np.random.default_rng(6), (5, 90, 200)) * np.r_[large, np.ones(199)]
    assert [truepca.pca(x, scale=False).retention().recommended for x in tables] == [0] * 5


def test_a_large_unrelated_variable_does_not_hide_a_component():
    rng = np.random.default_rng(3)
    x = np.column_stack([30 * draw(rng, 200), 2 * draw(rng, (200, 1)) + draw(rng, (200, 5))])
    assert truepca.pca(x, scale=False).retention().recommended == 2


def test_a_table_too_large_for_its_whole_spectrum(monkeypatch):
    monkeypatch.setattr(full_spectrum, "MOST_EIGENVALUES", 100)
    rng = np.random.default_rng(4)
    x = factors(rng, 900, 500, (1, 0.8, 0.6))
    model = fit_table(open_table(x), Recipe(n_components=2), route=Route.LANCZOS)
    found = retention(model)
    assert (found.recommended, found.elbow) == (3, None)
    assert codes(found) == ["partial-spectrum"]


def test_sparse_noise_and_unequal_weights_give_0():
    rng = np.random.default_rng(5)
    x = sparse.random_array((1_500, 200), density=0.01, format="csr", random_state=rng)
    assert truepca.pca(x, n_components=3).retention().recommended == 0
    for n in (100, 30_000):
        assert truepca.pca(draw(rng, (n, 8)), weights=rng.lognormal(sigma=1.5, size=n)).retention().recommended == 0


def with_spectrum(eigenvalues, n):
    """Return a table with exactly these eigenvalues, whose components are spread evenly over its variables."""
    p, rng = len(eigenvalues), np.random.default_rng(0)
    scores = np.linalg.qr(np.column_stack([np.ones(n), draw(rng, (n, p))]))[0][:, 1:]
    return scores * np.sqrt(np.multiply(eigenvalues, n - 1)) @ dct(np.eye(p), axis=0, norm="ortho")


@pytest.mark.parametrize(
    ("eigenvalues", "k"),
    [
        ([4.6, 1.0, 0.12, 0.11, 0.10, 0.10], 2),
        ([88.8, 10.5, 0.58, 0.094, 0.030, 0.012], 3),  # US Treasury yields
        ([98.6, 0.94, 0.37, 0.12, 6e-3, 2e-3, 7e-4, 4e-4, 7e-5, 4e-5, 2e-5, 1e-5], 4),  # the Tecator spectra
        ([30, 1, 1, 1, *[0.2] * 8], 4),
        ([30, *0.8 ** np.arange(11)], 1),  # An even decline has no gap.
        ([30, *[1] * 8, 0.01, 0.01, 0.01], 1),  # Nearly repeated variables leave a gap that ends nothing.
        ([1000, 0.5, *[0.01] * 6], 1),  # The second holds under 0.1%.
    ],
)
def test_a_strong_component_does_not_hide_the_rest(eigenvalues, k):
    x = with_spectrum(eigenvalues, 300)
    fits = [truepca.pca(x, scale=False, n_components=kept) for kept in (None, 1)]
    for fit in (*fits, truepca.from_matrix(np.cov(x.T), n=300, scale=False)):
        assert (fit.retention().parallel, fit.retention().recommended, fit.interpret().recommended) == (1, k, k)


def test_iris_has_2_under_covariance_too():
    assert reference_fit("iris", scale=False).retention().recommended == 2


def rare_columns(rng, n, p):
    x = np.zeros((n, p))
    x[rng.integers(n, size=(6, p)), np.arange(p)] = 1
    return {"data": x}


UNEVEN_NOISE = {
    "weights": lambda rng, n, p: {"data": draw(rng, (n, p)), "weights": rng.lognormal(size=n)},
    "rare": rare_columns,
    "spread": lambda rng, n, p: {"data": draw(rng, (n, p)) * rng.lognormal(size=(n, 1))},
    "serial": lambda rng, n, p: {"data": signal.lfilter([1], [1, -0.9], draw(rng, (n, p)), axis=0)},
    "walks": lambda rng, n, p: {"data": draw(rng, (n, p)).cumsum(axis=0)},
    "triplicates": lambda rng, n, p: {"data": draw(rng, (n // 3, p)).repeat(3, axis=0) + draw(rng, (n, p)) / 5},
}


@pytest.mark.parametrize("kind", UNEVEN_NOISE)
def test_uneven_noise_gives_0_and_names_nothing(kind):
    rng = np.random.default_rng(8)
    shapes = [(150, 10), (501, 100), (24_000, 12), (45, 1_500)] * 2
    found = [overview(truepca.pca(**UNEVEN_NOISE[kind](rng, n, p)).model) for n, p in shapes]
    assert sum(each.recommended > 0 for each in found) <= 1
    assert all(each.readings[0].kind == "noise" for each in found if each.recommended == 0)


def test_short_walks_of_very_many_variables_give_0():
    walks = draw(np.random.default_rng(8), (25, 3_000)).cumsum(axis=0)
    assert retention(truepca.pca(walks).model, quick=True).recommended == 0


def test_weights_give_0_in_a_table_too_wide_for_a_sample():
    rng = np.random.default_rng(8)
    fit = truepca.pca(draw(rng, (12, 21_000)), weights=rng.lognormal(size=12))
    assert retention(fit.model, quick=True).recommended == 0


def test_a_saved_model_gives_the_fits_number(tmp_path):
    walks = truepca.pca(draw(np.random.default_rng(8), (200, 10)).cumsum(axis=0))
    for fit, k in ((walks, 0), (reference_fit("iris", n_components=1), 2)):
        fit.save(tmp_path / "model.json")
        loaded = truepca.load(tmp_path / "model.json")
        assert (loaded.retention().recommended, loaded.interpret().recommended) == (k, k)


def test_a_huge_row_is_no_component_wherever_it_lies_and_hides_none():
    rng = np.random.default_rng(9)
    for position in (0, 1, 2):  # The sample holds only some rows.
        x = draw(rng, (60_000, 10))
        x[position] *= 300
        assert retention(truepca.pca(x).model, quick=True).recommended == 0
    x = factors(rng, 200, 10, (2,))
    x[0] = 30 * draw(rng, 10)
    assert truepca.pca(x).retention().recommended == 2


def test_an_outlier_is_not_kept_for_its_gap():
    x = correlated_groups(np.random.default_rng(12), 100, 8, noise=0.2)
    x[5] += np.resize([3, -3], 8)
    found = truepca.pca(x).retention()
    assert found.eigenvalues[1] > 5 * found.eigenvalues[2]
    assert found.recommended == 1


def test_wandering_curves_keep_level_slope_and_curvature():
    rng, years = np.random.default_rng(10), np.array([0.25, 0.5, 1, 2, 3, 5, 7, 10, 20, 30])
    slope = (1 - np.exp(-years / 2)) / (years / 2)  # Nelson and Siegel's curves
    curves = np.array([np.ones(10), slope, slope - np.exp(-years / 2)])
    yields = (draw(rng, (1_000, 3)) * [1, 1, 2]).cumsum(axis=0) @ curves + draw(rng, (1_000, 10)) / 5
    found = truepca.pca(yields, scale=False).interpret()
    assert found.recommended == 3
    assert [reading.kind for reading in found.readings] == ["level", "slope", "curvature"]


@pytest.mark.parametrize(("n", "p"), [(200, 20), (40, 300)])
def test_cross_validation_finds_the_planted_number(n, p):
    rng = np.random.default_rng(11)
    assert truepca.pca(factors(rng, n, p, (3, 1.5, 1)), scale=False).retention().cross_validated == 3
    assert truepca.pca(draw(rng, (n, p))).retention().cross_validated == 0


def test_a_threshold_in_percent_is_refused():
    with pytest.raises(truepca.InputError, match="threshold is 80"):
        reference_fit("iris").retention(threshold=80)
