"""Find the tables in a console's output, by where the numbers stand and not by who printed them."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from truepca.base import InputError
from truepca.claims.layout.cell_grid import table_from_body, table_from_grid
from truepca.claims.layout.number_table import NumberTable, padded, rectangle
from truepca.claims.layout.printed_columns import R_INDEX, delimited_grid, spaced_grid
from truepca.claims.layout.printed_lines import PrintedLine, find_blocks, heads_the_columns, split_line
from truepca.claims.numbers.cell_text import with_decimal_points
from truepca.claims.numbers.grammar import parse_rows
from truepca.claims.numbers.tokens import TO_KEYBOARD_SIGNS

_LONGEST_PRINTOUT = 2_000_000  # characters, which take a few seconds to read
_MOST_COLUMNS = 2_000  # in one block; aligning them with their headings takes quadratic time
_LONGEST_TITLE = 200  # characters, as it is quoted in messages

_COMMENT_PREFIX = re.compile(r"^(##|#>) ?", re.MULTILINE)  # knitr and reprex put these before output
_COMMON_FACTOR = re.compile(r"\s*1\.0e([-+]\d+) \*\s*")  # MATLAB prints one above a table
_LIST = r"\[(?![\d,]+\])[-+\d\s.,eE]++\]"
_ARRAY = re.compile(rf"{_LIST}|\[\s*+(?:{_LIST}[\s.,]*+)++\]")
_ARRAY_WRAPPER = re.compile(r"^\W*\)\W*|(array|tensor)\($")
_NO_TITLE = re.compile(r"Name: |dtype|Out ?\[|ncomp$")  # what pandas and IPython print around a table
_TO_PLAIN_BARS = str.maketrans("│┃┆", "|||")


@dataclass(frozen=True)
class Printout:
    """A printout has the tables that could be read, and for each of the others its title and the reason."""

    tables: list[NumberTable]
    unread: list[str]


def find_tables(text: str, decimal_mark: str | None) -> Printout:
    """Return every table of numbers in the text, with wrapped blocks of columns joined again."""
    if len(text) > _LONGEST_PRINTOUT:
        raise InputError(
            f"A printout may have {_LONGEST_PRINTOUT:,} characters, and this has {len(text):,}. Export it as CSV."
        )
    blocks_by_table: list[list[NumberTable]] = []
    unread = []
    for title, read in _blocks(_cleaned(text), decimal_mark):
        try:
            block = read()
        except InputError as error:  # the reason goes to the user, beside what the other tables gave
            unread.append(f"{title or 'an untitled table'}: {str(error).splitlines()[0]}")
            continue
        if blocks_by_table and not title and _continues(blocks_by_table[-1][-1], block):
            blocks_by_table[-1].append(block)
        else:
            blocks_by_table.append([replace(block, title=title)])
    return Printout([_without_indexes(_side_by_side(blocks)) for blocks in blocks_by_table], unread)


def _cleaned(text: str) -> str:
    """Return the text without what pasting adds: other signs and line ends, comment prefixes, and an indent."""
    lines = text.translate(TO_KEYBOARD_SIGNS).translate(_TO_PLAIN_BARS).splitlines()
    text = _COMMENT_PREFIX.sub("", "\n".join(lines))
    return text if "\t" in text else textwrap.dedent(text)


def _blocks(text: str, decimal_mark: str | None) -> Iterator[tuple[str, Callable[[], NumberTable]]]:
    """Yield the title of each run of rows and of each NumPy array, with a function that reads it or refuses."""
    arrays = [match for match in _ARRAY.finditer(text) if re.search(r"\d\.", match[0])]  # an index has no decimals
    start = 0
    for array in [*arrays, None]:
        lines = map(split_line, text[start : array.start() if array else len(text)].split("\n"))
        *blocks, (last_prose, _) = find_blocks([line for line in lines if line is not None])
        for above, rows in blocks:
            body = _without_index_name(rows)
            prose, headings = _split_off_headings(above, body)
            yield _title(prose), partial(_read_rows, above, headings, body, decimal_mark)
        if array:
            yield _title(last_prose), partial(_read_array, array[0])
            start = array.end()


def _without_index_name(body: list[PrintedLine]) -> list[PrintedLine]:
    """Return the rows without the line on which pandas prints the name of its index."""
    if not body[0].n_numbers and all(row.n_numbers == body[-1].n_numbers for row in body[1:]):
        return body[1:]
    return body


def _split_off_headings(
    above: Sequence[PrintedLine], body: Sequence[PrintedLine]
) -> tuple[list[PrintedLine], list[PrintedLine]]:
    """Return the prose and the headings among the lines above a table. Only cells can make several lines of them."""
    prose = list(above)
    headings: list[PrintedLine] = []
    while prose and heads_the_columns(prose[-1], body) and (not headings or prose[-1].delimited):
        headings.insert(0, prose.pop())
    if not headings and len(prose) > 1 and not prose[-1].words:  # SAS skips a line under its headings
        width = body[0].n_numbers
        if width > 1 and len(prose[-2].words) == width and heads_the_columns(prose[-2], body):
            headings.append(prose.pop(-2))
    return prose, headings


def _title(prose: Sequence[PrintedLine]) -> str:
    """Return the last line of prose that says anything, which may be the command that printed the table."""
    for line in reversed(prose):
        text = _ARRAY_WRAPPER.sub("", " ".join(line.text.split())).strip(" |")
        if re.search(r"\w", text) and not _NO_TITLE.match(text):
            without_prompt = re.sub(r"^(>+|\.|In \[\d+\]:) ", "", text)
            return without_prompt.rstrip(":= ")[:_LONGEST_TITLE]
    return ""


def _read_array(text: str) -> NumberTable:
    if "..." in text:
        raise InputError("NumPy left out some entries; print it with threshold=sys.maxsize.")
    return NumberTable(rectangle(parse_rows(" ".join(text.split()))), flat=text.count("[") == 1)


def _read_rows(
    above: list[PrintedLine], headings: list[PrintedLine], body: list[PrintedLine], decimal_mark: str | None
) -> NumberTable:
    """Return the table in a run of rows. `above` is all the lines since the last table, its headings included."""
    if any(_COMMON_FACTOR.fullmatch(line.text) for line in above):
        raise InputError("It has a common factor above it; print it with `format long g`.")
    if max(len(line.words) for line in headings + body) > _MOST_COLUMNS:
        raise InputError(f"It has more than {_MOST_COLUMNS:,} columns.")
    if all(line.delimited for line in body):
        return table_from_grid(delimited_grid(headings, body), decimal_mark)
    names, rows = spaced_grid(headings[-1].words if headings else [], body)
    labels = [row[0] for row in rows]
    cells = with_decimal_points(padded([row[1:] for row in rows], ""), decimal_mark)
    return replace(table_from_body(cells, names or None, labels), flat=labels == [""])


def _continues(left: NumberTable, right: NumberTable) -> bool:
    """Return whether `right` holds further columns of the same rows."""
    if not left.columns or not right.columns or len(left.cells) != len(right.cells):
        return False
    return left.rows == right.rows and left.columns != right.columns


def _side_by_side(blocks: Sequence[NumberTable]) -> NumberTable:
    """Return the blocks of a wrapped table as one."""
    if len(blocks) == 1:
        return blocks[0]
    rows = zip(*(block.cells for block in blocks), strict=True)
    names = [name for block in blocks for name in block.columns or ()]
    # A heading that spans the columns, as in 'Component 1', is not repeated over the later blocks.
    spanning = re.fullmatch(r"(.+ )\d+", names[0])
    columns = tuple(spanning[1] + name if spanning and name.isdigit() else name for name in names)
    return replace(blocks[0], cells=[[cell for part in row for cell in part] for row in rows], columns=columns)


def _without_indexes(table: NumberTable) -> NumberTable:
    """Return the table without labels that are all empty, or that are R's positions [1,] and [,1]."""

    def kept(labels: Sequence[str] | None) -> Sequence[str] | None:
        return labels if labels and any(labels) and not R_INDEX.fullmatch(labels[0]) else None

    return replace(table, rows=kept(table.rows), columns=kept(table.columns))
