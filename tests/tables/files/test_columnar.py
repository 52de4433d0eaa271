import gzip
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from inspecting import said, values
from numpy.testing import assert_array_equal
from pyarrow import dataset, feather, parquet

from truepca.base import InputError
from truepca.tables import open_table

X = np.random.default_rng(0).normal(size=(3000, 3))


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
    assert_array_equal(table.schema.epsilon[:3], [2.0**-52, 2.0**-23, 0])
    assert (table.schema.label_name, table.labels(), table.column("kind")[0]) == ("plot", list(frame.index), "1")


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


@pytest.mark.usefixtures("either_length")
def test_a_hive_folder_is_read_as_arrow_reads_it(tmp_path):
    frame = pd.DataFrame(X[:90], columns=list("abc"))
    frame["year"], frame["site"] = np.repeat([2020, 2021, 2022], 30), ["a/b", "c d", None] * 30
    dataset.write_dataset(
        pa.table(frame), tmp_path / "runs", format="parquet", partitioning=["year", "site"], partitioning_flavor="hive"
    )
    for leftover in ("_temporary/0/part-0.parquet", "year=2020/.part-1.parquet", "_metadata"):
        (path := tmp_path / "runs" / leftover).parent.mkdir(parents=True, exist_ok=True)
        frame[list("abc")].to_parquet(path)
    (tmp_path / "runs/_SUCCESS").touch()
    expected = dataset.dataset(tmp_path / "runs", partitioning="hive").to_table().to_pandas()
    pd.DataFrame().to_parquet(tmp_path / "runs/year=2020/empty")

    table = open_table(tmp_path / "runs")
    assert_array_equal(values(table), expected[list("abc")])
    assert "year and site (category)" in said(table)
    assert list(map(int, table.column("year"))) == list(expected["year"])
    assert list(table.column("site")) == [site if isinstance(site, str) else None for site in expected["site"]]


def test_a_partition_column_that_the_parts_also_store_is_a_category(tmp_path):
    pl.DataFrame({"a": X[:9, 0], "b": X[:9, 1], "batch": [3, 5, 8] * 3}).write_parquet(tmp_path, partition_by="batch")
    table = open_table(tmp_path)
    assert (table.variables, table.n_rows) == (("a", "b"), 9)


def test_a_stranger_in_a_folder_is_refused_until_it_has_an_underscore(tmp_path, saved):
    pd.DataFrame(X, columns=list("abc")).to_parquet(tmp_path / "part-0")
    notes = saved("Read me", "notes.txt")
    with pytest.raises(InputError, match=r"notes\.txt in it is not Parquet.*underscore"):
        open_table(tmp_path)
    notes.rename(tmp_path / "_notes.txt")
    assert_array_equal(values(open_table(tmp_path)), X)


@pytest.mark.filterwarnings("ignore:Feather V1")
def test_the_first_version_of_feather(tmp_path):
    feather.write_feather(pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "k": "x"}), tmp_path / "old", version=1)
    assert_array_equal(values(open_table(tmp_path / "old")), X[:, :2])


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize("write", ["write_parquet", "write_ipc", "write_ipc_stream"])
def test_the_wide_integers_of_polars(tmp_path, write):
    frame = pl.DataFrame({"a": pl.Series([5, -2, None, 7], dtype=pl.Int128), "b": [1.5, 2, 3, 5], "k": list("wxyz")})
    getattr(frame, write)(tmp_path / "t[1]")
    table = open_table(tmp_path / "t[1]")
    assert_array_equal(values(table), [[5, 1.5], [-2, 2], [np.nan, 3], [7, 5]])
    assert table.labels() == list("wxyz")
    getattr(frame.with_columns(pl.col("a") + 2**60), write)(tmp_path / "large")
    with pytest.raises(InputError, match=r"'a'.*2\^53"):
        values(open_table(tmp_path / "large", columns=["a", "b"]))


def test_a_compressed_parquet_file_is_to_be_unpacked(tmp_path, saved):
    pd.DataFrame(X, columns=list("abc")).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match="Unpack it first"):
        open_table(saved(gzip.compress((tmp_path / "t.parquet").read_bytes()), "t.parquet.gz"))


def test_a_folder_without_parquet_gets_advice_about_patterns(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=r"Name a file, .*\*\.csv'\.$"):
        open_table(tmp_path)
