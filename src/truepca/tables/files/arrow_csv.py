"""Parse pieces of CSV with Arrow. It gives up on anything irregular, and Python then reads that piece."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from truepca.base import Floats
from truepca.tables.files.batches import Decoded, arrow_chunk, decode
from truepca.tables.files.dialect import BLANKS
from truepca.tables.files.source import Chunk, Scan
from truepca.tables.files.text import TextPiece, occurrences
from truepca.tables.numerals import EXACT
from truepca.tables.read_ahead import map_ahead


class ColumnTypes(NamedTuple):
    """These are the types that Arrow is told to give the columns."""

    mark: str | None  # None while unknown: only whole numbers can then be read safely
    texts: frozenset[int]  # the columns that hold more than plain numbers


class Attempt(NamedTuple):
    """An attempt is what Arrow made of a piece, with the types that were expected when it began."""

    types: ColumnTypes
    decoded: Decoded | None  # None if it gave up


class ArrowParser:
    """An Arrow parser makes one pass over a file, and learns on the way which columns hold text."""

    def __init__(self, sep: str, width: int, scan: Scan) -> None:
        self._sep, self._names, self._scan = sep, [str(j) for j in range(width)], scan
        self._texts = frozenset(scan.written)
        self._gaps = {space + mark for mark in scan.numerals.missing for space in ("", " ")}

    @property
    def _types(self) -> ColumnTypes:
        decimal = self._scan.numerals.decimal
        return ColumnTypes(decimal.mark if decimal.known else None, self._texts)

    def learn(self, rows: Iterable[list[str]]) -> None:
        """Note the columns in which these rows have something that Arrow cannot read as a number."""
        numerals = self._scan.numerals
        mark = re.escape(numerals.decimal.mark)
        plain = re.compile(rf" *[-+]?(?:\d{{1,15}}|\d*{mark}\d+|\d+{mark})(?:[eE][-+]?\d+)? *", re.ASCII).fullmatch
        self._texts |= {j for row in rows for j, cell in enumerate(row) if not (plain(cell) or cell in self._gaps)}

    def ahead(self, pieces: Iterable[TextPiece]) -> Iterator[tuple[TextPiece, Attempt]]:
        """Yield each piece with the attempt that another thread has made at it meanwhile."""
        # The types are taken here, in order, so that the result does not depend on the threads' timing.
        jobs = ((piece, self._types) for piece in pieces)
        return map_ahead(lambda job: (job[0], self._attempt(*job)), jobs)

    def chunk(self, piece: TextPiece, attempt: Attempt, seen: int) -> Chunk | None:
        """Return the piece as a chunk, or None if Python must read it."""
        if attempt.decoded is None and attempt.types != self._types:
            attempt = self._attempt(piece, self._types)
        return None if attempt.decoded is None else arrow_chunk(attempt.decoded, self._scan, seen, piece.done)

    def _attempt(self, piece: TextPiece, types: ColumnTypes) -> Attempt:
        return Attempt(types, self._parse(piece.data, types))

    def _parse(self, piece: bytes, types: ColumnTypes) -> Decoded | None:
        if self._sep == BLANKS and _is_padded(piece):
            if b'"' in piece:
                return None
            piece = b"\n".join([b" ".join(line.split()) for line in piece.split(b"\n")])
        try:
            table = self._read(piece, types)
        except pa.ArrowInvalid:
            return None
        if b'"' in piece and self._has_odd_quotes(piece, table.num_rows):
            return None
        decoded = decode(table, self._scan.numerals)
        return None if _has_long_integers(piece, decoded.numbers) or self._may_have_note(piece, decoded) else decoded

    def _has_odd_quotes(self, piece: bytes, rows: int) -> bool:
        """Return whether Arrow has let an open quotation mark swallow lines, or missed one after a space."""
        lines = occurrences(piece, b"\n")
        if not piece.endswith(b"\n"):
            lines += 1
        return rows != lines or (self._sep != BLANKS and b" " in piece and f'{self._sep} "'.encode() in piece)

    def _may_have_note(self, piece: bytes, decoded: Decoded) -> bool:
        """Return whether there may be an empty row, a rule or a note, which hold nothing after their first cell."""
        bare = np.ones(len(decoded.numbers), bool)
        for i, j in enumerate(self._scan.columns):
            if j and i not in decoded.strings:
                bare &= np.isnan(decoded.numbers[:, i])
                if not bare.any():
                    return False
        sep = re.escape(self._sep).encode()
        # The line has one cell, quoted or not, and then only separators, blanks and rules.
        note = rb'\n(?:"[^"\n]*+"|[^%b\n]*+)(?:[%b \t"\r]|[-=:+_]{3,}+)*+(?=\n)' % (sep, sep)
        return bool(re.search(note, b"\n%b\n" % piece.removesuffix(b"\n")))

    def _read(self, piece: bytes, types: ColumnTypes) -> Any:
        number = pa.int64() if types.mark is None else pa.float64()
        by_name = {self._names[j]: pa.string() if j in types.texts else number for j in self._scan.columns}
        return csv.read_csv(
            pa.BufferReader(piece),
            csv.ReadOptions(use_threads=False, block_size=len(piece) + 1, column_names=self._names),
            csv.ParseOptions(delimiter=self._sep),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=by_name,
                include_columns=list(by_name),
                null_values=list(self._gaps),
                decimal_point=types.mark or ".",
            ),
        )


def _is_padded(piece: bytes) -> bool:
    """Return whether there are blanks besides one between each two cells."""
    codes = np.frombuffer(b"\n%b\n" % piece, np.uint8)
    blank, space = codes <= ord(" "), codes == ord(" ")
    return b"\t" in piece or bool((space[1:-1] & (blank[:-2] | blank[2:])).any())


def _has_long_integers(piece: bytes, numbers: Floats) -> bool:
    """Return whether a whole number has more digits than float64 is sure to keep."""
    largest = max(np.fmax.reduce(numbers, axis=None, initial=0), -np.fmin.reduce(numbers, axis=None, initial=0))
    return bool(largest >= EXACT and re.search(rb"(?<![.\d])\d{16,}+(?![.eE])", piece))
