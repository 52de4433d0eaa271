"""Where the table sits among a file's rows: titles, the header, units, notes, and rows of the wrong length."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, takewhile

from truepca.base import InputError, count
from truepca.tables.files.dialect import Record
from truepca.tables.files.header import Sample, is_rule
from truepca.tables.names import made_up, shortened
from truepca.tables.numerals import is_number, is_word

HEAD_LINES = 120  # the layout is found from this many
_NOTE = (
    r"(?i)#(?![a-z/0-9]+[!?]?$)|```|\*|©|\(\d+ rows|(end|eof)$"
    r"|(sources?|notes?|quelle|fuente|fonte|exported|generated|printed|downloaded|(last )?updated)\b.*[: ]"
)


@dataclass
class Layout:
    name: str
    names: Sequence[str]
    named: bool
    first_line: int  # of the data
    numeric: Sequence[int]  # some of the columns that look numeric
    all_numeric: bool
    shortest: int  # the fewest cells that a row may have; the rest belong to columns without a heading
    remarks: list[str]
    header: list[str] | None = None  # as written, if it may come again where files or pages were joined
    notes: dict[int, str] = field(default_factory=dict)  # the lines skipped among or below the data

    def rows(self, records: Iterable[Record], *, keep_empty: bool = False) -> Iterator[Record]:
        """The rows of data, each with a cell for every column."""
        width = len(self.names)
        for line, cells in records:
            if line < self.first_line:
                continue
            if cells == self.header:
                self._note(line, "the header again")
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
        if all(is_rule(cell) for _, cell in filled):
            return True
        j, text = filled[0]
        ragged, alone = len(cells) != len(self.names), len(filled) == 1
        if j and not ragged:
            return False
        marked = re.match(_NOTE, text) and (alone or ragged)
        if not (marked or (alone and (ragged or j in self.numeric) and len(text.split()) > 2 and is_word(text))):
            return False
        if not text.startswith("```"):
            self._note(line, repr(shortened(text)))
        return True

    def _note(self, line: int, what: str) -> None:
        if len(self.notes) < 100:
            self.notes[line] = what

    def _ragged(self, line: int, cells: list[str]) -> InputError:
        long = len(cells) > len(self.names)
        advice = "Put quotes around a cell that holds the separator" if long else "Complete the row or remove it"
        if len(cells) > 1 and all(map(is_word, cells)):
            advice = "If a second table starts there, give it a file of its own"
        return InputError(
            f"Line {line:,} of {self.name} has {count(len(cells), 'cell')}, but the table has "
            f"{count(len(self.names) if long else self.shortest, 'column')}. {advice}, or check --sep and --header."
        )

    def describe(self) -> list[str]:
        if not self.notes:
            return self.remarks
        line, text = next(iter(self.notes.items()))
        more = f", and {len(self.notes) - 1} more" if len(self.notes) > 1 else ""
        return [*self.remarks, f"line {line:,} skipped ({text}){more}"]


def find_layout(records: Iterable[Record], name: str, header: bool | int | None, na: Sequence[str]) -> Layout:
    """From the first rows of a file."""
    sample = Sample(records, na)
    if not sample.rows:
        raise InputError(f"{name} is empty. Check the step that wrote it.")
    at = _header_position(sample, name, header)
    if at is None:
        return _without_header(sample, name, guessed=header is None)
    line, names = sample.rows[at]
    if header is None or header is True:
        _check_one_table(sample.rows[:at], name, f"To read from line {line} on, give --header {line}.")
    again = names if sample.words(names) else None
    remarks = [f"the header on line {line}, skipping what is above"] if at else []
    units = list(takewhile(lambda record: sample.is_units(record[1]), sample.rows[at + 1 : at + 3]))
    first_line = (units[-1][0] if units else line) + 1
    above = sample.rows[at - 1][1] if at and sample.rows[at - 1][0] == line - 1 else []
    if units and _is_incomplete(names, units[0][1], sample):
        names = _joined(names, units.pop(0)[1])
    elif sum(map(bool, above)) > 1 and _is_incomplete(names, above, sample):
        names = _joined(above, names)
    remarks += [f"line {number} skipped as units or descriptions" for number, _ in units]
    if header is None and len(sample.numbers(names)) >= max(len(sample.words(names)), 1):
        remarks.append(f"the numbers on line {line} as column names (--header 0 reads them as data)")
    names = _aligned_names(names, sample, [cells for number, cells in sample.rows if number >= first_line])
    shortest = max((j + 1 for j, heading in enumerate(names) if heading), default=0)
    if any("".join(cells[shortest:]) for cells in sample.body):
        shortest = len(names)
    return Layout(name, names, True, first_line, sample.numeric, sample.all_numeric, shortest, remarks, again)


def _is_incomplete(names: list[str], other: list[str], sample: Sample) -> bool:
    """Whether a header repeats names or has gaps, and so needs a second row: merged cells and pandas give such."""
    if len(other) != len(names):
        return False
    gaps = any(other[j] and not names[j] for j in sample.numeric if 0 < j < len(names))
    return gaps or len(set(names) - {""}) < sum(map(bool, names))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Two rows of headings as one. A merged cell leaves blanks to its right, or below it."""
    groups: Iterator[str] = accumulate(upper, lambda group, cell: cell or group)
    return [f"{group} {name}".strip() if name else own for group, own, name in zip(groups, upper, lower, strict=True)]


def _check_one_table(above: list[Record], name: str, advice: str = "") -> None:
    """What is skipped as a title must not be a table: a row, and two under it with numbers in the same places."""
    places = [[j for j, cell in enumerate(cells[:100]) if is_number(cell)] for _, cells in above]
    for (line, top), second, third in zip(above, places[1:], places[2:], strict=False):
        if len(second) > 1 and second == third and second[-1] < len(top) and all(top[j] for j in second):
            raise InputError(
                f"{name} seems to hold two tables: one starts on line {line}, and another is below it. "
                f"Give each a file or a sheet of its own. {advice}".strip()
            )


def _header_position(sample: Sample, name: str, header: bool | int | None) -> int | None:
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


def _without_header(sample: Sample, name: str, *, guessed: bool) -> Layout:
    def is_title(cells: list[str]) -> bool:
        return any(map(is_word, cells)) and (len(cells) != sample.width or not sample.numbers(cells))

    at = next((i for i, (_, cells) in enumerate(sample.rows) if not is_title(cells)), 0)
    line, cells = sample.rows[at]
    _check_one_table(sample.rows[:at], name)
    width = len(cells) if len(sample.rows) < 3 else sample.width
    remarks = [f"no header (if line {line} holds names, give --header {line})"] if guessed else []
    remarks += [f"the data from line {line}"] if at else []
    shortest = width - (not any(row[-1] for row in sample.body))
    return Layout(name, made_up(width), False, line, sample.numeric, sample.all_numeric, shortest, remarks)


def _aligned_names(names: list[str], sample: Sample, data: list[list[str]]) -> list[str]:
    """A heading for every column, where the header has one too few or starts with a comment sign."""
    if names[0] == "#" and len(names) == sample.width + 1:
        names = names[1:]
    names = [" ".join(heading.split()) for heading in [names[0].removeprefix("# "), *names[1:]]]
    if len(names) != sample.width - 1 or not data or len(data[0]) != sample.width:
        return names
    if not any(cells[-1] for cells in sample.body):
        return [*names, ""]
    first = [cells[0] for cells in data if len(cells) == sample.width]
    is_row_names = (
        len(names) > 1 and len(set(first)) == len(first) and all(cell.isdigit() or is_word(cell) for cell in first)
    )
    return ["", *names] if is_row_names else names  # R's write.table gives its row names no heading
