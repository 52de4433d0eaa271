"""Put back the blanks of unit loadings that have lost their spacing. Only the right places make them orthonormal."""

from collections.abc import Sequence
from itertools import combinations
from math import comb

import numpy as np

from truepca.base import Floats, Ints
from truepca.claims.numbers.cell_text import read_cell

_MOST_ROWS = 40  # Longer unit vectors are mostly blank, which leaves too little to place the rest by.
_MOST_WAYS = 20_000  # for all the rows together
_LARGEST_BLANK = 0.2  # Larger blanks hide enough to make a wrong placing fit.
_EFFORT = 200_000  # ways that one sweep of all the searches weighs
_N_SEARCHES = (30, 500)
_MOST_CANDIDATES = 40
_TEMPERATURES = np.geomspace(0.1, 0.001, 40)
_N_PROJECTIONS = 100
_PROMISING = 0.015  # A placing that comes this near after the first projections gets many more.


def with_blanks_restored(rows: Sequence[Sequence[str]], width: int) -> list[list[str]] | None:
    """Return the rows with a blank for each missing cell, or None unless just one placing is found to fit."""
    numbers = [[number for text in row if (number := read_cell(text))] for row in rows]
    if list(map(len, numbers)) != list(map(len, rows)) or not max(map(len, rows)) <= width <= len(rows) <= _MOST_ROWS:
        return None
    sizes = np.array([abs(number.value) for row in numbers for number in row])
    cutoff, n_blanks = min(sizes.min(), _LARGEST_BLANK), len(rows) * width - len(sizes)
    rounding = max(number.error for row in numbers for number in row)
    may_be_unit = sizes.max() <= 1 and abs(width - sizes @ sizes) <= n_blanks * cutoff**2 + 2 * rounding * sizes.sum()
    if not may_be_unit or sum(comb(width, len(row)) for row in rows) > _MOST_WAYS:
        return None
    places = [np.array(list(combinations(range(width), len(row))), dtype=np.intp) for row in rows]
    ways = [np.zeros((len(of_row), width)) for of_row in places]
    for way, of_row, row in zip(ways, places, numbers, strict=True):
        np.put_along_axis(way, of_row, np.array([[number.value for number in row]]), axis=1)
    choices = _nearly_orthonormal(ways)
    tables = np.stack([way[chosen] for way, chosen in zip(ways, choices.T, strict=True)], axis=1)
    fits = _misfits(tables, cutoff, _N_PROJECTIONS) <= _PROMISING
    fits[fits] = _misfits(tables[fits], cutoff, 10 * _N_PROJECTIONS) <= 2 * rounding
    fitting, shown = choices[fits], tables[fits] != 0
    # Two neighboring columns that share no row could change places.
    if len(fitting) != 1 or not (shown[0, :, 1:] & shown[0, :, :-1]).any(axis=0).all():
        return None
    placed = (dict(zip(of_row[i], row, strict=True)) for of_row, i, row in zip(places, fitting[0], rows, strict=True))
    return [[cells.get(j, "") for j in range(width)] for cells in placed]


def _nearly_orthonormal(ways: Sequence[Floats]) -> Ints:
    """Return choices of one way for each row that make ‖I − VᵀV‖ small, by several annealed searches.

    With R = I − Σ uuᵀ over the other rows, a row v leaves ‖R − vvᵀ‖² = const − 2·vᵀRv.
    """
    random, width = np.random.default_rng(0), ways[0].shape[1]
    n_searches = int(np.clip(_EFFORT // sum(map(len, ways)), *_N_SEARCHES))
    choices = np.zeros((n_searches, len(ways)), dtype=np.intp)
    products = [(way[:, :, None] * way[:, None, :]).reshape(len(way), -1) for way in ways]
    rest = np.tile(np.eye(width).ravel() - sum(of_row[0] for of_row in products), (n_searches, 1))
    for temperature in _TEMPERATURES:
        for i, of_row in enumerate(products):
            rest += of_row[choices[:, i]]
            gains = rest @ of_row.T
            choices[:, i] = (gains + temperature * random.gumbel(size=gains.shape)).argmax(axis=1)
            rest -= of_row[choices[:, i]]
    choices, first = np.unique(choices, axis=0, return_index=True)
    return choices[np.argsort(np.square(rest[first]).sum(axis=1))[:_MOST_CANDIDATES]]


def _misfits(tables: Floats, cutoff: float, n_projections: int) -> Floats:
    """Return how far each table is from one with orthonormal columns, if its zeros may be anything up to the cutoff."""
    filled = nearest = tables
    for _ in range(n_projections):
        left, _, right = np.linalg.svd(filled, full_matrices=False)
        nearest = left @ right
        filled = np.where(tables == 0, nearest.clip(-cutoff, cutoff), tables)
    misfits: Floats = np.abs(filled - nearest).max(axis=(1, 2))
    return misfits
