"""Turn a header, which may take two rows or lack a cell, into one name for each column."""

from collections.abc import Iterator
from itertools import accumulate

from truepca.tables.files.layout.first_rows import COMMENT_SIGNS, FirstRows, n_filled
from truepca.tables.numerals import is_word


def needs_second_row(first: FirstRows, names: list[str], other: list[str]) -> bool:
    """Return whether a header repeats names, or has blanks that the other row fills, as merged cells leave it."""
    if len(other) != len(names):
        return False
    has_blanks = any(other[j] and not names[j] for j in first.numeric if 0 < j < len(names))
    return has_blanks or len(set(names) - {""}) < n_filled(names)


def joined(upper: list[str], lower: list[str]) -> list[str]:
    """Return two rows of headings as one. A merged cell leaves blanks to its right, or below it."""
    groups: Iterator[str] = accumulate(upper, lambda group, cell: cell or group)
    return [f"{group} {name}".strip() if name else own for group, own, name in zip(groups, upper, lower, strict=True)]


def one_for_each_column(first: FirstRows, names: list[str], first_line: int) -> list[str]:
    """Return the names without a comment sign or apostrophes, and with a blank for a column that has none."""
    if names[0] in COMMENT_SIGNS and len(names) == first.width + 1:
        names = names[1:]
    names = [" ".join(name.split()) for name in [names[0].removeprefix("# "), *names[1:]]]
    if all(len(name) > 1 and name[0] == name[-1] == "'" for name in names):
        names = [name[1:-1] for name in names]
    data = [cells for line, cells in first.rows if line >= first_line]
    if len(names) != first.width - 1 or not data or len(data[0]) != first.width:
        return names
    if not any(cells[-1] for cells in first.typical):
        return [*names, ""]  # Each row of data ends with a separator.
    if len(names) > 1 and _are_row_names([cells[0] for cells in data if len(cells) == first.width]):
        return ["", *names]  # R's write.table gives its row names no heading.
    return names


def _are_row_names(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and all(cell.isdigit() or is_word(cell) for cell in cells)
