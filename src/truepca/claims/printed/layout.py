"""Find the tables in a console's output, by where the numbers stand and not by who printed them."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from truepca.base import InputError
from truepca.claims.printed.alignment import R_INDEX, celled_grid, spaced_grid
from truepca.claims.printed.cells import from_columns, from_grid, with_points
from truepca.claims.printed.lines import Line, find_blocks, is_heading, split_line
from truepca.claims.printed.numbers import NumberTable, padded, rectangle
from truepca.claims.typed.grammar import SIGNS, parse_rows

LIMIT = 2_000_000  # characters
_WIDEST = 2_000  # columns in one block

_COMMENT = re.compile(r"^(##|#>) ?", re.MULTILINE)  # knitr and reprex put these before output
_FACTOR = re.compile(r"\s*1\.0e([-+]\d+) \*\s*")  # MATLAB prints a common factor above a table
_LIST = r"\[(?![\d,]+\])[-+\d\s.,eE]++\]"
_ARRAY = re.compile(rf"{_LIST}|\[\s*+(?:{_LIST}[\s.,]*+)++\]")
_BARS = str.maketrans("│┃┆", "|||")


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
    found.tables = [_without_indexes(_side_by_side(blocks)) for blocks in parts]
    return found


def _tables(text: str, decimal_mark: str | None) -> Iterator[tuple[str, NumberTable | InputError]]:
    position = 0
    for array in [*(match for match in _ARRAY.finditer(text) if _is_array(match)), None]:
        lines = [split_line(line) for line in text[position : array and array.start()].split("\n")]
        prose: list[Line] = []
        for prose, body in find_blocks([line for line in lines if line is not None]):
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


def _block_table(prose: list[Line], body: list[Line], mark: str | None) -> tuple[str, NumberTable | InputError]:
    prose = list(prose)
    if not body[0].numbers and all(row.numbers == body[-1].numbers for row in body[1:]):
        body = body[1:]  # pandas prints the name of its index on a line of its own
    headings: list[Line] = []
    while prose and is_heading(prose[-1], body) and (not headings or prose[-1].celled):
        headings.insert(0, prose.pop())
    if not headings and len(prose) > 1 and not prose[-1].words and is_heading(prose[-2], body):
        headings = [prose.pop(-2)] if len(prose[-2].words) == body[0].numbers > 1 else []  # SAS skips a line
    title = _title(prose)
    try:
        if any(_FACTOR.fullmatch(line.text) for line in prose + headings):
            raise InputError("It has a common factor above it; print it with `format long g`.")
        if max(len(line.words) for line in headings + body) > _WIDEST:
            raise InputError(f"It has more than {_WIDEST:,} columns.")
        if all(line.celled for line in body):
            return title, from_grid(celled_grid(headings, body), mark)
        names, rows = spaced_grid(headings[-1].words if headings else [], body)
        cells = with_points(padded([row[1:] for row in rows], ""), mark)
        table = from_columns(cells, names or None, [row[0] for row in rows])
        return title, replace(table, flat=len(rows) == 1 and not rows[0][0])
    except InputError as error:
        return title, error


def _title(prose: Sequence[Line]) -> str:
    """The last line of prose, with the command that printed it if that is the line before."""
    texts = [re.sub(r"^\W*\)\W*|(array|tensor)\($", "", " ".join(line.text.split())).strip(" |") for line in prose]
    texts = [text for text in texts if re.search(r"\w", text) and not re.match(r"Name: |dtype|Out ?\[|ncomp$", text)]
    return re.sub(r"^(>+|\.|In \[\d+\]:) ", "", texts[-1]).rstrip(":= ")[:200] if texts else ""


def _without_indexes(table: NumberTable) -> NumberTable:
    """R's [1,] and [,1] are positions and not labels."""
    rows, columns = (
        None if not labels or not any(labels) or R_INDEX.fullmatch(labels[0]) else labels
        for labels in (table.rows, table.columns)
    )
    return replace(table, rows=rows, columns=columns)


def _continues(left: NumberTable, right: NumberTable) -> bool:
    """Whether `right` holds further columns of the same rows."""
    if not left.columns or not right.columns or len(left.cells) != len(right.cells):
        return False
    return left.rows == right.rows and left.columns != right.columns


def _side_by_side(blocks: Sequence[NumberTable]) -> NumberTable:
    if len(blocks) == 1:
        return blocks[0]
    rows = zip(*(block.cells for block in blocks), strict=True)
    names = [name for block in blocks for name in block.columns or ()]
    # A heading that spans the columns, as in 'Component 1', is not repeated over the later blocks.
    spanning = re.fullmatch(r"(.+ )\d+", names[0])
    columns = tuple(spanning[1] + name if spanning and name.isdigit() else name for name in names)
    return replace(blocks[0], cells=[[cell for part in row for cell in part] for row in rows], columns=columns)
