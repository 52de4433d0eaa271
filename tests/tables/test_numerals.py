import pytest

import truepca
from truepca.claims import PieceName, read_piece
from truepca.tables import open_table
from truepca.tables.numerals import lex

SPELLINGS = [
    ("$5", "5"),
    ("1 234", "1234"),
    ("1'234.50", "1234.50"),
    ("1.5D-3", "1.5e-3"),
    ("(0.40)", "-0.40"),
    ("7.5-", "-7.5"),
    ("−€2.50", "-2.50"),
    ("１２．５", "12.5"),
]


def saved(tmp_path, cell):
    path = tmp_path / "cells.csv"
    path.write_text(f"a,b\n{cell},1.5\n2.5,4\n7,9\n", encoding="utf-8")
    return path


@pytest.mark.parametrize(("cell", "plain"), SPELLINGS)
def test_a_cell_is_one_number_in_data_and_in_a_piece(cell, plain, tmp_path):
    assert lex(cell, ".")[0] == plain
    assert next(open_table(saved(tmp_path, cell)).blocks()).cells[:, :][0, 0] == float(plain)
    assert read_piece(PieceName.SCORES, saved(tmp_path, cell)).values[0, 0] == float(plain)


def test_only_a_piece_may_hold_a_fraction(tmp_path):
    assert read_piece(PieceName.SCORES, saved(tmp_path, "1/2")).values[0, 0] == 0.5
    with pytest.raises(truepca.InputError, match="not a number"):
        truepca.pca(saved(tmp_path, "1/2"))


def test_a_star_is_dropped_from_a_piece_and_from_data(tmp_path):
    assert read_piece(PieceName.SCORES, saved(tmp_path, "0.5*")).values[0, 0] == 0.5
    table = open_table(saved(tmp_path, "0.5*"))
    assert table.cells[0, 0] == 0.5 and "* dropped from the numbers" in table.notices[0].message


def test_a_frame_says_that_it_lost_its_footnote_marks():
    table = open_table({"sun": ["1.5#", "2.5", "4"], "rain": [3, 1, 2]})
    assert table.cells[:, :][0, 0] == 1.5 and "'sun' with # dropped" in table.notices[0].message
