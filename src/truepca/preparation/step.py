"""What every preparation step provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from truepca.base import Floats, Notice
from truepca.linalg.moments import EPSILON
from truepca.tables import Block, Table


@dataclass(frozen=True, eq=False)
class FittedStep(ABC):
    """A step changes the rows before they are centered. Its fields hold all that it took from the table."""

    learns: ClassVar[bool] = False  # whether it depends on the rows, and so must be fitted again in a fold
    saved_fields: ClassVar[Mapping[str, Any]]  # the fields' types, as model/saved_fields.py writes them

    @classmethod
    @abstractmethod
    def fit(cls, table: Table, argument: str) -> tuple[Self, Sequence[Notice]]:
        """Return the step for this table, and any notices. `argument` is the text after the colon in its name."""

    @abstractmethod
    def apply(self, block: Block) -> Block:
        """Return the changed block, with every row in its place. Raise CellError for a value that it cannot take."""

    @abstractmethod
    def invert(self, values: Floats) -> Floats:
        """Return rows as they were before the step, or raise UnavailableError if it cannot be undone."""

    @abstractmethod
    def describe(self, variables: Sequence[str]) -> str:
        """Return a phrase that says what was done, as in 'natural logarithm of income'."""

    def applied_to(self, table: Table) -> Table:
        """Return the table as this step changes it."""
        table.settle()
        # Whole numbers were stored exactly, but what is computed from them is rounded.
        return table.map(self.apply, replace(table.schema, epsilon=np.maximum(table.schema.epsilon, EPSILON)))

    def saved(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restored(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**saved)
