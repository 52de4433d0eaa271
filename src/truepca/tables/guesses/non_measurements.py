"""Telling an identifier, a year or a class code from a measurement that happens to be whole or sorted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from truepca.base import Floats
from truepca.tables.guesses.column_headings import Hint, has_clue, hint_of
from truepca.tables.guesses.value_summary import MOST_CLASSES, OUTER, Order, ValueSummary, whole_columns
from truepca.tables.schema import Kind

FEW_ROWS = 5  # fewer rows show no pattern at all
SOME_ROWS = 10  # with fewer, a measurement may well run 1, 2, 3, ...
MANY_ROWS = 20  # with this many, it does so only by design
SERIAL = 10_000  # measurements this large are not consecutive by chance, even in a few rows
DENSE = 2  # a numbering from which rows were deleted spans at most this many numbers for each row
NEARLY_UNIQUE = 0.9  # the share of different values in a column of identifiers, some of which may be repeated
LONG_NUMBER = 10**6  # unique numbers of seven digits or more are suspect wherever they stand
UNRELATED = 3  # standard errors within which an identifier's rank correlation with a measurement stays
MOST_HEADINGS = 500  # columns at each end whose headings are read. Those between are genes, pixels or the like
CLUMPED = 0.1  # the median gap between logarithms over the mean gap. Even a heavy tail gives twice this
UNEVEN = 0.7  # the deviation of the steps over their mean, which is 1 for numbers that were drawn at random
COMPARED = 30  # columns with which that correlation is worked out
YEARS = (1000, 2100)  # under a heading that says so
RECENT_YEARS = (1850, 2040)  # under any heading
DATES = (1900_01_01, 2100_12_31)
SERIAL_DAYS = (25_569, 55_153)  # 1970 to 2050, as a spreadsheet counts days
LONGEST_MONTH = 31
MOST_ALIKE = 2  # when more columns hold numbers as large, they measure one thing, such as a count in each year
FEWEST_RATINGS = 4  # a sorted column with this many levels could be a rating scale

_TIMES = (Hint.TIME, Hint.CALENDAR, Hint.YEAR_OF)  # under these, numbers in order may be the point of a study


class Guess(NamedTuple):
    """A guess says what a numeric column seems to hold, and whether that is clear enough to leave it out."""

    kind: Kind
    clear: bool = True


@dataclass(frozen=True)
class _Column:
    """A column of whole numbers, with all that the rules look at."""

    values: ValueSummary
    i: int  # its position in the summary
    others: list[int]  # those of the other columns that could be variables
    names: Sequence[str]  # of all the source's columns
    hint: Hint
    headless: bool  # the source gave it no name
    low: float
    high: float
    order: Order | None

    @property
    def n_rows(self) -> int:
        return self.values.n_rows

    @property
    def is_first(self) -> bool:
        return not self.others or self.i < self.others[0]

    @property
    def is_last(self) -> bool:
        return not self.others or self.i > self.others[-1]

    @property
    def head(self) -> Floats:
        """The first values, without gaps or likely codes."""
        head: Floats = self.values.head[:, self.i]
        return head[(head >= self.low) & (head <= self.high)]

    @property
    def is_sorted(self) -> bool:
        return self.order is not None and self.order.is_sorted

    @property
    def is_monotonic(self) -> bool:
        """Whether it rises in every row, or falls in every row."""
        return self.order is not None and self.order.is_sorted and self.order.runs == self.n_rows

    @property
    def is_consecutive(self) -> bool:
        return (
            self.order is not None and self.is_monotonic and abs(self.order.last - self.order.first) == self.n_rows - 1
        )

    @property
    def is_unique(self) -> bool:
        """Whether no value is missing or repeated in the first rows."""
        return len(np.unique(self.head)) == len(self.values.head)

    def count_within(self, low: float, high: float) -> int:
        """Return how many of the other columns lie within a range."""
        extremes, others = self.values.extremes, self.others
        return int(np.count_nonzero((extremes.low[others] >= low) & (extremes.high[others] <= high)))

    @property
    def has_twin(self) -> bool:
        """Whether another column has the same range, as ratings or ranks on one scale do."""
        extremes, others = self.values.extremes, self.others
        return bool(((extremes.low[others] == self.low) & (extremes.high[others] == self.high)).any())


def guess_columns(values: ValueSummary, names: Sequence[str], free: Sequence[int], named: bool) -> dict[int, Guess]:
    """Return a guess for each of the `free` columns of the source that may not be a measurement."""
    guesses = {j: Guess(Kind.ROW_NAMES) for j in free[:MOST_ALIKE] if _is_row_names(names[j])}
    whole = whole_columns(values.head).tolist()
    if not whole:
        return guesses
    wanted = set(free).difference(guesses)
    remaining = [i for i, j in enumerate(values.columns) if j in wanted]
    for i in _suspects(values, names, remaining, set(whole)):
        j = values.columns[i]
        others = remaining.copy()
        others.remove(i)
        headless = not named or (names[j] == f"x{j + 1}" and names[0] != "x1")
        low, high = float(values.extremes.low[i]), float(values.extremes.high[i])
        column = _Column(values, i, others, names, _hint(names[j], names), headless, low, high, values.orders.get(i))
        if guess := _by_heading(column) or _by_values(column, len(whole)):
            guesses[j] = guess
            if guess.clear:
                remaining = others
    return guesses


def _suspects(values: ValueSummary, names: Sequence[str], free: list[int], whole: set[int]) -> list[int]:
    """Return the whole-number columns that any rule could apply to. Most tables have few."""
    suspects = {*values.orders, *free[:1], *free[-1:]}
    for i in whole.intersection(free[:OUTER] + free[-OUTER:]):
        low, high = float(values.extremes.low[i]), float(values.extremes.high[i])
        if low >= YEARS[0] or high - low + 1 == values.n_rows:
            suspects.add(i)
    headed = whole.intersection(free[:MOST_HEADINGS] + free[-MOST_HEADINGS:])
    return sorted(i for i in headed if i in suspects or has_clue(names[values.columns[i]]))


def _is_row_names(name: str) -> bool:
    return has_clue(name) and hint_of(name) is Hint.ROW_NAMES


def _hint(name: str, names: Sequence[str]) -> Hint:
    """Return what a heading names. R puts X above row numbers that it saved and read again."""
    return Hint.UNKNOWN if name == "X" and "Y" not in names else hint_of(name)


def _by_heading(column: _Column) -> Guess | None:
    """Return the guess for a heading that names no measurement. The less it says, the more the values must agree."""
    match column.hint:
        case Hint.ROW_NAMES:
            return Guess(Kind.ROW_NAMES)
        case Hint.IDENTIFIER:
            return Guess(Kind.IDENTIFIER)
        case Hint.DATE:
            return Guess(Kind.DATE)
        case Hint.THING if column.is_monotonic:
            return Guess(Kind.IDENTIFIER)
        case Hint.NUMBER_SIGN | Hint.NUMBERING if column.is_consecutive:
            return Guess(Kind.ROW_NUMBER)
        case Hint.NUMBER_SIGN if column.is_monotonic and column.n_rows >= MANY_ROWS:
            return Guess(Kind.ROW_NUMBER)
        case Hint.YEAR:
            return Guess(Kind.YEAR, clear=YEARS[0] <= column.high <= YEARS[1] or column.is_sorted)
        case Hint.YEAR_OF if YEARS[0] <= column.low <= column.high <= YEARS[1]:
            return Guess(Kind.YEAR, clear=column.is_sorted)
        case Hint.CALENDAR if 1 <= column.low < column.high <= LONGEST_MONTH and column.n_rows >= SOME_ROWS:
            return Guess(Kind.DATE, clear=Hint.YEAR in map(hint_of, column.names))
        case Hint.CALENDAR | Hint.TIME if (
            SERIAL_DAYS[0] <= column.low <= column.high <= SERIAL_DAYS[1] and column.is_sorted
        ):
            return Guess(Kind.DATE, clear=column.hint is Hint.CALENDAR)
        case Hint.CODE:
            return Guess(Kind.IDENTIFIER) if column.is_unique else Guess(Kind.CLASS_CODE, clear=False)
    return None


def _by_values(column: _Column, n_whole: int) -> Guess | None:
    if column.hint is Hint.QUANTITY or column.n_rows < FEW_ROWS or not -np.inf < column.low < column.high < np.inf:
        return None
    return _calendar(column) or _numbering(column) or _long_numbers(column) or _class_code(column, n_whole)


def _calendar(column: _Column) -> Guess | None:
    """Return the guess for years, or for dates written as 20240131."""
    if DATES[0] <= column.low and column.high <= DATES[1]:
        months, days = np.divmod(column.head % 10_000, 100)
        if ((months >= 1) & (months <= 12) & (days >= 1) & (days <= 31)).all():
            return Guess(Kind.DATE)
    recent = RECENT_YEARS[0] <= column.low and column.high <= RECENT_YEARS[1]
    if recent and column.count_within(*RECENT_YEARS) < MOST_ALIKE:
        steps = np.diff(np.unique(column.head))
        regular = column.is_sorted and len(set(steps.tolist())) <= 1  # every year, or every fifth
        return Guess(Kind.YEAR, clear=regular and column.hint is not Hint.LETTER)
    return None


def _numbering(column: _Column) -> Guess | None:
    """Return the guess for numbers that count the rows, even if some rows were deleted or all were shuffled."""
    n_rows, span = column.n_rows, column.high - column.low + 1
    shuffled = span == n_rows >= MANY_ROWS and column.is_unique
    if not (column.is_consecutive or shuffled or (column.is_monotonic and span <= DENSE * n_rows)):
        return None
    if column.low >= SERIAL:
        return Guess(Kind.IDENTIFIER)
    if column.hint is Hint.LETTER or n_rows < SOME_ROWS or column.has_twin:
        return None
    counting = column.is_consecutive and column.low <= 1
    kind = Kind.ROW_NUMBER if counting else Kind.IDENTIFIER
    if column.headless and counting and (column.is_first or column.is_last):
        return Guess(kind)
    if n_rows < MANY_ROWS and not column.is_consecutive:
        return None
    convincing = n_rows >= MANY_ROWS and (column.is_consecutive or column.is_first)
    return Guess(kind, clear=convincing and column.hint not in _TIMES)


def _long_numbers(column: _Column) -> Guess | None:
    """Return the guess for long numbers that differ in every row. Populations and incomes do too."""
    if column.high < SERIAL or column.low < 0 or column.hint is Hint.TIME:
        return None
    head = column.head
    if len(head) < SOME_ROWS or len(np.unique(head)) < NEARLY_UNIQUE * len(head):
        return None
    rounded = np.mean(head % 10 == 0) > 1 / 2
    alike = np.count_nonzero(column.values.extremes.high[column.others] >= np.median(head))
    if rounded or alike >= MOST_ALIKE:
        return None
    same_length = len(f"{column.low:.0f}") == len(f"{column.high:.0f}")
    long = same_length and column.low >= LONG_NUMBER
    leading = column.is_first and np.median(head) >= SERIAL
    issued = leading and (_is_clumped(head) or (same_length and column.is_monotonic and column.low >= LONG_NUMBER / 10))
    # Identifiers that were given out in order follow any trend or sorting, but a measured trend moves more evenly.
    steps = np.diff(head)
    uneven = leading and long and column.is_monotonic and steps.std() > UNEVEN * abs(steps.mean())
    if uneven or ((long or issued) and not _is_related(column)):
        return Guess(Kind.IDENTIFIER, clear=not alike)
    return Guess(Kind.IDENTIFIER, clear=False) if leading and (long or issued or column.headless) else None


def _is_clumped(values: Floats) -> bool:
    """Return whether numbers come in tight batches with wide gaps between, as identifiers are given out."""
    gaps = np.diff(np.log1p(np.unique(values)))
    return bool(len(gaps) >= MANY_ROWS and np.median(gaps) < CLUMPED * gaps.mean())


def _is_related(column: _Column) -> bool:
    """Return whether a column's rank correlation with any other is more than chance."""
    head = column.values.head[:, [column.i, *column.others[:COMPARED]]]
    ranks = np.column_stack([np.searchsorted(np.sort(values), values) for values in head.T])
    centered = ranks - ranks.mean(axis=0)
    lengths = np.linalg.norm(centered, axis=0)
    products = np.abs(centered[:, 0] @ centered[:, 1:])
    return bool((products * np.sqrt(len(head) - 1) > UNRELATED * lengths[0] * lengths[1:]).any())


def _class_code(column: _Column, n_whole: int) -> Guess | None:
    """Return the guess for a few values that sort the rows into groups."""
    if column.hint is Hint.LETTER:
        return None
    order, span = column.order, column.high - column.low + 1
    says_so = column.hint is Hint.CLASS
    if order is None or order.runs > span:
        # Out of order, small whole numbers stand out only at the end of a table of fractions.
        lone = column.is_last and n_whole == 1 and len(column.others) > 2 and column.n_rows >= MANY_ROWS
        few = column.low in (0, 1) and span <= min(MOST_CLASSES if says_so else FEWEST_RATINGS - 1, column.n_rows / 2)
        return Guess(Kind.CLASS_CODE, clear=False) if few and (says_so or lone) else None
    ranked = not order.ups and order.runs >= FEWEST_RATINGS  # A table is sorted downward by a measurement.
    if ranked or column.n_rows < max(2 * order.runs, SOME_ROWS):
        return None
    numbered = column.low in (0, 1) and span <= order.runs + 1  # one class may be absent
    long_runs = order.runs <= MOST_CLASSES and column.n_rows >= FEW_ROWS * order.runs
    no_rating = column.headless or order.runs < FEWEST_RATINGS
    placed = (column.is_first or column.is_last) and no_rating and not column.has_twin
    clear = numbered and long_runs and (says_so or placed) and column.hint not in _TIMES
    return Guess(Kind.CLASS_CODE, clear)
