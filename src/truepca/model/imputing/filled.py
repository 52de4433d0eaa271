"""A table seen with its gaps filled."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from numpy.typing import NDArray

from truepca.base import Floats
from truepca.linalg.filling import Imputer
from truepca.tables import Block, Table

T = TypeVar("T")


class FilledTable(Table):
    """A source that streams must have been through its first pass."""

    def __init__(self, table: Table, imputer: Imputer) -> None:
        for name in Table.__annotations__:
            setattr(self, name, getattr(table, name))
        self.cells = None if table.cells is None else imputer.fill(table.cells)
        self.source, self._imputer = table, imputer

    def blocks(self, *, labels: bool = False) -> Iterator[Block]:
        for block in self.source.blocks(labels=labels):
            yield replace(block, cells=self._imputer.fill(block.cells) if self.cells is None else self.cells)

    def fold(self, summarize: Callable[[Block], T], merge: Callable[[T, T], T]) -> T:
        if self.cells is not None:
            return super().fold(summarize, merge)
        return self.source.fold(partial(_on_filled, summarize, self._imputer), merge)

    def map_blocks(self, convert: Callable[[Block], Floats], width: int, *, whole: bool) -> Any:
        """For a table on a cluster."""
        source: Any = self.source
        return source.map_blocks(partial(_on_filled, convert, self._imputer), width, whole=whole)

    def labels(self) -> Sequence[Any] | None:
        return self.source.labels()

    def column(self, name: str) -> NDArray[Any]:
        return self.source.column(name)

    def place(self, row: int) -> str:
        return self.source.place(row)


def _on_filled(use: Callable[[Block], T], imputer: Imputer, block: Block) -> T:
    return use(replace(block, cells=imputer.fill(block.cells)))
