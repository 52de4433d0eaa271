"""Rows of totals, wherever they stand and whatever holds them."""

import numpy as np
import pandas as pd
import pytest
from inspecting import codes, offer, said, values  # noqa: F401
from numpy.testing import assert_array_equal

import truepca
from truepca.tables import open_table


def rows(n, seed=0):
    frame = pd.DataFrame(np.random.default_rng(seed).uniform(1, 9, (n, 3)).round(2), columns=list("abc"))
    frame.insert(0, "town", [f"t{seed}-{i}" for i in range(n)])
    return frame


def total(frame, label="Total", statistic="sum"):
    return pd.DataFrame([{"town": label, **frame[list("abc")].agg(statistic).round(4)}])


A, B, C = rows(12), rows(15, 1), rows(9, 2)
ALL = pd.concat([A, B, C])
LAYOUTS = {
    "one below each piece": [A, total(A), B, total(B), C, total(C)],
    "one above each piece": [total(A), A, total(B), B, total(C), C],
    "only some pieces have one": [A, total(A), B, C, total(C)],
    "means and deviations": [part for x in (A, B, C) for part in (x, total(x, "Mean", "mean"), total(x, "SD", "std"))],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_concatenated_tables(offer, layout):  # noqa: F811
    parts = LAYOUTS[layout]
    frame = pd.concat(parts, ignore_index=True)
    first = len(A) + sum(len(part) == 1 for part in parts[: 3 if "means" in layout else 2])
    cuts = [first, len(frame) - len(C) - (2 if "means" in layout else 1)]
    table = offer.table(frame, cuts)
    if layout == "only some pieces have one" and offer.kind in ("long csv", "dask"):
        # The start of its run is looked for only within one chunk, so here the last total may be just named.
        assert {"total-row"} <= set(codes(table)) and (table.n_rows == len(ALL) or "possible-total-row" in codes(table))
        return
    assert_array_equal(values(table), ALL[list("abc")])
    assert list(table.labels()) == list(ALL.town) and "total-row" in codes(table)
    assert table.schema.total_rows == tuple(np.flatnonzero(~frame.town.str.startswith("t")))
    assert_array_equal(table.column("b"), ALL.b)


def test_one_total_deep_in_a_long_table(offer, monkeypatch):  # noqa: F811
    if offer.kind == "long csv":
        monkeypatch.setattr("truepca.tables.files.text_source.PIECE", 20_000)
    early, late = rows(2600), rows(1500, 1)
    table = offer.table(pd.concat([early, total(early), late]), [3500])
    assert_array_equal(values(table), pd.concat([early, late])[list("abc")])


@pytest.mark.parametrize("label", ["Grand total", None])
def test_a_last_total_with_or_without_a_label(offer, label):  # noqa: F811
    frame = pd.concat([ALL, total(ALL, label)])
    assert_array_equal(values(offer.table(frame, [len(frame)])), ALL[list("abc")])


def test_a_total_among_shuffled_rows_and_in_an_index():
    frame = pd.concat([ALL, total(ALL)]).sample(frac=1, random_state=1).set_index("town")
    table = open_table(frame)
    assert list(table.index()) == [town for town in frame.index if town != "Total"]
    nested = pd.concat({"north": pd.concat([A, total(A)]).set_index("town"), "south": B.set_index("town")})
    assert open_table(nested).schema.total_rows == (len(A),)


def test_weights_may_come_with_or_without_the_totals(offer):  # noqa: F811
    frame = pd.concat([A, total(A), B, total(B)])
    weights = np.arange(1.0, len(frame) + 1)
    kept = np.delete(weights, [len(A), len(frame) - 1])
    for given in (weights, kept):
        table = offer.table(frame, [len(A) + 1], frequencies=given)
        assert_array_equal(np.concatenate([block.weights for block in table.blocks()]), kept)
        assert table.schema.frequencies


def test_a_company_and_a_category_are_no_totals(offer):  # noqa: F811
    frame = ALL.assign(health=np.resize(["poor", "average", "average", "good"], len(ALL)))
    frame.iloc[20, 0] = "Total"
    frame.iloc[1, 1:4] = frame.iloc[0, 1:4]  # by which the first "average" is the mean of the rows above it
    table = offer.table(frame)
    assert_array_equal(values(table), frame[list("abc")])
    assert "'Total', since it does not total" in said(table)


def test_a_first_total_under_any_name(offer):  # noqa: F811
    frame = pd.concat([total(ALL, "World"), ALL])
    assert_array_equal(values(offer.table(frame, [len(frame)])), ALL[list("abc")])


@pytest.mark.parametrize("label", ["All towns", "East (total)", "Sub total", "East sum", "Sous-total"])
def test_subtotals_under_other_labels(label):
    assert_array_equal(values(open_table(pd.concat([A, total(A, label), B, total(B, label)]))), ALL.iloc[:27, 1:])


def test_a_label_that_has_proved_itself_is_believed():
    frame = pd.concat([A, total(A), B, total(B), C, total(C.iloc[2:4], statistic="mean")])
    assert_array_equal(values(open_table(frame)), ALL[list("abc")])


def test_a_value_for_each_row_of_the_frame_may_include_its_total():
    frame = pd.concat([ALL, total(ALL)], ignore_index=True)
    fit, y = truepca.pca(frame), np.random.default_rng(5).normal(size=len(frame))
    assert fit.regress(y).r2 == pytest.approx(truepca.pca(ALL).regress(y[:-1]).r2)


def test_totals_stay_if_the_caller_says_so(offer):  # noqa: F811
    frame = pd.concat([ALL, total(ALL)])
    table = offer.table(frame, options=truepca.ReadOptions(keep_totals=True))
    assert_array_equal(values(table), frame[list("abc")])
    assert codes(table) == ["columns-left-out"]


def test_a_country_above_its_regions_where_most_columns_are_rates(saved):
    rates = pd.DataFrame(np.random.default_rng(0).uniform(10, 90, (len(A), 12)).round(1)).add_prefix("rate")
    regions = A.assign(**(A[list("abc")] * 100).round()).join(rates)
    country = pd.concat([total(regions, "Whole country"), rates.mean().round(1).to_frame().T], axis=1)
    frame = pd.concat([country, regions])
    for source in (frame, saved(frame.to_csv(index=False))):
        assert open_table(source).schema.total_rows == (0,)


def test_a_named_average_is_left_out_only_if_it_is_the_mean():
    assert_array_equal(values(open_table(pd.concat([A, total(A, "League Average", "mean")]))), A[list("abc")])
    assert open_table(pd.concat([A, total(B, "League Average", "mean")])).n_rows == len(A) + 1


@pytest.mark.parametrize("first", [True, False])
def test_a_total_over_regions_and_their_towns_reveals_the_subtotals(offer, first):  # noqa: F811
    a, b, c = (part.assign(**{name: (100 * part[name]).round() for name in "abc"}) for part in (A, B, C))
    levels = pd.concat([total(a, "North"), a, total(b, "East"), b, total(c, "South"), c])
    country = total(pd.concat([a, b, c]), "Ruritania")
    frame = pd.concat([country, levels] if first else [levels, country], ignore_index=True)
    table = offer.table(frame, [len(frame)])
    assert_array_equal(values(table), levels[list("abc")])
    assert "some of them are subtotals" in said(table)


def test_one_large_sum_among_rates_shows_a_total(offer):  # noqa: F811
    towns = ALL.assign(a=(ALL.a * 54_321).round())
    state = pd.DataFrame([{"town": "Ruritania", "a": towns.a.sum(), "b": 4.4, "c": 5.1}])
    for extra, kept in ((0, towns), (500, pd.concat([state.assign(a=state.a + 500), towns]))):
        frame = pd.concat([state.assign(a=state.a + extra), towns], ignore_index=True)
        assert_array_equal(values(offer.table(frame, [len(frame)])), kept[list("abc")])


def test_a_round_figure_that_others_add_up_to_is_no_total(offer):  # noqa: F811
    frame = ALL.assign(a=[2e6, 5e5, 1.5e6, *[0] * (len(ALL) - 3)])
    assert_array_equal(values(offer.table(frame, [len(frame)])), frame[list("abc")])
