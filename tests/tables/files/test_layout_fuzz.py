"""Any text gives a table or a refusal, and the same one whether it is read whole or streamed."""

import io
import random

import pytest
from inspecting import values

from truepca.base import InputError
from truepca.tables import open_table

CELLS = ["1", "25", "-3", "0.5", "7.25", "1e3", " 4 ", "", "NA", "1,5", "1,234", "12%", "$5", "(2)", "inf", "1e999"]
CELLS += ["9" * 17, "a", "id", "two words", "Total", "# note", "Source: x", "---", '"', '"q"', '"a,b"', "é", "\0", "\r"]
CELLS += ["TRUE", "false", "Subtotal", "Mean", "SD", "２"]


def scrambled(seed):
    """A clean table, with cells, rows and line ends spoiled at random."""
    draw = random.Random(seed)
    width, sep = draw.randint(1, 5), draw.choice(",,;\t |")
    rows = [list("pqrst"[:width])] * draw.randint(0, 1)
    rows += [[draw.choice(CELLS[: draw.choice([3, 5, 9])]) for _ in range(width)] for _ in range(draw.randint(0, 40))]
    for _ in range(draw.randint(0, 4)):
        at, junk = draw.randint(0, len(rows)), draw.choices(CELLS, k=draw.choice([0, 1, width, width, width + 1]))
        if at < len(rows) and rows[at] and draw.random() < 0.5:
            rows[at][draw.randrange(len(rows[at]))] = draw.choice(CELLS)
        else:
            rows.insert(at, junk)
    return draw.choice(["\n", "\r\n"]).join(map(sep.join, rows)) + draw.choice(["", "\n"])


def outcome(text):
    try:
        table = open_table(io.StringIO(text))
        return repr(values(table).tolist()), table.variables
    except InputError:
        return "refused"


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_the_result_does_not_depend_on_the_route(first, request):
    texts = [scrambled(seed) for seed in range(first, first + 100)]
    whole = [outcome(text) for text in texts]
    request.getfixturevalue("streaming")
    for text, expected in zip(texts, whole, strict=True):
        assert outcome(text) == expected, text
    assert 10 < whole.count("refused") < 90
