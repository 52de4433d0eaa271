"""The reading of components, the notices on assumptions, and what the default screen leaves for later."""

import numpy as np
import polars as pl
import pytest
from designs import codes, draw, factors, reference_fit

import truepca
from truepca.analysis.overview import overview


def groups(rng, n, *sizes, noise=0.5):
    return np.repeat(draw(rng, (n, len(sizes))), sizes, axis=1) + noise * draw(rng, (n, sum(sizes)))


def test_an_overall_size_axis():
    fit = truepca.pca({"a": [2, 3, 4, 5, 6, 7], "b": [4, 5, 7, 8, 11, 12], "c": [1, 2, 2, 4, 3, 5]})
    assert [reading.sentence for reading in overview(fit.model).readings] == [
        "PC1 (94.3% of the variance) is an overall size axis: a, b and c rise together."
    ]


def test_a_contrast_and_a_single_variable():
    first, second = reference_fit("iris").interpret(2).readings
    assert (first.kind, first.negative) == ("contrast", ("Sepal.Width",))
    assert second.sentence == "PC2 (22.9% of the variance) is mostly Sepal.Width."


def test_equal_components_are_not_named():
    readings = truepca.pca(groups(np.random.default_rng(0), 300, 3, 3)).interpret().readings
    assert [(each.kind, each.close_to, each.positive) for each in readings] == [
        ("close", ("PC2",), ()),
        ("close", ("PC1",), ()),
    ]


@pytest.mark.parametrize("name", ["usarrests", "mtcars", "airquality", "wine"])
def test_only_loadings_whose_intervals_exclude_0_are_named(name):
    fit = reference_fit(name)
    found = fit.stability(3)
    for j, reading in enumerate(fit.interpret(3).readings):
        assert all(found.lower[fit.variables.index(variable), j] > 0 for variable in reading.positive)
        assert all(found.upper[fit.variables.index(variable), j] < 0 for variable in reading.negative)


def test_a_matrix_is_read_at_face_value():
    found = reference_fit("harman74").interpret()
    assert found.readings[0].kind == "size"
    assert "no intervals" in found.caveats[0]


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(("n", "rows"), [(40, [3]), (40, [3, 9, 20]), (500, [3, 9])])
def test_a_few_rows_that_turn_a_component_are_named(scale, n, rows):
    x = groups(np.random.default_rng(1), n, 5)
    x[rows] += np.sqrt(n) * np.array([2, -2, 0, 1, -1])
    (notice,) = truepca.pca(x, scale=scale).interpret().notices
    assert notice.code == "influential-rows"
    assert all(f"row {row + 1}" in notice.message for row in rows)


@pytest.mark.parametrize("wild", [99, 1e12])
def test_one_wild_value_is_named_even_in_a_variable_that_loads_on_nothing(wild):
    x = groups(np.random.default_rng(2), 200, 5, 1)
    x[17, 5] = wild
    (notice,) = truepca.pca(x).interpret().notices
    assert "Check x6 in row 18" in notice.message


def test_an_outlier_along_a_component_or_a_rare_column_is_no_alarm():
    x = groups(np.random.default_rng(2), 200, 5)
    x[0] = 6
    assert codes(truepca.pca(np.column_stack([x, np.arange(200) == 8])).interpret()) == []


@pytest.mark.parametrize(
    ("columns", "code"),
    [
        (lambda u, e: (u, u**2 + e), "nonlinear"),
        (lambda u, e: (np.cos(3 * u) + e / 3, np.sin(3 * u)), "nonlinear"),
        (lambda u, e: (u, np.exp(15 * e)), "skewed"),
        (lambda u, e: (u, np.floor(np.exp(15 * e))), "skewed"),
        (lambda u, e: (u, u > 0), None),
        (lambda u, e: (u, u + e + u**2 / 10), None),
        (lambda u, e: (np.round(2 * u), np.round(2 * u + 5 * e)), None),
    ],
)
def test_curves_and_long_tails(columns, code):
    rng = np.random.default_rng(3)
    x = np.column_stack(columns(rng.uniform(-1, 1, 400), draw(rng, 400) / 10))
    assert set(codes(truepca.pca(x).interpret())) - {"influential-rows"} == ({code} if code else set())


def test_clean_tables_seldom_get_a_notice():
    rng = np.random.default_rng(4)
    tables = [factors(rng, n, 7, tails=tails) + 50 for n in (25, 200) for tails in ["normal", "t5"] * 12]
    assert sum(bool(overview(truepca.pca(x).model).notices) for x in tables) <= 2


def test_a_long_file_is_not_read_again_and_the_screen_says_what_is_left(tmp_path, monkeypatch):
    x = groups(np.random.default_rng(5), 1_200_000, 4).astype("float32")
    x[123_456, 0] = 1e4
    pl.DataFrame(x).write_parquet(tmp_path / "long.parquet", compression="uncompressed")
    fit = truepca.pca(tmp_path / "long.parquet", scale=False)
    with monkeypatch.context() as patch:
        patch.setattr(type(fit.model.rows), "blocks", None)
        quick = overview(fit.model)
    assert quick.readings[0].kind == "single"
    assert codes(quick) == ["influential-rows"]
    assert quick.deferred == ("the search for rows that turn a component",)
    assert fit.model.rows.table.place(123_456) in fit.interpret().notices[0].message


def test_a_very_wide_table_leaves_the_reading_for_later():
    fit = truepca.pca(factors(np.random.default_rng(6), 40, 21_000), n_components=2)
    assert overview(fit.model).recommended == 2
    assert "the reading of the components" in overview(fit.model).deferred
