"""Tables with random access, and cells that are assembled from several arrays as they are read."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Cells, Ints
from truepca.linalg.tiles import ALL
from truepca.tables.table import Block, Table

SMALL = 2**15  # cells: copying this many once is cheaper than assembling them for every pass


class MemoryTable(Table):
    """A memory table has all its `cells` at hand."""

    cells: Cells

    def blocks(self, *, labels: bool = False) -> Iterator[Block]:
        yield self._whole_block(labels)


@dataclass(frozen=True)
class Computed:
    """Computed cells are produced a block at a time, so that their source is never copied whole."""

    shape: tuple[int, ...]
    read: Callable[[slice, slice], NDArray[Any]]

    def __getitem__(self, key: tuple[slice, slice], /) -> NDArray[Any]:
        return self.read(*key)


def mapped(function: Callable[[NDArray[Any]], NDArray[Any]], cells: Cells) -> Cells:
    """Return `cells` with a function applied to each block that is read."""
    return Computed(cells.shape, partial(_map, function, cells))


def _map(function: Callable[[NDArray[Any]], NDArray[Any]], cells: Cells, rows: slice, columns: slice) -> NDArray[Any]:
    return function(cells[rows, columns])


def picked(cells: Any, columns: Sequence[int]) -> Cells:
    """Return some columns of an array, as a view where they are evenly spaced."""
    step = columns[1] - columns[0] if len(columns) > 1 else 1
    if step > 0 and list(columns) == list(range(columns[0], columns[-1] + 1, step)):
        view: Cells = cells[:, columns[0] : columns[-1] + 1 : step]
        return view
    return Computed((cells.shape[0], len(columns)), partial(_pick, cells, np.array(columns)))


def _pick(cells: Any, index: Ints, rows: slice, columns: slice) -> NDArray[Any]:
    part: NDArray[Any] = cells[rows, :]
    # `take` is the faster where rows are contiguous, and would otherwise copy every column first.
    return part.take(index[columns], axis=1) if part.flags.c_contiguous else part[:, index[columns]]


class SideBySide:
    """Side-by-side cells are strips of columns with equally many rows. They are joined only as they are read."""

    def __init__(self, strips: Sequence[Cells], n_rows: int) -> None:
        self.strips = strips
        self.edges = [0, *accumulate(strip.shape[1] for strip in strips)]
        self.shape: tuple[int, ...] = n_rows, self.edges[-1]

    def __getitem__(self, key: tuple[slice, slice], /) -> NDArray[Any]:
        strips, edges = self.strips, self.edges
        some, wanted = range(self.shape[0])[key[0]], range(self.shape[1])[key[1]]
        if wanted.step != 1:
            return self[key[0], :][:, key[1]]
        rows = slice(some.start, None if some.stop < 0 else some.stop, some.step)
        block = np.empty((len(some), len(wanted)), order="F")
        first, last = bisect_right(edges, wanted.start) - 1, bisect_right(edges, wanted.stop - 1) - 1
        if block.size:
            pieces = [strips[first][rows, wanted.start - edges[first] : wanted.stop - edges[first]]]
            pieces += [strip[rows, ALL] for strip in strips[first + 1 : last]]
            if last > first:
                pieces.append(strips[last][rows, : wanted.stop - edges[last]])
            np.concatenate(pieces, axis=1, out=block, casting="unsafe")
        return block


def apart(cells: Cells, columns: Sequence[int]) -> SideBySide:
    """Return some columns as a strip each, so that reading one touches none of the others."""
    return SideBySide([_strip(cells, j) for j in columns], cells.shape[0])


def _strip(cells: Cells, j: int) -> Cells:
    if isinstance(cells, SideBySide):
        k = bisect_right(cells.edges, j) - 1
        return _strip(cells.strips[k], j - cells.edges[k])
    return cells if cells.shape[1] == 1 else cells[:, j : j + 1]


def side_by_side(strips: Sequence[Cells], n_rows: int) -> Cells:
    """Return the first rows of several strips of columns as one table, which is a plain array if it is small."""
    if len(strips) == 1 and isinstance(strips[0], np.ndarray):
        return strips[0][:n_rows]
    cells = SideBySide(strips, n_rows)
    return cells[:, :] if math.prod(cells.shape) <= SMALL else cells
