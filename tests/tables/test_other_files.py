import datetime
import gzip
import tracemalloc
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from inspecting import said, values
from numpy.testing import assert_array_equal
from pyarrow import feather, parquet
from scipy import io, sparse

import truepca
from truepca.base import InputError
from truepca.claims.grid import read_grid
from truepca.tables import ReadOptions, open_table
from truepca.tables.files import numpy_files

X = np.random.default_rng(0).normal(size=(3000, 3))


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
    return path


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize("write", [parquet.write_table, feather.write_feather])
def test_typed_columns_keep_their_meaning(tmp_path, write):
    frame = pd.DataFrame(
        {"a": X[:, 0], "b": X[:, 1].astype("f4"), "when": pd.Timestamp(0), "kind": pd.Categorical(["1"] * 3000)}
    )
    frame["count"] = pd.array([None, *range(2999)], "Int64")
    frame["flag"] = X[:, 2] > 0
    frame["price"] = [Decimal("1.25")] * 2999 + [None]
    frame["typed"] = [None] * 2999 + ["2.5"]
    frame.index = pd.Index(np.arange(3000)[::-1] ** 2, name="plot")
    write(pa.table(frame), tmp_path / "data")
    table = open_table(tmp_path / "data")
    expected = frame.drop(columns=["when", "kind"]).astype("Float64").to_numpy(float, na_value=np.nan)
    assert_array_equal(values(table), expected)
    assert table.variables == ("a", "b", "count", "flag", "price", "typed")
    assert_array_equal(table.epsilon[:3], [2.0**-52, 2.0**-23, 0])
    assert (table.label_name, table.labels(), table.column("kind")[0]) == ("plot", list(frame.index), "1")


def test_parquet_refusals(tmp_path, saved):
    parquet.write_table(pa.table({"a": [1, None, 2**53 + 1], "b": ["1", "two", "3"]}), path := tmp_path / "t.parquet")
    with pytest.raises(InputError, match=r"'a'.*9007199254740993 in row 3"):
        open_table(path)
    with pytest.raises(InputError, match=r"'b'.*'two' in row 2"):
        open_table(path, exclude="a")
    with pytest.raises(InputError, match="cannot be read as a Parquet file"):
        open_table(saved(path.read_bytes()[:-9], "cut.parquet"))


def test_a_folder_of_parquet_parts(tmp_path):
    (folder := tmp_path / "all.parquet").mkdir()
    for i, part in enumerate(np.split(X, 3)):
        pd.DataFrame(part, columns=list("abc")).to_parquet(folder / f"part.{i}.parquet")
    assert_array_equal(values(open_table(folder)), X)


def test_a_messy_workbook_keeps_every_digit(tmp_path):
    day = datetime.date(2020, 1, 2)
    rows = [[], [None, "Results"], [], [None, "day", 2019, 2020], [None, day, 0.1234567890123456, 1e-20]]
    rows += [[], [None, day.replace(day=3), "1.5", 1e20], [None, day.replace(day=4), "n/a", 3]]
    table = open_table(workbook(tmp_path / "t.xlsx", Notes=[["Read me"]], Data=rows))
    assert_array_equal(values(table), [[0.1234567890123456, 1e-20], [1.5, 1e20], [np.nan, 3]])
    assert (table.variables, table.labels()[0], table.place(1)) == (
        ("2019", "2020"),
        "2020-01-02",
        "row 7 of the sheet",
    )
    assert "the sheet 'Data'" in said(table)
    assert read_grid(tmp_path / "t.xlsx", ReadOptions(sheet=1)) == [["Read me"]]
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        open_table(tmp_path / "t.xlsx", options=ReadOptions(sheet="Dta"))


def test_text_in_a_workbook_follows_its_decimal_mark_and_numbers_do_not(tmp_path):
    path = workbook(tmp_path / "t.xlsx", S=[["a", "b"], ["1.234", 1.234], ["0,5", 2.5]])
    assert_array_equal(values(open_table(path)), [[1234, 1.234], [0.5, 2.5]])


@pytest.mark.parametrize(("cell", "message"), [((2, 0), "'#DIV/0!' in row 3"), ((1_000_000, 16_000), "stray value")])
def test_workbook_refusals(tmp_path, cell, message):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for i, row in enumerate([["a", "b"], [1, 2], [3, 5], [4, 4]]):
            sheet.write_row(i, 0, row)
        sheet.write_formula(*cell, "=1/0", None, "#DIV/0!")
    with pytest.raises(InputError, match=message):
        open_table(tmp_path / "t.xlsx")


def test_a_large_npy_file_is_mapped_and_a_pickled_one_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(numpy_files, "MAPPED", 0)
    np.save(tmp_path / "x.npy", X)
    table = open_table(tmp_path / "x.npy")
    assert isinstance(table.cells.base, np.memmap)
    assert_array_equal(values(table), X)
    assert np.isnan(values(open_table(tmp_path / "x.npy", options=ReadOptions(na=[X[0, 0]])))).sum() == 1
    np.save(tmp_path / "o.npy", np.array([[{}]]))
    with pytest.raises(InputError, match="pickled"):
        open_table(tmp_path / "o.npy")


def test_sparse_files_stay_sparse(tmp_path, saved):
    matrix = sparse.random_array((40, 30), density=0.1, format="csc", random_state=1)
    sparse.save_npz(tmp_path / "m.npz", matrix)
    io.mmwrite(tmp_path / "m.mtx", matrix)
    for path in (
        tmp_path / "m.npz",
        tmp_path / "m.mtx",
        saved(gzip.compress((tmp_path / "m.mtx").read_bytes()), "m.mtx.gz"),
    ):
        assert_array_equal(open_table(path).cells.toarray(), matrix.toarray())
    for ending in (b"1 1 2.5e", b"1 1 2\0\n", b"x\n"):
        with pytest.raises(InputError, match="damaged"):
            open_table(saved(b"%%MatrixMarket matrix coordinate real general\n2 2 2\n" + ending))
    np.savez(tmp_path / "bad.npz", format="csr", shape=(1, 2), data=[1.0], indices=[7], indptr=[0, 1])
    with pytest.raises(InputError, match="damaged"):
        open_table(tmp_path / "bad.npz")


def test_an_archive_of_arrays(tmp_path):
    np.savez(tmp_path / "one.npz", X=X, y=X[:, 0])
    assert_array_equal(values(open_table(tmp_path / "one.npz")), X)
    np.savez(tmp_path / "two.npz", train=X, test=X)
    with pytest.raises(InputError, match="'train' and 'test'"):
        open_table(tmp_path / "two.npz")


@pytest.mark.parametrize(
    ("suffix", "writer", "code", "declared"),
    [
        (
            "sav",
            "write_sav",
            99,
            {"missing_ranges": {"q1": [{"lo": 98, "hi": 99}]}, "variable_value_labels": {"q1": {1: "no"}}},
        ),
        ("dta", "write_dta", "a", {"missing_user_values": {"q1": ["a"]}}),
        ("xpt", "write_xport", np.nan, {}),
    ],
)
def test_statistical_files_honor_their_missing_codes(tmp_path, suffix, writer, code, declared):
    pyreadstat = pytest.importorskip("pyreadstat")
    frame = pd.DataFrame({"name": ["ann", "bo", "cy"], "q1": [1.0, code, 3.0], "q2": [2.5, 1, np.nan]})
    getattr(pyreadstat, writer)(frame, str(tmp_path / f"s.{suffix}"), **declared)
    table = open_table(tmp_path / f"s.{suffix}")
    assert_array_equal(values(table), [[1, 2.5], [np.nan, 1], [3, np.nan]])
    assert table.labels() == ["ann", "bo", "cy"]


@pytest.mark.parametrize("name", ["towns.xls", "towns.ods", "towns.sas7bdat"])
def test_formats_that_no_dependency_writes(name):
    """One table, saved by xlwt, odfpy and ReadStat."""
    table = open_table(Path(__file__).parent / "saved" / name)
    assert_array_equal(values(table), [[1.5, -3], [np.nan, 4], [0.1234567890123, 1e6]])
    assert (table.variables, list(table.labels())) == (("a", "b"), ["Oslo", "Lima", "Rome"])


def test_a_mapped_file_that_is_saved_again_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(numpy_files, "MAPPED", 0)
    np.save(path := tmp_path / "x.npy", X)
    fit = truepca.pca(path)
    np.save(path, X[:5])
    for use in (lambda: fit.scores, fit.outliers, fit.check):
        with pytest.raises(InputError, match=r"x\.npy has changed"):
            use()


def test_printing_a_long_table_holds_nothing_for_each_row():
    rows = np.random.default_rng(0).integers(-99, 99, (8_000_000, 2), dtype=np.int8)
    fit = truepca.pca(rows)
    tracemalloc.start()
    positions = fit.model.rows.sample().positions
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(rows)
    assert abs(positions.mean() / len(rows) - 0.5) < 0.01
