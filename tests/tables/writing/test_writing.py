import csv
import os
import stat

import numpy as np
import openpyxl
import polars as pl
import pytest

from truepca import InputError
from truepca.tables.writing import atomic, check_writable
from truepca.tables.writing.table_files import write_table

FORMULAS = ["=1+1", "+A1", "-x", "@SUM(1)", " =1", "\t=1"]
OTHERS = [
    "-5",
    "+1.5e3",
    "007",
    "a=b",
    'say "a,b"',
    "two\nlines",
    "東京",
    "https://example.org",
    "<r><t>x</t></r>",
    "{=1}",
]


def test_the_file_appears_only_when_it_is_whole(tmp_path):
    target = tmp_path / "a.png"
    target.write_text("old")
    target.chmod(0o600)
    with atomic(target) as temporary:
        temporary.write_text("new")
        assert (temporary.suffix, target.read_text()) == (".png", "old")
    with pytest.raises(KeyboardInterrupt), atomic(target) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), target.read_text()) == ([target], "new")
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    with atomic(tmp_path / "link") as temporary:
        temporary.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


@pytest.mark.parametrize("source", ["data[1].csv", "soft", "hard", "d*.csv", "**/*.csv"])
def test_an_input_is_known_by_any_name(tmp_path, source):
    data = tmp_path / "data[1].csv"
    data.touch()
    (tmp_path / "soft").symlink_to(data)
    (tmp_path / "hard").hardlink_to(data)
    with pytest.raises(InputError, match="is an input"):
        check_writable(data, inputs=[tmp_path / source])


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(InputError, match="pipe"):
        check_writable(tmp_path / "pipe.csv")


def test_an_unwritable_folder(tmp_path):
    tmp_path.chmod(0o500)
    if os.access(tmp_path, os.W_OK):
        pytest.skip("this user may write anywhere")
    with pytest.raises(InputError, match="Permission denied"):
        check_writable(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "read"), [("t.csv", pl.read_csv), ("t.CSV.gz", pl.read_csv), ("t.parquet", pl.read_parquet)]
)
def test_batches_keep_every_digit_and_gap(tmp_path, name, read):
    values = np.array([0.1 + 0.2, np.nan, 1e-300, -1 / 3])
    write_table(
        tmp_path / name, [{"x": part, "n": np.arange(len(part))} for part in (values[:0], values[:3], values[3:])]
    )
    assert read(tmp_path / name)["x"].to_list() == [0.1 + 0.2, None, 1e-300, -1 / 3]


def test_csv_marks_only_what_would_be_a_formula(tmp_path):
    write_table(tmp_path / "t.csv", [{"=name": FORMULAS + OTHERS}])
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        assert [row[0] for row in csv.reader(file)] == [f"'{text}" for text in ["=name", *FORMULAS]] + OTHERS


def test_labels_stay_text_in_a_workbook(tmp_path):
    write_table(tmp_path / "t.xlsx", [{"=name": FORMULAS + OTHERS}])
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=name", *FORMULAS, *OTHERS]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_more_rows_than_excel_holds(tmp_path):
    with pytest.raises(InputError, match=r"1,048,575 rows.*parquet"):
        write_table(tmp_path / "t.xlsx", [{"x": np.zeros(2**19)}] * 2)
    assert not list(tmp_path.iterdir())
