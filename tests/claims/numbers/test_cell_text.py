import pandas as pd
import pytest

from truepca import InputError, ReadOptions
from truepca.claims import PieceName, read_piece
from truepca.claims.numbers.cell_text import read_cell


@pytest.mark.parametrize(
    ("text", "error"), [("$1 234.50", 0.005), ("1.50D-3", 5e-6), ("0.183-", 5e-4), ("(.4)**", 0.05)]
)
def test_a_decorated_number_keeps_its_precision(text, error):
    assert read_cell(text).error == pytest.approx(error)


def test_typed_text_takes_currency_and_fortran_exponents():
    assert read_piece(PieceName.MEAN, "$5, -€2.5, 1.5D-3").values.tolist() == [[5, -2.5, 0.0015]]


def test_a_space_in_typed_text_separates_numbers():
    assert read_piece(PieceName.MEAN, "1 234").values.tolist() == [[1, 234]]


def test_a_comma_that_reads_both_ways_is_not_guessed():
    frame = pd.DataFrame({"a": ["1,234", "2,500"], "b": [0.125, 4.5]})
    with pytest.raises(InputError, match="decimals or thousands"):
        read_piece(PieceName.SCORES, frame)
    assert read_piece(PieceName.SCORES, frame, ReadOptions(decimal=",")).values.tolist() == [[1.234, 0.125], [2.5, 4.5]]
    assert read_piece(PieceName.SCORES, frame, ReadOptions(decimal=".")).values.tolist() == [[1234, 0.125], [2500, 4.5]]
