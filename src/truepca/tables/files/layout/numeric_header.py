"""Tell a header of numbers, such as years, wavelengths or 0, 1, 2, from a first row of data."""

from truepca.tables.files.layout.column_notes import is_units
from truepca.tables.files.layout.first_rows import SURELY_ORDERED, TYPICAL_ROWS, FirstRows, is_ordered, stands_apart
from truepca.tables.numerals import is_word

EARLIEST_YEAR, LATEST_YEAR = 1700, 2200  # from the oldest yearly records to the farthest projections
YEARS_AGAIN = 5  # A header of years may come again, but less often than once in so many rows.
ORDERED_AND_APART = 4  # values; 1 such row in 12 is in order by chance, so it must also lie far from the others
COUNTING = 3  # `0,1` is common as data, and `0,1,2` is not
UNORDERED_CODES = 6  # whole numbers in no order, such as sample numbers, which must also lie far outside


def is_numeric_header(first: FirstRows, i: int) -> bool:
    """Return whether the i-th row, which holds numbers, is unlike the rows of numbers below it."""
    cells = first.rows[i][1]
    if _has_blank_corner(first, cells):
        return True
    top = first.numbers(cells)
    following = [row for _, row in first.rows[i + 1 : i + 1 + TYPICAL_ROWS]]
    below = [numbers for row in following if (numbers := first.numbers(row))]
    if len(top) < 2 or len(set(top)) < len(top) or not below:
        return False
    if first.is_above_dates(cells):
        return True  # `Date,0.25,0.5,1` over `2020-01-02,1.5,1.6,1.5`
    if is_word(cells[0]) and is_units(first, following[0]) and is_ordered(top):
        return True  # `tissue,1500.5,1496.6` over the types `d,c,c`
    if is_ordered(top):
        return _is_ordered_header(first, cells, below)
    # `1041,1007,1033,...` over `0.5,0.7,0.2,...`
    return len(top) >= UNORDERED_CODES and _is_whole_over_fractions(top, below) and stands_apart(top, below)


def _has_blank_corner(first: FirstRows, cells: list[str]) -> bool:
    """Return whether this row alone has no label, as `,0,1` over `Oslo,5,7`."""
    return not cells[0] and 0 not in first.numeric and all(row[0] for row in first.typical if row is not cells)


def _is_ordered_header(first: FirstRows, cells: list[str], below: list[list[float]]) -> bool:
    top = first.numbers(cells)
    if _are_years(top) and YEARS_AGAIN * sum(map(_are_years, below)) < len(below):
        return True  # `country,2019,2020` over `Peru,5,6`
    is_apart = stands_apart(top, below)
    if 2 * sum(map(is_ordered, below)) > len(below) and not is_apart:
        return False  # Most rows are in order, as growth curves are, so order says nothing.
    if len(top) >= SURELY_ORDERED or (len(top) >= ORDERED_AND_APART and is_apart):
        return True  # `400.5,401.5,402.5,403.5` over `0.2,0.4,0.3,0.1`
    if cells[0] in first.words(cells):
        return True  # `dose,10,20` over `1,0.2,0.4`, where a word heads a numeric column
    whole_over_fractions = _is_whole_over_fractions(top, below)
    if top == list(range(len(top))):
        return len(top) >= COUNTING or whole_over_fractions or not cells[0]  # as pandas names the columns of an array
    # `1,2,3` or `plant,7,14,28`, over fractions
    counts_from_one = top == list(range(1, len(top) + 1))
    return len(top) >= COUNTING and whole_over_fractions and (counts_from_one or is_word(cells[0]))


def _are_whole(values: list[float]) -> bool:
    return all(value % 1 == 0 for value in values)


def _is_whole_over_fractions(top: list[float], below: list[list[float]]) -> bool:
    return _are_whole(top) and not any(map(_are_whole, below))


def _are_years(values: list[float]) -> bool:
    return _are_whole(values) and min(values) >= EARLIEST_YEAR and max(values) <= LATEST_YEAR
