import numpy as np
import pandas as pd
import pytest

import truepca
from truepca.present.geometry.coloring import Gradient, choose_coloring

RNG = np.random.default_rng(5)
DATA = RNG.normal(size=(60, 3))


def colored(values):
    return choose_coloring(truepca.pca(DATA).model, values)


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, ""])
def test_groups_are_in_natural_order_with_gaps_last(gap):
    values = ["day 10", gap, "day 2"] * 20
    for given in (values, pd.Series(values)):
        groups = colored(given)
        assert (groups.levels, len(groups.groups)) == (("day 2", "day 10", "(missing)"), 2)
        assert groups.codes.tolist() == [1, 2, 0] * 20


def test_a_few_whole_numbers_are_groups_and_other_numbers_a_gradient():
    assert colored([10, 2, np.nan] * 20).levels == ("2", "10", "(missing)")
    assert colored(DATA[:, 0] > 0).levels == colored([True, False] * 30).levels == ("False", "True")
    assert colored(pd.Series([True, None, False] * 20, dtype="boolean")).levels == ("False", "True", "(missing)")
    assert isinstance(colored(np.arange(60)), Gradient)
    assert isinstance(colored([0.5, 1.5] * 30), Gradient)


def test_the_smallest_of_many_groups_are_pooled():
    groups = colored([f"g{i}" for i in range(20)] + [f"g{9 + i % 11}" for i in range(39)] + [None])
    assert groups.levels == (*(f"g{i}" for i in range(9, 20)), "(9 others)", "(missing)")
    assert np.bincount(groups.codes)[-2:].tolist() == [9, 1]


def test_colors_follow_their_rows_past_dropped_ones():
    data = DATA.copy()
    data[[0, 3], 1] = np.nan
    assert choose_coloring(truepca.pca(data).model, np.arange(60.0)).values[:4].tolist() == [1, 2, 4, 5]


@pytest.mark.parametrize(
    "values",
    [
        ["a"] * 20 + ["b"] * 40,
        np.arange(60) < 9,
        np.linspace(0, 1, 60),
        np.repeat(pd.date_range("2020", periods=3), 20),
    ],
    ids=["text", "truth values", "numbers", "dates"],
)
def test_a_series_is_paired_with_the_rows_by_label(values):
    frame = pd.DataFrame(DATA, index=[f"row{i}" for i in range(60)])
    model, series = truepca.pca(frame).model, pd.Series(values, frame.index, name="site")
    shuffled, in_order = choose_coloring(model, series.sample(frac=1, random_state=0)), choose_coloring(model, values)
    np.testing.assert_equal(vars(shuffled), vars(in_order) | {"name": "site"})


def test_a_series_with_other_labels_is_refused():
    frame = pd.DataFrame(DATA, index=[f"row{i}" for i in range(60)])
    with pytest.raises(truepca.InputError, match="labels of color do not match"):
        choose_coloring(truepca.pca(frame).model, pd.Series(range(60), [f"other{i}" for i in range(60)]))


def test_dates_are_groups_by_their_day():
    days = pd.Series(pd.to_datetime(["2024-03-01", None, "2024-01-31"] * 20)).astype("datetime64[ns]")
    assert colored(days).levels == colored(days.to_numpy()).levels == ("2024-01-31", "2024-03-01", "(missing)")
