"""Find the tables in a console's output, by where the numbers stand and not by who printed them."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from truepca.base import InputError
from truepca.tables.printed.cells import (
    BLANKS,
    from_columns,
    from_grid,
    is_counting,
    is_index_name,
    read_cell,
    with_points,
)
from truepca.tables.printed.numbers import NumberTable, padded, rectangle
from truepca.tables.typed.grammar import SIGNS, parse_rows

LIMIT = 2_000_000  # characters
_WIDEST = 2_000  # columns in one block

_RULE = re.compile(r"[-+=|:_\s\u2500-\u257f]*")
_PROMPT = re.compile(r"(>{1,3}|\.|In \[\d+\]:) +[^\W\d]")
_STATEMENT = re.compile(r".*[:=<]\s+\S+\s*")
_COMMENT = re.compile(r"^(##|#>) ?", re.MULTILINE)  # knitr and reprex put these before output
_R_INDEX = re.compile(r"\[,?\d+,?\]")
_FACTOR = re.compile(r"\s*1\.0e([-+]\d+) \*\s*")  # MATLAB prints a common factor above a table
_LIST = r"\[(?![\d,]+\])[-+\d\s.,eE]++\]"
_ARRAY = re.compile(rf"{_LIST}|\[\s*+(?:{_LIST}[\s.,]*+)++\]")
_BARS = str.maketrans("│┃┆", "|||")


class _Word(NamedTuple):
    text: str
    start: int
    end: int


class _Line(NamedTuple):
    words: list[_Word]
    numbers: int  # how many of the last words are numbers or stand for blanks
    celled: bool  # split at tabs or bars, so a word is a whole cell and may be empty
    text: str


@dataclass
class Printout:
    tables: list[NumberTable] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # each table that could not be read, with the reason


def read_printout(text: str, decimal_mark: str | None = None) -> Printout:
    """Every table of numbers in the text, with wrapped blocks of columns joined again."""
    if len(text) > LIMIT:
        raise InputError(f"A printout may have {LIMIT:,} characters, and this has {len(text):,}. Export it as CSV.")
    found = Printout()
    parts: list[list[NumberTable]] = []
    plain = _COMMENT.sub("", "\n".join(text.translate(SIGNS).translate(_BARS).splitlines()))
    for title, table in _tables(plain if "\t" in plain else textwrap.dedent(plain), decimal_mark):
        if isinstance(table, InputError):
            found.unread.append(f"{title or 'an untitled table'}: {str(table).splitlines()[0]}")
        elif parts and not title and _continues(parts[-1][-1], table):
            parts[-1].append(table)
        else:
            parts.append([replace(table, title=title)])
    found.tables = [_side_by_side(blocks) for blocks in parts]
    return found


def _tables(text: str, decimal_mark: str | None) -> Iterator[tuple[str, NumberTable | InputError]]:
    position = 0
    for array in [*(match for match in _ARRAY.finditer(text) if _is_array(match)), None]:
        lines = [_line(line) for line in text[position : array and array.start()].split("\n")]
        prose: list[_Line] = []
        for prose, body in _blocks([line for line in lines if line is not None]):
            if body:
                yield _block_table(prose, body, decimal_mark)
        if array is not None:
            position = array.end()
            yield _title(prose), _array_table(array[0])


def _is_array(match: re.Match[str]) -> bool:
    """Brackets around NumPy's decimals, and not around an index."""
    return re.search(r"\d\.", match[0]) is not None


def _array_table(text: str) -> NumberTable | InputError:
    if "..." in text:
        return InputError("NumPy left out some entries; print it with threshold=sys.maxsize.")
    try:
        return NumberTable(rectangle(parse_rows(" ".join(text.split()))), flat=text.count("[") == 1)
    except InputError as error:
        return error


def _line(text: str) -> _Line | None:
    """A line cut into words that know their columns; None for a ruled line."""
    text = text.rstrip("\\ ")
    if text.strip() and _RULE.fullmatch(text):
        return None
    celled = "\t" in text or (text.lstrip().startswith("|") and text.endswith("|"))
    if "\t" in text:
        words = [_Word(cell.strip(), j, j + 1) for j, cell in enumerate(text.split("\t"))]
    elif celled:
        words = [_Word(cell[0].strip(), *cell.span()) for cell in re.finditer(r"(?<=\|)[^|]*(?=\|)", text)]
    else:
        words = [_Word(word[0], *word.span()) for word in re.finditer(r"[^\s|]+", text)]
    numbers = 0
    for word in reversed(words):
        if word.text not in BLANKS and read_cell(word.text.replace(",", "")) is None:
            break
        numbers += 1
    blank = all(word.text in BLANKS for word in words[len(words) - numbers :])
    sentence = numbers == 1 and len(words) > 6
    if (blank and "—" not in text) or (not celled and (sentence or _PROMPT.match(text) or _STATEMENT.fullmatch(text))):
        numbers = 0
    return _Line(words, numbers, celled, text)


def _blocks(lines: list[_Line]) -> Iterator[tuple[list[_Line], list[_Line]]]:
    """Each run of lines that end in numbers, after the prose that leads up to it. The last run may be empty."""
    prose: list[_Line] = []
    body: list[_Line] = []
    for i, line in enumerate(lines):
        below = lines[i + 1 : i + 4]
        numeric = line.numbers > 0 and not _numbers_the_columns(line, below)
        if numeric or (_is_bare_label(line, below) and (body or (prose and _is_indented(prose[-1])))):
            body.append(line)
            continue
        if body:
            yield from [(prose, body)] if any(row.numbers for row in body) else []
            prose, body = [] if any(row.numbers for row in body) else prose + body, []
        prose.append(line)
    if any(row.numbers for row in body):
        yield prose, body
        prose, body = [], []
    yield prose + body, []


def _is_indented(line: _Line) -> bool:
    return bool(line.words) and (line.celled or line.words[0].start > 1 or line.numbers > 0)


def _is_bare_label(line: _Line, below: Sequence[_Line]) -> bool:
    """A row whose entries are all blank: one word, and no heading under it to make it a title."""
    filled = [word for word in line.words if word.text]
    if len(filled) != 1 or filled[0] != line.words[0] or re.search(r"[:=$(>]", line.text):
        return False
    return (line.celled or filled[0].start == 0) and not (below and not below[0].numbers and _is_indented(below[0]))


def _numbers_the_columns(line: _Line, below: Sequence[_Line]) -> bool:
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


def _block_table(prose: list[_Line], body: list[_Line], mark: str | None) -> tuple[str, NumberTable | InputError]:
    prose = list(prose)
    if not body[0].numbers and all(row.numbers == body[-1].numbers for row in body[1:]):
        body = body[1:]  # pandas prints the name of its index on a line of its own
    headings: list[_Line] = []
    while prose and _is_heading(prose[-1], body) and (not headings or prose[-1].celled):
        headings.insert(0, prose.pop())
    if not headings and len(prose) > 1 and not prose[-1].words and _is_heading(prose[-2], body):
        headings = [prose.pop(-2)] if len(prose[-2].words) == body[0].numbers > 1 else []  # SAS skips a line
    title = _title(prose)
    try:
        if any(_FACTOR.fullmatch(line.text) for line in prose + headings):
            raise InputError("It has a common factor above it; print it with `format long g`.")
        if max(len(line.words) for line in headings + body) > _WIDEST:
            raise InputError(f"It has more than {_WIDEST:,} columns.")
        if all(line.celled for line in body):
            return title, from_grid(_celled_grid(headings, body), mark)
        names, rows = _grid(headings[-1].words if headings else [], body)
        cells = with_points(padded([row[1:] for row in rows], ""), mark)
        return title, _without_indexes(from_columns(cells, names or None, [row[0] for row in rows]))
    except InputError as error:
        return title, error


def _is_heading(line: _Line, body: Sequence[_Line]) -> bool:
    if not line.words or _PROMPT.match(line.text) or re.search(r"[:=]$|[:=] |^\$", line.text):
        return False
    if line.celled or body[0].celled:
        return line.celled and any(word.text for word in line.words[1:])
    row = max(body, key=lambda row: row.numbers)
    return len(line.words) >= row.numbers > 1 or line.words[-1].end >= row.words[-1].end - 2


def _title(prose: Sequence[_Line]) -> str:
    """The last line of prose, with the command that printed it if that is the line before."""
    texts = [re.sub(r"^\W*\)\W*|(array|tensor)\($", "", " ".join(line.text.split())).strip(" |") for line in prose]
    texts = [text for text in texts if re.search(r"\w", text) and not re.match(r"Name: |dtype|Out ?\[|ncomp$", text)]
    return re.sub(r"^(>+|\.|In \[\d+\]:) ", "", texts[-1]).rstrip(":= ")[:200] if texts else ""


def _grid(names: Sequence[_Word], body: Sequence[_Line]) -> tuple[list[str], list[list[str]]]:
    """The headings, and each row's label and cells: by counting where every row is full, else by alignment."""
    counts = [row.numbers for row in body]
    if _R_INDEX.fullmatch(body[0].words[0].text) and "," not in body[0].words[0].text:
        return [], [["", *(word.text for row in body for word in row.words[1:])]]
    width = len(names) - (len(names) > 1 and is_index_name(names[0].text))
    if names and width <= min(counts) and not any(_is_label(row.words[-width], names[-width]) for row in body):
        return [name.text for name in names[-width:]], [_split(row, width) for row in body]
    if not names and len(set(counts)) == 1:
        numbered = len(body) > 1 and counts[0] > 1 and is_counting([row.words[-counts[0]].text for row in body])
        return [], [_split(row, counts[0] - numbered) for row in body]
    if len(body) > 1 and counts == list(range(1, len(body) + 1)):  # a lower triangle
        return [], [_split(row, row.numbers) for row in body]
    return _aligned_grid(names, body)


def _is_label(word: _Word, first_name: _Word) -> bool:
    """A whole number to the left of the headings, as in 'Item 2'."""
    return word.text.isdigit() and word.end <= first_name.start


def _split(row: _Line, numbers: int) -> list[str]:
    texts = [word.text for word in row.words]
    return [" ".join(texts[: len(texts) - numbers]), *texts[len(texts) - numbers :]]


def _celled_grid(headings: Sequence[_Line], body: Sequence[_Line]) -> list[list[str]]:
    """A heading with fewer cells than the rows spans the columns under it."""
    columns = max((row.words for row in body), key=len)
    spread = [
        [word.text for word in line.words]
        if len(line.words) == len(columns) or "\t" in line.text
        else [next((word.text for word in line.words if _overlap(word, column)), "") for column in columns]
        for line in headings
    ]
    return [*spread, *([word.text for word in row.words] for row in body)]


def _aligned_grid(names: Sequence[_Word], body: Sequence[_Line]) -> tuple[list[str], list[list[str]]]:
    """Numbers that overlap form a column, and a word of the heading belongs to the first column not left of it."""
    margin = max((row.words[-row.numbers - 1].end for row in body if len(row.words) > row.numbers), default=0)
    if names:
        first = names[len(names) > 1 and is_index_name(names[0].text)]
        margin = max([margin, *(word.end for row in body for word in row.words[:8] if _is_label(word, first))])
    entries = [[word for word in row.words if word.start >= margin] for row in body]
    columns: list[_Word] = []
    numbered = [name for name in names if name.text[-1:].isdigit()]  # PC3 marks a column even if it is all blank
    for word in sorted(chain(numbered, *entries), key=lambda word: word.start):
        if columns and _overlap(columns[-1], word):
            columns[-1] = columns[-1]._replace(end=max(columns[-1].end, word.end))
        else:
            columns.append(word)
    if not columns:
        raise InputError("It has no numbers under its headings.")
    owner = {x: j for j, column in enumerate(columns) for x in range(column.start, column.end)}
    grid = padded([[] for _ in body], "", 1 + len(columns))
    for line, row, words in zip(grid, body, entries, strict=True):
        cells = {owner[word.start]: word.text for word in words}
        label = [word.text for word in row.words[: len(row.words) - len(words)]]
        if len(cells) < len(words) or any("." in text and read_cell(text) and text[-1] != "." for text in label):
            raise InputError("Its rows differ in length and its columns are not aligned.")
        line[0] = " ".join(label)
        for j, text in cells.items():
            line[1 + j] = text
    return _aligned_heading(names, columns, margin) if names else [], grid


def _aligned_heading(names: Sequence[_Word], columns: Sequence[_Word], margin: int) -> list[str]:
    if len(names) - len(columns) == 1 and is_index_name(names[0].text):
        names = names[1:]
    if len(names) == len(columns):
        return [name.text for name in names]
    heading = [""] * len(columns)
    for name in names:
        if name.start >= margin:
            j = next((j for j, column in enumerate(columns) if name.start < column.end), -1)
            heading[j] = f"{heading[j]} {name.text}".strip()
    return heading


def _overlap(a: _Word, b: _Word) -> bool:
    return a.start < b.end and b.start < a.end


def _without_indexes(table: NumberTable) -> NumberTable:
    """R's [1,] and [,1] are positions and not labels."""
    rows, columns = (
        None if not labels or not any(labels) or _R_INDEX.fullmatch(labels[0]) else labels
        for labels in (table.rows, table.columns)
    )
    return replace(table, rows=rows, columns=columns, flat=len(table.cells) == 1 and rows is None)


def _continues(left: NumberTable, right: NumberTable) -> bool:
    """Whether `right` holds further columns of the same rows."""
    if not left.columns or not right.columns or len(left.cells) != len(right.cells):
        return False
    return left.rows == right.rows and left.columns != right.columns


def _side_by_side(blocks: Sequence[NumberTable]) -> NumberTable:
    if len(blocks) == 1:
        return blocks[0]
    rows = zip(*(block.cells for block in blocks), strict=True)
    columns = tuple(name for block in blocks for name in block.columns or ())
    return replace(blocks[0], cells=[[cell for part in row for cell in part] for row in rows], columns=columns)
