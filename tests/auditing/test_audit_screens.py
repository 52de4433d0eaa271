"""Whole screens, as a user reads them."""

import pytest
from references import data_path

import truepca

ARRESTS = data_path("usarrests")
SCREENS = {
    "right, in other conventions": {
        "data": ARRESTS,
        "eigenvalues": "2.531, 1.010",
        "proportion": "62.0%, 24.7%",
        "loadings": "-0.536 0.418; -0.583 0.188; -0.278 -0.873; -0.543 -0.167",
    },
    "not centered": {"data": "11 1; 12 3; 13 5", "scale": False, "matrix": "217 56; 56 17.5"},
    "two mistakes": {"data": ARRESTS, "scale": True, "eigenvalues": "1.575, 0.995", "proportion": "0.7148, 0.2852"},
    "a slip": {"matrix": "9 3; 3 4", "eigenvalues": "10.406, 2.595", "loadings": "0.906 0.424; 0.424 0.906"},
    "an invalid matrix": {"matrix": "1 0.5; 0.51 1"},
    "nothing to check": {"matrix": "9 3; 3 4", "new_data": "2, 4", "scores": "1.75"},
}


@pytest.mark.parametrize("name", SCREENS)
def test_screen(name, snapshot, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert repr(truepca.audit(**SCREENS[name])) == snapshot
