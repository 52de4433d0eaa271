"""A source is what the reader of a streamed format returns: named columns, in chunks of rows."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from truepca.base import Floats, Mask
from truepca.linalg.tiles import ALL
from truepca.tables.categories import Factorized, factorize, factorize_arrow
from truepca.tables.files.origin import File
from truepca.tables.numerals import DecimalMark
from truepca.tables.schema import Declared
from truepca.tables.tally import Numerals


class Scan(NamedTuple):
    """A scan says what one pass over a source reads."""

    columns: Sequence[int]  # the ones to read
    keys: Sequence[int]  # what the table calls them: the files of a pattern may order their columns differently
    numerals: Numerals
    start: int  # the position in the table of the source's first row
    skipped: Sequence[int]  # the source's rows that are no part of the table, in order
    written: Sequence[int] = ()  # the columns whose cells are wanted exactly as written

    def kept(self, seen: int, n: int) -> tuple[int, Mask]:
        """Return where the n rows that follow `seen` others in the source start in the table, and which are in it."""
        first, last = bisect_left(self.skipped, seen), bisect_left(self.skipped, seen + n)
        kept = np.ones(n, bool)
        kept[[row - seen for row in self.skipped[first:last]]] = False
        return self.start + seen - first, kept


@dataclass(frozen=True)
class Chunk:
    """A chunk is some consecutive rows of a source."""

    numbers: Floats  # rows × the columns of the scan, with NaN for a gap or a word
    cells: Callable[[int, slice], list[Any]]  # some rows of the scan's i-th column, as written
    done: float  # the fraction of the source that has been read
    seen: int  # how many of its rows, skipped ones included
    arrow: Any = None  # the scan's columns as an Arrow table, if that is how they were read

    def factorized(self, i: int) -> Factorized:
        """Return the scan's i-th column as its different cells, and each row's position among them."""
        return factorize(self.cells(i, ALL)) if self.arrow is None else factorize_arrow(self.arrow.column(i))


class Source(ABC):
    """A source is one file, whose rows can be read any number of times."""

    file: File
    names: Sequence[str]
    decimal: DecimalMark
    named: bool = True
    has_nulls = False  # True if the format marks its gaps, so that a word such as NA can be a category
    declared = Declared()
    row_with_list: Sequence[str] = ()  # an early row of text with a cell that opens a square bracket, if there is one

    @abstractmethod
    def chunks(self, scan: Scan) -> Iterator[Chunk]:
        """Yield all rows, in order."""

    def place(self, row: int) -> str:
        """Return where the user finds the row at this position, as in 'row 12 (line 14)'."""
        return f"row {row + 1:,}"

    def describe(self) -> list[str]:
        """Return what was unusual about the file, as phrases that follow 'Read the file with'."""
        return []


def rows_chunk(rows: Sequence[list[str]], scan: Scan, seen: int, done: float) -> Chunk:
    """Return rows of text, which come after `seen` others in their source, as a chunk."""
    start, mask = scan.kept(seen, len(rows))
    kept = list(compress(rows, mask.tolist()))
    width = len(scan.columns)
    if kept and scan.columns == range(len(kept[0])):
        flat: list[str] = []
        for row in kept:
            flat += row
    else:
        flat = [row[j] for row in kept for j in scan.columns]
    numbers = scan.numerals.read(flat, scan.keys, range(start, start + len(kept)))
    return Chunk(numbers, partial(_written, flat, width), done, seen + len(rows))


def _written(flat: list[str], width: int, i: int, rows: slice) -> list[str]:
    return [cell.strip() for cell in flat[i::width][rows]]
