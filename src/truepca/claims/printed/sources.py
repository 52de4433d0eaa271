"""Numbers, a frame, a file or text, as tables that know their precision."""

import csv
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import InputError, count
from truepca.claims.printed.cells import BLANKS, from_columns, from_grid, is_index_name, read_cell
from truepca.claims.printed.layout import read_printout
from truepca.claims.printed.numbers import NumberTable, rectangle
from truepca.claims.printed.precision import Cell
from truepca.claims.typed import LIMIT, Number, is_typed, parse_named, parse_rows
from truepca.tables.choices import ReadOptions
from truepca.tables.opening import open_table
from truepca.tables.table import Table

_SMALL_CELLS = 4_000  # past this, the digits shown are judged on a sample of the rows
_SMALL_FILE = 1_000_000  # bytes
_GRIDS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TEXTS = ("", ".txt", ".text", ".dat", ".out", ".log", ".md", ".prn", ".rout", ".tab")
_EIGENVALUE = re.compile(r"^(?:λ|lambda)_?(?=\d+$)")
_EIGENVECTOR = re.compile(r"^(?:[evuwφ]|phi)_?(?=\d+$)")
_WORD = re.compile(
    r"\b(?!(?:sqrt|diag|np|math|array|c|dtype|e|T|ᵀ)(?![^\W\d]))[^\W\d]\w*+(?! ?(?:=|<-))|\[,?\d+,?\] +[-\d.\[]"
)


def read_tables(source: Any, options: ReadOptions | None = None) -> list[NumberTable]:
    """At least one table. Only a printout gives more."""
    options = options or ReadOptions()
    if is_typed(source):
        return _from_text(source, options.decimal)
    if isinstance(source, str | os.PathLike):
        return _from_file(Path(source), options)
    if hasattr(source, "read") and not hasattr(source, "schema"):
        raise InputError("It is an open file. Give its path, or its text.")
    if isinstance(source, Mapping) or hasattr(source, "schema") or hasattr(source, "iloc"):
        return [_from_frame(source)]
    return [_from_numbers(source)]


def read_table(source: Any, options: ReadOptions | None = None) -> NumberTable:
    tables = read_tables(source, options)
    if len(tables) > 1:
        raise InputError(f"It holds {len(tables)} tables. Give just one.")
    return tables[0]


def _from_text(text: str, decimal_mark: str | None) -> list[NumberTable]:
    """Bare numbers are typed, and anything with words is a pasted CSV file or a printout."""
    if named := parse_named(text, decimal_mark=decimal_mark):
        return [_from_named(named)]
    lines = text.strip().splitlines()
    if len(lines) < 2 or not (_WORD.search(re.sub(r"dtype=\w+", "", text)) or lines[0][0] in ',"'):
        rows = parse_rows(text, decimal_mark=decimal_mark)
        return [NumberTable(rectangle(rows), flat=len(rows) == 1)]
    if "[" not in text and (sep := next((sep for sep in ";," if all(sep in line for line in lines[1:])), None)):
        try:
            return [from_grid(list(csv.reader(lines, delimiter=sep)), decimal_mark)]
        except csv.Error as error:
            raise InputError(f"It is not valid CSV: {error}.") from None
    printout = read_printout(text, decimal_mark)
    if printout.unread or not printout.tables:
        raise InputError(f"In {printout.unread[0]}" if printout.unread else "There is no table of numbers in it.")
    return printout.tables


def _from_named(named: Sequence[tuple[str, list[Number]]]) -> NumberTable:
    """Each list is a variable's values or a component's, so a column. Many short numbered lists are observations."""
    (first, entries), *others = named
    for name, numbers in others:
        if len(numbers) != len(entries):
            raise InputError(f"{name} has {count(len(numbers), 'number')}, but {first} has {len(entries)}.")
    names, lists = [name for name, _ in named], [numbers for _, numbers in named]
    symbol = _EIGENVECTOR if len(entries) > 1 else _EIGENVALUE
    if all(map(symbol.match, names)):
        names = [symbol.sub("PC", name) for name in names]
    elif len(named) > len(entries) > 1 and all(name[-1].isdigit() for name in names):
        return NumberTable(lists, rows=names)
    return NumberTable(list(zip(*lists, strict=True)), columns=names, flat=len(entries) == 1)


def _from_file(path: Path, options: ReadOptions) -> list[NumberTable]:
    from truepca.claims.grid import read_grid, read_text

    suffix = path.suffix.lower()
    most = _SMALL_FILE if suffix in _GRIDS else LIMIT
    if suffix not in _GRIDS + _TEXTS or (os.path.isfile(path) and path.stat().st_size > most):  # noqa: PTH113
        return [_from_table(open_table(path, options=options))]
    if suffix in _TEXTS and options.sep is None and options.header is None:
        return _from_text(read_text(path, options), options.decimal)
    grid = read_grid(path, options)[(options.header or 1) - 1 :]
    if options.na:
        grid = [["" if cell.strip() in options.na else cell for cell in row] for row in grid]
    return [from_grid(grid, options.decimal, None if options.header is None else bool(options.header))]


def _from_frame(frame: Any) -> NumberTable:
    if hasattr(frame, "iloc") and frame.ndim == 1:
        named = isinstance(frame.name, str)
        return replace(_from_frame(frame.to_frame()), columns=(frame.name,) if named else None, flat=True)
    if not isinstance(frame, Mapping) and np.prod(getattr(frame, "shape", np.inf)) > _SMALL_CELLS * 10:
        return _from_table(open_table(frame))
    if hasattr(frame, "iloc"):
        columns = [frame.iloc[:, j].to_numpy() for j in range(frame.shape[1])]
        names, rows = tuple(map(str, frame.columns)), tuple(map(str, frame.index))
        numbered = (
            frame.index.dtype.kind == "i" and columns and (columns[0].dtype.kind == "O" or is_index_name(names[0]))
        )
        return _from_columns(columns, names, None if numbered else rows)
    if not isinstance(frame, Mapping):
        frame = {name: frame[name].to_numpy() for name in getattr(frame, "column_names", None) or frame.columns}
    if all(np.ndim(value) == 0 for value in frame.values()):
        return replace(_from_numbers(list(frame.values())), rows=tuple(map(str, frame)))
    return _from_columns([_listed(column) for column in frame.values()], tuple(map(str, frame)), None)


def _from_columns(columns: Sequence[Any], names: Sequence[str], rows: Sequence[str] | None) -> NumberTable:
    if len({len(column) for column in columns}) > 1:
        raise InputError("Its columns differ in length.")
    table = from_columns(list(zip(*(map(_spelled, column) for column in columns), strict=True)), names, rows)
    return replace(table, single=any(getattr(column, "dtype", None) == np.float32 for column in columns))


def _from_table(table: Table) -> NumberTable:
    """A large file or frame. Each block is let go once it is in place, so the numbers are held only once."""
    if isinstance(table.cells, np.ndarray):
        values = table.cells
    else:
        blocks = table.fold(lambda block: [np.array(block.cells[:, :])], lambda a, b: a + b)
        values = np.empty((table.n_rows, len(table.variables)), blocks[0].dtype)
        end = table.n_rows
        while blocks:
            block = blocks.pop()
            values[end - len(block) : end], end = block, end - len(block)
    labels = table.labels()
    rows = None if labels is None else list(map(str, labels))
    return replace(_from_array(values), rows=rows, columns=table.variables if table.named else None)


def _from_numbers(source: Any) -> NumberTable:
    try:
        array = np.ma.filled(source.astype(float), np.nan) if np.ma.isMaskedArray(source) else np.asarray(source)
    except ValueError:  # ragged
        rows = [[_cell(entry) for entry in _listed(row)] for row in source]
        return NumberTable(rectangle(rows))
    if array.dtype.kind == "c" and not array.imag.any():  # as numpy.linalg.eig may return
        array = array.real
    if array.ndim > 2 or array.size == 0 or array.dtype.kind not in "fiuOU":
        raise InputError(f"It is not a list or table of real numbers: its shape is {array.shape}, of {array.dtype}.")
    if array.ndim == 2:
        return _from_array(array)
    return replace(_from_array(array.reshape(-1, 1)), flat=True)


def _from_array(array: NDArray[Any]) -> NumberTable:
    large = array.size > _SMALL_CELLS and array.dtype.kind in "fiu"
    rows = np.unique(np.linspace(0, len(array) - 1, max(8, _SMALL_CELLS // array.shape[1])).astype(int))
    cells = [[_cell(entry) for entry in row] for row in (array[rows] if large else array)]
    if not any(map(any, cells)):
        raise InputError("There are no numbers in it.")
    return NumberTable(cells, single=array.dtype == np.float32, large=array if large else None)


def _listed(values: Any) -> Any:
    return values if isinstance(values, list | tuple) else np.atleast_1d(np.asarray(values))


def _spelled(value: Any) -> str:
    """The shortest text that gives the value back, which shows the digits that it was rounded to."""
    text = str(value).strip()
    return text.removesuffix(".0") if isinstance(value, float | np.floating) else text


def _cell(value: Any) -> Cell:
    text = _spelled(value)
    number = read_cell(text)
    if number is None and text not in BLANKS:
        raise InputError(f"{text[:40]!r} is not a number.")
    return number
