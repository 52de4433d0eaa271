import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from references import REFERENCE

from truepca.base import InputError
from truepca.claims import read_matrix

R = [[1, 0.45, -0.3], [0.45, 1, 0.12], [-0.3, 0.12, 1]]
NAMES = ("Age", "Net pay", "Debt")
COLUMNS = dict(zip(NAMES, np.array(R), strict=True))

BARE = [
    R,
    np.array(R),
    [[1], [0.45, 1], [-0.3, 0.12, 1]],
    [[1, None, None], [0.45, 1, None], [-0.3, 0.12, 1]],
    "1; .45 1; -.30 .12 1",
    "1 .45 -.30\n1 .12\n1",
    "     [,1] [,2]  [,3]\n[1,] 1.00 0.45 -0.30\n[2,] 0.45 1.00  0.12\n[3,] -0.30 0.12 1.00",
    pd.DataFrame(R),
]
LABELED = [
    pd.DataFrame(R, index=NAMES, columns=NAMES),
    pd.DataFrame(R, index=NAMES, columns=NAMES).iloc[:, ::-1],
    pl.DataFrame(COLUMNS),
    pl.DataFrame({"variable": NAMES, **COLUMNS}),
    pa.table(COLUMNS),
    COLUMNS,
    ",Age,Net pay,Debt\nAge,1,.45,-.30\nNet pay,,1,.12\nDebt,,,1",
    ";Age;Net pay;Debt\nAge;1\u00a0;;\nNet pay;0,45;1;\nDebt;-0,30;0,12;1",
    "Age 1\nNet pay .45 1\nDebt -.30 .12 1",
    "Variable\t1\t2\t3\n1. Age\t—\t\t\n2. Net pay\t.45**\t—\t\n3. Debt\t−.30*\t.12\t—",
    "Variable      1      2     3\n1. Age        —\n2. Net pay   .45**   —\n3. Debt     −.30*   .12    —",
    "Variable,1,2\n1. Age,,\n2. Net pay,.45,\n3. Debt,-.30,.12",
    "|  | Age | Net pay | Debt |\n|--|--|--|--|\n| Age | 1 | | |\n| Net pay | .45 | 1 | |\n| Debt | -.30 | .12 | 1 |",
    pd.DataFrame(R, index=NAMES, columns=NAMES).to_string(),
]


@pytest.mark.parametrize(("source", "names"), [(s, None) for s in BARE] + [(s, NAMES) for s in LABELED])
def test_every_form_gives_the_same_matrix(source, names):
    matrix = read_matrix(source)
    assert matrix.values.tolist() == R
    assert matrix.names == names
    assert matrix.tolerance[1, 0] == pytest.approx(0.005)
    assert matrix.tolerance.max() <= 0.05


@pytest.mark.parametrize(("text", "suffix"), [*product(LABELED[6:8], [".csv", ".txt"]), (LABELED[8], ".txt")])
def test_files(tmp_path, text, suffix):
    path = tmp_path / f"r{suffix}"
    path.write_text(text, encoding="utf-8")
    assert read_matrix(path).values.tolist() == R


def test_a_published_matrix():
    path = REFERENCE / "harman74" / "matrix.csv"
    matrix, frame = read_matrix(str(path)), pd.read_csv(path, index_col=0)
    assert matrix.names == tuple(frame.columns)
    np.testing.assert_array_equal(matrix.values, frame)
    np.testing.assert_allclose(matrix.tolerance[~np.eye(24, dtype=bool)], 0.0005)


def test_a_large_matrix_keeps_its_precision():
    values = np.corrcoef(np.random.default_rng(0).normal(size=(200, 300)))
    assert read_matrix(values).tolerance.max() < 1e-15
    assert np.median(read_matrix(values.round(3)).tolerance) == pytest.approx(0.0005)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 2 3; 4 5 6", "2 rows and 3 columns"),
        ("1 2 3; 4 5; 6 7 8", "Row 2 has 2 numbers"),
        ([[1, None], [None, 1]], "row 1, column 2"),
        ([[1, "x"], [0, 1]], "'x' is not a number"),
        ([[1, np.inf], [0, 1]], "'inf' is not a number"),
        (",a,b\na,1,0.5\nb,O.5,1", "'O.5' in row b, column a"),
        (np.ones((2, 2, 2)), "shape"),
        ([], "shape"),
        (object(), "not a number"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(InputError, match=message):
        read_matrix(source)


def test_a_matrix_loads_neither_the_printout_reader_nor_the_vocabulary():
    code = "import sys, truepca; truepca.from_matrix('9 3; 3 4'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "truepca.claims.layout.square_matrix" in loaded
    assert "claims.layout.printed_" not in loaded
    assert "claims.meaning" not in loaded
