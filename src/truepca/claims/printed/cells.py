"""From a grid of text to a table of numbers: find its title, headings, row labels and blanks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from truepca.base import InputError
from truepca.claims.printed.numbers import NumberTable, padded
from truepca.claims.printed.precision import Cell
from truepca.claims.typed import parse_number
from truepca.claims.typed.number import decimal
from truepca.tables.numerals import MISSING, DecimalMark, parse

Grid = Sequence[Sequence[str]]

BLANKS = (MISSING - {":"}) | {"...", "…"}
# Headings under which 1, 2, 3, ... are labels and not values.
_INDEX_NAME = re.compile(
    r"|component|comp|pc|factor|axis|dim(ension)?|ncomp|variables?|features?|items?|measures?"
    r"|id|index|obs|row(name)?s?|no|number|#|unnamed: 0|\.\.\.1",
    re.IGNORECASE,
)
# Columns that papers and programs print beside the components' own.
_ASIDE = re.compile(r"communalit\w+|[hu]\^?[2²]|com|uniqueness(es)?|complexity|unexplained|extraction", re.IGNORECASE)
_STARS = "*†"
_PLAIN = str.maketrans("０１２３４５６７８９．－", "0123456789.-", "\u00a0\u2009\u202f")


def read_cell(text: str) -> Cell:
    """The number in a cell, less any stars of significance. A spreadsheet writes −0.4 as (0.4) on request."""
    if text in BLANKS:
        return None
    text = text.rstrip(_STARS).translate(_PLAIN)
    return (text[:1] + text[-1:] == "()" and decimal(f"-{text[1:-1]}")) or parse_number(text)


def is_counting(labels: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    start = int(bool(labels) and labels[0] == "1")
    return bool(labels) and all(label == str(i) for i, label in enumerate(labels, start))


def is_index_name(label: str) -> bool:
    return _INDEX_NAME.fullmatch(label.rstrip(".")) is not None


def is_aside(label: str) -> bool:
    return bool(label.split()) and _ASIDE.fullmatch(label.split()[-1].strip("()")) is not None


def from_grid(grid: Grid, decimal_mark: str | None = None, header: bool | None = None) -> NumberTable:
    """Read a grid that may have a title, lines of headings, row labels and notes. `header` says if it has headings."""
    lines = [line for line in ([cell.strip() for cell in row] for row in grid) if any(line)]
    margin = min((next(j for j, cell in enumerate(line) if cell) for line in lines), default=0)
    lines = with_points([line[margin:] for line in lines], decimal_mark)
    wide = any(any(line[1:]) for line in lines)
    titles = list(takewhile(lambda line: _is_word(line[0]) and not any(line[1:]), lines)) if wide else []
    lines = lines[len(titles) :]
    while lines and not any(lines[-1][1:]) and _is_word(lines[-1][0]) and re.search(r":|( \S+){3}|^\W+$", lines[-1][0]):
        lines.pop()
    depth = next((i for i in range(len(lines)) if not _is_heading(lines[i], lines[i + 1 : i + 4])), len(lines))
    depth = depth if header is None else max(depth, 1) * header
    headings, body = lines[:depth], lines[depth:]
    if not body:
        raise InputError("There are no numbers in it.")
    if headings and len(headings[-1]) == len(body[0]) - 1 and headings[-1][0]:  # R's write.table omits the corner
        headings[-1] = ["", *headings[-1]]
    width = max(len(line) for line in lines + headings)
    table = from_columns(padded(body, "", width), _joined(headings, width))
    return replace(table, title=titles[-1][0] if titles else "")


def from_columns(body: Grid, headings: Sequence[str] | None, rows: Sequence[str] | None = None) -> NumberTable:
    """Read a rectangle of cells. Unless `rows` is given, the first column, or the one of text labels them."""
    columns = list(enumerate(zip(*body, strict=True)))
    if rows is None and len(columns) > 1 and _holds_labels(columns[0][1], headings[0] if headings else None):
        rows = columns.pop(0)[1]
    elif rows is None and len(worded := [j for j, texts in columns if all(map(_is_word, texts))]) == 1 < len(columns):
        rows = columns.pop(worded[0])[1] if len(set(columns[worded[0]][1])) == len(body) else None
    kept: dict[int, list[Cell]] = {}
    ignored = []
    for j, texts in columns:
        cells = [decimal(text) or read_cell(text) for text in texts]
        name = headings[j] if headings else ""
        words = [i for i, cell in enumerate(cells) if cell is None and texts[i] not in BLANKS]
        if words and any(cells):
            place = f"row {rows[words[0]] if rows else words[0] + 1}, column {name or j + 1}"
            raise InputError(f"{texts[words[0]][:40]!r} in {place} is not a number.")
        if words:
            ignored.append(name or f"column {j + 1}")
        elif any(cells) or name not in BLANKS:
            kept[j] = cells
    if not any(any(cells) for cells in kept.values()):
        raise InputError("There are no numbers in it.")
    names = tuple(headings[j] for j in kept) if headings else ()
    cells_by_row = list(zip(*kept.values(), strict=True))
    return NumberTable(cells_by_row, rows, names if any(names) else None, ignored=tuple(ignored))


def _is_word(text: str) -> bool:
    return text not in BLANKS and read_cell(text) is None


def _is_heading(line: Sequence[str], below: Grid) -> bool:
    """Words over the columns, or 0, 1, 2, ... where those cannot be values."""
    cells = [cell for cell in line[1:] or line if cell]
    if len(cells) > 1 and is_aside(cells[-1]):
        return True
    if any(map(_is_word, cells)) and (not line[0] or all(read_cell(cell) is None for cell in cells)):
        return True
    if not below:
        return False
    if len(line) > 1 and is_index_name(line[0]) and (is_counting(cells) or (not line[0] and _is_word(below[0][0]))):
        return any(row[0] for row in below)
    if len(line) > 1 and line[0] and is_index_name(line[0]) and all(map(str.isdigit, cells)):
        return True
    return line[0] == "0" and is_counting(line) and all("." in cell for row in below for cell in row)


def _joined(headings: Grid, width: int) -> list[str] | None:
    """One name per column. A heading on an upper line spans the blank cells to its right."""
    names = [""] * width
    for i, line in enumerate(headings):
        spanning = ""
        for j, cell in enumerate([*line, *[""] * (width - len(line))]):
            spanning = cell or (spanning if j > 1 and i < len(headings) - 1 else "")
            names[j] = f"{names[j]} {spanning}".strip()
    return names if headings else None


def _holds_labels(texts: Sequence[str], heading: str | None) -> bool:
    words = sum(map(_is_word, texts))
    if heading is not None and is_index_name(heading):
        return words > 0 or all(map(str.isdigit, texts))
    return 2 * words > len(texts)


def with_points(lines: list[list[str]], mark: str | None) -> list[list[str]]:
    """Rewrite decimal commas as points, and drop the marks between thousands."""
    if mark != "," and not any("," in "".join(line) for line in lines):
        return lines
    if mark is None:
        cells, convention = [cell.rstrip(_STARS) for line in lines for cell in line], DecimalMark(None)
        if doubtful := [cells[i] for i in convention.learn(cells) if "," in cells[i]]:
            raise InputError(f"The comma in {doubtful[0]} may mark decimals or thousands. Set --decimal.")
        mark = convention.mark
    points = str.maketrans({",": ".", ".": None} if mark == "," else {",": None})
    return [
        [cell if parse(cell.rstrip(_STARS), mark) is None else cell.translate(points) for cell in line]
        for line in lines
    ]
