"""Where the table sits among a file's rows: titles, the header, units, notes, and rows of the wrong length."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from truepca.base import InputError, count
from truepca.tables.files.dialect import Record
from truepca.tables.names import made_up, shortened
from truepca.tables.numerals import is_word, parse

_COLUMNS = 40  # judged at each end of a row
_ROWS = 20  # judged as typical, from the end of the sample
_NOTE = r"(?i)#(?![a-z/0-9]+[!?]?$)|```|\*|©|(sources?|notes?|quelle|fuente|fonte)\b.*[: ]|\(\d+ rows"


@dataclass
class Layout:
    name: str
    names: Sequence[str]
    named: bool
    first_line: int  # of the data
    numeric: frozenset[int]  # some of the columns that look numeric
    shortest: int  # the fewest cells that a row may have; the rest belong to columns without a heading
    remarks: list[str]
    notes: dict[int, str] = field(default_factory=dict)  # the lines skipped among or below the data

    def rows(self, records: Iterable[Record], *, keep_empty: bool = False) -> Iterator[Record]:
        """The rows of data, each with a cell for every column."""
        width = len(self.names)
        for line, cells in records:
            if line < self.first_line:
                continue
            usual = len(cells) == width > 1 and cells[1].strip() and not cells[1].endswith("--") and cells[0][:1] != "#"
            if usual or (keep_empty and len(cells) == width and not "".join(cells).strip()):
                yield line, cells
            elif not self._is_aside(line, cells):
                if len(cells) < self.shortest or "".join(cells[width:]).strip():
                    raise self._ragged(line, cells)
                yield line, cells[:width] + [""] * (width - len(cells))

    def _is_aside(self, line: int, cells: list[str]) -> bool:
        filled = [(j, cell.strip()) for j, cell in enumerate(cells) if cell.strip()]
        if all(_is_rule(cell) for _, cell in filled):
            return True
        j, text = filled[0]
        misfit = len(cells) != len(self.names) or j in self.numeric
        prose = len(filled) == 1 and is_word(text) and (re.match(_NOTE, text) or (misfit and len(text.split()) > 2))
        if not (prose or (misfit and j == 0 and re.match(_NOTE, text))):
            return False
        if len(self.notes) < 100 and not text.startswith("```"):
            self.notes[line] = text
        return True

    def _ragged(self, line: int, cells: list[str]) -> InputError:
        long = len(cells) > len(self.names)
        advice = "Put quotes around a cell that holds the separator" if long else "Complete the row or remove it"
        return InputError(
            f"Line {line:,} of {self.name} has {count(len(cells), 'cell')}, but the table has "
            f"{count(len(self.names) if long else self.shortest, 'column')}. {advice}, or check --sep and --header."
        )

    def describe(self) -> list[str]:
        if not self.notes:
            return self.remarks
        line, text = next(iter(self.notes.items()))
        more = f", and {len(self.notes) - 1} more" if len(self.notes) > 1 else ""
        return [*self.remarks, f"a note skipped on line {line:,} ({shortened(text)!r}){more}"]


def _is_rule(cell: str) -> bool:
    return len(cell) > 2 and not cell.strip("-=:+_")


class _Sample:
    """The first rows that hold anything, and which of their columns look numeric."""

    def __init__(self, records: Iterable[Record], na: Sequence[str]) -> None:
        stripped = ((line, [cell.strip() for cell in cells]) for line, cells in records)
        self.rows = [(line, cells) for line, cells in stripped if not all(_is_rule(cell) for cell in cells if cell)]
        self._na = na
        later = [cells for _, cells in self.rows[len(self.rows) // 3 :][-_ROWS:]]
        lengths = Counter(len(cells) for cells in later if any(parse(cell) is not None for cell in cells[-_COLUMNS:]))
        self.width = (lengths or Counter(map(len, later))).most_common(1)[0][0] if later else 0
        self.body = [cells for cells in later if len(cells) == self.width]
        judged = [j for j in range(self.width) if j < _COLUMNS or j >= self.width - _COLUMNS]
        columns = {j: [cells[j] for cells in self.body] for j in judged}
        self.numeric = [j for j in judged if max(self._words(columns[j]), 1) <= len(self._numbers(columns[j]))]

    def _words(self, cells: Iterable[str]) -> int:
        return sum(is_word(cell) and cell not in self._na for cell in cells)

    @staticmethod
    def _numbers(cells: Iterable[str]) -> list[float]:
        return [value for cell in cells if (value := parse(cell)) is not None and value == value]

    def _judged(self, cells: list[str]) -> list[str]:
        return [cells[j] for j in self.numeric if j < len(cells)]

    def words(self, cells: list[str]) -> int:
        return self._words(self._judged(cells))

    def numbers(self, cells: list[str]) -> list[float]:
        return self._numbers(self._judged(cells))

    def header(self) -> int | None:
        """The position of the row of names."""
        if not self.numeric:
            return 0
        full = (i for i, (_, cells) in enumerate(self.rows) if 3 * len(self.numbers(cells)) > 2 * len(self.numeric))
        start = next(full, len(self.rows))
        # Titles and the names of groups of columns fill fewer cells than the header, and units come after it.
        wordy = [i for i in range(start) if self._is_wordy(self.rows[i][1])]
        best = max(
            wordy, key=lambda i: (len(set(self.rows[i][1]) - {""}), i if self._is_apart(i) else -i), default=None
        )
        if best is not None and len(set(self._judged(self.rows[best][1])) - {""}) >= len(self.numeric) - (
            len(self.numeric) > 2
        ):
            return best
        return start if start < len(self.rows) - 1 and self._is_numeric_header(start) else best

    def _is_apart(self, i: int) -> bool:
        return i > 0 and self.rows[i][0] > self.rows[i - 1][0] + 1

    def _is_wordy(self, cells: list[str]) -> bool:
        words, numbers = self.words(cells), len(self.numbers(cells))
        if not numbers and len(cells) < self.width:  # a header may be shorter than its rows, and a title much shorter
            return 2 * self._words(cells) > self.width or self._words(cells) == self.width - 1
        return words > 0 and (words >= numbers or words > 1) and 2 * (words + numbers) >= len(self.numeric)

    def _is_numeric_header(self, i: int) -> bool:
        """Years, wavelengths or 0, 1, 2 as headings: numbers unlike those in the rows below."""
        cells = self.rows[i][1]
        if not cells[0] and 0 not in self.numeric and all(row[0] for row in self.body if row is not cells):
            return True
        top = self.numbers(cells)
        below = [self.numbers(row) for _, row in self.rows[i + 1 : i + 1 + _ROWS]]
        whole, fractions = _all_whole(top), not any(map(_all_whole, below))
        if not _is_ordered(top):
            return whole and len(top) > 5 and 4 * sum(v % 1 == 0 for row in below for v in row) < sum(map(len, below))
        if whole and 1500 <= min(top) <= max(top) <= 2200 and not any(1500 <= min(r, default=0) <= 2200 for r in below):
            return True
        if 2 * sum(map(_is_ordered, below)) > len(below) and not _stands_apart(top, below):
            return False
        counting = top[:_COLUMNS] == list(range(int(top[0]), int(top[0]) + len(top[:_COLUMNS]))) and top[0] in (0, 1)
        unlike = counting and (fractions or (top[0] == 0 and len(top) > 2))
        return (
            unlike
            or len(top) >= 8
            or is_word(cells[0])
            and (0 in self.numeric or (whole and fractions and len(top) > 2))
        )


def _all_whole(values: list[float]) -> bool:
    return all(value % 1 == 0 for value in values)


def _is_ordered(values: list[float]) -> bool:
    steps = [b - a for a, b in pairwise(values)]
    return bool(steps) and abs(values[0]) < 1e15 and (min(steps) > 0 or max(steps) < 0)


def _stands_apart(top: list[float], below: list[list[float]]) -> bool:
    """Whether the values lie far outside those below, as wavelengths do above spectra that also rise or fall."""
    values = [value for row in below for value in row]
    spread = max(values) - min(values)
    return min(top) > max(values) + spread or max(top) < min(values) - spread


def find_layout(records: Iterable[Record], name: str, header: bool | int | None, na: Sequence[str]) -> Layout:
    """From the first rows of a file."""
    sample = _Sample(records, na)
    if not sample.rows:
        raise InputError(f"{name} is empty. Check the step that wrote it.")
    at = _header_position(sample, name, header)
    if at is None:
        return _without_header(sample, name, guessed=header is None)
    line, names = sample.rows[at]
    remarks = [f"the header on line {line}"] if at else []
    first_line = line + 1
    for units_line, cells in sample.rows[at + 1 : at + 3]:
        if sample.words(cells) < 2 or any(parse(cell) is not None for cell in cells):
            break
        remarks.append(f"line {units_line} skipped as units or descriptions")
        first_line = units_line + 1
    if sample.numeric and not sample.words(names) and sample.numbers(names) and header is None:
        remarks.append(f"the numbers on line {line} as column names (--header 0 reads them as data)")
    names = _aligned_names(names, sample, [cells for number, cells in sample.rows if number >= first_line])
    shortest = max((j + 1 for j, heading in enumerate(names) if heading), default=0)
    if any("".join(cells[shortest:]) for cells in sample.body):
        shortest = len(names)
    return Layout(name, names, True, first_line, frozenset(sample.numeric), shortest, remarks)


def _header_position(sample: _Sample, name: str, header: bool | int | None) -> int | None:
    if header is None:
        return sample.header()
    if header is True:
        return sample.header() or 0
    if not header:
        return None
    at = next((i for i, (line, _) in enumerate(sample.rows) if line == header), None)
    if at is None:
        raise InputError(f"Line {header} of {name} holds no column names. Check --header, which counts from 1.")
    return at


def _without_header(sample: _Sample, name: str, *, guessed: bool) -> Layout:
    def is_title(cells: list[str]) -> bool:
        return any(map(is_word, cells)) and (len(cells) != sample.width or not sample.numbers(cells))

    at = next((i for i, (_, cells) in enumerate(sample.rows) if not is_title(cells)), 0)
    line, cells = sample.rows[at]
    width = len(cells) if len(sample.rows) < 3 else sample.width
    remarks = [f"no header (if line {line} holds names, give --header {line})"] if guessed else []
    remarks += [f"the data from line {line}"] if at else []
    shortest = width - (not any(row[-1] for row in sample.body))
    return Layout(name, made_up(width), False, line, frozenset(sample.numeric), shortest, remarks)


def _aligned_names(names: list[str], sample: _Sample, data: list[list[str]]) -> list[str]:
    """A heading for every column, where the header has one too few or starts with a comment sign."""
    if names[0] == "#" and len(names) == sample.width + 1:
        names = names[1:]
    names = [" ".join(heading.split()) for heading in [names[0].removeprefix("# "), *names[1:]]]
    if len(names) != sample.width - 1 or not data or len(data[0]) != sample.width:
        return names
    if not any(cells[-1] for cells in sample.body):
        return [*names, ""]
    first = [cells[0] for cells in data if len(cells) == sample.width]
    is_row_names = len(set(first)) == len(first) and all(cell.isdigit() or is_word(cell) for cell in first)
    return ["", *names] if is_row_names else names  # R's write.table gives its row names no heading
