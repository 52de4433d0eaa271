"""The complete rows of a table, read a few at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truepca.base import Floats, Ints
from truepca.linalg.prepared import Centering
from truepca.linalg.sparse import as_cells
from truepca.linalg.tiles import ALL, cuts
from truepca.model.fitted_rows import prepared
from truepca.tables.memory import label_texts
from truepca.tables.table import Table

SMALL = 250_000  # cells; a larger table is sampled during the search, and checked whole after it
IN_MEMORY = 200_000_000  # cells; the replays that need a changed copy of the table are skipped beyond this


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows are addressed by ordinal: their place among the complete ones."""

    table: Table
    used: Ints  # the complete rows' positions in the table
    read_labels: Callable[[], Sequence[object] | None]
    name: str = "the data"

    def __len__(self) -> int:
        return len(self.used)

    @property
    def width(self) -> int:
        return len(self.table.variables)

    @property
    def large(self) -> bool:
        return self.table.n_rows * self.width > SMALL

    @property
    def copyable(self) -> bool:
        dense = not hasattr(self.table.cells, "nnz")
        return not self.large or (dense and self.table.n_rows * self.width <= IN_MEMORY)

    @cached_property
    def labels(self) -> list[str] | None:
        """Of every row of the table, incomplete ones included."""
        labels = self.read_labels()
        return None if labels is None else label_texts(labels)

    @cached_property
    def dense(self) -> Floats:
        """Every row of the table, with NaN for a gap."""
        parts = [np.asarray(as_cells(block.cells)[ALL, ALL], dtype=np.float64) for block in self.table.blocks()]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def take(self, ordinals: Ints) -> Floats:
        positions = self.used[ordinals]
        if not self.large:
            return self.dense[positions]
        out = np.empty((len(positions), self.width))
        for block in self.table.blocks():
            cells, local = as_cells(block.cells), positions - block.start
            for i in np.flatnonzero((local >= 0) & (local < cells.shape[0])):
                out[i] = cells[local[i] : local[i] + 1, ALL][0]
        return out

    def chunks(self) -> Iterator[tuple[Ints, Floats]]:
        """Every complete row, with its ordinal."""
        for block in self.table.blocks():
            cells = as_cells(block.cells)
            for span in cuts(cells.shape[0], max(1, SMALL // self.width)):
                first, last = np.searchsorted(self.used, [block.start + span.start, block.start + span.stop])
                raw = np.asarray(cells[span, ALL], dtype=np.float64)
                if first < last:
                    kept = ALL if last - first == len(raw) else self.used[first:last] - block.start - span.start
                    yield np.arange(first, last), raw[kept]

    def project(self, center: Floats, weights: Floats) -> Floats:
        """(X − center)·weights for every complete row. A sparse table stays sparse."""
        ones = np.ones(self.width)
        spread = np.abs(center) + ones  # never far below the center, so no sparse column is filled in
        parts = [
            prepared(as_cells(block.cells), Centering(center), spread, ones).times(weights)
            for block in self.table.blocks()
            if block.cells.shape[0]
        ]
        out = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return out if len(out) == len(self) else out[self.used]
