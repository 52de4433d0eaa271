"""Cut the lines of a printout into words that know their places, and find the runs of lines that are tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from truepca.claims.layout.cell_grid import ROWS_BELOW
from truepca.claims.layout.known_headings import is_index_heading
from truepca.claims.numbers.cell_text import BLANKS, read_cell
from truepca.tables.numerals import counts_up

_RULE = re.compile(r"[-+=|:_\s\u2500-\u257f]*")
_PROMPT = re.compile(r"(>{1,3}|\.|In \[\d+\]:) +[^\W\d]")  # of R, Python, Stata or IPython
_STATEMENT = re.compile(r".*[:=<]\s+\S+\s*")  # such as "Number of obs = 50"
_LONGEST_ROW_LABEL = 5  # words before a single number; a line with more is a sentence
_HEADING_SHORTFALL = 2  # characters by which a heading may end to the left of its column
_NARROWEST_LABELS = 4  # characters left empty by a heading that stands clear of the row labels
_ROWS_ABOVE = 20  # are looked at to find where the numbers start, which keeps the search linear


class Word(NamedTuple):
    """A word has its place on the line: in characters, or in cells if the line is split at tabs."""

    text: str
    start: int
    end: int

    def overlaps(self, other: "Word") -> bool:
        return self.start < other.end and other.start < self.end


class PrintedLine(NamedTuple):
    """A printed line is a row of a table if it ends in numbers."""

    words: list[Word]
    n_numbers: int  # how many of the last words are numbers or stand for blanks
    delimited: bool  # split at tabs or bars, so a word is a whole cell and may be empty
    text: str

    def split(self, n_cells: int) -> list[str]:
        """Return the row's label, followed by its last words as cells."""
        texts = [word.text for word in self.words]
        boundary = len(texts) - n_cells
        return [" ".join(texts[:boundary]), *texts[boundary:]]


def split_line(text: str) -> PrintedLine | None:
    """Return a line cut into words, or None if it is a ruled line."""
    text = text.rstrip("\\ ")  # pandas ends a line with a backslash where it wraps a table
    if text.strip() and _RULE.fullmatch(text):
        return None
    opens_a_box = text.lstrip().startswith("|")
    if opens_a_box and text.count("|") > 1 and not text.endswith("|"):
        text += " |"  # PSPP leaves a box open where it wraps
    delimited = "\t" in text or (opens_a_box and text.endswith("|"))
    if "\t" in text:
        words = [Word(cell.strip(), j, j + 1) for j, cell in enumerate(text.split("\t"))]
    elif delimited:
        words = [Word(cell[0].strip(), *cell.span()) for cell in re.finditer(r"(?<=\|)[^|]*(?=\|)", text)]
    else:
        words = _join_numbered_words([Word(word[0], *word.span()) for word in re.finditer(r"[^\s|]+", text)])
    return PrintedLine(words, _count_numbers(words, text, delimited), delimited, text)


def _count_numbers(words: Sequence[Word], text: str, delimited: bool) -> int:
    """Return how many numbers or blanks end a line, or 0 if it is prose that happens to end in one."""
    last = []
    for word in reversed(words):
        if word.text not in BLANKS and read_cell(word.text.replace(",", "")) is None:
            break
        last.append(word.text)
    if BLANKS.issuperset(last) and "—" not in text:  # a paper's matrix may start with a row of just one dash
        return 0
    is_sentence = len(last) == 1 and len(words) - 1 > _LONGEST_ROW_LABEL
    if not delimited and (is_sentence or _PROMPT.match(text) or _STATEMENT.fullmatch(text)):
        return 0
    return len(last)


def _join_numbered_words(words: list[Word]) -> list[Word]:
    """Return the words with 'Factor 1  Factor 2' as two headings, and not as two words and two numbers."""
    stems = Counter(
        a.text for a, b in pairwise(words) if b.text.isdigit() and a.text.isalpha() and a.text not in BLANKS
    )
    joined: list[Word] = []
    for word in words:
        if joined and stems[joined[-1].text] > 1 and word.text.isdigit():
            joined[-1] = Word(f"{joined[-1].text} {word.text}", joined[-1].start, word.end)
        else:
            joined.append(word)
    return joined


def find_blocks(lines: list[PrintedLine]) -> Iterator[tuple[list[PrintedLine], list[PrintedLine]]]:
    """Yield each run of rows after the prose that leads up to it, and last the remaining prose with no rows."""
    prose: list[PrintedLine] = []
    body: list[PrintedLine] = []
    for i, line in enumerate(lines):
        below = lines[i + 1 : i + 1 + ROWS_BELOW]
        has_values = line.n_numbers > 0 and not _numbers_the_columns(line, below)
        within_table = bool(body) or (bool(prose) and _may_be_headings(prose[-1]))
        if has_values or (within_table and _is_blank_row(line, body, below)):
            body.append(line)
        elif any(row.n_numbers for row in body):
            yield prose, body
            prose, body = [line], []
        else:
            prose += [*body, line]
            body = []
    if any(row.n_numbers for row in body):
        yield prose, body
        prose, body = [], []
    yield prose + body, []


def heads_the_columns(line: PrintedLine, body: Sequence[PrintedLine]) -> bool:
    """Return whether a line above these rows has their headings, and not their title."""
    if not line.words or _PROMPT.match(line.text) or re.search(r"[:=]$|[:=] |^\$", line.text):
        return False
    if line.delimited or body[0].delimited:
        return line.delimited and not _is_one_cell(line)
    fullest = max(body, key=lambda row: row.n_numbers)
    has_a_word_for_each_column = 1 < fullest.n_numbers <= len(line.words)
    return has_a_word_for_each_column or line.words[-1].end >= fullest.words[-1].end - _HEADING_SHORTFALL


def _may_be_headings(line: PrintedLine) -> bool:
    """Return whether a line has cells, an indent or numbers, as headings do and a title does not."""
    return bool(line.words) and (line.delimited or line.words[0].start > 1 or line.n_numbers > 0)


def _is_blank_row(line: PrintedLine, above: Sequence[PrintedLine], below: Sequence[PrintedLine]) -> bool:
    """Return whether a line is a row with a label and no entries. With headings under it, it is a title."""
    filled = [word for word in line.words if word.text]
    if not filled or filled[0] != line.words[0] or re.search(r"[:=$(>]", line.text):
        return False
    starts = (row.words[-row.n_numbers].start for row in above[-_ROWS_ABOVE:] if row.n_numbers)
    if len(filled) > 1 and (line.delimited or filled[-1].end >= min(starts, default=0)):
        return False
    if below and not below[0].n_numbers and _may_be_headings(below[0]) and not _is_one_cell(below[0]):
        return False
    return line.delimited or filled[0].start == 0


def _is_one_cell(line: PrintedLine) -> bool:
    return line.delimited and not any(word.text for word in line.words[1:])


def _numbers_the_columns(line: PrintedLine, below: Sequence[PrintedLine]) -> bool:
    """Return whether a line that ends in numbers is a heading such as '0 1 2' or 'Component 1 2'."""
    corner, *cells = line.split(line.n_numbers)
    numbers = [cell for cell in cells if cell]
    row = next((row for row in below if row.n_numbers), None)
    if row is None or not all(map(str.isdigit, numbers)) or not is_index_heading(corner):
        return False
    if line.delimited:
        return not line.words[0].text.isdigit() and bool(row.words[0].text)
    if not counts_up(numbers) and line.words[-len(numbers)].start < _NARROWEST_LABELS:
        return False
    return bool(corner) or (line.words[0].start >= row.words[0].end and len(row.words) > 1)
