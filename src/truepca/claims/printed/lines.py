"""Lines of a printout as words that know their places, and the runs of lines that are tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from truepca.claims.printed.cells import BLANKS, is_counting, is_index_name, read_cell

_RULE = re.compile(r"[-+=|:_\s\u2500-\u257f]*")
_PROMPT = re.compile(r"(>{1,3}|\.|In \[\d+\]:) +[^\W\d]")
_STATEMENT = re.compile(r".*[:=<]\s+\S+\s*")


class Word(NamedTuple):
    text: str
    start: int
    end: int


class Line(NamedTuple):
    words: list[Word]
    numbers: int  # how many of the last words are numbers or stand for blanks
    celled: bool  # split at tabs or bars, so a word is a whole cell and may be empty
    text: str


def split_line(text: str) -> Line | None:
    """A line cut into words that know their columns; None for a ruled line."""
    text = text.rstrip("\\ ")
    if text.strip() and _RULE.fullmatch(text):
        return None
    if text.lstrip().startswith("|") and text.count("|") > 1 and not text.endswith("|"):
        text += " |"  # PSPP leaves a box open where it wraps
    celled = "\t" in text or (text.lstrip().startswith("|") and text.endswith("|"))
    if "\t" in text:
        words = [Word(cell.strip(), j, j + 1) for j, cell in enumerate(text.split("\t"))]
    elif celled:
        words = [Word(cell[0].strip(), *cell.span()) for cell in re.finditer(r"(?<=\|)[^|]*(?=\|)", text)]
    else:
        words = _with_their_numbers([Word(word[0], *word.span()) for word in re.finditer(r"[^\s|]+", text)])
    numbers = 0
    for word in reversed(words):
        if word.text not in BLANKS and read_cell(word.text.replace(",", "")) is None:
            break
        numbers += 1
    blank = all(word.text in BLANKS for word in words[len(words) - numbers :])
    sentence = numbers == 1 and len(words) > 6
    if (blank and "—" not in text) or (not celled and (sentence or _PROMPT.match(text) or _STATEMENT.fullmatch(text))):
        numbers = 0
    return Line(words, numbers, celled, text)


def _with_their_numbers(words: list[Word]) -> list[Word]:
    """'Factor 1  Factor 2' is two headings, and not two words and two numbers."""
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


def find_blocks(lines: list[Line]) -> Iterator[tuple[list[Line], list[Line]]]:
    """Each run of lines that end in numbers, after the prose that leads up to it. The last run may be empty."""
    prose: list[Line] = []
    body: list[Line] = []
    for i, line in enumerate(lines):
        below = lines[i + 1 : i + 4]
        numeric = line.numbers > 0 and not _numbers_the_columns(line, below)
        if numeric or (_is_bare_label(line, body, below) and (body or (prose and _is_indented(prose[-1])))):
            body.append(line)
            continue
        if any(row.numbers for row in body):
            yield prose, body
            prose, body = [], []
        prose += [*body, line]
        body = []
    if any(row.numbers for row in body):
        yield prose, body
        prose, body = [], []
    yield prose + body, []


def is_heading(line: Line, body: Sequence[Line]) -> bool:
    if not line.words or _PROMPT.match(line.text) or re.search(r"[:=]$|[:=] |^\$", line.text):
        return False
    if line.celled or body[0].celled:
        return line.celled and any(word.text for word in line.words[1:])
    row = max(body, key=lambda row: row.numbers)
    return len(line.words) >= row.numbers > 1 or line.words[-1].end >= row.words[-1].end - 2


def _is_indented(line: Line) -> bool:
    return bool(line.words) and (line.celled or line.words[0].start > 1 or line.numbers > 0)


def _is_bare_label(line: Line, above: Sequence[Line], below: Sequence[Line]) -> bool:
    """A row whose entries are all blank: only a label, and no heading under it to make it a title."""
    filled = [word for word in line.words if word.text]
    margin = min((row.words[-row.numbers].start for row in above[-20:] if row.numbers), default=0)
    if not filled or filled[0] != line.words[0] or re.search(r"[:=$(>]", line.text):
        return False
    if len(filled) > 1 and (line.celled or filled[-1].end >= margin):
        return False
    headed = below and not below[0].numbers and _is_indented(below[0]) and not _is_one_cell(below[0])
    return (line.celled or filled[0].start == 0) and not headed


def _is_one_cell(line: Line) -> bool:
    return line.celled and not any(word.text for word in line.words[1:])


def _numbers_the_columns(line: Line, below: Sequence[Line]) -> bool:
    """A heading such as '0 1 2' or 'Component 1 2', above rows that have one more word or hold decimals."""
    labels = [word.text for word in line.words[len(line.words) - line.numbers :] if word.text]
    corner = " ".join(word.text for word in line.words[: len(line.words) - line.numbers])
    if not all(map(str.isdigit, labels)) or not is_index_name(corner):
        return False
    row = next((row for row in below if row.numbers), None)
    if row is None or not (line.celled or is_counting(labels) or line.words[-len(labels)].start > 3):
        return False
    if line.celled:
        return not line.words[0].text.isdigit() and bool(row.words[0].text)
    return bool(corner) or (line.words[0].start >= row.words[0].end and len(row.words) > 1)
