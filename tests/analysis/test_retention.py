import numpy as np
import pytest
from designs import codes, draw, factors, reference_fit
from scipy import sparse

import truepca
from truepca.analysis import full_spectrum
from truepca.analysis.retention import retention
from truepca.linalg.routes import Route
from truepca.model.recipe import Recipe
from truepca.model.table_fit import fit_table
from truepca.tables import open_table

SHAPES = {"permutation": (60, 8), "simulation": (26_000, 8), "asymptotic": (150, 110)}


def test_each_rule_on_a_known_spectrum():
    # Average 2; the broken stick's pieces are 4.57, 2.57, 1.57, 0.9 and 0.4.
    found = truepca.from_matrix(np.diag([5, 2.5, 1.25, 0.75, 0.5])).retention(threshold=0.875)
    assert (found.kaiser, found.broken_stick, found.elbow, found.cumulative) == (2, 1, 2, 3)
    assert found.recommended is None
    assert codes(found) == ["no-n"]


@pytest.mark.parametrize(("name", "k"), [("usarrests", 1), ("iris", 1), ("mtcars", 2), ("wine", 3), ("harman74", 3)])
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


def test_a_threshold_in_percent_is_refused():
    with pytest.raises(truepca.InputError, match="threshold is 80"):
        reference_fit("iris").retention(threshold=80)
