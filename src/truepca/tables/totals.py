"""Recognizing the rows that sum or average others: a last row, a first one, and subtotals."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, Notice, count

WATCHED = 2000  # rows whose labels are all read. Reading labels is slow, so it goes on only if there were subtotals
TAIL = 10  # rows of statistics that may end a table
_JUDGED = 200  # columns

_SUM = (
    "(sub|zwischen)?(tota(l|ls|le|les|ux|al)|sum|summ[ae])|s[ou]ma|somme"
    r"|gesamt\w*|insgesamt|razem|итого|合計|合计|总计|σ"
)
_MEAN = "all|overall|mean|average|avg|moyenne|mittelwert|promedio"
_OTHER = r"s\.?[de]|sem|std|st\w*\W*(dev|err)\w*|var(iance)?|(min|max)(imum)?|median|range|count|n|\d\d%"
_LABEL = (
    rf"\W*((grand|overall|column)[ -]?)?((?P<sum>{_SUM})\b|((?P<mean>{_MEAN})|(?P<other>{_OTHER}))\W*(\(.*)?$)"
    r"|.*[ -](?P<group>(sub)?total|ergebnis)$"  # as a spreadsheet heads its subtotals
)

Texts = Callable[[slice], Sequence[Sequence[Any]]]  # some rows of the columns that may hold a label, column by column


class Row(NamedTuple):
    position: int
    label: str | None
    values: Floats
    above: Floats  # the totals of the observations above it


def column_totals(numbers: NDArray[Any]) -> Floats:
    """Each column's sum and, in a second row, its count, over the values that are present."""
    with np.errstate(invalid="ignore", over="ignore"):
        totals = np.array([numbers.sum(axis=0, dtype=float), np.full(numbers.shape[1], len(numbers))])
        if (gaps := np.isnan(totals[0])).any():
            some = numbers[:, gaps]
            present = ~np.isnan(some)
            totals[:, gaps] = np.where(present, some, 0).sum(axis=0), np.count_nonzero(present, axis=0)
    return totals


def label_kind(cell: Any) -> str | None:
    """'sum', 'group', 'mean' or 'other', for a cell that names a statistic."""
    found = re.match(_LABEL, cell.strip().lower()) if isinstance(cell, str) and len(cell) < 200 else None
    return found and next(kind for kind, text in found.groupdict().items() if text)


class Summaries:
    """Finds them in one pass. A label alone is never enough, since Total is also a company and Max a name."""

    def __init__(self, width: int) -> None:
        self.found: dict[int, str | None] = {}  # by position, with their labels
        self.doubtful: dict[int, str] = {}  # a row that calls itself a total, and is none
        self._n_rows = 0
        self._totals = self._closed = np.zeros((2, width))  # of the observations so far, and up to the last subtotal
        self._first: Row | None = None
        self._tail: list[Row] = []  # the labeled rows with which the table ends so far
        self._last = np.zeros(width)

    @np.errstate(invalid="ignore", over="ignore")
    def add(self, numbers: NDArray[Any], totals: Floats, texts: Texts) -> None:
        """The next rows, with their `column_totals`."""
        n, done = len(numbers), 0
        head = min(n, max(WATCHED - self._n_rows, 0))
        for start, stop in ((0, head), (head, n)):
            start = start if self.found or stop == head else max(start, n - TAIL)
            for at, label in _labels(texts, start, stop):
                self._totals = self._totals + column_totals(numbers[done:at])
                self._meet(Row(self._n_rows + at, label, numbers[at].astype(float), self._totals))
                done = at + 1
        self._totals = self._totals + (column_totals(numbers[done:]) if done else totals)
        self._tail = self._tail if done == n else []
        self._n_rows, self._last = self._n_rows + n, numbers[-1].astype(float)

    def _meet(self, row: Row) -> None:
        follows = self._tail and self._tail[-1].position == row.position - 1
        self._tail = [*self._tail[1 - TAIL :], row] if follows else [row]
        if _is_subtotal(row, row.above - self._closed) or _is_subtotal(row, row.above):
            self.found[row.position], self._closed = row.label, row.above
            return
        self._first = self._first if row.position else row
        self._totals = self._totals + column_totals(row.values[None])
        if row.label and "subtotal" in row.label.lower():
            self.doubtful = {row.position: row.label}

    @np.errstate(invalid="ignore", over="ignore")
    def finish(self) -> None:
        """Judge the rows at both ends."""
        self.found |= {row.position: row.label for row in self._ending()}
        if self._tail and (last := self._tail[-1]).label and label_kind(last.label) != "other":
            self.doubtful = {last.position: last.label}
        self.doubtful = {at: label for at, label in self.doubtful.items() if at not in self.found}
        if (first := self._first) and _is_subtotal(first, self._totals - column_totals(first.values[None])):
            self.found = {0: first.label} | self.found

    def _ending(self) -> list[Row]:
        """The last rows, from the first that is a total or a mean. Other statistics go with it, unchecked."""
        tail = self._tail
        if not tail:
            last = Row(self._n_rows - 1, None, self._last, self._totals - column_totals(self._last[None]))
            return [last] if _is_bare_total(last) else []
        whole = any(_is_total(row, tail[0].above) for row in tail)
        if not whole or len(tail) < 3:  # one such label before the total may well be a name
            for i, row in enumerate(tail):
                if row.position in self.found or _is_total(row, row.above):
                    return tail[i:]
        return tail if whole else []


def _labels(texts: Texts, start: int, stop: int) -> list[tuple[int, str]]:
    found: dict[int, str] = {}
    for cells in texts(slice(start, stop)) if start < stop else ():
        if telling := set(filter(label_kind, {cell for cell in cells if isinstance(cell, str)})):
            found = {
                at: cell for at, cell in enumerate(cells, start) if isinstance(cell, str) and cell in telling
            } | found
    return sorted(found.items())


class _Match(NamedTuple):
    """A row's values beside some totals, in the columns that have both."""

    values: Floats
    counts: Floats
    sums: NDArray[np.bool_]  # which of the values are their column's sum
    means: NDArray[np.bool_]


def _match(row: Row, totals: Floats, fewest: int, within: float = 0.02) -> _Match:
    present = np.flatnonzero(np.isfinite(row.values) & np.isfinite(totals[0]) & (totals[1] >= fewest))[:_JUDGED]
    values, (sums, counts) = row.values[present], totals[:, present]
    # Half a unit in the last decimal shown. Each row above may have been rounded by as much.
    rounding = np.array([0.5 * 10.0 ** -len(f"{value:f}".rstrip("0").partition(".")[2]) for value in values])

    def near(expected: Floats, slack: Floats) -> NDArray[np.bool_]:
        return np.abs(values - expected) <= np.minimum(slack, within * np.abs(values)) + 1e-6 * np.abs(values)

    return _Match(values, counts, near(sums, 2 * rounding * np.sqrt(counts)), near(sums / counts, rounding))


def _is_subtotal(row: Row, totals: Floats) -> bool:
    """Among the observations, most of a row's values must be what its label says."""
    kind, match = label_kind(row.label), _match(row, totals, fewest=1)
    ways = {"other": [], "mean": [match.sums, match.means]}.get(kind or "", [match.sums])
    telling = match.values != 0
    return any(2 * agree[telling].sum() > telling.sum() for agree in ways)


def _is_total(row: Row, totals: Floats) -> bool:
    """Below them, one sum is enough: the other columns may hold rates or prices."""
    match = _match(row, totals, fewest=2)
    agrees = (match.sums & (match.values != 0)).any() or 2 * match.means.sum() > len(match.values)
    uncalculated = not np.nan_to_num(row.values).any()  # formulas that a program wrote, and no spreadsheet has run
    return label_kind(row.label) != "other" and bool(agrees or uncalculated)


def _is_bare_total(row: Row) -> bool:
    """Without a label, chance must be ruled out: in a textbook's (1, 2), (2, 4), (3, 6) the last row is data."""
    values, counts, sums, _ = _match(row, row.above, fewest=2, within=0.002)
    telling = sums & (np.abs(values) > 1e-6) & ((values % 1 != 0) | (np.abs(values) > 2 * counts))
    return bool(4 * (~sums).sum() <= len(values) - 1 and telling.sum() > 1 and (counts[telling] - 2).sum() > 2)


def summary_notice(found: dict[int, str | None], place: Callable[[int], str]) -> Notice:
    (first, label), *more = sorted(found.items())
    rows = place(first) + (f", {label!r}," if label else "")
    if more:
        return Notice("total-row", f"Left out: {rows} and {count(len(more), 'more row')} of totals or statistics.")
    return Notice(
        "total-row", f"Left out: {rows} which totals or averages the rows {'above' if first else 'below'} it."
    )


def kept_notice(place: str, label: str | None, why: str = "since it does not total the rows above it") -> Notice:
    return Notice(
        "possible-total-row", f"Kept {place}, {label!r}, {why}. If it is a summary, remove it and any others."
    )
