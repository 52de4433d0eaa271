"""The step that smooths or differentiates along each row, by fitting a polynomial in a moving window."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.polynomial import legendre

from truepca.advice import option
from truepca.base import Cells, Floats, InputError, Notice, count
from truepca.linalg.sparse import as_cells
from truepca.linalg.tiles import cuts
from truepca.preparation.step import FittedStep, computed, refuse_infinite, strips
from truepca.tables import Block, Table

BAND = 48  # columns; a wider band is mostly zeros, and a narrower one does not repay its call


@dataclass(frozen=True, eq=False)
class SavitzkyGolay(FittedStep):
    """This step gives the results of SciPy's `savgol_filter`, whose import takes longer than most whole fits."""

    window: int
    degree: int
    derivative: int = 0

    saved_fields: ClassVar[Mapping[str, Any]] = {"window": int, "degree": int, "derivative": int}
    needs_whole_rows = needs_channels = True
    constraints = np.inf  # The columns at each end come from one polynomial, and the filter erases whole frequencies.

    @classmethod
    def fit(cls, table: Table, argument: str) -> tuple[Self, Sequence[Notice]]:
        numbers = argument.replace(" ", "")
        step = cls(*map(int, numbers.split(","))) if re.fullmatch(r"\d+,\d+(,\d+)?", numbers) else None
        if step is None or not step.derivative <= step.degree < step.window:
            raise InputError(
                "The step savgol takes a window, a smaller degree, and a derivative no larger than the degree, "
                f"as in {option('prepare', ['savgol:11,2,1'])}; got {argument!r}."
            )
        if step.window > len(table.variables):
            raise InputError(
                f"The window of savgol:{argument} is wider than the {count(len(table.variables), 'variable')} "
                f"of {table.name}. Give a window of at most {len(table.variables)}."
            )
        return step, ()

    def apply(self, block: Block) -> Block:
        cells = as_cells(block.cells)
        for span, strip in strips(cells):
            refuse_infinite(strip, block.start + span.start)
        return replace(block, cells=computed(cells.shape, partial(self._tile, cells)))

    def describe(self, variables: Sequence[str]) -> str:
        kinds = {0: "smoothing", 1: "first derivative", 2: "second derivative"}
        kind = kinds.get(self.derivative, f"derivative of order {self.derivative}")
        return f"Savitzky-Golay {kind} (window {self.window}, degree {self.degree})"

    @cached_property
    def _weights(self) -> Floats:
        """For each place in a window, and last for its middle, the weights that give the result there."""
        # Legendre polynomials on −1 to 1 keep the fit well conditioned for any window.
        per_column = 2 / max(self.window - 1, 1)
        places = np.arange(self.window) * per_column - 1
        coefficients = np.linalg.pinv(legendre.legvander(places, self.degree))
        derived = legendre.legder(coefficients, self.derivative, per_column)
        weights: Floats = legendre.legval(np.append(places, 0), derived).T
        return weights

    def _tile(self, cells: Cells, rows: slice, columns: slice) -> Floats:
        """Return a tile of the result, as products with narrow bands of the filter's matrix."""
        p, half = cells.shape[1], self.window // 2
        wanted = np.arange(p)[columns]
        firsts = (wanted - (self.window - 1) // 2).clip(0, p - self.window)  # where each column's window begins
        places = np.where((wanted < half) | (wanted >= p - half), wanted - firsts, -1)
        x = cells[rows, firsts[0] : firsts[-1] + self.window]
        filtered = np.empty_like(x, dtype=float, shape=(len(x), len(wanted)))
        for part in cuts(len(wanted), BAND):
            starts = firsts[part] - firsts[part.start]
            band = np.zeros((len(starts), starts[-1] + self.window))
            np.put_along_axis(band, starts[:, None] + np.arange(self.window), self._weights[places[part]], axis=1)
            left = firsts[part.start] - firsts[0]
            np.matmul(x[:, left : left + band.shape[1]], band.T, out=filtered[:, part])
        return filtered
