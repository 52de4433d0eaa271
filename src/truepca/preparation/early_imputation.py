"""Imputation before a step that needs whole rows, since a row's sum or deviation is not known while it has a gap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from truepca.base import Cells, Floats, Notice
from truepca.linalg.sparse import as_cells
from truepca.preparation.imputation import Imputation
from truepca.preparation.imputation.census import take_census
from truepca.preparation.step import computed
from truepca.tables import Block, Table


@dataclass(frozen=True, eq=False)
class EarlyImputation(Imputation):
    """This imputation fills no negative value into a column that has none, which the next step might refuse."""

    least: Floats  # each column's least value in the fitted rows

    # Its columns are those at its place among the steps, and not the p variables at their end.
    saved_fields: ClassVar[Mapping[str, Any]] = {
        **Imputation.saved_fields,
        "imputer": {"mean": ("filled",), "unit": ("filled",), "loadings": ("filled", "r")},
        "least": ("filled",),
    }

    @classmethod
    def fit(cls, table: Table, argument: str) -> tuple[Self, Sequence[Notice]]:
        imputation, notices = Imputation.fit(table, argument)
        return cls(**vars(imputation), least=take_census(table).low), notices

    def apply(self, block: Block) -> Block:
        filled = super().apply(block).cells
        if filled is block.cells:
            return block
        return replace(block, cells=computed(filled.shape, partial(self._tile, as_cells(block.cells), filled)))

    def _tile(self, given: Cells, filled: Cells, rows: slice, columns: slice) -> Floats:
        tile, least = filled[rows, columns], self.least[columns]
        return np.where(np.isnan(given[rows, columns]) & (tile <= 0) & (least >= 0), least, tile)
