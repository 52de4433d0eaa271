"""The layout, escaping and number formats that every result shares."""

import json
from dataclasses import dataclass, field
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from truepca.present import notebook, terminal
from truepca.present.document import Bar, Facts, Grid, Heading, Items, Paragraph, Verbatim, matrix
from truepca.present.json import dumps
from truepca.present.numbers import aligned, fixed, percent, significant


def everywhere(text):
    grid = Grid([text, text, ""], [[text, text, Bar(0.5)]], text)
    return [Heading(text), Paragraph(text), Verbatim(text), Items([text]), Facts([(text, text)]), grid]


def test_text_cannot_control_the_terminal():
    screen = terminal.render(everywhere("[red]\x1b[2J\r\x9b\u202e\udcff"), 120)
    assert screen.replace("\n", "").isprintable()
    assert screen.startswith(r"[red]\x1b[2J\r\x9b\u202e\udcff")


def test_text_is_not_markup_in_a_notebook():
    text = '<script>"&amp;$x$'
    page = ElementTree.fromstring(notebook.render(everywhere(text)))
    assert "".join(page.itertext()) == text * 11
    assert page.find(".//script") is None


@given(st.lists(st.text("ab 東é\u0301", max_size=90), min_size=1, max_size=5), st.integers(1, 30), st.integers(40, 120))
def test_a_table_of_any_shape_fits_and_loses_no_number(names, k, width):
    values = np.arange(len(names) * k).reshape(-1, k) + 0.5
    screen = terminal.render([matrix(values, names, [f"PC{j}" for j in range(k)])], width)
    assert max(map(cell_len, screen.splitlines())) <= width
    assert set(screen.split()) >= {f"{value:.3f}" for value in values.flat}


def test_wide_characters_keep_columns_in_line():
    lines = terminal.render([matrix(np.eye(3), ["身長", "e\u0301", "abc"], ["a", "b", "c"])], 80).splitlines()
    assert len(set(map(cell_len, lines))) == 1


def test_long_names_stay_distinct():
    names = [f"How satisfied are you with the {what} of the product that you bought?" for what in ("price", "taste")]
    assert terminal.abbreviate(names, 20) == ["…price of the produ…", "…taste of the produ…"]


def test_a_long_table_says_what_was_cut():
    assert matrix(np.zeros((40, 1)), range(40), ["a"], most=3).note == "… and 37 more variables"


@pytest.mark.parametrize(
    ("style", "value", "text"),
    [
        (fixed, -1e-9, "0.000"),
        (fixed, np.nan, "–"),
        (significant, 7011.1149, "7,011"),
        (significant, 9.99996, "10.00"),
        (significant, 1.5e-160, "1.500e-160"),
        (percent, 0.0004, "<0.1%"),
        (percent, 0.9996, ">99.9%"),
        (percent, 1 - 1e-16, "100.0%"),
        (aligned, [10.405125, 2.594875, 0], ["10.405", "2.595", "0.000"]),
        (aligned, [1, 1e-14], ["1.000", "1.000e-14"]),
    ],
)
def test_numbers(style, value, text):
    assert style(value) == text


def test_json_is_strict_and_exact():
    @dataclass
    class Result:
        values: object
        hidden: object = field(default=1, repr=False)

    text = dumps({"東": Result(np.array([[0.1 + 0.2, np.nan, -np.inf]])), "n": (np.int64(3), np.True_)})
    assert text.isascii()
    assert json.loads(text) == {"東": {"values": [[0.1 + 0.2, None, None]]}, "n": [3, True]}
