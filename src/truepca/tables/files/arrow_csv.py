"""The fast route through a piece of CSV. It gives up on anything irregular, and Python then reads that piece."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from truepca.base import Floats
from truepca.tables.files.batches import Decoded, arrow_chunk, decode
from truepca.tables.files.source import Chunk, Scan
from truepca.tables.files.text import occurrences
from truepca.tables.numerals import EXACT

Piece = tuple[bytes, int, float]


class Plan(NamedTuple):
    mark: str | None  # None while unknown: only whole numbers can then be read safely
    texts: frozenset[int]  # the columns that hold more than plain numbers


class Parser:
    def __init__(self, sep: str, width: int, scan: Scan) -> None:
        self._sep, self._names, self._scan = sep, [str(j) for j in range(width)], scan
        self._texts = frozenset(scan.written)
        self._gaps = {space + mark for mark in scan.numerals.missing for space in ("", " ")}

    @property
    def _plan(self) -> Plan:
        convention = self._scan.numerals.convention
        return Plan(convention.mark if convention.known else None, self._texts)

    def learn(self, rows: Iterable[list[str]]) -> None:
        """Note the columns in which these rows have something that Arrow cannot read as a number."""
        numerals = self._scan.numerals
        mark = re.escape(numerals.convention.mark)
        plain = re.compile(rf" *[-+]?(?:\d{{1,15}}|\d*{mark}\d+|\d+{mark})(?:[eE][-+]?\d+)? *", re.ASCII).fullmatch
        self._texts |= {j for row in rows for j, cell in enumerate(row) if not (plain(cell) or cell in self._gaps)}

    def ahead(self, pieces: Iterable[Piece]) -> Iterator[tuple[Piece, tuple[Plan, Decoded | None]]]:
        """Each piece with its parse, which other threads have worked on meanwhile."""
        workers = min(pa.cpu_count(), os.cpu_count() or 1, 8)
        waiting: deque[tuple[Piece, Plan, Future[Decoded | None]]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for piece in pieces:
                waiting.append((piece, self._plan, pool.submit(self._parse, piece[0], self._plan)))
                if len(waiting) > workers:
                    first, plan, future = waiting.popleft()
                    yield first, (plan, future.result())
            for piece, plan, future in waiting:
                yield piece, (plan, future.result())

    def chunk(self, piece: bytes, parsed: tuple[Plan, Decoded | None], seen: int, done: float) -> Chunk | None:
        plan, decoded = parsed
        if decoded is None and plan != self._plan:
            decoded = self._parse(piece, self._plan)
        return None if decoded is None else arrow_chunk(decoded, self._scan, seen, done)

    def _parse(self, piece: bytes, plan: Plan) -> Decoded | None:
        if self._sep == " " and _is_padded(piece):
            if b'"' in piece:
                return None
            piece = b"\n".join([b" ".join(line.split()) for line in piece.split(b"\n")])
        try:
            table = self._read(piece, plan)
        except pa.ArrowInvalid:
            return None
        if b'"' in piece and self._has_odd_quotes(piece, table.num_rows):
            return None
        decoded = decode(table, self._scan.numerals)
        return None if _has_long_integers(piece, decoded.numbers) or self._has_aside(piece, decoded) else decoded

    def _has_odd_quotes(self, piece: bytes, rows: int) -> bool:
        """Arrow lets an open quote swallow lines, and does not see a quote after a space as one."""
        lines = occurrences(piece, b"\n") + (not piece.endswith(b"\n"))
        return rows != lines or (self._sep != " " and b" " in piece and f'{self._sep} "'.encode() in piece)

    def _has_aside(self, piece: bytes, decoded: Decoded) -> bool:
        """Whether there may be an empty row, a rule or a note, which hold nothing after their first cell."""
        bare = np.ones(len(decoded.numbers), bool)
        for i, j in enumerate(self._scan.columns):
            if j and i not in decoded.strings:
                bare &= np.isnan(decoded.numbers[:, i])
                if not bare.any():
                    return False
        sep = re.escape(self._sep).encode()
        aside = rb'\n(?:"[^"\n]*+"|[^%b\n]*+)(?:[%b \t"\r]|[-=:+_]{3,}+)*+(?=\n)' % (sep, sep)
        return bool(re.search(aside, b"\n%b\n" % piece.removesuffix(b"\n")))

    def _read(self, piece: bytes, plan: Plan) -> Any:
        number = pa.int64() if plan.mark is None else pa.float64()
        types = {self._names[j]: pa.string() if j in plan.texts else number for j in self._scan.columns}
        return csv.read_csv(
            pa.BufferReader(piece),
            csv.ReadOptions(use_threads=False, block_size=len(piece) + 1, column_names=self._names),
            csv.ParseOptions(delimiter=self._sep),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=types,
                include_columns=list(types),
                null_values=list(self._gaps),
                decimal_point=plan.mark or ".",
            ),
        )


def _is_padded(piece: bytes) -> bool:
    """Whether there are blanks besides one between each two cells."""
    codes = np.frombuffer(b"\n%b\n" % piece, np.uint8)
    blank, space = codes <= ord(" "), codes == ord(" ")
    return b"\t" in piece or bool((space[1:-1] & (blank[:-2] | blank[2:])).any())


def _has_long_integers(piece: bytes, numbers: Floats) -> bool:
    largest = max(np.fmax.reduce(numbers, axis=None, initial=0), -np.fmin.reduce(numbers, axis=None, initial=0))
    return bool(largest >= EXACT and re.search(rb"(?<![.\d])\d{16,}+(?![.eE])", piece))
