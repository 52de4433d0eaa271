"""A column as something to color rows by: a few groups, or a scale of numbers."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.analysis.common import column_of, rows_of
from truepca.analysis.supplementary import GAP
from truepca.base import Floats, InputError, Ints, Mask
from truepca.model.result import Model

MOST_GROUPS = 12  # more colors than this cannot be told apart
MOST_OFFERED, MOST_SEARCHED_CELLS = 8, 2_000_000


@dataclass(frozen=True, eq=False)
class Groups:
    name: str
    levels: tuple[str, ...]  # the groups proper, and then the pooled small ones and the gaps, if there are any
    proper: int
    codes: Ints  # for each row used, its place in `levels`

    def of_rows(self, rows: Mask) -> "Groups":
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True, eq=False)
class Gradient:
    name: str
    values: Floats  # for each row used; NaN for a gap
    span: tuple[float, float]  # the ends of the scale

    @classmethod
    def of(cls, name: str, values: Floats) -> "Gradient":
        return cls(name, values, (float(np.nanmin(values)), float(np.nanmax(values))))

    def of_rows(self, rows: Mask) -> "Gradient":
        return replace(self, values=self.values[rows])


Coloring = Groups | Gradient


def coloring(model: Model, color: Any) -> Coloring | None:
    """From a column's name, or one value per row. Text makes groups, and so do a few whole numbers."""
    if color is None or isinstance(color, Coloring):
        return color
    if isinstance(color, str | int):
        name, values = str(color), column_of(model, str(color))
    else:
        name, values = str(getattr(color, "name", None) or ""), column_of(model, "color", _worded(color))
    if values.dtype == object:
        return _groups(name, values)
    distinct = np.unique(values[~np.isnan(values)])
    if not distinct.size:
        raise InputError(f"{name or 'color'} has no value in any row used, so there is nothing to color by.")
    if len(distinct) == 1 or (len(distinct) <= MOST_GROUPS and not (distinct % 1).any()):
        levels = [f"{value:.15g}" for value in distinct]
        return _with_gaps(name, levels, len(levels), np.searchsorted(distinct, values))
    return Gradient.of(name, values)


def categories(model: Model, but: str | None = None) -> list[Groups]:
    """The table's text columns that sort its rows into a few groups. Names and remarks do not.

    A column that the user excluded is never among them, as it may have been excluded for being private.
    """
    rows = rows_of(model, "Coloring needs")
    names = [name for name in rows.table.unasked if name not in (but, rows.table.schema.label_name)]
    found = []
    for name in names[: max(MOST_SEARCHED_CELLS // max(rows.table.n_rows, 10_000), 2)]:
        column = rows.table.column(name)
        if column.dtype == object and len(set(map(str, column[rows.used[:1_000]]))) <= MOST_GROUPS + 1:
            groups = _groups(name, column[rows.used])
            if 2 <= groups.proper <= len(groups.codes) / 2 and set(groups.levels[groups.proper :]) <= {GAP}:
                found.append(groups)
    return found[:MOST_OFFERED]


def _worded(color: Any) -> NDArray[Any]:
    """An array in which dates and truth values are text, and no gap has been turned into text."""
    given = np.asarray(color, dtype=object if isinstance(color, list | tuple) else None)
    if given.dtype.kind == "M":
        return np.where(np.isnat(given), "", np.datetime_as_string(given, unit="auto"))
    return given.astype(str) if all(isinstance(cell, bool | np.bool_) for cell in given.flat) else given


def _groups(name: str, values: NDArray[Any]) -> Groups:
    """In natural order. Past the most that can be shown, the smallest are pooled."""
    cells = ["" if value is None else str(value) for value in values.tolist()]
    texts = list(dict.fromkeys(["", *cells]))
    codes = np.fromiter(map({text: code for code, text in enumerate(texts)}.get, cells), np.intp, len(cells))
    sizes = np.bincount(codes)
    pooled = len(texts) - 1 > MOST_GROUPS
    largest = 1 + np.argsort(-sizes[1:], kind="stable")[: MOST_GROUPS - pooled]
    kept = sorted(largest, key=lambda code: _natural(texts[code]))
    levels = [texts[code] for code in kept] + [f"({len(texts) - 1 - len(kept):,} others)"] * pooled
    places = np.full(len(texts), len(kept))
    places[kept], places[0] = range(len(kept)), len(levels)
    return _with_gaps(name, levels, len(kept), places[codes])


def _with_gaps(name: str, levels: list[str], proper: int, codes: Ints) -> Groups:
    return Groups(name, (*levels, GAP) if codes.max() == len(levels) else tuple(levels), proper, codes)


def _natural(text: str) -> str:
    """A key that puts 'day 2' before 'day 10'."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold())
