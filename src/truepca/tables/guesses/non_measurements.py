"""Telling an identifier, a year or a date from a measurement that happens to be whole or sorted."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from truepca.base import Floats
from truepca.tables.guesses.axes_and_sums import guess_axis, guess_coordinates, guess_scores, guess_total
from truepca.tables.guesses.class_codes import MIXED, MIXED_WITH_TWO, further_codes, guess_class_code
from truepca.tables.guesses.column_evidence import (
    BEYOND_CHANCE,
    COMPARED,
    FEW_ROWS,
    MANY_ROWS,
    MOSTLY,
    RECENT_YEARS,
    SERIAL_DAYS,
    SERIAL_SECONDS,
    SOME_ROWS,
    Guess,
    WholeColumn,
)
from truepca.tables.guesses.column_headings import TIMES, Hint, has_clue, hint_of, is_row_names
from truepca.tables.guesses.extremes import WIDEST_SURVEY
from truepca.tables.guesses.value_summary import GLANCE, MOST_CLASSES, OUTER, ValueSummary
from truepca.tables.schema import Kind

SERIAL = 10_000  # measurements this large are not consecutive by chance, even in a few rows
DENSE = 2  # a numbering from which rows were deleted spans at most this many numbers for each row
SPARSE = 5  # and one of serial numbers this many
LONG_NUMBER = 10**6  # unique numbers of seven digits or more are suspect wherever they stand
DUE_REPEATS = 10  # where chance gives this many, a measurement has none once in 20,000 tables
MOST_HEADINGS = 500  # columns at each end whose headings are read. Those between are genes, pixels or the like
CLUMPED = 0.1  # the median gap between logarithms over the mean gap. Even a heavy tail gives twice this
UNEVEN = 0.7  # the deviation of the steps over their mean, which is 1 for numbers that were drawn at random
EVEN_SPREAD = 0.26  # the deviation over the range, which is 0.29 for evenly spread values and 0.2 for a bell
NEAR_START = 0.1  # of the last page's number, below which the first one lies
YEARS = (1000, 2100)  # under a heading that says so
WRITTEN_YEARS = (1900, 2100)  # at the start of a date that is written as 202401 or 20240131
DATE_PARTS = ((1, 12), (1, 31), (0, 24), (0, 59), (0, 59))  # the two-digit fields that may follow such a year
TICKS = (1, 10**3, 10**6)  # to a second, in the clocks of Unix, JavaScript and databases
CYCLES = {(1, 12), (1, 31), (0, 23), (1, 24), (0, 59), (1, 52), (1, 53), (1, 365), (1, 366)}  # of clocks and calendars
LARGEST_DATE_PART = 59
INDEX_COLUMNS = 2  # that may hold row names, as after a table was saved with its index twice
MOST_ALIKE = 2  # when more columns hold numbers as large, they measure one thing, such as a count in each year


def guess_columns(values: ValueSummary, names: Sequence[str], free: Sequence[int], named: bool) -> dict[int, Guess]:
    """Return a guess for each of the `free` columns of the source that may not be a measurement."""
    guesses = {j: Guess(Kind.ROW_NAMES) for j in free[:INDEX_COLUMNS] if is_row_names(names[j])}
    wanted = set(free).difference(guesses)
    remaining = [i for i, j in enumerate(values.columns) if j in wanted]
    for i in _suspects(values, names, remaining, named):
        j = values.columns[i]
        others = remaining.copy()
        others.remove(i)
        headless = not named or (names[j] == f"x{j + 1}" and names[0] != "x1")
        low, high = float(values.extremes.low[i]), float(values.extremes.high[i])
        column = WholeColumn(values, i, others, _hint(names[j], names), headless, low, high, values.orders.get(i))
        if guess := _by_heading(column) or _by_values(column) or _by_heading_alone(column):
            guesses[j] = guess
            if guess.clear:
                remaining = others
    date_parts = [j for j, guess in guesses.items() if guess.kind is Kind.DATE]
    if Guess(Kind.YEAR) in guesses.values() or {"month", "day"} <= {names[j].lower() for j in date_parts}:
        guesses |= dict.fromkeys(date_parts, Guess(Kind.DATE))  # Beside a year, what may be an hour is one.
        remaining = [i for i in remaining if values.columns[i] not in date_parts]
    if remaining and (guess := guess_axis(values, names, remaining)):
        j = values.columns[remaining[0]]
        guesses[j] = guess if guess.clear else guesses.get(j, guess)
    if coded := [values.columns.index(j) for j, guess in guesses.items() if guess.kind is Kind.CLASS_CODE]:
        guesses = further_codes(values, names, remaining, coded) | guesses
    by_name = guess_coordinates(values, names, remaining) | guess_scores(values, names, remaining)
    guesses = dict(sorted((by_name | guesses).items()))
    return guesses | guess_total(values, names, [i for i in remaining if values.columns[i] not in guesses])


def _suspects(values: ValueSummary, names: Sequence[str], free: list[int], named: bool) -> list[int]:
    """Return the whole-number columns that any rule could apply to. Tables of counts and of ratings have none."""
    if not values.whole:
        return []
    outer = sorted(values.whole.intersection(free[:OUTER] + free[-OUTER:]))
    low, high, glance = values.extremes.low[outer], values.extremes.high[outer], values.head[:GLANCE, outer]
    may_count = ((glance[1:] >= glance[:-1]) | (glance[1:] == low)).all(axis=0)
    telling = may_count | (low >= YEARS[0]) | (high >= low + MOSTLY * len(values.head))
    short = high < low + MOST_CLASSES
    if np.count_nonzero(short) - 1 <= MIXED * min(len(free), 2 * OUTER):
        telling |= short
    else:  # Among ratings, a code has a range of its own.
        n_twins = ((low[:, None] == low) & (high[:, None] == high)).sum(axis=1) - 1
        telling |= short & ((low == 1) | (high == 1)) & (n_twins <= max(2, MIXED_WITH_TWO * len(free)))
    suspects = {*values.orders, *compress(outer, telling.tolist()), *([] if named else free[-1:])}
    ends = MOST_HEADINGS if len(free) <= WIDEST_SURVEY else OUTER
    headed = values.whole.intersection(free[:ends] + free[-ends:])
    return sorted(i for i in headed if i in suspects or has_clue(names[values.columns[i]]))


def _hint(name: str, names: Sequence[str]) -> Hint:
    """Return what a heading names. R puts X above row numbers that it saved and read again, and mm may be a month."""
    return Hint.UNKNOWN if (name == "X" and "Y" not in names) or name.lower() == "mm" else hint_of(name)


def _by_heading(column: WholeColumn) -> Guess | None:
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
        case Hint.CALENDAR if 0 <= column.low < column.high <= LARGEST_DATE_PART and column.n_rows >= SOME_ROWS:
            return Guess(Kind.DATE, clear=False)
        case Hint.CALENDAR | Hint.TIME if (
            SERIAL_DAYS[0] <= column.low <= column.high <= SERIAL_DAYS[1] and column.is_sorted
        ):
            return Guess(Kind.DATE, clear=column.hint is Hint.CALENDAR)
        case Hint.CODE:
            return Guess(Kind.IDENTIFIER) if column.is_unique else Guess(Kind.CLASS_CODE, clear=False)
    return None


def _by_heading_alone(column: WholeColumn) -> Guess | None:
    """Return a doubt about whole numbers under a heading such as "station", which may number things in any order."""
    if column.hint is Hint.CLASS and 1 < column.span <= MOST_CLASSES:
        return Guess(Kind.CLASS_CODE, clear=False)
    names_things = column.hint is Hint.THING or (column.hint is Hint.NUMBERING and column.seldom_repeats)
    return Guess(Kind.IDENTIFIER, clear=False) if names_things else None


def _by_values(column: WholeColumn) -> Guess | None:
    if column.hint is Hint.QUANTITY or len(column.head) < FEW_ROWS or not -np.inf < column.low < column.high < np.inf:
        return None
    if (column.low, column.high) in CYCLES and column.is_cyclic and not column.is_sorted:
        return Guess(Kind.DATE, clear=False)
    return (
        _calendar(column)
        or _numbering(column)
        or _long_numbers(column)
        or guess_class_code(column)
        or _running_number(column)
    )


def _is_written_date(column: WholeColumn) -> bool:
    """Return whether the values are dates without separators, from 202401 down to 20240131235959."""
    n_parts = (len(f"{column.low:.0f}") - 4) // 2
    first, last = (end // 100**n_parts for end in (column.low, column.high))
    if not (0 < n_parts <= len(DATE_PARTS) and WRITTEN_YEARS[0] <= first <= last <= WRITTEN_YEARS[1]):
        return False
    parts = [column.head // 100**place % 100 for place in reversed(range(n_parts))]
    return all(((part >= low) & (part <= high)).all() for part, (low, high) in zip(parts, DATE_PARTS, strict=False))


def _calendar(column: WholeColumn) -> Guess | None:
    """Return the guess for years, or for dates that are written as numbers."""
    if _is_written_date(column):
        return Guess(Kind.DATE)
    earliest, latest = SERIAL_SECONDS
    if any(earliest <= column.low / ticks and column.high / ticks <= latest for ticks in TICKS):
        return Guess(Kind.DATE, clear=column.hint is Hint.TIME and column.is_sorted)  # or a duration in nanoseconds
    recent = RECENT_YEARS[0] <= column.low and column.high <= RECENT_YEARS[1]
    if recent and column.count_within(*RECENT_YEARS) < MOST_ALIKE:
        steps = np.diff(np.unique(column.head))
        regular = column.is_sorted and len(set(steps.tolist())) <= 1  # every year, or every fifth
        # A measurement near 2,000 would hardly keep to a few neighboring values.
        narrow = column.span == len(column.level_counts) <= min(MOST_CLASSES, column.n_rows / FEW_ROWS)
        return Guess(Kind.YEAR, clear=(regular or narrow) and column.hint is not Hint.LETTER)
    return None


def _numbering(column: WholeColumn) -> Guess | None:
    """Return the guess for numbers that count the rows, even if some rows were deleted or all were shuffled."""
    n_rows = column.n_rows
    shuffled = column.span == n_rows >= MANY_ROWS and column.is_unique
    thinned = column.is_monotonic and column.span <= (DENSE if column.low < SERIAL else SPARSE) * n_rows
    if not (shuffled or thinned or _is_in_batches(column)):
        return Guess(Kind.IDENTIFIER, clear=False) if _lacks_repeats(column) and not column.is_monotonic else None
    if column.low >= SERIAL:
        return Guess(Kind.IDENTIFIER)
    if column.hint is Hint.LETTER or n_rows < SOME_ROWS or column.n_twins:
        return None
    counting = column.is_consecutive and column.low <= 1
    kind = Kind.ROW_NUMBER if counting else Kind.IDENTIFIER
    if column.headless and counting and (column.is_first or column.is_last):
        return Guess(kind)
    if n_rows < MANY_ROWS and not column.is_consecutive:
        return None
    faultless = shuffled or thinned or column.hint is not Hint.UNKNOWN  # A heading such as "label" excuses a slip.
    convincing = n_rows >= MANY_ROWS and faultless and (column.is_consecutive or column.is_first)
    return Guess(kind, clear=convincing and column.hint not in TIMES)


def _lacks_repeats(column: WholeColumn) -> bool:
    """Return whether numbers repeat far less often than measurements would, as those that were given out do."""
    # Evenly spread values repeat least of all. And however they are spread, two are equal half as often as 1 apart.
    if_even = len(column.head) ** 2 / (2 * column.span)
    one_apart = np.count_nonzero(np.diff(np.unique(column.head)) == 1)
    equal_pairs = int(column.level_counts @ (column.level_counts - 1)) // 2
    is_complete = len(column.head) == len(column.values.head)
    return is_complete and bool(max(if_even, one_apart / 2) >= DUE_REPEATS * (1 + equal_pairs))


def _running_number(column: WholeColumn) -> Guess | None:
    """Return a doubt about numbers that rise with skips and repeats, as those of pages do.

    A measurement by which a table was sorted thins out toward its ends, and other columns follow it.
    """
    order = column.order
    if order is None or order.downs or order.runs < MANY_ROWS or column.hint in (Hint.LETTER, *TIMES):
        return None
    is_even = column.head.std() > EVEN_SPREAD * np.ptp(column.head)
    is_running = is_even and (column.low < NEAR_START * column.high or not _is_related(column))
    return Guess(Kind.IDENTIFIER, clear=False) if is_running else None


def _is_in_batches(column: WholeColumn) -> bool:
    """Return whether most values follow their predecessor, and few repeat. Measurements so dense would repeat."""
    steps = np.diff(np.sort(column.head) if column.low >= SERIAL else column.head)  # Small ones may be ranks.
    follow = len(steps) >= MANY_ROWS and (steps == 1).mean() >= MOSTLY
    return bool(follow and column.seldom_repeats)


def _long_numbers(column: WholeColumn) -> Guess | None:
    """Return the guess for long numbers without a round figure among them. Populations and incomes are long too."""
    if column.high < SERIAL or column.low < 0 or column.hint is Hint.TIME or len(column.level_counts) < SOME_ROWS:
        return None
    head = column.head
    rounded = np.mean(head % (100 if column.low >= LONG_NUMBER else 10) == 0) > 1 / 2
    alike = int(np.count_nonzero(column.values.extremes.high[column.others] >= np.median(head)))
    if rounded or alike >= MOST_ALIKE:
        return None
    same_length = len(f"{column.low:.0f}") == len(f"{column.high:.0f}")
    long = same_length and column.low >= LONG_NUMBER
    leading = column.is_first and bool(np.median(head) >= SERIAL)
    repeats = not column.seldom_repeats  # as a subject's number does, but also a list price
    if np.median(head) >= SERIAL and _is_clumped(head):
        return Guess(Kind.IDENTIFIER, clear=leading and not (alike or repeats))
    issued = leading and same_length and column.is_monotonic and column.low >= LONG_NUMBER / 10
    # Identifiers that were given out in order follow any trend or sorting, but a measured trend moves more evenly.
    steps = np.diff(head)
    uneven = leading and long and column.is_monotonic and steps.std() > UNEVEN * abs(steps.mean())
    if uneven or ((long or issued) and not _is_related(column)):
        convincing = leading or (not repeats and len(head) >= MANY_ROWS)  # A few rows would show no relation anyway.
        return Guess(Kind.IDENTIFIER, clear=bool(convincing and not alike))
    return Guess(Kind.IDENTIFIER, clear=False) if leading and (long or issued or column.headless) else None


def _is_clumped(values: Floats) -> bool:
    """Return whether numbers come in tight batches with wide gaps between, as identifiers are given out."""
    gaps = np.diff(np.log1p(np.unique(values)))
    return bool(len(gaps) >= MANY_ROWS and np.median(gaps) < CLUMPED * gaps.mean())


def _is_related(column: WholeColumn) -> bool:
    """Return whether a column's rank correlation with any other is more than chance."""
    once = np.unique(column.values.head[:, column.i], return_index=True)[1]  # A subject's further rows prove nothing.
    head = column.values.head[once][:, [column.i, *column.others[:COMPARED]]]
    ranks = np.column_stack([np.searchsorted(np.sort(values), values) for values in head.T])
    centered = ranks - ranks.mean(axis=0)
    lengths = np.linalg.norm(centered, axis=0)
    products = np.abs(centered[:, 0] @ centered[:, 1:])
    return bool((products * np.sqrt(len(head) - 1) > BEYOND_CHANCE * lengths[0] * lengths[1:]).any())
