"""The complete rows of a table, read a few at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truepca.base import Floats, Ints
from truepca.linalg.sparse import as_cells
from truepca.linalg.tiles import ALL, cuts
from truepca.preparation import ColumnScaling, Preparation
from truepca.tables.names import label_texts
from truepca.tables.table import Table

MOST_SMALL_CELLS = 250_000  # A larger table is sampled during the search, and checked whole after it.
MOST_COPIED_CELLS = 200_000_000  # Beyond this, the replays that need a changed copy of the table are skipped.

LabelReader = Callable[[], Sequence[object] | None]


@dataclass(frozen=True, eq=False)
class CompleteRows:
    """Complete rows are those without a gap. A row's ordinal is its place among them, and not in the table."""

    table: Table
    positions: Ints  # of the complete rows in the table
    read_labels: LabelReader
    name: str = "the data"

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def width(self) -> int:
        return len(self.table.variables)

    @property
    def has_gaps(self) -> bool:
        """Return whether the table has other rows than these."""
        return len(self) < self.table.n_rows

    @property
    def is_large(self) -> bool:
        return self.table.n_rows * self.width > MOST_SMALL_CELLS

    @property
    def is_copyable(self) -> bool:
        """Return whether a dense copy of the table is affordable."""
        return not self.is_large or (not self.table.sparse and self.table.n_rows * self.width <= MOST_COPIED_CELLS)

    @cached_property
    def labels(self) -> list[str] | None:
        """Return the labels of every row of the table, incomplete ones included."""
        labels = self.read_labels()
        return None if labels is None else label_texts(labels)

    @cached_property
    def dense(self) -> Floats:
        """Return every row of the table, with NaN for a gap."""
        parts = [np.asarray(as_cells(block.cells)[ALL, ALL], dtype=np.float64) for block in self.table.blocks()]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def take(self, ordinals: Ints) -> Floats:
        """Return the rows with these ordinals."""
        positions = self.positions[ordinals]
        if not self.is_large:
            return self.dense[positions]
        taken = np.empty((len(positions), self.width))
        for block in self.table.blocks():
            cells, local = as_cells(block.cells), positions - block.start
            for i in np.flatnonzero((local >= 0) & (local < cells.shape[0])):
                taken[i] = cells[local[i] : local[i] + 1, ALL][0]
        return taken

    def chunks(self) -> Iterator[tuple[Ints, Floats]]:
        """Yield the ordinals and the values of all the complete rows, a run at a time."""
        for block in self.table.blocks():
            cells = as_cells(block.cells)
            for span in cuts(cells.shape[0], max(1, MOST_SMALL_CELLS // self.width)):
                start = block.start + span.start
                first, last = np.searchsorted(self.positions, [start, block.start + span.stop])
                if first < last:
                    raw = np.asarray(cells[span, ALL], dtype=np.float64)
                    complete = ALL if last - first == len(raw) else self.positions[first:last] - start
                    yield np.arange(first, last), raw[complete]

    def project(self, center: Floats, weights: Floats) -> Floats:
        """Return (X − center)·weights for every complete row. A sparse table stays sparse."""
        spread = np.abs(center) + 1  # No deviation is far below its center, so no sparse column is filled in.
        centering = Preparation(ColumnScaling.NONE, np.ones(self.width, dtype=bool), center, spread)
        parts = [centering.project(block.cells, weights) for block in self.table.blocks() if block.cells.shape[0]]
        projected = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return projected if len(projected) == len(self) else projected[self.positions]
