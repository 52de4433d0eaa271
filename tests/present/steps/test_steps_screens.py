"""Whole screens, as users read them. The numbers in them are checked in tests/working."""

import pytest

import truepca

PROBLEMS = {
    "covariance of a table": {"data": "4 9; 6 5; 8 13; 10 13; 12 15", "scale": False},
    "correlation with a new row": {"data": "a = 1 2 6, b = 2 7 3", "new_data": "3 5"},
    "repeated eigenvalue": {"matrix": "2 1 1; 1 2 1; 1 1 2"},
    "rows from scores": {"eigenvalues": "1.8", "loadings": "1, 1", "scores": "2", "mean": "10, 4", "sd": "2, 3"},
}


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.mark.parametrize("problem", PROBLEMS)
def test_screen(problem, snapshot):
    assert repr(truepca.steps(**PROBLEMS[problem])) == snapshot


def test_markdown(snapshot):
    assert truepca.steps(matrix="5 2; 2 2", centered="3, -1").markdown() == snapshot
