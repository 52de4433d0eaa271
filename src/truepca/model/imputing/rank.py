"""How many components to fill with: hide known cells of a sample, and see which number brings them back best."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

import numpy as np

from truepca.base import Floats
from truepca.linalg.filling import Imputer
from truepca.linalg.tiles import ALL
from truepca.model.imputing.iteration import iterate
from truepca.model.rows import usable
from truepca.model.sampling import Sample
from truepca.tables import Block, Table, open_table
from truepca.tables.memory import picked

RANKS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 64)
FOLDS = 10  # each hides a tenth of the known cells
ENOUGH_HIDDEN = 5_000  # cells; further folds would hardly change the choice
MOST_SAMPLED_COLUMNS = 600
PATIENCE = 2  # ranks tried beyond the best so far
TRIAL_TOLERANCE, MOST_TRIAL_ITERATIONS = 0.1, 10


def choose_rank(table: Table) -> int:
    """The rank that best restores hidden cells. 0 when nothing does better than the means."""
    sample = _sample(table)
    # In an order of their own, so that shuffling a small table does not change which cells are hidden.
    order = np.lexsort(sample.values.T[:8])
    x, weights = sample.values[order], None if sample.weights is None else sample.weights[order]
    trials = list(_trials(x, weights))
    errors = {0: sum(trial.error(0) for trial in trials)}
    best = 0
    for rank in RANKS:
        if rank > min((trial.most for trial in trials), default=0) or sum(r > best for r in errors) == PATIENCE:
            break
        errors[rank] = sum(trial.error(rank) for trial in trials)
        best = rank if errors[rank] < 0.998 * errors[best] and errors[best] > 1e-8 * errors[0] else best
    return best


@dataclass
class _Trial:
    """A standardized sample with some known cells hidden. Each rank starts from where the last one ended."""

    table: Table
    shown: Floats
    hidden: Floats  # NaN elsewhere
    imputer: Imputer

    @property
    def most(self) -> int:
        n, p = self.shown.shape
        return min(p - 1, (n - 1) // 2)

    def error(self, rank: int) -> float:
        share = float(np.isnan(self.shown).mean())
        self.imputer = iterate(self.table, self.imputer, rank, share, TRIAL_TOLERANCE, MOST_TRIAL_ITERATIONS).imputer
        squares = np.nansum((self.imputer.fill(self.shown)[ALL, ALL] - self.hidden) ** 2, axis=1)
        return float(np.average(squares, weights=self.table.weights))


def _trials(x: Floats, weights: Floats | None) -> Iterator[_Trial]:
    folds = np.random.default_rng(0).permutation(x.size).reshape(x.shape) % FOLDS
    for fold in range(min(FOLDS, ceil(ENOUGH_HIDDEN * FOLDS / max(np.count_nonzero(~np.isnan(x)), 1)))):
        shown = np.where(folds == fold, np.nan, x)
        low, high = np.fmin.reduce(shown), np.fmax.reduce(shown)
        columns = high - low > 1e-13 * np.abs(high)
        rows = ~np.isnan(shown[:, columns]).all(axis=1)
        if np.count_nonzero(columns) > 1:
            # The range goes first, so that no square overflows.
            z = ((x - low) / np.where(columns, high - low, 1))[np.ix_(rows, columns)]
            hide = (folds == fold)[np.ix_(rows, columns)]
            z = (z - np.nanmean(np.where(hide, np.nan, z), axis=0)) / np.nanstd(z, axis=0)
            shown, p = np.where(hide, np.nan, z), z.shape[1]
            table = open_table(shown, weights=None if weights is None else weights[rows])
            yield _Trial(table, shown, np.where(hide, z, np.nan), Imputer(np.zeros(p), np.ones(p), np.zeros((p, 0))))


def _sample(table: Table) -> Sample:
    """Rows of positive weight, with evenly spaced columns if there are many."""
    p = len(table.variables)
    columns = range(0, p, ceil(p / MOST_SAMPLED_COLUMNS))
    return table.fold(partial(_sample_block, columns=columns), Sample.merge)


def _sample_block(block: Block, columns: range) -> Sample:
    rows = usable(replace(block, cells=picked(block.cells, columns)), look=False)
    if not rows.cells.shape[0]:
        return Sample(np.empty(0, dtype=np.intp), np.empty((0, len(columns))), rows.weights)
    return rows.sample(block.start)
