"""Refuse a file or a sheet that holds several tables, whose rows or columns would otherwise be mixed."""

from collections.abc import Sequence
from itertools import groupby

from truepca import advice
from truepca.base import InputError
from truepca.tables.choices import ColumnChoice
from truepca.tables.files.dialect import Record
from truepca.tables.files.layout.first_rows import JUDGED_COLUMNS, FirstRows
from truepca.tables.names import find_matching, unique
from truepca.tables.numerals import is_number, is_word

SHORTER_BY = 2  # rows: a table beside another has ended if this many last rows are empty, since one may be a total


def stacked_tables(name: str, where: str, header_lines: Sequence[int | None]) -> InputError:
    """Return the refusal of tables one above the other, given the line of each one's header if it has one."""
    remedy = "Give each a file or a sheet of its own."
    if choices := [advice.option("header", line) for line in header_lines if line is not None]:
        remedy += f" To read just one, give the line of its names, as with {' or '.join(choices)}."
    return InputError(f"{name} seems to hold several tables: {where}. {remedy}")


def refuse_table_among(skipped: list[Record], name: str, header_line: int | None) -> None:
    """Refuse if the rows skipped as a title hold a table: a row, and two under it with numbers in the same places."""
    places = [[j for j, cell in enumerate(cells[:JUDGED_COLUMNS]) if is_number(cell)] for _, cells in skipped]
    for (line, top), second, third in zip(skipped, places[1:], places[2:], strict=False):
        if len(second) > 1 and second == third and all(j < len(top) and top[j] for j in second):
            raise stacked_tables(name, f"one starts on line {line}, and another is below it", [line, header_line])


def refuse_side_by_side(
    name: str, first: FirstRows, names: Sequence[str], first_line: int, request: ColumnChoice
) -> None:
    """Refuse if an empty column parts two tables, unless the caller has chosen between them.

    An empty column that only spaces out the columns of one table is fine.
    """
    if all(names[1:]) or request.columns is not None:
        return
    distinct = unique(names)[0]
    excluded = set(find_matching(request.exclude, distinct, name))
    rows = [cells for line, cells in first.rows if line >= first_line and len(cells) == len(names)]
    runs = groupby(range(len(names)), lambda j: bool(names[j]) or any(cells[j] for cells in rows))
    blocks = [list(columns) for is_used, columns in runs if is_used]
    tables = [block for block in blocks if len(block) > 1 and set(_measured(block, names, rows)) - excluded]
    for right in tables[1:]:
        if reason := _why_apart(tables[0], right, names, rows):
            others = sorted(excluded.union(*(_measured(block, names, rows) for block in tables[1:])))
            raise InputError(
                f"{name} seems to hold several tables side by side: the one from column {right[0] + 1} on {reason}. "
                "Give each a file or a sheet of its own. "
                f"To read only the first, use {advice.option('exclude', [distinct[j] for j in others])}."
            )


def _measured(block: list[int], names: Sequence[str], rows: list[list[str]]) -> list[int]:
    """Return the columns of a block that have a heading and numbers, and no words."""
    with_numbers = [j for j in block if names[j] and any(is_number(cells[j]) for cells in rows)]
    return [j for j in with_numbers if not any(is_word(cells[j]) for cells in rows)]


def _why_apart(left: list[int], right: list[int], names: Sequence[str], rows: list[list[str]]) -> str | None:
    """Return the evidence that two blocks of columns describe different rows, or None."""
    left_labels, right_labels = ([cells[block[0]] for cells in rows] for block in (left, right))
    are_labeled = all(is_word(labels[0]) for labels in (left_labels, right_labels))
    if are_labeled and left_labels == right_labels:
        return None
    if {names[j] for j in left} & {names[j] for j in right} - {""}:
        return "repeats headings of the first"
    if abs(_length(left, rows) - _length(right, rows)) >= SHORTER_BY:
        return "has another number of rows"
    if are_labeled and len(set(right_labels)) == len(rows):
        return "has row labels of its own"
    return None


def _length(block: list[int], rows: list[list[str]]) -> int:
    """Return the number of rows down to the last in which a block holds anything."""
    return max(i for i, cells in enumerate(rows, 1) if any(cells[j] for j in block))
