"""Tables with random access, and the blocks of those that are not one array."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Cells
from truepca.tables.names import as_text
from truepca.tables.table import Block, Table


class MemoryTable(Table):
    """A table whose `cells` are all at hand."""

    cells: Cells

    def blocks(self, *, labels: bool = False) -> Iterator[Block]:
        found = self.labels() if labels else None
        yield Block(0, self.cells, self.weights, None if found is None else label_texts(found))


def label_texts(labels: Sequence[Any]) -> list[str]:
    return ["" if label is None else as_text(label) for label in labels]


@dataclass(frozen=True)
class Computed:
    """Cells that are produced a block at a time, so that their source is never copied whole."""

    shape: tuple[int, ...]
    read: Callable[[slice, slice], NDArray[Any]]

    def __getitem__(self, key: tuple[slice, slice], /) -> NDArray[Any]:
        return self.read(*key)


def picked(cells: Any, columns: Sequence[int]) -> Cells:
    """Some columns of an array: a view where they are evenly spaced."""
    step = columns[1] - columns[0] if len(columns) > 1 else 1
    if step > 0 and list(columns) == list(range(columns[0], columns[-1] + 1, step)):
        view: Cells = cells[:, columns[0] : columns[-1] + 1 : step]
        return view
    index = np.array(columns)
    return Computed((cells.shape[0], len(index)), lambda rows, some: cells[rows][:, index[some]])


def side_by_side(strips: Sequence[Cells], n_rows: int) -> Cells:
    """The first rows of several strips of columns, as one table."""
    if len(strips) == 1 and isinstance(strips[0], np.ndarray):
        return strips[0][:n_rows]
    edges = [0, *accumulate(strip.shape[1] for strip in strips)]

    def read(rows: slice, columns: slice) -> NDArray[Any]:
        some, wanted = range(n_rows)[rows], range(edges[-1])[columns]
        if wanted.step != 1:
            return read(rows, slice(None))[:, columns]
        rows = slice(some.start, None if some.stop < 0 else some.stop, some.step)
        block = np.empty((len(some), len(wanted)), order="F")
        for i in range(bisect_right(edges, wanted.start) - 1, bisect_right(edges, wanted.stop - 1)):
            low, high = max(edges[i], wanted.start), min(edges[i + 1], wanted.stop)
            block[:, low - wanted.start : high - wanted.start] = strips[i][rows, low - edges[i] : high - edges[i]]
        return block

    return Computed((n_rows, edges[-1]), read)
