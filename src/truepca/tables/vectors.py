"""Columns that hold a vector in each row, as embeddings are stored. Each entry of the vector is a variable.

Whatever library holds such a column, it is read as Arrow's lists, whose values already lie row after row.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from truepca.advice import option
from truepca.base import InputError, Notice, count
from truepca.linalg.tiles import ALL
from truepca.tables.arrow import arrow_type, parts, stored, validity
from truepca.tables.choices import ColumnChoice, Progress
from truepca.tables.files.stream import SMALL, TALL
from truepca.tables.guesses.column_headings import Hint, hint_of
from truepca.tables.matrix_table import LabeledMatrix, MatrixTable
from truepca.tables.metadata import Metadata, open_beside, with_metadata
from truepca.tables.names import quoted, tidy_labels, vector_column
from truepca.tables.schema import Kind
from truepca.tables.table import Table

HEAD_ROWS = 200  # They show a column's width, and whether it tells the rows apart.
LONGEST_LABEL = 80  # characters; longer text is the document that was embedded
BATCH_CELLS = 2**21  # Fewer would make each batch too short for a fast matrix product.


@dataclass(frozen=True, kw_only=True)
class ArrowColumns:
    """These are all the columns of a frame or of files, some of which may hold vectors."""

    others: Metadata  # every column, as numbers or as text
    types: Mapping[str, Any]  # Arrow's type of each column of numbers or of lists of numbers
    count_rows: Callable[[], int]
    batches: Callable[[Sequence[str], int], Iterator[Sequence[Any]]]  # the named columns, about so many rows at a time
    on_disk: bool = False
    index: Any = None  # the pandas index of the rows
    label_name: str | None = None  # of that index, if it labels them
    saved_index: Sequence[str] = ()
    library: str = "polars"


def vector_dtype(arrow: Any) -> np.dtype[Any] | None:
    """Return the dtype of the entries if an Arrow type is a list of numbers."""
    arrow = getattr(arrow, "storage_type", arrow)  # A tensor is stored as a list.
    is_list = pa.types.is_list(arrow) or pa.types.is_large_list(arrow) or pa.types.is_fixed_size_list(arrow)
    dtype = arrow_type(arrow.value_type) if is_list else None
    return dtype if isinstance(dtype, np.dtype) else None


def open_vectors(source: ArrowColumns, request: ColumnChoice, *, named: bool = True) -> Table | None:
    """Return the table of the vectors, or None if the request is for the source's plain columns."""
    if request.part:
        return None
    lists = [name for name, arrow in source.types.items() if vector_dtype(arrow) and name not in request.exclude]
    lengths = {name: _first_lengths(source, name) for name in lists}
    widths = {name: mode(found.tolist()) for name, found in lengths.items() if found.any()}
    chosen, notices = _choose(source, request, widths, lengths) if named else (list(widths), [])
    if not chosen:
        return None
    chosen_widths = {name: widths.get(name) for name in chosen}
    names = [entry for name, width in chosen_widths.items() for entry in _entry_names(name, width)]
    _check_width(request, len(names), source.others.name)
    others = [name for name in source.others.names if name not in chosen]
    label = _label_column(source, others)
    n_rows = source.count_rows()
    streams = source.on_disk and n_rows * len(names) > SMALL and n_rows > TALL * len(names)
    read = partial(_runs, source, chosen_widths, n_rows, request.progress)
    matrix = LabeledMatrix(
        name=source.others.name,
        shape=(n_rows, len(names)),
        dtype=min((_dtype_of(source.types[name]) for name in chosen), key=lambda d: (d.kind != "f", d.itemsize)),
        read=read if streams else partial(_joined, read),
        streams=streams,
        names=names if named else None,
        read_labels=partial(_labels, source, label),
        index=source.index,
    )
    own = request._replace(exclude=[key for key in request.exclude if key not in others])
    if not request.like and any(name in chosen for name in request.columns or ()):
        own = own._replace(columns=None)
    label_name = source.label_name if label is None else label
    side = Metadata(source.others.name, others, source.others.read)
    open_matrix = partial(MatrixTable, matrix, notices=notices, library=source.library, label_name=label_name)
    table = open_beside(open_matrix, own, side)
    unasked = [name for name in others if name not in request.exclude and name not in lists]
    left_out = dict.fromkeys(unasked if request.columns is None else (), Kind.OTHER)
    beside = {"others": (*table.schema.others, *others), "source_columns": (*table.schema.source_columns, *others)}
    return with_metadata(table, side, request, metadata=(), left_out=left_out, **beside)


def _choose(
    source: ArrowColumns, request: ColumnChoice, widths: Mapping[str, int], lengths: Mapping[str, NDArray[Any]]
) -> tuple[list[str], list[Notice]]:
    """Return the columns whose entries are the variables, which are none if no vector is among them."""
    plain = [name for name, arrow in source.types.items() if not vector_dtype(arrow)]
    if request.columns is not None:
        return _stated(request, widths, plain, source.others.names), []
    weight = request.weights if isinstance(request.weights, str) else None
    plain = [name for name in plain if name not in (*request.exclude, *request.reserved, *source.saved_index, weight)]
    found = [name for name, width in widths.items() if width > len(plain)]
    # Lists of whole numbers that differ in length, such as tags, are not meant as vectors if there is anything else.
    tags = [name for name in found if _dtype_of(source.types[name]).kind != "f" and np.ptp(lengths[name])]
    if plain or tags != found:
        found = [name for name in found if name not in tags]
    if len(found) > 1:
        raise InputError(
            f"{source.others.name} has several columns of vectors: {quoted(found)}. "
            f"Choose one, as with {option('columns', found[:1])}."
        )
    plain = [name for name in plain if hint_of(name) is not Hint.IDENTIFIER]
    if not found or not plain:
        return found, []
    message = (
        f"Analyzed the {widths[found[0]]:,} entries of the vectors in {found[0]!r}, and left out {quoted(plain)}. "
        f"To analyze those instead, use {option('exclude', found)}."
    )
    return found, [Notice("columns-left-out", message)]


def _stated(request: ColumnChoice, widths: Mapping[str, int], plain: list[str], names: Sequence[str]) -> list[str]:
    """Return the columns that are named themselves or by an entry, if any holds vectors."""
    wanted = [str(key) for key in request.columns or ()]
    if request.like and not request.named:
        fitting = [name for name, width in widths.items() if width in (len(wanted), request.n_columns)]
        return fitting if len(fitting) == 1 else []
    owners = dict.fromkeys(vector_column(key, names) for key in wanted)
    if owners.keys().isdisjoint(widths):
        return []
    if unusable := [name for name in owners if name not in widths and name not in plain]:
        raise InputError(f"There is no column of numbers called {quoted(unusable)} beside the vectors.")
    return list(owners)


def _check_width(request: ColumnChoice, width: int, source: str) -> None:
    """Refuse new vectors of another length than the model's, even if they have all of its entries."""
    if request.like and width not in (len(request.columns or ()), request.n_columns):
        fitted = request.n_columns or len(request.columns or ())
        raise InputError(f"The vectors in {source} have {width:,} entries, but the model was fitted to {fitted:,}.")


def _entry_names(name: str, width: int | None) -> list[str]:
    return [name] if width is None else [f"{name}_{j}" for j in range(width)]


def _dtype_of(arrow: Any) -> np.dtype[Any]:
    return np.dtype(vector_dtype(arrow) or arrow_type(arrow))


def _first_lengths(source: ArrowColumns, name: str) -> NDArray[Any]:
    """Return the lengths of a column's first vectors, without its nulls."""
    for (column,) in source.batches([name], HEAD_ROWS):
        for _, part in parts(column):
            if part.null_count < len(part):
                return np.asarray(np.diff(_offsets(part))[validity(part)][:HEAD_ROWS])
    return np.empty(0, int)


def _offsets(lists: Any) -> NDArray[Any]:
    """Return where each list starts among the values, and where the last one ends."""
    lists = getattr(lists, "storage", lists)
    if pa.types.is_fixed_size_list(lists.type):
        return np.arange(lists.offset, lists.offset + len(lists) + 1) * int(lists.type.list_size)
    return stored(lists.offsets, np.dtype(f"i{lists.offsets.type.bit_width // 8}"))


def _runs(
    source: ArrowColumns, widths: Mapping[str, int | None], n_rows: int, progress: Progress | None
) -> Iterator[NDArray[Any]]:
    """Yield runs of rows. Those of one column without nulls are views of Arrow's own buffer."""
    start = 0
    for columns in source.batches(list(widths), max(BATCH_CELLS // sum(w or 1 for w in widths.values()), 1)):
        strips = []
        for (name, width), column in zip(widths.items(), columns, strict=True):
            where = f"the column {name!r} of {source.others.name}"
            pieces = [_as_matrix(part, width, start + rows.start, where) for rows, part in parts(column)]
            strips.append(_concatenated(pieces, axis=0))
        yield _concatenated(strips, axis=1)
        start += len(columns[0])
        if progress:
            progress(start / n_rows)


def _joined(read: Callable[[], Iterator[NDArray[Any]]]) -> Iterator[NDArray[Any]]:
    yield _concatenated(list(read()), axis=0)


def _concatenated(arrays: Sequence[NDArray[Any]], axis: int) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays, axis)


def _as_matrix(part: Any, width: int | None, start: int, where: str) -> NDArray[Any]:
    """Return lists of one length as a matrix, in which a null list is a row of gaps. A plain column has no width."""
    if width is None:
        return _numbers(part)[:, None]
    offsets, present = _offsets(part), validity(part)
    lengths = np.diff(offsets)
    if len(ragged := np.flatnonzero(present & (lengths != width))):
        raise InputError(
            f"Row {start + ragged[0] + 1:,} of {where} has {count(int(lengths[ragged[0]]), 'value')}, but others have "
            f"{width:,}. Give every vector the same length, and a null where there is none."
        )
    lists = getattr(part, "storage", part)
    if present.all():
        return _numbers(lists.values[offsets[0] : offsets[-1]]).reshape(-1, width)
    values = _numbers(lists.flatten()).reshape(-1, width)
    matrix = np.full((len(part), width), np.nan, np.result_type(values, np.float16))
    matrix[present] = values
    return matrix


def _numbers(array: Any) -> NDArray[Any]:
    dtype = np.dtype(arrow_type(array.type))
    values = stored(array, dtype) if len(array) else np.empty(0, dtype)
    return np.where(validity(array), values, np.nan) if array.null_count else values


def _label_column(source: ArrowColumns, others: Sequence[str]) -> str | None:
    """Return the first identifier that tells the rows apart, or failing that the first column of short text."""
    if source.label_name is not None:
        return None
    identifiers = [name for name in others if name in source.saved_index or hint_of(name) is Hint.IDENTIFIER]
    for name in (*identifiers, *(name for name in others if name not in source.types)):
        cells = source.others.read(name, slice(HEAD_ROWS)).tolist()
        if len(set(cells) - {None}) == len(cells) and max(len(str(cell)) for cell in cells) <= LONGEST_LABEL:
            return name
    return None


def _labels(source: ArrowColumns, label: str | None) -> Sequence[Any] | None:
    if label is not None:
        return tidy_labels(source.others.read(label, ALL).tolist())
    return None if source.label_name is None else source.index
