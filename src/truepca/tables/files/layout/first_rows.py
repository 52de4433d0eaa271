"""The first rows of a file show how wide its table is, and which of its columns are numeric."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import isnan

from truepca.tables.files.dialect import Record
from truepca.tables.numerals import is_rule, is_word, kind_of_words, parse
from truepca.tables.schema import Kind

JUDGED_COLUMNS = 40  # at each end of a row, so that a table of 50,000 genes costs no more than one of 80
TYPICAL_ROWS = 20  # enough that a few gaps or notes cannot hide a numeric column
# A row of n different values is in order by chance 2 times in n!, which is once in 20,000 rows for this many.
SURELY_ORDERED = 8
EARLIEST_YEAR, LATEST_YEAR = 1700, 2200  # from the oldest yearly records to the farthest projections
COMMENT_SIGNS = ("#", "%")  # which may stand before a header
_CLASS_ROWS = ("class", "group", "label")  # Where samples are in columns, such a row gives their classes.
_PERIOD = r"(19|20)\d\d($|[-_ ]?([QMW]\d\d?|[A-Za-z]{3})$)"  # as in 1990, 1990 Q1, 1990M01 and 1990 JAN


def is_key(cell: str) -> bool:
    """Return whether a cell names an item of metadata, like `Unit:` or `!Sample_title`."""
    return (cell.endswith(":") and is_word(cell)) or cell.startswith("!")


def numbers_among(cells: Iterable[str]) -> list[float]:
    """Return the values of the cells that are numbers."""
    return [value for cell in cells if (value := parse(cell)) is not None and not isnan(value)]


def _n_numbers(cells: list[str]) -> int:
    return len(numbers_among(cells[:JUDGED_COLUMNS] + cells[JUDGED_COLUMNS:][-JUDGED_COLUMNS:]))


def n_filled(cells: Iterable[str]) -> int:
    """Return how many of the cells are not empty."""
    return sum(1 for cell in cells if cell)


def is_ordered(values: list[float]) -> bool:
    """Return whether the values rise throughout, or fall throughout."""
    steps = [b - a for a, b in pairwise(values)]
    return bool(steps) and (min(steps) > 0 or max(steps) < 0)


def are_whole(values: list[float]) -> bool:
    return all(value % 1 == 0 for value in values)


def are_years(values: list[float]) -> bool:
    return are_whole(values) and min(values) >= EARLIEST_YEAR and max(values) <= LATEST_YEAR


def stands_apart(top: list[float], below: list[list[float]]) -> bool:
    """Return whether the values lie outside those below by more than their range, as wavelengths above spectra do."""
    values = [value for row in below for value in row]
    spread = max(values) - min(values)
    return len(below) > 1 and (min(top) > max(values) + spread or max(top) < min(values) - spread)


class FirstRows:
    """These are the first rows that hold anything, with their cells stripped.

    Attributes:
        rows: Each row with its line number.
        width: The usual number of cells in a row of data.
        typical: Some rows of that width, taken from well below any title or header.
        numeric: The judged columns in which the typical rows have no more words than numbers.
        all_numeric: Whether every judged column is numeric.
    """

    def __init__(self, records: Iterable[Record], na: Sequence[str]) -> None:
        records = list(records)
        # A quoted cell may span lines of a text file. In a sheet, the next row comes next whatever the cells hold.
        self._line_after = {line: line + 1 + "".join(cells).count("\n") for line, cells in records}
        for (line, _), (following, _) in pairwise(records):
            self._line_after[line] = min(self._line_after[line], following)
        stripped = ((line, [cell.strip() for cell in cells]) for line, cells in records)
        self.rows = [(line, cells) for line, cells in stripped if not all(is_rule(cell) for cell in cells if cell)]
        self._na = na
        later = [cells for _, cells in self.rows[len(self.rows) // 3 :][-TYPICAL_ROWS:]]
        later = list(filter(_n_numbers, later)) or self._above_gaps(later) or later
        self.width = Counter(map(len, later)).most_common(1)[0][0] if later else 0
        self.typical = [cells for cells in later if len(cells) == self.width]
        judged = [j for j in range(self.width) if j < JUDGED_COLUMNS or j >= self.width - JUDGED_COLUMNS]
        self.numeric = [j for j in judged if self._is_numeric(j)]
        self.all_numeric = self.numeric == judged

    def _above_gaps(self, later: list[list[str]]) -> list[list[str]]:
        """Return the last rows of numbers above rows that have none, as when an instrument was down for some days."""
        widths = set(map(len, later))
        return [cells for _, cells in self.rows[1:] if len(cells) in widths and _n_numbers(cells) > 1][-TYPICAL_ROWS:]

    def _is_numeric(self, j: int) -> bool:
        column = [cells[j] for cells in self.typical]
        n_numbers = len(numbers_among(column))
        return n_numbers > 0 and n_numbers >= len(self.words_among(column))

    def words_among(self, cells: Iterable[str]) -> list[str]:
        """Return the cells that are neither numbers nor missing marks."""
        return [cell for cell in cells if is_word(cell) and cell not in self._na]

    def words(self, cells: list[str]) -> list[str]:
        """Return the words that a row has in the numeric columns."""
        return self.words_among(cells[j] for j in self.numeric if j < len(cells))

    def numbers(self, cells: list[str]) -> list[float]:
        """Return the numbers that a row has in the numeric columns."""
        return numbers_among(cells[j] for j in self.numeric if j < len(cells))

    def line_after(self, line: int) -> int:
        """Return the line that follows the row which starts on this one."""
        return self._line_after[line]

    def follows_gap(self, i: int) -> bool:
        """Return whether an empty line or a rule comes before the i-th row."""
        return i > 0 and self.rows[i][0] > self.line_after(self.rows[i - 1][0])

    def looks_like_data(self, cells: list[str]) -> bool:
        """Return whether a row has numbers in over two thirds of the numeric columns."""
        expected = len(self.numeric)
        if not cells[0] and self.numeric[0] == 0 and expected > 2:
            expected -= 1  # In `,0,1`, as pandas writes its header, the blank stands over the row numbers.
        return 3 * len(self.numbers(cells)) > 2 * expected

    def missing_marks(self, first_line: int) -> list[str]:
        """Return the words that only ever fill the numeric columns of a labeled row, as `ND` does on holidays.

        A word that also stands beside numbers may mean something else, such as 'not detected'.
        """
        if self.all_numeric or len(self.numeric) < 2:
            return []
        body = (cells for line, cells in self.rows if line >= first_line and len(cells) == self.width)
        different = [{cells[j] for j in self.numeric} for cells in body]
        alone = {cell for cells in different if len(cells) == 1 for cell in cells}
        alone = alone.difference(*(cells for cells in different if len(cells) > 1))
        return sorted(word for word in self.words_among(alone) if not any(map(str.isdigit, word)))

    def is_metadata(self, cells: list[str]) -> bool:
        """Return whether a row's first cell marks it as describing the columns, whatever else it holds.

        It does in `Multiplier:,1,1` and `Label,0,1`, unless the rows of data start like that too, and in
        `transform,5,2` above rows of dates.
        """
        labels = (row[0] for row in self.typical if row is not cells)
        if is_key(cells[0]):
            return not any(map(is_key, labels))
        if cells[0].lower() in _CLASS_ROWS:
            return cells[0] not in labels
        return self.is_above_dates(cells)

    def is_above_dates(self, cells: list[str]) -> bool:
        """Return whether a row starts with a word without digits, where the rows of data start with a date."""
        labels = [row[0] for row in self.typical if row is not cells]
        if not labels or not is_word(cells[0]) or any(map(str.isdigit, cells[0])):
            return False
        if not all(map(is_word, labels)):
            # Over bare years, `oops,1,2` is a row of data with a bad cell, but `Release,May,May` is not.
            return not self.numbers(cells) and all(re.match(_PERIOD, label) for label in labels)
        return kind_of_words(labels) == Kind.DATE or all(re.match(_PERIOD, label) for label in labels)
