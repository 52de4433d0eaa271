import numpy as np
import pandas as pd
import pytest
from scipy import stats

import truepca
from truepca.present.geometry.coloring import Gradient, Groups, categories, coloring
from truepca.present.geometry.rows import ellipsoids, mesh, separation
from truepca.present.geometry.variables import is_ordered, scale_of

RNG = np.random.default_rng(5)
DATA = RNG.normal(size=(60, 3))


def colored(values):
    return coloring(truepca.pca(DATA).model, values)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, ""])
def test_groups_are_in_natural_order_with_gaps_last(gap):
    values = ["day 10", gap, "day 2"] * 20
    for given in (values, pd.Series(values)):
        groups = colored(given)
        assert (groups.levels, groups.proper) == (("day 2", "day 10", "(missing)"), 2)
        assert groups.codes.tolist() == [1, 2, 0] * 20


def test_a_few_whole_numbers_are_groups_and_other_numbers_a_gradient():
    assert colored([10, 2, np.nan] * 20).levels == ("2", "10", "(missing)")
    assert colored(DATA[:, 0] > 0).levels == colored([True, False] * 30).levels == ("False", "True")
    assert isinstance(colored(np.arange(60)), Gradient)
    assert isinstance(colored([0.5, 1.5] * 30), Gradient)


def test_the_smallest_of_many_groups_are_pooled():
    groups = colored([f"g{i}" for i in range(20)] + [f"g{9 + i % 11}" for i in range(39)] + [None])
    assert groups.levels == (*(f"g{i}" for i in range(9, 20)), "(9 others)", "(missing)")
    assert np.bincount(groups.codes)[-2:].tolist() == [9, 1]


def test_colors_follow_their_rows_past_dropped_ones():
    data = DATA.copy()
    data[[0, 3], 1] = np.nan
    assert coloring(truepca.pca(data).model, np.arange(60.0)).values[:4].tolist() == [1, 2, 4, 5]


def test_only_columns_of_a_few_categories_are_offered():
    frame = pd.DataFrame(DATA).assign(name=[f"n{i}" for i in range(60)], site=["a", "b"] * 30, same="x")
    assert [groups.name for groups in categories(truepca.pca(frame).model)] == ["site"]


def test_an_ellipse_is_the_covariance_contour_of_its_group():
    codes = np.array([0] * 40 + [1] * 16 + [2] * 4)
    found = ellipsoids(DATA, Groups("", ("a", "b", "tiny"), 3, codes), None)
    assert [shape.group for shape in found] == [0, 1]
    for shape in found:
        own = DATA[codes == shape.group][:, [2, 0]]
        offsets = shape.outline((2, 0)) - own.mean(axis=0)
        distances = np.einsum("ij,jk,ik->i", offsets, np.linalg.inv(np.cov(own.T)), offsets)
        np.testing.assert_allclose(distances, 2 * stats.f.ppf(0.95, 2, len(own) - 1))


def test_an_ellipse_follows_the_weights():
    weights = RNG.uniform(0.2, 3, 60)
    (shape,) = ellipsoids(DATA, Groups("", ("a",), 1, np.zeros(60, int)), weights)
    np.testing.assert_allclose(shape.center, np.average(DATA, axis=0, weights=weights))
    ratios = shape.root.T @ shape.root / np.cov(DATA.T, aweights=weights)
    np.testing.assert_allclose(ratios, 2 * stats.f.ppf(0.95, 2, weights.sum() ** 2 / (weights @ weights) - 1))


def test_the_mesh_counts_as_a_histogram_does():
    points, weights = RNG.normal(size=(5000, 2)) * [3, 1], RNG.random(5000)
    grid = mesh(points, weights, 40, square=True)
    edges = grid.corners[0, :, 0], grid.corners[:, 0, 1]
    np.testing.assert_allclose(grid.total(), np.histogram2d(*points.T, edges, weights=weights)[0].T, atol=1e-9)
    np.testing.assert_allclose(np.diff(edges[0])[0], np.diff(edges[1])[0])
    filled = np.flatnonzero(grid.total())
    assert (grid.cells[grid.drawn().flat[filled]] == filled).all()


def test_separation_is_eta_squared(iris):
    groups = coloring(iris.model, "Species")
    f = stats.f_oneway(*np.split(iris.scores, 3)).statistic
    np.testing.assert_allclose(separation(iris.scores, groups, None), 2 * f / (2 * f + 147))


@pytest.mark.parametrize(
    ("name", "smooth", "ordered"),
    [("x{}", True, True), ("gene{}", False, False), ("{}", False, False), ("{}0 nm", False, True)],
)
def test_ordered_variables_are_recognized(name, smooth, ordered):
    values = RNG.normal(size=(20, 200))
    frame = pd.DataFrame(values.cumsum(axis=1) if smooth else values, columns=[name.format(j + 1) for j in range(200)])
    model = truepca.pca(frame).model
    assert is_ordered(model) == ordered
    assert scale_of(model)[-1] == (2000 if "nm" in name else 200)


def test_rounded_wavenumbers_are_a_scale_though_the_loadings_are_rough():
    x = np.random.default_rng(0).normal(size=(20, 100))
    names = [f"{value:.0f}" for value in np.linspace(428, 560, 100)]
    assert is_ordered(truepca.pca(dict(zip(names, x.T, strict=True))).model)
