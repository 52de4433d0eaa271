"""Fill the gaps, fit, and fill them again from that fit, until they settle."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import sqrt
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats
from truepca.linalg.filling import Imputer
from truepca.model.fitting import fit_table
from truepca.model.result import Model
from truepca.tables import Block, Table

T = TypeVar("T")

TOLERANCE, MOST_ITERATIONS = 1e-3, 200
LEAST_NOISE = 1e-10  # a variance; with none, an exactly dependent table would leave some gaps undetermined


class Setting(NamedTuple):
    rank: int  # components to fill with
    ridge: float  # the multiple of the noise that is taken off each eigenvalue


class Progress(NamedTuple):
    imputer: Imputer
    iterations: int
    converged: bool


class FilledTable(Table):
    """Another table, seen with its gaps filled. One that streams must have been through its first pass."""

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


def iterate(
    table: Table,
    imputer: Imputer,
    setting: Setting,
    share: float,
    tolerance: float = TOLERANCE,
    most: int = MOST_ITERATIONS,
) -> Progress:
    """Improve the imputer until a round moves the filled values by less than `tolerance` deviations of the noise.

    `share` is the fraction of cells that are gaps. The work is always on the standardized table, so that the
    filled values do not depend on the variables' units.
    """
    if not setting.rank:
        return Progress(imputer, 0, True)
    for iteration in range(1, most + 1):
        model = fit_table(FilledTable(table, imputer), n_components=setting.rank)
        before, (imputer, noise) = imputer, _regularized(model, imputer, setting.ridge, share)
        # Rows one deviation along each component stand in for the table, which would take a pass to read.
        probes = imputer.mean + np.vstack([model.scaled_loadings.T, np.zeros(len(model.unit))]) * model.unit
        moved = np.linalg.norm((imputer.rebuilt(probes) - before.rebuilt(probes)) / model.unit)
        if not share or moved <= tolerance * sqrt(model.total_variance * share * max(noise, 1e-6)):
            return Progress(imputer, iteration, True)
    return Progress(imputer, most, False)


def _regularized(model: Model, before: Imputer, ridge: float, share: float) -> tuple[Imputer, float]:
    """Each component keeps the part of its variance that is above the noise's. Also the noise per cell."""
    assert model.mean is not None and model.n_used is not None
    values, p, rank = model.eigenvalues, model.total_variance, len(model.eigenvalues)
    n = max(model.n_effective or model.n_used, rank + 2)
    # The variance left over, per degree of freedom. Filled cells leave none, and do not count.
    noise = max((p - values.sum()) * (n - 1) / ((n - 1 - rank) * max(p - rank, 1) * (1 - share)), LEAST_NOISE)
    level = ridge * noise * max(1, p / (n - 1))  # in a wide table the noise gathers in n − 1 components
    kept = 1 - level / values[values > level]
    mean = np.where(model.varying, model.mean, before.mean)  # a constant stays exactly constant
    return Imputer(mean, model.unit, np.ascontiguousarray(model.loadings[:, : len(kept)] * np.sqrt(kept))), noise
