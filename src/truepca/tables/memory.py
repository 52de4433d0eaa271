"""Tables with random access, and the blocks of those that are not one array."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Cells, Floats, Ints
from truepca.tables.names import label_texts as label_texts
from truepca.tables.table import Block, Table

ALL = slice(None)
SMALL = 2**15  # cells: copying this many once is cheaper than assembling them for every pass


class MemoryTable(Table):
    """A table whose `cells` are all at hand."""

    cells: Cells

    def blocks(self, *, labels: bool = False) -> Iterator[Block]:
        yield self._whole_block(labels)


@dataclass(frozen=True)
class Computed:
    """Cells that are produced a block at a time, so that their source is never copied whole."""

    shape: tuple[int, ...]
    read: Callable[[slice, slice], NDArray[Any]]

    def __getitem__(self, key: tuple[slice, slice], /) -> NDArray[Any]:
        return self.read(*key)


def mapped(function: Callable[[NDArray[Any]], NDArray[Any]], cells: Cells) -> Cells:
    """`cells` with a function applied to each block that is read."""
    return Computed(cells.shape, partial(_map, function, cells))


def _map(function: Callable[[NDArray[Any]], NDArray[Any]], cells: Cells, rows: slice, columns: slice) -> NDArray[Any]:
    return function(cells[rows, columns])


def picked(cells: Any, columns: Sequence[int]) -> Cells:
    """Some columns of an array: a view where they are evenly spaced."""
    step = columns[1] - columns[0] if len(columns) > 1 else 1
    if step > 0 and list(columns) == list(range(columns[0], columns[-1] + 1, step)):
        view: Cells = cells[:, columns[0] : columns[-1] + 1 : step]
        return view
    return Computed((cells.shape[0], len(columns)), partial(_pick, cells, np.array(columns)))


def _pick(cells: Any, index: Ints, rows: slice, columns: slice) -> NDArray[Any]:
    part: NDArray[Any] = cells[rows]
    # `take` is the faster where rows are contiguous, and would otherwise copy every column first.
    return part.take(index[columns], axis=1) if part.flags.c_contiguous else part[:, index[columns]]


def side_by_side(strips: Sequence[Cells], n_rows: int) -> Cells:
    """The first rows of several strips of columns, as one table."""
    if len(strips) == 1 and isinstance(strips[0], np.ndarray):
        return strips[0][:n_rows]
    edges = [0, *accumulate(strip.shape[1] for strip in strips)]
    cells = Computed((n_rows, edges[-1]), partial(_assemble, strips, edges, n_rows))
    return cells[:, :] if n_rows * edges[-1] <= SMALL else cells


def _assemble(strips: Sequence[Cells], edges: list[int], n_rows: int, rows: slice, columns: slice) -> Floats:
    some, wanted = range(n_rows)[rows], range(edges[-1])[columns]
    if wanted.step != 1:
        return _assemble(strips, edges, n_rows, rows, slice(None))[:, columns]
    rows = slice(some.start, None if some.stop < 0 else some.stop, some.step)
    block = np.empty((len(some), len(wanted)), order="F")
    first, last = bisect_right(edges, wanted.start) - 1, bisect_right(edges, wanted.stop - 1)
    if block.size:
        pieces = [strip[rows, ALL] for strip in strips[first + 1 : last - 1]]
        left = strips[first][rows, wanted.start - edges[first] : wanted.stop - edges[first]]
        right = [strips[last - 1][rows, : wanted.stop - edges[last - 1]]] if last - 1 > first else []
        np.concatenate([left, *pieces, *right], axis=1, out=block, casting="unsafe")
    return block
