"""Codes for gaps: planted ones must become NaN and nothing else may change."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from inspecting import codes, offer, said, values  # noqa: F401
from numpy.testing import assert_array_equal

import truepca
from truepca.tables import ReadOptions, open_like, open_table
from truepca.tables.guesses import column_ranges
from truepca.tables.guesses.missing_codes import find_codes

N = 120
RANDOM = np.random.default_rng(0)
LONG = np.random.default_rng(2).normal(size=(80_000, 16))
NORMAL = RANDOM.normal(20, 4, N).round(1)
OTHER = RANDOM.normal(size=N).round(3)
RATINGS = RANDOM.integers(1, 6, N)
COUNTS = RANDOM.poisson(3, N)


def planted(column, *written):
    column = np.array(column, float)
    column[len(column) - len(written) :] = written
    return column


def frame_with(column):
    return pd.DataFrame({"u": OTHER, "v": column, "w": OTHER[::-1]})


@pytest.mark.parametrize(
    ("column", "written"),
    [
        *((NORMAL, [code] * 2) for code in (-9, -99, -999, -999.9, -9999, -200, -32768, 999, 999.9, 9999, 99999, 1e30)),
        (NORMAL, [-1] * 3),
        (NORMAL * 4 - 70, [-99] * 3),
        (NORMAL * 3000, [-999] * 3),
        (NORMAL, [-200] * 110),
        (RATINGS, [99, 99]),
        (RATINGS, [97, 98, 99, 99]),
        (RATINGS, [9] * 5),
        (RATINGS, [7, 8] + [9] * 8),
        (RATINGS, [-1] * 10),
        (RATINGS, [-2] * 6),
        (RATINGS, [-8, -9, -9, -9]),
        (COUNTS, [-9] * 3),
    ],
)
def test_codes_become_gaps(column, written):
    table = open_table(frame_with(planted(column, *written)))
    assert_array_equal(values(table), frame_with(planted(column, *[np.nan] * len(written))))
    assert codes(table) == ["missing-codes"] and table.schema.missing_codes == {"v": tuple(sorted(set(written)))}


@pytest.mark.parametrize(
    "column",
    [
        planted(NORMAL, *[0] * 30),
        planted(RANDOM.integers(40, 96, N), 99, 99, 99),
        planted(RANDOM.integers(60, 71, N), 99, 99),
        np.minimum(RANDOM.lognormal(5.5, 1, N).round(), 999),
        planted(RANDOM.pareto(0.8, N).round(1), 999, 999, 2500),
        planted(NORMAL, 1000, 1000, 1000),
        planted(NORMAL - 20, -100, -100),
        planted(NORMAL, 9999),
        planted(COUNTS, -1, -1, -1),
        RANDOM.integers(-9, 30, N),
        RANDOM.integers(1, 10, N),
        *(RANDOM.choice(levels, N) for levels in ([-1, 1], [-1, 0, 1], [-2, -1, 1, 2], [4, 6, 8], [1, 3, 5, 7, 9])),
        *(RANDOM.choice(levels, N) for levels in ([0, 1, 2, 3, 7], [0, 1, 3, 9], [0, 99], [-1, 0, 0.5, 1])),
    ],
)
def test_real_values_stay(column):
    table = open_table(frame_with(column))
    assert_array_equal(values(table), frame_with(column))
    assert "missing-codes" not in codes(table)


def test_a_wide_table_of_counts_has_no_codes():
    random = np.random.default_rng(1)
    for width in (300, 3000):
        counts = random.negative_binomial(0.5, 0.5 / (0.5 + random.lognormal(0, 1.5, width)), (60, width))
        assert not open_table(pd.DataFrame(counts).add_prefix("gene")).schema.missing_codes


def test_an_unclear_value_is_kept_and_named_with_advice_that_works():
    frame = frame_with(planted(RANDOM.integers(18, 61, N), *[99] * 4))
    assert 'use options=ReadOptions(na=["99"])' in said(open_table(frame))
    assert np.isnan(values(open_table(frame, options=ReadOptions(na=["99"])))).sum() == 4


def test_other_columns_confirm_a_single_code_but_not_a_real_score():
    frame = pd.DataFrame({"p": planted(RATINGS, 99, 99), "q": planted(RATINGS[::-1], 99), "r": planted(NORMAL * 2, 99)})
    assert open_table(frame).schema.missing_codes == {"p": (99,), "q": (99,)}


def test_every_source_finds_codes_in_its_last_rows(offer):  # noqa: F811
    frame = frame_with(planted(NORMAL, -999, 20, -999)).assign(t=planted(RATINGS, 9, 9, 9, 9, 9, 1))
    table = offer.table(frame)
    assert_array_equal(values(table), frame.replace({"v": -999, "t": 9}, np.nan))
    assert "Read as missing: -999 in v (2 cells); 9 in t (5 cells)." in said(table)
    assert_array_equal(table.column("v"), frame.v.replace(-999, np.nan))
    assert_array_equal(values(offer.table(frame, columns=["v", "u"]))[-1], [np.nan, OTHER[-1]])
    assert np.isnan(offer.table(frame, reserved=["v"]).column("v")).sum() == 2
    assert_array_equal(values(offer.table(frame, options=ReadOptions(keep_codes=True))), frame)


def test_a_code_in_the_first_rows_can_prove_to_be_real(offer):  # noqa: F811
    frame = frame_with(np.r_[99, 99, 99, RATINGS[3:100], RANDOM.integers(50, 120, 20)])
    assert_array_equal(values(offer.table(frame)), frame)


def test_a_code_stored_in_float32_is_known_again_in_float64():
    table = open_table(frame_with(planted(NORMAL, -999.9, -999.9)).astype("float32"))
    new = open_like([1, -999.9, -999.9], table.variables, named=True, missing_codes=table.schema.missing_codes)
    assert np.isnan(values(table)).sum() == 2
    assert_array_equal(values(new), [[1, np.nan, -999.9]])


def test_an_array_keeps_its_codes_and_they_can_be_found():
    array = frame_with(planted(NORMAL, -999, -999)).to_numpy()
    assert_array_equal(values(open_table(array)), array)
    assert find_codes(array, list("uvw")).clear == {"v": {-999: 2}}


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("mean", "sd", "code", "rows"),
    [
        (5, 1, -999, [50_000, 50_001]),
        (50, 10, -99, [1234, 77_777]),
        (30_000, 5000, -999, [5000, 79_999]),
        (0, 2, -99, [79_998, 79_999]),
        (0, 1, 99, [40_000, 79_000]),
        (8, 1, -1, range(20_000, 80_000, 100)),
    ],
)
def test_a_code_that_is_absent_from_the_start_of_a_long_frame_is_found(library, mean, sd, code, rows):
    x = LONG * sd + mean
    x[rows, 3] = code
    fit = truepca.pca(library({"id": np.arange(len(x))} | {f"v{j}": x[:, j] for j in range(x.shape[1])}))
    assert fit.n_dropped == len(rows) and f"Read as missing: {code} in v3" in fit.model.notices[1].message


def test_a_total_far_down_a_long_frame_is_found():
    x, names = LONG + 5, ["row"] * len(LONG)
    x[5000], names[5000] = x[:5000].sum(axis=0), "Total"
    assert truepca.pca(pd.DataFrame(x).add_prefix("v").assign(name=names)).n_used == len(x) - 1


def test_a_clean_long_frame_is_not_searched(monkeypatch):
    searched, share = [], column_ranges.share
    monkeypatch.setattr(column_ranges, "share", lambda work, tiles, n: searched.append(n) or share(work, tiles, n))
    assert truepca.pca(pd.DataFrame(LONG + 5).add_prefix("v")).n_used == len(LONG)
    assert sum(searched) * column_ranges.LIGHT < LONG.size / 8


def test_one_cell_is_not_named_where_many_columns_reach_as_far():
    scans = pd.DataFrame(np.random.default_rng(1).integers(10, 3000, (40, 60))).add_prefix("scan")
    scans.iloc[5, 20], scans.iloc[6, 21] = -98, -130
    assert not open_table(scans).notices


def test_a_table_that_uses_999_may_use_99_in_a_narrower_column():
    ages = planted(np.random.default_rng(1).integers(15, 46, N), 99, 99)
    frame = pd.DataFrame({"age": ages, "weight": NORMAL, "other": OTHER})
    assert codes(open_table(frame)) == ["possible-missing-codes"]
    table = open_table(frame.assign(weight=planted(NORMAL, 999, 999)))
    assert table.schema.missing_codes == {"age": (99,), "weight": (999,)}


def test_a_second_code_is_one_in_every_column():
    seats, trunk = planted(OTHER + 30, -1, -1, -2, -2), planted(np.random.default_rng(1).integers(6, 24, N), -2, -2)
    table = open_table(pd.DataFrame({"seats": seats, "trunk": trunk, "weight": NORMAL}))
    assert table.schema.missing_codes == {"seats": (-2, -1), "trunk": (-2,)}


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("x", "code", "n_cells"),
    [(LONG * 13 + 100, -1, 2), (np.random.default_rng(1).integers(1, 6, LONG.shape), 9, 8)],
    ids=["spread widely", "ratings"],
)
def test_the_fit_itself_notices_a_rare_code(monkeypatch, x, code, n_cells, order):
    searched, share = [], column_ranges.share
    monkeypatch.setattr(column_ranges, "share", lambda work, tiles, n: searched.append(n) or share(work, tiles, n))
    x = x.copy(order)
    assert truepca.pca(pd.DataFrame(x, copy=False).add_prefix("v")).n_used == len(x) and not searched
    x[30_001 : 30_001 + n_cells, 3] = code
    assert truepca.pca(pd.DataFrame(x).add_prefix("v")).n_dropped == n_cells


def test_a_scale_that_skips_its_six_keeps_its_seven():
    frame = frame_with(planted(RATINGS, *[7] * 25)).assign(earlier=planted(RATINGS[::-1], *[7] * 8))
    table = open_table(frame)
    assert_array_equal(values(table), frame)
    assert "possible-missing-codes" in codes(table)


def test_a_column_of_nothing_but_codes_is_named():
    assert "-999 in v (100 cells)" in said(open_table(frame_with(planted(np.full(N, -999), *[-9] * 20))))


def test_a_code_that_fills_all_the_first_rows_is_found():
    late = np.where(np.arange(1500) < 1200, -9, np.abs(LONG[:1500, 0]))
    frame = pd.DataFrame({"u": planted(np.abs(LONG[:1500, 1]), *[-9] * 5), "v": late, "w": LONG[:1500, 2]})
    assert_array_equal(values(open_table(frame)), frame.replace(-9, np.nan))


@pytest.mark.parametrize("code", [1e30, 999_999_999])
@pytest.mark.parametrize("rows", [[0, 50], [50, N - 1], [20, 50, N - 1]])
@pytest.mark.parametrize("columns", [["v"], ["u", "v", "w"]])
def test_a_huge_code_in_an_outer_row_is_no_total_of_the_others(code, rows, columns, tmp_path):
    frame, expected = frame_with(NORMAL), frame_with(NORMAL)
    frame.loc[rows, columns], expected.loc[rows, columns] = code, np.nan
    frame.to_csv(tmp_path / "a.csv", index=False)
    for data in (frame, tmp_path / "a.csv"):
        assert_array_equal(values(open_table(data)), expected)
