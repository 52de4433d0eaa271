"""Finding the row of names among a file's first rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from truepca.tables.files.dialect import Record
from truepca.tables.numerals import is_word, parse

_COLUMNS = 40  # judged at each end of a row
_ROWS = 20  # taken as typical, from the end of the sample


def is_rule(cell: str) -> bool:
    """A line drawn with dashes, as under a header in Markdown."""
    return len(cell) > 2 and not cell.strip("-=:+_")


class Sample:
    """The first rows that hold anything, and which of their columns look numeric."""

    def __init__(self, records: Iterable[Record], na: Sequence[str]) -> None:
        stripped = ((line, [cell.strip() for cell in cells]) for line, cells in records)
        self.rows = [(line, cells) for line, cells in stripped if not all(is_rule(cell) for cell in cells if cell)]
        self._na = na
        later = [cells for _, cells in self.rows[len(self.rows) // 3 :][-_ROWS:]]
        lengths = Counter(len(cells) for cells in later if _numbers(cells[:_COLUMNS] + cells[-_COLUMNS:]))
        self.width = (lengths or Counter(map(len, later))).most_common(1)[0][0] if later else 0
        self.body = [cells for cells in later if len(cells) == self.width]
        judged = [j for j in range(self.width) if j < _COLUMNS or j >= self.width - _COLUMNS]
        columns = {j: [cells[j] for cells in self.body] for j in judged}
        self.numeric = [j for j in judged if max(len(self._words(columns[j])), 1) <= len(_numbers(columns[j]))]
        self.all_numeric = self.numeric == judged

    def _words(self, cells: Iterable[str]) -> list[str]:
        return [cell for cell in cells if is_word(cell) and cell not in self._na]

    def words(self, cells: list[str]) -> list[str]:
        """Those that a row has in the numeric columns."""
        return self._words(cells[j] for j in self.numeric if j < len(cells))

    def numbers(self, cells: list[str]) -> list[float]:
        return _numbers(cells[j] for j in self.numeric if j < len(cells))

    def is_units(self, cells: list[str]) -> bool:
        """Words over the numeric columns, or a dash for each that has no unit."""
        words, dashes = len(self.words(cells)), cells.count("-")
        dashed = dashes > 1 and len(cells) == words + dashes + cells.count("")
        return (words > 1 or dashed) and not _numbers(cells)

    def header(self) -> int | None:
        """The position of the row of names, if there is one."""
        if not self.numeric:
            return 0 if self._words(self.rows[0][1]) or _numbers(self.rows[0][1]) else None
        start = next((i for i, (_, cells) in enumerate(self.rows) if self._is_full(cells)), len(self.rows))
        best = max((i for i in range(start) if self._is_wordy(i)), key=self._merit, default=None)
        if best is not None and self._merit(best)[0] >= max(len(self.numeric) - 1, 2):
            return best
        return start if start < len(self.rows) - 1 and self._is_numeric_header(start) else best

    def _is_full(self, cells: list[str]) -> bool:
        corner = not cells[0] and self.numeric[0] == 0 and len(self.numeric) > 2
        return 3 * len(self.numbers(cells)) > 2 * (len(self.numeric) - corner)

    def _is_wordy(self, i: int) -> bool:
        cells = self.rows[i][1]
        words, numbers = len(self.words(cells)), len(self.numbers(cells))
        # Words of another length are a title if a gap follows. If data follows they are a header, perhaps a faulty one.
        if sum(map(bool, cells)) > self.width + (cells[0] == "#") or len(cells) < self.width - 1:
            return len(self._words(cells)) > 1 and not self._after_gap(i + 1) and self._is_full(self.rows[i + 1][1])
        if not numbers and len(cells) < self.width:
            return len(self._words(cells)) > self.width // 2 - (self.width < 3)
        return words >= max(min(numbers, 2), 1) and 2 * (words + numbers) >= len(self.numeric)

    def _merit(self, i: int) -> tuple[int, int, int]:
        """A title or a row of group names has fewer different words than the header, and units come after it."""
        cells = self.rows[i][1]
        return len(set(self.words(cells))), len(set(cells[1:]) - {""}), i if self._after_gap(i) else -i

    def _after_gap(self, i: int) -> bool:
        return i == len(self.rows) or (i > 0 and self.rows[i][0] > self.rows[i - 1][0] + 1)

    def _is_numeric_header(self, i: int) -> bool:
        """Whether a row of numbers is unlike those below it, as years, wavelengths or 0, 1, 2 are."""
        cells = self.rows[i][1]
        if not cells[0] and 0 not in self.numeric and all(row[0] for row in self.body if row is not cells):
            return True
        top = self.numbers(cells)
        below = [numbers for _, row in self.rows[i + 1 : i + 1 + _ROWS] if (numbers := self.numbers(row))]
        if len(set(top)) < max(len(top), 2) or not below:
            return False
        whole_over_fractions = _all_whole(top) and not any(map(_all_whole, below))
        if not _is_ordered(top):
            return whole_over_fractions and len(top) > 5 and _stands_apart(top, below)
        if _are_years(top) and not any(map(_are_years, below)):
            return True
        if 2 * sum(map(_is_ordered, below)) > len(below) and not _stands_apart(top, below):
            return False
        if len(top) >= 8 or (cells[0] in self.words(cells)):
            return True
        if top == list(range(len(top))):
            return len(top) > 2 or whole_over_fractions or not cells[0]
        return whole_over_fractions and len(top) > 2 and (top == list(range(1, len(top) + 1)) or is_word(cells[0]))


def _numbers(cells: Iterable[str]) -> list[float]:
    return [value for cell in cells if (value := parse(cell)) is not None and value == value]


def _all_whole(values: list[float]) -> bool:
    return all(value % 1 == 0 for value in values)


def _are_years(values: list[float]) -> bool:
    return _all_whole(values) and 1700 <= min(values) <= max(values) <= 2200


def _is_ordered(values: list[float]) -> bool:
    steps = [b - a for a, b in pairwise(values)]
    return bool(steps) and (min(steps) > 0 or max(steps) < 0)


def _stands_apart(top: list[float], below: list[list[float]]) -> bool:
    """Whether the values lie far outside those below, as wavelengths do above spectra that also rise or fall."""
    values = [value for row in below for value in row]
    spread = max(values) - min(values)
    return len(below) > 1 and (min(top) > max(values) + spread or max(top) < min(values) - spread)
