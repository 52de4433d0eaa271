"""Vectors that are written as text, such as `[0.12, -0.3, 0.5]`, as a CSV file makes of an embedding."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from truepca.advice import option
from truepca.base import InputError
from truepca.linalg.tiles import ALL, cuts
from truepca.tables.choices import ColumnChoice
from truepca.tables.metadata import Metadata
from truepca.tables.names import vector_column
from truepca.tables.numerals import MISSING, spelled_width

if TYPE_CHECKING:
    from truepca.tables.vectors import ArrowColumns

LONGEST_OTHER_LIST = 15  # entries; so few may be a color, a box or a list of tags, and are analyzed only on request
ROWS_AT_ONCE = 2_000  # Their text is copied several times as it is split.


def wanted_vectors(names: Sequence[str], first_row: Sequence[Any], n_numeric: int, request: ColumnChoice) -> list[str]:
    """Return the columns whose first cell spells a vector, if it may be analyzed. Only those are worth parsing."""

    def is_wanted(name: str, width: int) -> bool:
        if request.columns is None:
            return width > max(n_numeric, LONGEST_OTHER_LIST) and name not in request.exclude
        by_position = request.like and not request.named
        return by_position or any(vector_column(str(key), names) == name for key in request.columns)

    widths = zip(names, map(spelled_width, first_row), strict=False)
    return [name for name, width in widths if width and is_wanted(name, width)]


def parsed_lists(columns: Metadata, name: str) -> Any:
    """Return a column of text as Arrow's lists of numbers. A blank or a missing mark is a null."""
    import pyarrow as pa
    from pyarrow import compute

    cells = [None if cell is None or cell.strip() in MISSING else cell for cell in columns.read(name, ALL)]
    lists = pa.large_list(pa.float64())

    def parsed(rows: slice) -> Any:
        text = compute.replace_substring(pa.array(cells[rows], pa.large_string()), ",", " ")
        return compute.ascii_split_whitespace(compute.ascii_trim(text, "[] \t\r\n")).cast(lists)

    def or_refused(rows: slice) -> Any:
        try:
            return parsed(rows)
        except pa.ArrowException:
            row = rows.start + next((i for i, cell in enumerate(cells[rows]) if cell and not spelled_width(cell)), 0)
            raise InputError(
                f"Row {row + 1:,} of the column {name!r} of {columns.name} is no list of numbers, as its first row is. "
                f"Correct the cell or leave it empty. To do without the column, use {option('exclude', [name])}."
            ) from None

    return pa.chunked_array(map(or_refused, cuts(len(cells), ROWS_AT_ONCE)), lists)


def with_parsed_vectors(columns: Metadata, spelled: Sequence[str]) -> "ArrowColumns":
    """Return columns that are held in memory, with the `spelled` ones as lists of numbers."""
    import pyarrow as pa

    from truepca.tables.vectors import ArrowColumns

    plain = {name: columns.read(name, ALL) for name in columns.names if name not in spelled}
    arrays = {name: pa.array(cells) for name, cells in plain.items() if cells.dtype.kind == "f"}
    arrays |= {name: parsed_lists(columns, name) for name in spelled}
    return ArrowColumns(
        others=columns,
        types={name: array.type for name, array in arrays.items()},
        count_rows=partial(len, arrays[spelled[0]]),
        batches=partial(_one_batch, arrays),
    )


def _one_batch(arrays: Mapping[str, Any], wanted: Sequence[str], _: int) -> Iterator[list[Any]]:
    yield [arrays[name] for name in wanted]
