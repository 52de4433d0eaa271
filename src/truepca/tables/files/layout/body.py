"""Pick the rows of data out of a table's body, which may also hold notes, rules and the header again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile

from truepca import advice
from truepca.base import InputError, count
from truepca.tables.files.dialect import Record
from truepca.tables.files.layout.first_rows import FirstRows, is_rule, n_filled, numbers_among
from truepca.tables.files.layout.several_tables import stacked_tables
from truepca.tables.names import quoted, shortened
from truepca.tables.numerals import is_word
from truepca.tables.schema import Declared, Kind

FENCE = "```"
_NOTE_STARTS = (
    r"#(?![a-z/0-9]+[!?]?$)",  # a comment, but not #N/A or #DIV/0!
    FENCE,
    r"\*|©",  # a footnote
    r"!\w+$",  # the last line of a gene expression series
    r"\(\d+ rows",  # the count that a database prints
    r"(end|eof)$",
    r"(sources?|notes?|quelle|fuente|fonte|exported|generated|printed|downloaded|(last )?updated)\b.*[: ]",
)
SENTENCE_WORDS = 3  # One or two words alone in a numeric column are more likely a bad cell.
LONGEST_MARK = 4  # characters of a footnote's mark, such as (12)
TITLE_REACH = 3  # lines from a title down to its header, with room for a subtitle and an empty line
MOST_SKIPPED = 100  # lines that are remembered for the notice


@dataclass
class Layout:
    """A layout says where a table's names and data are, and remembers the lines that it has skipped."""

    name: str  # of the file
    first_rows: FirstRows
    names: Sequence[str]
    header: list[str] | None  # as it is written
    first_line: int  # of the data
    shortest: int  # the fewest cells that a row may have; the rest belong to columns without a heading
    remarks: list[str]  # phrases for the notice of how the file was read
    categories: Sequence[int] = ()  # the columns that the header declares to be no measurements
    _skipped: dict[int, str] = field(default_factory=dict)
    _last_break: int = -1  # the last line that was empty, a rule, a note or a title
    _last_title: int | None = None

    @property
    def named(self) -> bool:
        """Return whether the file names its columns."""
        return self.header is not None

    @property
    def recurring_header(self) -> list[str] | None:
        """Return the header, unless it could equally be a row of data when it comes again, as `0,1,2` could."""
        if self.header and (not self.header[0] or any(map(is_word, self.header))):
            return self.header
        return None

    def declared(self) -> Declared:
        """Return what the layout shows about the columns."""
        marks = self.first_rows.missing_marks(self.first_line)
        return Declared(kinds=dict.fromkeys(self.categories, Kind.CATEGORY), missing_marks=marks)

    def rows(self, records: Iterable[Record], *, keep_empty: bool = False) -> Iterator[Record]:
        """Yield the rows of data, each with a cell for every column."""
        width, header, records = len(self.names), self.recurring_header, iter(records)
        for line, cells in records:
            if line < self.first_line:
                continue
            follows_break = line == self._last_break + 1
            if follows_break:
                self._refuse_new_table(line, [cell.strip() for cell in cells])
            if cells == header:  # Files or pages were joined.
                self._skip(line, "the header again")
                continue
            # This quick test passes nearly every row: notes and rules have no second cell, or dashes in it.
            usual = len(cells) == width > 1 and cells[1].strip() and not cells[1].endswith("--") and cells[0][:1] != "#"
            if (usual and not follows_break) or (keep_empty and len(cells) == width and not "".join(cells).strip()):
                yield line, cells
            elif self._is_data(line, [cell.strip() for cell in cells]):
                if len(cells) < self.shortest or "".join(cells[width:]).strip():
                    raise self._wrong_length(line, cells, records)
                yield line, cells[:width] + [""] * (width - len(cells))

    def _is_data(self, line: int, cells: list[str]) -> bool:
        """Return whether an unusual row is data, and remember it if it may part two tables."""
        if all(is_rule(cell) for cell in cells if cell):
            self._last_break = line
            return False
        j, text = next((j, cell) for j, cell in enumerate(cells) if cell)
        is_note = self._is_note(cells, j) or (line == self._last_break + 1 and self._is_footnote(cells))
        is_lone_text = n_filled(cells) == 1 and is_word(text)
        if is_note or is_lone_text:
            self._last_break = line
        if is_lone_text and not text.startswith("#") and not self._is_above_header(text):
            self._last_title = line
        if is_note and not text.startswith(FENCE):
            self._skip(line, repr(shortened(text)))
        return not is_note

    def _is_note(self, cells: list[str], j: int) -> bool:
        """Return whether a row, whose first text is in column j, is a comment, or a text where no label can be."""
        is_ragged, is_alone = len(cells) != len(self.names), n_filled(cells) == 1
        if j > 0 and not is_ragged:
            return False
        if (is_alone or is_ragged) and re.match("|".join(_NOTE_STARTS), cells[j], re.IGNORECASE):
            return True
        if is_ragged:
            # With digits, a short text could be a row with another separator, such as `Peru;1;2`.
            return is_alone and (_is_sentence(cells[j]) or (is_word(cells[j]) and not re.search(r"\d", cells[j])))
        return is_alone and _is_sentence(cells[j]) and j in self.first_rows.numeric

    def _is_footnote(self, cells: list[str]) -> bool:
        """Return whether a row is a sentence, perhaps after a mark, like `2,Excludes the overseas territories,,`."""
        *marks, last = [cell for cell in cells if cell]
        is_marked = len(marks) == 1 and len(marks[0]) <= LONGEST_MARK and len(self.names) > 2
        return _is_sentence(last) and (not marks or is_marked)

    def _is_above_header(self, text: str) -> bool:
        """Return whether this text also stands above the data, as a title does that every page repeats."""
        return any(text in cells for line, cells in self.first_rows.rows if line < self.first_line)

    def title_above(self, line: int) -> int | None:
        """Return the line of a title that was met just above this line, or None."""
        if self._last_title is not None and 0 < line - self._last_title <= TITLE_REACH:
            return self._last_title
        return None

    def _refuse_new_table(self, line: int, cells: list[str]) -> None:
        """Refuse a row after a break if it starts another table as wide as this one."""
        if len(cells) != len(self.names) or n_filled(cells) < 2 or cells[0].startswith("#"):
            return
        words = self.first_rows.words(cells)
        has_names = len(set(words)) > 1 and len(words) == len(self.first_rows.numeric)
        title = self.title_above(line)
        if title is None:
            if has_names and cells != self.header:
                raise stacked_tables(self.name, f"another starts on line {line:,}", line)
        elif has_names or (self.header and cells[0] == self.header[0] and all(cells[1:])):
            # The second test finds `town,2021,2022` under `town,2019,2020`.
            raise stacked_tables(self.name, f"another starts on line {title:,}", line)
        elif cells[0] == self._first_label(before=title):
            # Under the heading of a section, such as `Asia`, the labels would go on instead.
            raise stacked_tables(self.name, f"the labels start again under the title on line {title:,}", None)

    def _first_label(self, before: int) -> str | None:
        """Return the label of the first row of data above a line, unless the next row repeats it, as a class does."""
        above = (cells for line, cells in self.first_rows.rows if self.first_line <= line < before)
        labels = [cells[0] for cells in above if n_filled(cells) > 1]
        return labels[0] if labels and labels[0] and labels[0] not in labels[1:2] else None

    def _wrong_length(self, line: int, cells: list[str], following: Iterator[Record]) -> InputError:
        """Return the refusal of a row with too few or too many cells, which may be where another table starts."""
        title = self.title_above(line)
        if line == self._last_break + 1 and (title or _is_all_words(cells)):
            # Between blanks a title has several cells too, so the header is the last row of words.
            headings = takewhile(lambda record: _is_all_words(record[1]), islice(following, TITLE_REACH))
            header_line = max((number for number, row in headings if n_filled(row) > 1), default=line)
            return stacked_tables(self.name, f"another starts on line {title or line:,}", header_line)
        if len(cells) > len(self.names):
            expected, remedy = len(self.names), "Put quotes around a cell that holds the separator"
        else:
            expected, remedy = self.shortest, "Complete the row or remove it"
        if len(cells) > 1 and all(map(is_word, cells)):
            remedy = "If a second table starts there, give it a file of its own"
        return InputError(
            f"Line {line:,} of {self.name} has {count(len(cells), 'cell')}, but the table has "
            f"{count(expected, 'column')}. {remedy}, or check {advice.option('sep')} and {advice.option('header')}."
        )

    def _skip(self, line: int, what: str) -> None:
        if len(self._skipped) < MOST_SKIPPED:
            self._skipped[line] = what

    def describe(self) -> list[str]:
        """Return what was unusual about the layout, as phrases that follow 'Read the file with'."""
        phrases = list(self.remarks)
        if marks := self.first_rows.missing_marks(self.first_line):
            phrases.append(f"{quoted(marks)} as missing, since whole rows hold nothing else")
        if self._skipped:
            line, text = next(iter(self._skipped.items()))
            more = f", and {len(self._skipped) - 1} more" if len(self._skipped) > 1 else ""
            phrases.append(f"line {line:,} skipped ({text}){more}")
        return phrases


def _is_sentence(cell: str) -> bool:
    """Return whether a cell has several words, and more of them than numbers, unlike `Peru 1 2`."""
    tokens = cell.split()
    return len(tokens) >= SENTENCE_WORDS and 2 * len(numbers_among(tokens)) < len(tokens) and is_word(cell)


def _is_all_words(cells: list[str]) -> bool:
    return all(is_word(cell.strip()) for cell in cells if cell.strip())
