"""Read a piece from a file. One set of rules finds its title, headings and row labels, whatever its size."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from truepca.advice import option
from truepca.base import InputError
from truepca.claims.inputs.in_memory import all_values, table_from_data
from truepca.claims.inputs.pasted_text import tables_from_text
from truepca.claims.layout.cell_grid import CellGrid, is_note, names_of, sort_columns, split_grid, table_from_grid
from truepca.claims.layout.number_table import NumberTable, shortest_text
from truepca.claims.numbers.grammar import LONGEST_TYPED_TEXT
from truepca.tables import ReadOptions, Table, open_table
from truepca.tables.files.formats import format_of, read_grid
from truepca.tables.files.layout import HEAD_LINES
from truepca.tables.files.matrix_file import read_matrix_file
from truepca.tables.files.origin import File, locate
from truepca.tables.files.text import read_text
from truepca.tables.names import label_texts

_LARGEST_READ_WHOLE = 1_000_000  # bytes; reading every cell's digits takes about a second for each megabyte
_MOST_HEAD_CELLS = 100_000  # bounds the lines that are examined of a very wide file
_FEWEST_HEAD_LINES = 10  # leaves rows of numbers below a title and several lines of headings
# A file with one of these suffixes may hold typed text or a printout, and not just cells.
_TEXT_SUFFIXES = ("", ".txt", ".text", ".dat", ".out", ".log", ".md", ".prn", ".rout", ".tab", ".tex", ".html", ".htm")


def text_of(path: str, options: ReadOptions) -> str:
    """Return the contents of the one text file that a path or pattern names."""
    file, *others = locate(path)
    if others:
        raise InputError(f"{path} matches {len(others) + 1} files. Name one of them.")
    return read_text(file, options.encoding)


def tables_from_file(path: Path, options: ReadOptions) -> list[NumberTable]:
    """Return the tables in a file of any format that data may have."""
    file, *others = locate(path)
    if not others and (saved := read_matrix_file(file, options)):
        return [replace(NumberTable.from_array(saved.values), rows=saved.names, columns=saved.names, matrix_file=saved)]
    if others or format_of(file).cells is None:  # such formats state their own column names
        return [table_from_data(path, options)]
    may_be_free_text = path.suffix.lower() in _TEXT_SUFFIXES and options.sep is None and options.header is None
    if may_be_free_text and _is_at_most(file, LONGEST_TYPED_TEXT):
        return tables_from_text(read_text(file, options.encoding), options.decimal)
    if not may_be_free_text and _is_at_most(file, _LARGEST_READ_WHOLE):
        return [table_from_grid(_read_cells(file, options), options.decimal, _has_header(options))]
    return [_read_large(path, file, options)]


def _is_at_most(file: File, size: int) -> bool:
    """Return whether a file has at most this many bytes once it is unpacked."""
    if not file.compression:
        return file.size <= size
    with file.open() as (unpacked, _):
        return len(unpacked.read(size + 1)) <= size


def _read_large(path: Path, file: File, options: ReadOptions) -> NumberTable:
    """Return the table in a large file. Its first lines are read as a small file is, and then its numbers as data."""
    parts = split_grid(_first_lines(file, options), options.decimal, _has_header(options))
    columns = sort_columns(parts.body, parts.headings)
    positions = [j for j, cells in columns.numbers.items() if any(cells)]
    head = NumberTable(list(zip(*(columns.numbers[j] for j in positions), strict=True)))
    head.refuse_percentages()
    options = replace(options, header=parts.header_line, keep_codes=True)
    # A mask goes by position even where the headings are 0, 1, 2, ..., which a list of numbers would name instead.
    chosen = np.isin(np.arange(-parts.margin, len(parts.body[0])), positions)
    table = open_table(path, columns=chosen.tolist(), options=options)
    values = all_values(table)
    if not np.allclose(values[:1], head.values[:1], atol=0, equal_nan=True):
        raise InputError(f"It is unclear how its numbers start. Give {option('header')} and {option('decimal')}.")
    rows = None
    if columns.label is not None:
        rows = _labels(table, int(np.count_nonzero(~chosen[: parts.margin + columns.label])))
        while is_note(rows[-1]) and np.isnan(values[-1]).all():
            rows, values = rows[:-1], values[:-1]
    empty = names_of([j for j in columns.numbers if j not in positions], parts.headings) or ()
    return replace(
        NumberTable.from_array(values),
        rows=rows,
        columns=names_of(positions, parts.headings),
        title=parts.title,
        ignored=columns.ignored + empty,
    )


def _labels(table: Table, position: int) -> list[str]:
    """Return as text the column that has this position among those that are not variables."""
    name = table.schema.others[position]
    if name == table.schema.label_name:  # as is usual, and these take one pass fewer
        return label_texts(table.labels() or ())
    return ["" if cell is None else shortest_text(cell) for cell in table.column(name).tolist()]


def _first_lines(file: File, options: ReadOptions) -> CellGrid:
    """Return as many of a file's first lines as show its layout."""
    above = options.header or 0
    width = max(map(len, _read_cells(file, options, above + _FEWEST_HEAD_LINES)), default=0)
    lines = min(HEAD_LINES, _MOST_HEAD_CELLS // max(width, 1))
    return _read_cells(file, options, above + max(lines, _FEWEST_HEAD_LINES))


def _read_cells(file: File, options: ReadOptions, most_rows: int | None = None) -> CellGrid:
    """Return a file's cells, with blanks for the caller's missing marks and for the lines above a stated header."""
    grid = read_grid(file, options, most_rows)
    if options.na:
        grid = [["" if cell.strip() in options.na else cell for cell in row] for row in grid]
    return [row if line >= (options.header or 0) else [] for line, row in enumerate(grid, 1)]


def _has_header(options: ReadOptions) -> bool | None:
    return None if options.header is None else bool(options.header)
