"""Filling the gaps of rows from a regularized low-rank model (Josse and Husson).

With W the leading loadings, each shrunk by √(1 − noise/λ), a standardized row z is rebuilt as WWᵀz. A row is filled
when its gaps equal their own reconstruction: z_g = W_g·Wᵀz. That is solved outright here, not by repetition.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Cells, Floats, Ints
from truepca.linalg.sparse import as_cells
from truepca.linalg.threads import share
from truepca.linalg.tiles import ALL, TILE, cuts

STRIP = 4 * TILE  # cells that are filled at a time, enough to repay the calls for each number of gaps


class Gaps:
    """The gaps of some rows are listed by their positions, counted along the rows."""

    def __init__(self, rows: NDArray[Any]) -> None:
        self.width = rows.shape[1]
        self.at = np.flatnonzero(np.isnan(rows))
        self.row, self.column = np.divmod(self.at, self.width)

    def by_count(self, cells_per_gap: int) -> Iterator[tuple[Ints, Ints]]:
        """Yield stacks of rows with equally many gaps, and their gaps' places in the list. Empty rows are passed over.

        Such rows have systems of one size, which can be solved together.
        """
        firsts = np.flatnonzero(np.diff(self.row, prepend=-1))
        counts = np.diff(firsts, append=len(self.at))
        for gaps in np.unique(counts[counts < self.width]):
            alike = firsts[counts == gaps]
            for part in cuts(len(alike), 1 + STRIP // (gaps * cells_per_gap)):
                yield self.row[alike[part]], alike[part, None] + np.arange(gaps)


@dataclass(frozen=True, eq=False)
class Imputer:
    """An imputer holds the low-rank model that fills a row. Its fields are saved under these names."""

    mean: Floats  # p
    unit: Floats  # p: what the centered columns are divided by
    loadings: Floats  # p × rank: W

    def rebuilt(self, rows: Floats) -> Floats:
        """Return complete rows as the model reconstructs them."""
        return self.mean + (rows - self.mean) / self.unit @ self.loadings @ self.loadings.T * self.unit

    def standardized(self, rows: NDArray[Any]) -> Floats:
        """Return the rows as z, with their gaps filled. A row that has nothing else stays NaN."""
        z, at, guess = self._solved(rows)
        z.reshape(-1)[at] = guess
        return z

    def guesses(self, rows: NDArray[Any]) -> tuple[Ints, Floats]:
        """Return the gaps' positions, counted along the rows, and their values in the variables' own units."""
        _, at, guess = self._solved(rows)
        column = at % rows.shape[1]
        return at, guess * self.unit[column] + self.mean[column]

    def _solved(self, rows: NDArray[Any]) -> tuple[Floats, Ints, Floats]:
        """Return z with 0 in its gaps, their positions, and what belongs there."""
        gaps = Gaps(rows)
        guess = np.full(len(gaps.at), np.nan)
        with np.errstate(invalid="ignore", over="ignore"):  # An infinity is refused by whoever uses the rows.
            z = np.subtract(rows, self.mean, order="C")
            z /= self.unit
            z.reshape(-1)[gaps.at] = 0
            seen = z @ self.loadings
            for alike, own in gaps.by_count(1 + seen.shape[1]):
                w = self.loadings.take(gaps.column[own], axis=0)
                guess[own] = _fixed_point(w, seen[alike, :, None])[:, :, 0]
        return z, gaps.at, guess

    def fill(self, cells: Cells) -> Cells:
        """Return the cells with their gaps filled. Only the filled values are stored; the rest is read where it is."""
        source, p = as_cells(cells), cells.shape[1]

        def work(spans: Iterator[slice]) -> list[tuple[Ints, Floats]]:
            found = ((span.start, self.guesses(source[span, ALL])) for span in spans)
            return [(at + start * p, values) for start, (at, values) in found]

        parts = share(work, cuts(cells.shape[0], 1 + STRIP // p), cells.shape[0] * p)
        patches = [patch for part in parts for patch in part if len(patch[0])]
        return _FilledCells(source, *map(np.concatenate, zip(*patches, strict=True))) if patches else cells


def _fixed_point(w: Floats, seen: Floats) -> NDArray[Any]:
    """Return (I − W_g·W_gᵀ)⁻¹·W_g·s for a stack of rows, as W_g·(I − W_gᵀ·W_g)⁻¹·s where that system is smaller."""
    gaps, rank = w.shape[1:]
    if gaps <= rank:
        return np.linalg.solve(np.eye(gaps) - w @ w.mT, w @ seen)
    return w @ np.linalg.solve(np.eye(rank) - w.mT @ w, seen)


@dataclass(frozen=True)
class _FilledCells:
    """These cells put the stored values into the gaps of each tile as it is read."""

    cells: Cells
    at: Ints  # increasing
    values: Floats

    @property
    def shape(self) -> tuple[int, ...]:
        return self.cells.shape

    def __getitem__(self, key: tuple[slice, slice], /) -> NDArray[Any]:
        tile = np.array(self.cells[key], dtype=float, order="C")
        (top, _, down), (left, _, across) = (part.indices(size) for part, size in zip(key, self.shape, strict=True))
        gaps = np.flatnonzero(np.isnan(tile))
        i, j = np.divmod(gaps, tile.shape[1])
        wanted = (top + i * down) * self.shape[1] + left + j * across
        tile.reshape(-1)[gaps] = self.values.take(np.searchsorted(self.at, wanted), mode="clip")
        return tile
