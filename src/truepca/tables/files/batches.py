"""Turn Arrow's batches of typed columns into chunks, whether they came from CSV, Parquet or an Arrow file."""

import re
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, Mask
from truepca.tables.arrays import first_inexact, may_be_inexact
from truepca.tables.arrow import arrow_type, parts, stored, validity
from truepca.tables.files.source import Chunk, Scan
from truepca.tables.numerals import EXPONENT, FLAGS, TRUTHS, decorated
from truepca.tables.schema import Kind
from truepca.tables.tally import Numerals, Tally


class TextColumn(NamedTuple):
    """A text column has cells that are surely words, and unsure ones that Python must look at."""

    array: Any
    words: Mask
    unsure: Mask


class Decoded(NamedTuple):
    """A decoded batch has its numbers in one array, and waits for its text to be tallied."""

    table: Any
    numbers: Floats  # NaN in the columns of text, but for TRUE and FALSE
    strings: dict[int, TextColumn]
    inexact: dict[int, tuple[int, int]]  # per column, the row and value of an integer that float64 alters


def decode(table: Any, numerals: Numerals) -> Decoded:
    """Return a batch decoded. This changes no state, so any thread can do it."""
    numbers = np.empty((table.num_rows, table.num_columns), order="F")
    decoded = Decoded(table, numbers, {}, {})
    for i, column in enumerate(table.columns):
        dtype = arrow_type(column.type)
        if isinstance(dtype, Kind):
            numbers[:, i] = np.nan
            if dtype is Kind.TEXT:
                decoded.strings[i] = _sort_text(column, numerals, numbers[:, i])
            continue
        for rows, part in parts(column):
            values: NDArray[Any] = stored(part, dtype)
            numbers[rows, i] = values
            if part.null_count:
                valid = validity(part)
                numbers[rows, i][~valid] = np.nan
                if may_be_inexact(dtype):
                    values = np.where(valid, values, 0)  # A gap may hold any bits.
            if may_be_inexact(dtype) and (found := first_inexact(values[:, None])):
                decoded.inexact.setdefault(i, (rows.start + found[0], found[2]))
    return decoded


def _sort_text(column: Any, numerals: Numerals, numbers: Floats) -> TextColumn:
    """Return a column of text sorted into words and unsure cells, and enter its truth values in `numbers`."""
    import pyarrow as pa

    array = column.cast(pa.large_string())
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    # Arrow's patterns allow a backslash only before punctuation, so `re.escape` will not do.
    marks = "|".join(re.sub(r"([^\w\s\x80-\U0010ffff])", r"\\\1", mark) for mark in numerals.missing)
    number = decorated(rf"[.,]?\pN[\pN.,'’\pZ]*{EXPONENT}")
    other = rf"{number}[{FLAGS}]*|{marks}|(?i:[-+]?(?:nan|inf|infinity))|[！-．]*[０-９][！-９]*"
    valid = validity(array)
    unsure = valid & _matching(array, rf"{other}|(?i:{'|'.join(TRUTHS)})")
    for word, value in TRUTHS.items():
        if unsure.any() and word not in map(str.lower, numerals.missing):
            found = unsure & _matching(array, f"(?i:{word})")
            numbers[found], unsure = value, unsure & ~found
    return TextColumn(array, valid & ~unsure, unsure)


def _matching(array: Any, pattern: str) -> Mask:
    """Return which cells match a pattern, apart from any blanks around them."""
    from pyarrow import compute

    return stored(compute.match_substring_regex(array, rf"^[\s\pZ]*(?:{pattern})[\s\pZ]*$"), np.dtype(bool))


def arrow_chunk(decoded: Decoded, scan: Scan, seen: int, done: float) -> Chunk:
    """Return a decoded batch, which comes after `seen` rows of its source, as a chunk."""
    start, kept = scan.kept(seen, len(decoded.numbers))
    if not kept.all():
        decoded = decode(_where(decoded.table, kept), scan.numerals)
    numbers, tallies = decoded.numbers, scan.numerals.tallies
    for i, (array, words, unsure) in decoded.strings.items():
        tally = tallies[scan.keys[i]]
        tally.truths += int(np.count_nonzero(~np.isnan(numbers[:, i])))
        _tally_words(array, words, tally, start)
        if len(rows := np.flatnonzero(unsure)):
            cells = _where(array, unsure).to_pylist()
            numbers[rows, i] = scan.numerals.read(cells, [scan.keys[i]], (rows + start).tolist())[:, 0]
    for i, (row, value) in decoded.inexact.items():
        tallies[scan.keys[i]].inexact = tallies[scan.keys[i]].inexact or (start + row, str(value))
    return Chunk(
        scan.numerals.without_codes(numbers), partial(_written, decoded.table), done, seen + len(kept), decoded.table
    )


def _written(table: Any, i: int, rows: slice) -> list[Any]:
    return [cell.strip() if type(cell) is str else cell for cell in table.column(i)[rows].to_pylist()]


def _tally_words(array: Any, words: Mask, tally: Tally, start: int) -> None:
    if how_many := int(np.count_nonzero(words)):
        examples = [] if len(tally.examples) == tally.MOST else _where(array, words).unique()[: tally.MOST].to_pylist()
        tally.add_words([word.strip() or repr(word) for word in examples], how_many, start + int(words.argmax()))


def _where(array: Any, mask: Mask) -> Any:
    """Return the chosen rows of an Arrow array or table. Passing the mask as it is would import pandas."""
    import pyarrow as pa

    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return array if mask.all() else array.filter(pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits]))
