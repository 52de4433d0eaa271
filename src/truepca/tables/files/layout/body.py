"""Pick the rows of data out of a table's body, which may also hold notes, rules and the header again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from truepca import advice
from truepca.base import InputError, count
from truepca.tables.files.dialect import Record
from truepca.tables.files.layout.first_rows import FirstRows, is_rule, n_filled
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
SENTENCE_WORDS = 3  # One or two words alone on a line may be the label of a row that was cut short.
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
        return Declared(kinds=dict.fromkeys(self.categories, Kind.CATEGORY))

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
                    raise self._wrong_length(line, cells, records if follows_break else None)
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
        """Return whether a row, whose first text is in column j, is a comment or a sentence where no label can be."""
        is_ragged, is_alone = len(cells) != len(self.names), n_filled(cells) == 1
        if j > 0 and not is_ragged:
            return False
        if (is_alone or is_ragged) and re.match("|".join(_NOTE_STARTS), cells[j], re.IGNORECASE):
            return True
        return is_alone and _is_sentence(cells[j]) and (is_ragged or j in self.first_rows.numeric)

    def _is_footnote(self, cells: list[str]) -> bool:
        """Return whether a row is a sentence, perhaps after a mark, like `2,Excludes the overseas territories,,`."""
        *marks, last = [cell for cell in cells if cell]
        is_marked = len(marks) == 1 and len(marks[0]) <= LONGEST_MARK and len(self.names) > 2
        return _is_sentence(last) and (not marks or is_marked)

    def _is_above_header(self, text: str) -> bool:
        """Return whether this text also stands above the data, as a title does that every page repeats."""
        return any(text in cells for line, cells in self.first_rows.rows if line < self.first_line)

    def _refuse_new_table(self, line: int, cells: list[str]) -> None:
        """Refuse a row after a break if it has other names than the header, or is a header under a new title."""
        title = self._last_title
        if title is not None and not 0 < line - title <= TITLE_REACH:
            title = None
        words = self.first_rows.words(cells)
        has_names = len(set(words)) > 1 and len(words) == len(self.first_rows.numeric) and cells[0][:1] != "#"
        if title is None:
            is_new = has_names and cells != self.header and len(cells) == len(self.names)
        else:
            has_same_corner = self.header is not None and cells[0] == self.header[0] and all(cells[1:])
            is_new = len(cells) == len(self.names) > 1 and (has_names or has_same_corner)
        if is_new:
            raise stacked_tables(self.name, f"another starts on line {title or line:,}", line)

    def _wrong_length(self, line: int, cells: list[str], following: Iterator[Record] | None) -> InputError:
        """Return the refusal of a row. The following rows are given if a break comes before it, as before a title."""
        filled = [cell.strip() for cell in cells if cell.strip()]
        if following is not None and all(map(is_word, filled)):
            nearby = [(line, cells), *islice(following, TITLE_REACH)]
            header_line = next((number for number, row in nearby if n_filled(row) > 1), None)
            where = f"another starts on line {line:,}, with {shortened(filled[0])!r}"
            return stacked_tables(self.name, where, header_line)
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
    return len(cell.split()) >= SENTENCE_WORDS and is_word(cell)
