"""Recognizing the rows that sum or average others: a last row, a first one, and subtotals.

A label alone is never enough, since Total is also a company and Max a name. The values must bear it out.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from truepca.advice import option
from truepca.base import Floats, Mask, Notice, count
from truepca.tables.guesses.axes_and_sums import STORED_SLACK
from truepca.tables.guesses.extremes import CODE_LIKE, LONG_CODE
from truepca.tables.guesses.labeled_rows import LAST_ROWS, LabeledRow, LabeledRows, Statistic, column_sums

LABELED_SLACK = 0.02  # the share of its value by which rounding may move a total, as when percentages add up to 99
UNLABELED_SLACK = 0.002  # a row without a label must agree more closely
AGREEING = 0.75  # the share of columns that must agree where chance has many tries, or there is no label
FEWEST_STATISTICS = 3  # labeled last rows that are a block of statistics, and not a name followed by a total
FEWEST_SUMMED = 3  # rows in a run whose start is not marked; two rows add up to a third too easily
EXTREME_SHARE = 0.25  # of the columns in which a sum exceeds every row, even where values have both signs
LARGE_SUM = 100  # with three digits, it agrees by chance in under one column in a hundred
FEWEST_LARGE_SUMS = 3  # that make a subtotal of a row in which most columns disagree
SURE_DIGITS = 7  # With so many between them, fewer sums will do.
CATEGORY_MISSES = 2  # times that a label fails for each time that it is borne out, beyond which it is a category
MOST_LEVELS = 4  # below a grand total, such as regions, states, counties and towns
MOST_WAITING = 20  # unexplained rows called totals that are compared with the whole table at its end

TOTAL_NOTICES = ("total-row", "possible-total-row")
_HIDDEN_SUBTOTALS = Notice(
    "possible-total-row",
    "The other rows add up to a multiple of the total, so some of them are subtotals, as states are among their "
    "counties. They were kept, and will dominate the result. Keep the rows of one level only.",
)


class FoundTotals(NamedTuple):
    """Found totals are the rows that summarize others, and one that only claims to, by position with their labels."""

    clear: Mapping[int, str | None]
    doubtful: Mapping[int, str]
    hides_subtotals: bool = False  # whether the other rows add up to a multiple of the grand total

    def notices(self, place: Callable[[int], str], *, left_out: bool = True) -> tuple[Notice, ...]:
        """Return the notices of a table from which the clear totals were left out, or in which they were kept."""
        notices = [
            _kept(place(row), label, "since it does not total the rows above it")
            for row, label in self.doubtful.items()
        ]
        if self.clear:
            first = min(self.clear)
            label = self.clear[first]
            if not left_out:
                return (_kept(place(first), label, "though it totals other rows"),)
            row = f"{place(first)}, {label!r}," if label else f"{place(first)},"
            what = f"which totals or averages the rows {'above' if first else 'below'} it"
            if len(self.clear) > 1:
                what = f"and {count(len(self.clear) - 1, 'more row')} of totals or statistics"
            remedy = f"To analyze every row, use {option('keep_totals', True)}."
            notices.insert(0, Notice("total-row", f"Left out: {row} {what}. {remedy}"))
        if self.hides_subtotals:
            notices.append(_HIDDEN_SUBTOTALS)
        return tuple(notices)


def _kept(place: str, label: str | None, why: str) -> Notice:
    row = f"{place}, {label!r}" if label else place
    return Notice("possible-total-row", f"Kept {row}, {why}. If it is a summary, remove it and any others.")


class TotalFinder:
    """A total finder judges labeled rows as they come, in memory that grows only with the totals that it finds."""

    def __init__(self) -> None:
        self._found: dict[int, str | None] = {}
        self._n_rows = 0
        self._sums: Floats = np.zeros((2, 1))  # of the observations so far
        self._at_last_total = self._sums  # what they were when the latest total was met
        self._waiting: list[LabeledRow] = []  # rows called totals that did not total the rows above them
        self._heading: tuple[LabeledRow, Floats] | None = None  # the latest of them, with the sums up to and with it
        self._ending: list[tuple[LabeledRow, Floats]] = []  # the latest adjacent labeled rows, with the sums above
        self._misses: Counter[str | None] = Counter()  # how often each label was not borne out
        self._hits: Counter[str | None] = Counter()  # and how often it totaled the rows above it
        self._first = self._last = np.zeros(0)

    @np.errstate(invalid="ignore", over="ignore")
    def add(self, labeled: LabeledRows) -> None:
        """Take the next rows."""
        if not self._n_rows:
            self._first = labeled.first
        for row in labeled.rows:
            self._sums = self._sums + row.between
            self._meet(row._replace(position=self._n_rows + row.position))
        self._sums = self._sums + labeled.rest
        self._n_rows, self._last = self._n_rows + labeled.n_rows, labeled.last

    def _meet(self, row: LabeledRow) -> None:
        if not self._ending or self._ending[-1][0].position != row.position - 1:
            self._ending = []
        after_mean = any(one.statistic is Statistic.MEAN and one.position in self._found for one, _ in self._ending)
        self._ending = [*self._ending[1 - LAST_ROWS :], (row, self._sums)]
        if row.statistic is not Statistic.OTHER:
            self._close_heading()
        # A label that has proved itself is believed where a total is off, as that of a single row or of rates is.
        proven = row.statistic is not Statistic.MEAN and self._hits[row.label] > self._misses[row.label] + 1
        if proven or self._totals_rows_above(row) or (after_mean and row.statistic is Statistic.OTHER):
            self._hits[row.label] += 1
            self._found[row.position], self._at_last_total = row.label, self._sums
            return
        self._sums = self._sums + column_sums(row.values[None])
        self._misses[row.label] += 1
        if row.statistic is not Statistic.OTHER:
            self._heading = row, self._sums
            if len(self._waiting) < MOST_WAITING:
                self._waiting.append(row)

    def _totals_rows_above(self, row: LabeledRow) -> bool:
        """Return whether a row totals the rows since the last total, all rows above it, or a run of them."""
        if _mostly_agrees(row, self._sums - self._at_last_total) or _mostly_agrees(row, self._sums):
            return True
        if row.statistic in (Statistic.SUM, Statistic.GROUP_SUM):
            # Where most columns are rates, a few sums are enough if they have too many digits to agree by chance.
            match = _compare(row.values, self._sums - self._at_last_total, 2, UNLABELED_SLACK)
            if np.count_nonzero(match.sums & (np.abs(match.values) >= LARGE_SUM)) >= FEWEST_LARGE_SUMS:
                return True
        if row.run is None:
            return False
        match = _compare(row.values, row.run, FEWEST_SUMMED, LABELED_SLACK)
        agreeing = np.count_nonzero(match.sums & (match.values != 0))
        return bool(agreeing > 1 and agreeing >= AGREEING * len(match.values))

    def _close_heading(self) -> None:
        """Judge the latest unexplained total against the rows that have followed it."""
        if self._heading is not None:
            (row, sums), self._heading = self._heading, None
            if _mostly_agrees(row, self._sums - sums, fewest=2):
                self._found[row.position] = row.label
                self._sums = self._at_last_total = self._sums_without(row.values)

    def _sums_without(self, row: Floats) -> Floats:
        return self._sums - column_sums(row[None])

    @np.errstate(invalid="ignore", over="ignore")
    def finish(self) -> FoundTotals:
        """Return the totals, once all rows have been added."""
        self._close_heading()
        if self._ending and self._ending[-1][0].position == self._n_rows - 1:
            self._found |= {row.position: row.label for row in self._closing_statistics()}
        elif self._n_rows and _is_unlabeled_total(self._last, self._sums_without(self._last)):
            self._found[self._n_rows - 1] = None
        if self._n_rows and _is_unlabeled_total(self._first, self._sums_without(self._first)):
            self._found.setdefault(0, None)  # such as World above the countries
        for row in self._waiting:
            if row.position not in self._found and _mostly_agrees(row, self._sums_without(row.values), fewest=2):
                self._found[row.position] = row.label
        # A label that is mostly not borne out is a category, such as "average", and agrees now and then by chance.
        hits = Counter(self._found.values())
        categories = {label for label, misses in self._misses.items() if misses > CATEGORY_MISSES * (hits[label] + 1)}
        clear = {row: label for row, label in sorted(self._found.items()) if label not in categories}
        unexplained = [row for row in [*self._waiting, *(row for row, _ in self._ending)] if row.position not in clear]
        doubtful = [(row.position, row.label) for row in unexplained if self._deserves_mention(row, categories)]
        if not clear and (grand := self._total_over_levels()) is not None:
            return FoundTotals({grand: None}, {}, hides_subtotals=True)
        return FoundTotals(clear, dict(doubtful[:1]))

    def _total_over_levels(self) -> int | None:
        """Return the position of a first or last row that totals the others once for each of several levels."""
        for position, row in ((0, self._first), (self._n_rows - 1, self._last)) if self._n_rows else ():
            others = self._sums_without(row)
            if any(_sums_the_amounts(row, others / levels) for levels in range(2, MOST_LEVELS + 1)):
                return position
        return None

    def _deserves_mention(self, row: LabeledRow, categories: set[str | None]) -> bool:
        """Return whether a kept row should be named. 'Total protein' or 'All' among the other rows should not."""
        if row.statistic is Statistic.OTHER or (row.statistic is Statistic.MEAN and row.label in categories):
            return False
        if row.position == self._n_rows - 1:
            return True
        words = row.label.lower().replace("grand", "").split()
        return "subtotal" in row.label.lower() or (row.statistic is Statistic.SUM and len(words) == 1)

    def _closing_statistics(self) -> list[LabeledRow]:
        """Return the last rows, from the first that is a total or a mean. Other statistics go with it, unchecked."""
        rows = [row for row, _ in self._ending]
        any_total = any(_is_closing_total(row, self._ending[0][1]) for row in rows)
        if any_total and len(rows) >= FEWEST_STATISTICS:
            return rows
        for i, (row, above) in enumerate(self._ending):
            if row.position in self._found or _is_closing_total(row, above):
                return rows[i:]
        return rows if any_total else []


def may_be_total(row: Floats, reach: Floats, others: Floats) -> bool:
    """Return whether a row is the most extreme in enough columns, or in large enough ones, to be a total."""
    is_extreme = np.abs(row) >= reach
    if is_extreme.any():  # The top of a rating scale recurs in some `others`, unlike a sum.
        is_extreme &= ~(np.abs(others) >= reach).any(axis=0)
    extremes = row[is_extreme]
    if len(extremes) > 1 and len(extremes) >= min(EXTREME_SHARE * len(row), FEWEST_LARGE_SUMS):
        return True
    return len(extremes) > 0 and _are_beyond_chance(extremes[extremes >= LARGE_SUM])


def find_totals(labeled: LabeledRows) -> FoundTotals:
    """Return the totals of a whole table."""
    finder = TotalFinder()
    finder.add(labeled)
    return finder.finish()


class _Comparison(NamedTuple):
    """A comparison sets a row's values beside the sums of some rows, in the columns that have both."""

    values: Floats
    totals: Floats
    counts: Floats
    sums: Mask  # which of the values are their column's sum
    means: Mask


def _compare(values: Floats, sums_and_counts: Floats, fewest: int, slack: float) -> _Comparison:
    """Return the comparison in the columns where at least `fewest` values were summed."""
    present = np.isfinite(values) & np.isfinite(sums_and_counts[0]) & (sums_and_counts[1] >= fewest)
    values, (sums, counts) = values[present], sums_and_counts[:, present]
    # This is half a unit in the last decimal shown. Each row above may have been rounded by as much.
    rounding = np.array([0.5 * 10.0 ** -len(f"{value:f}".rstrip("0").partition(".")[2]) for value in values])

    def near(expected: Floats, error: Floats) -> Mask:
        size = np.abs(values)
        return np.asarray(np.abs(values - expected) <= np.minimum(error, slack * size) + STORED_SLACK * size)

    return _Comparison(values, sums, counts, near(sums, 2 * rounding * np.sqrt(counts)), near(sums / counts, rounding))


def _compare_unlabeled(row: Floats, others: Floats) -> _Comparison:
    """Return the comparison without the row's long codes for a gap, since a second 1e30 is the sum of its column."""
    is_code = [abs(value) >= LONG_CODE and value in CODE_LIKE for value in row.tolist()]
    return _compare(np.where(is_code, np.nan, row), others, 2, UNLABELED_SLACK)


def _mostly_agrees(row: LabeledRow, sums: Floats, fewest: int = 1) -> bool:
    """Return whether most of a row's nonzero values are what its label says. 'All' may mean a sum or a mean."""
    if row.statistic is Statistic.OTHER:
        return False
    match = _compare(row.values, sums, fewest, LABELED_SLACK)
    nonzero = match.values != 0
    readings = [match.sums, match.means] if row.statistic is Statistic.MEAN else [match.sums]
    return any(agrees[nonzero].sum() > nonzero.sum() / 2 for agrees in readings)


def _is_closing_total(row: LabeledRow, above: Floats) -> bool:
    """Return whether a row below the observations totals them. One sum is enough: others may be rates or prices."""
    match = _compare(row.values, above, 2, LABELED_SLACK)
    agrees = (match.sums & (match.values != 0)).any() or match.means.sum() > len(match.values) / 2
    uncalculated = not np.nan_to_num(row.values).any()  # formulas that a program wrote, and no spreadsheet has run
    return row.statistic is not Statistic.OTHER and bool(agrees or uncalculated)


def _is_unlabeled_total(row: Floats, others: Floats) -> bool:
    """Return whether a row totals the others beyond chance. In a textbook's (1, 2), (2, 4), (3, 6) it is data."""
    values, _, counts, sums, _ = _compare_unlabeled(row, others)
    # A sum of zeros proves nothing, and nor does a small whole number, such as a sum of a few ones and twos.
    telling = sums & (np.abs(values) > STORED_SLACK) & ((values % 1 != 0) | (np.abs(values) > 2 * counts))
    nearly_all = (~sums).sum() <= (1 - AGREEING) * (len(values) - 1)
    summed_beyond_pairs = (counts[telling] - 2).sum()
    if nearly_all and telling.sum() > 1 and summed_beyond_pairs >= FEWEST_SUMMED:
        return True
    return _sums_the_amounts(row, others)


def _sums_the_amounts(row: Floats, others: Floats) -> bool:
    """Return whether a row sums the others where it is far above them, as a country does beside rates and shares."""
    amounts = (row >= LARGE_SUM) & (others[1] > FEWEST_SUMMED) & (2 * row > np.abs(others[0]))
    if not amounts.any():  # Nearly every row ends here.
        return False
    values, totals, _, sums, _ = _compare_unlabeled(row[amounts], others[:, amounts])
    # Only some need be exact, since official tables withhold the values of small places.
    near = np.abs(values - totals) <= LABELED_SLACK * values
    return _are_beyond_chance(values[sums]) and bool(near.mean() >= AGREEING)


def _are_beyond_chance(sums: Floats) -> bool:
    """Return whether sums are too many to agree by chance, or too long. A round figure's zeros do not count."""
    if len(sums) >= FEWEST_LARGE_SUMS:
        return True
    return sum(len(f"{value:.0f}".rstrip("0")) for value in sums.tolist()) >= SURE_DIGITS
