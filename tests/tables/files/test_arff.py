import gzip
import io

import numpy as np
import pytest
from inspecting import said, values
from numpy.testing import assert_array_equal
from scipy.io import arff

from truepca.base import InputError
from truepca.tables import open_table

pytestmark = pytest.mark.usefixtures("either_length")

HEADER = """% Engines, 1.5, 2.5
@RELATION engines

@ATTRIBUTE 'bore, in mm'\tREAL
@attribute "maker's ratio" numeric % of the gears
@attribute fuel{1,2,3}
@attribute name string
@attribute built date "yyyy-MM-dd HH:mm"
@attribute valves integer [2, 8]
@DATA
"""
DENSE = """1.5,?,1,'Big, \\'blue\\'',"2020-01-02 10:00",4
% a comment
0, 2.250 ,2,small,?,2 % another

7\t1\t3\t'50%'\t'2021-01-02 10:00'\t0
"""
SPARSE = """{0 1.5, 1 ?, 3 'Big, \\'blue\\'', 4 "2020-01-02 10:00", 5 4}
{1 2.250,2 2,3 small,5 2}
{0 7, 1 1, 2 3, 3 '50%', 4 '2021-01-02 10:00'}
"""


@pytest.mark.parametrize("rows", [DENSE, SPARSE])
def test_names_and_types_are_those_declared(saved, rows):
    text = HEADER + rows
    for source in (
        saved(text, "e.arff"),
        io.StringIO(text),
        saved(gzip.compress(b"%\n" * 2000 + text.encode()), "e.arff.gz"),
    ):
        table = open_table(source)
        assert_array_equal(values(table), [[1.5, np.nan, 4], [0, 2.25, 2], [7, 1, 0]])
        assert table.variables == ("bore, in mm", "maker's ratio", "valves")
        assert table.labels() == ["Big, 'blue'", "small", "50%"]
        assert list(map(int, table.column("fuel"))) == [1, 2, 3]
        assert "fuel (category)" in said(table) and "built (date)" in said(table)


def test_a_plain_file_agrees_with_scipy(saved):
    numbers = np.random.default_rng(0).normal(size=(50, 2))
    rows = "".join(f"{a},{b},yes\n" for a, b in numbers)
    path = saved(f"@relation r\n@attribute a real\n@attribute b real\n@attribute c {{yes,no}}\n@data\n{rows}", "r.arff")
    assert_array_equal(values(open_table(path)), arff.loadarff(path)[0][["a", "b"]].tolist())


def test_the_weights_of_instances_are_applied(saved):
    text = "@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n3,5,{4}\n{0 2}, {0.5}\n"
    table = open_table(saved(text, "r.arff"))
    assert_array_equal(values(table), [[1, 2], [3, 5], [2, 0]])
    assert_array_equal(np.concatenate([block.weights for block in table.blocks()]), [1, 4, 0.5])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,2,3\n", "Line 11 .* 3 values, .* 6 attributes"),
        (HEADER + "{0 1, 6 2}\n", "Line 11 .* sparse row"),
        (HEADER + "{0 1, 2\n", "Line 11 .* sparse row"),
        (HEADER + "{0 1}, {2}\n{5}\n", "Line 12 .* sparse row"),
        (HEADER + DENSE.replace("2.250", "oops"), r"'oops' in row 2 \(line 13\)"),
        (HEADER.replace("'bore, in mm'", "bore size"), "Line 4 .* Quote a name"),
        ("a,b\n1,2\n", "name it .csv"),
        (HEADER, "no rows"),
    ],
)
def test_refusals_name_the_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        values(open_table(saved(text, "e.arff")))
