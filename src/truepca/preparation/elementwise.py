"""The steps that apply a function to each value: the logarithms and the square root."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from truepca.advice import option
from truepca.base import Cells, Floats, Mask, Notice, listing
from truepca.linalg.gaps import CellError
from truepca.linalg.sparse import as_cells
from truepca.linalg.tiles import ALL, grid
from truepca.preparation.step import FittedStep
from truepca.tables import Block, Table, is_sparse
from truepca.tables.names import find

MOST_COPIED_CELLS = 2**22  # a larger block is not copied, and its values are computed again in each pass


@dataclass(frozen=True, eq=False)
class ElementwiseStep(FittedStep):
    """This step applies an increasing function to the chosen columns."""

    chosen: Sequence[bool]  # for each variable

    saved_fields: ClassVar[Mapping[str, Any]] = {"chosen": [bool]}
    function: ClassVar[np.ufunc]
    inverse: ClassVar[np.ufunc]
    phrase: ClassVar[str]
    domain: ClassVar[str]  # the values that the function takes, in words
    lowest: ClassVar[float]  # the least of them

    @classmethod
    def fit(cls, table: Table, argument: str) -> tuple[Self, Sequence[Notice]]:
        table.settle()
        names = [name.strip() for name in next(csv.reader([argument], skipinitialspace=True))]
        positions = set(find(names, table.variables, f"the variables of {table.name}"))
        return cls([j in positions or not names for j in range(len(table.variables))]), ()

    def apply(self, block: Block) -> Block:
        chosen = np.array(self.chosen)
        if is_sparse(block.cells) and self.lowest <= 0 and self.function(0) == 0:
            return replace(block, cells=self._of_stored_entries(block, chosen))
        cells = as_cells(block.cells)
        self._check(cells, chosen, block)
        mapped = _MappedCells(cells, self.function, chosen)
        return replace(block, cells=mapped[ALL, ALL] if cells.shape[0] * len(chosen) <= MOST_COPIED_CELLS else mapped)

    def invert(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return _MappedCells(values, self.inverse, np.array(self.chosen))[ALL, ALL]

    def describe(self, variables: Sequence[str]) -> str:
        if all(self.chosen):
            return self.phrase.format("each value")
        return self.phrase.format(listing(name for name, chosen in zip(variables, self.chosen, strict=True) if chosen))

    def _of_stored_entries(self, block: Block, chosen: Mask) -> Cells:
        """Return a sparse block with its stored entries changed, since this function leaves 0 as it is."""
        source: Any = block.cells
        matrix = source.tocsr().astype(float)
        inside = chosen[matrix.indices]
        if np.any(inside & (matrix.data < self.lowest)):
            self._check(as_cells(matrix), chosen, block)
        with np.errstate(divide="ignore", invalid="ignore"):
            self.function(matrix.data, out=matrix.data, where=inside)
        cells: Cells = matrix
        return cells

    def _check(self, cells: Cells, chosen: Mask, block: Block) -> None:
        for rows, columns in grid(cells):
            tile = cells[rows, columns]
            outside = (tile < np.float64(self.lowest)) & chosen[columns]
            if outside.any():
                i, j = np.argwhere(outside)[0].tolist()
                advice = f"The step takes only {self.domain}. {self._remedy(float(tile[i, j]))}"
                raise CellError(block.start + rows.start + i, columns.start + j, f"{tile[i, j]:g}", advice)

    def _remedy(self, value: float) -> str:
        if value == 0:
            return f"For values from 0, use {option('prepare', ['log1p'])}."
        return "Correct the value, or name only the columns that the step is for, after a colon as in log:income,area."


class Logarithm(ElementwiseStep):
    """This step takes the natural logarithm."""

    function, inverse, phrase = np.log, np.exp, "natural logarithm of {}"
    domain, lowest = "values above 0", float(np.nextafter(0, 1))


class LogarithmOfOnePlus(ElementwiseStep):
    """This step takes log(1 + x), which suits counts because it leaves 0 as it is."""

    function, inverse, phrase = np.log1p, np.expm1, "natural logarithm of 1 plus {}"
    domain, lowest = "values above −1", float(np.nextafter(-1, 0))


class SquareRoot(ElementwiseStep):
    """This step takes the square root."""

    function, inverse, phrase = np.sqrt, np.square, "square root of {}"
    domain, lowest = "values from 0", 0.0

    def invert(self, values: Floats) -> Floats:
        # A row rebuilt from a few components can dip below 0, and squaring would turn that into a large value.
        return super().invert(np.where(self.chosen, values.clip(0), values))


@dataclass(frozen=True)
class _MappedCells:
    """These cells apply a function to the chosen columns of each tile as it is read."""

    cells: Cells
    function: np.ufunc
    chosen: Mask

    @property
    def shape(self) -> tuple[int, ...]:
        return self.cells.shape

    def __getitem__(self, key: tuple[slice, slice], /) -> NDArray[Any]:
        tile, chosen = np.array(self.cells[key], dtype=float), self.chosen[key[1]]
        self.function(tile, out=tile, where=True if chosen.all() else chosen)
        return tile
