"""Choosing the rank and ridge by cross-validation, which hides known cells of a sample and tries to restore them."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from truepca.base import Floats
from truepca.linalg.constancy import values_differ
from truepca.linalg.moments import EPSILON
from truepca.linalg.threads import one_blas_thread
from truepca.preparation.imputation.census import GapCensus, take_census
from truepca.preparation.imputation.iteration import FactorModel, Regularization, iterate
from truepca.tables import Table, open_table
from truepca.tables.sampling import RowSample

RANKS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 64)  # neighbors differ little, so the steps grow
FOLDS = 10  # each hides a tenth of the known cells
ENOUGH_HIDDEN = 5_000  # cells; further folds would hardly change the choice
RIDGES = (2.0, 1.0)  # 1 suits equal, normal noise; real tables often do better with more, and settle sooner
MEANS = Regularization(0, 1.0)
MARGIN = 0.4  # standard errors by which a setting must beat the best so far, as needless components settle slowly
PATIENCE = 3  # ranks tried beyond the best so far
QUICK, THOROUGH = (0.1, 10), (0.01, 40)  # a trial's tolerance, and its most iterations


def choose_regularization(sample: RowSample) -> Regularization:
    """Return the rank and ridge that best restore hidden cells, with rank 0 if nothing beats the means."""
    trials = list(_trials(sample))
    if not trials:
        return MEANS
    most, failures = min(trial.most for trial in trials), 0
    with one_blas_thread():  # The products are small and many, so waking threads for each costs more than it saves.
        search = _RankSearch(trials)
        for rank in RANKS:
            if rank > most or failures == PATIENCE:
                break
            outcomes = [search.attempt(Regularization(rank, ridge)) for ridge in RIDGES]
            failures = 0 if any(outcomes) else failures + 1
        return search.steadiest()


class _RankSearch:
    """A search keeps the best regularization so far, with its errors."""

    def __init__(self, trials: list["_HiddenCells"]) -> None:
        self.trials, self.best = trials, MEANS
        self.least = self._errors(self.best)
        self.negligible = 1e-7 * self.least.mean()

    def _errors(self, regularization: Regularization, effort: tuple[float, int] = QUICK) -> Floats:
        return np.concatenate([trial.errors(regularization, effort) for trial in self.trials])

    def attempt(self, regularization: Regularization) -> bool:
        """Try a regularization, and return whether it is the new best."""
        errors = self._errors(regularization)
        gain = self.least - errors
        better = bool(gain.mean() > self.negligible + MARGIN * gain.std() / sqrt(len(gain)))
        if better:
            self.best, self.least = regularization, errors
        return better

    def steadiest(self) -> Regularization:
        """Return the best or a stronger ridge, since with outliers a weak one can drift far off in a longer trial."""
        stronger = self.best._replace(ridge=2 * self.best.ridge)
        return min(self.best, stronger, key=lambda regularization: self._errors(regularization, THOROUGH).sum())


@dataclass
class _HiddenCells:
    """This is a standardized sample with some known cells hidden. Each rank starts from where the last one ended."""

    table: Table
    census: GapCensus
    shown: Floats
    hidden: Floats  # NaN elsewhere
    model: FactorModel

    @property
    def most(self) -> int:
        """The highest rank that leaves degrees of freedom for the noise."""
        n, p = self.shown.shape
        return int(min(p - 1, (n - 1) // 2))

    def errors(self, regularization: Regularization, effort: tuple[float, int]) -> Floats:
        """Return each row's weighted sum of squared errors."""
        self.model = found = iterate(self.table, self.census, self.model, regularization, *effort).model
        filled = found.mean + found.imputer.standardized(self.shown) * found.unit
        squares: Floats = np.nansum((filled - self.hidden) ** 2, axis=1)
        return squares if self.table.weights is None else squares * (self.table.weights / self.table.weights.max())


def _trials(sample: RowSample) -> Iterator[_HiddenCells]:
    """Yield the sample once for each fold, with that fold's cells hidden."""
    if len(sample.values) < 3:
        return
    # The rows are sorted, so that shuffling a small table does not change which cells are hidden.
    order = np.lexsort(sample.values.T[:8])
    x, weights = sample.values[order], None if sample.weights is None else sample.weights[order]
    folds = np.random.default_rng(0).permutation(x.size).reshape(x.shape) % FOLDS
    cells = int(np.count_nonzero(~np.isnan(x)))
    for fold in range(min(FOLDS, ceil(ENOUGH_HIDDEN * FOLDS / max(cells, 1)))):
        shown = np.where(folds == fold, np.nan, x)
        low, high = np.fmin.reduce(shown), np.fmax.reduce(shown)
        columns = values_differ(low, high, EPSILON)
        rows = ~np.isnan(shown[:, columns]).all(axis=1)
        if np.count_nonzero(columns) > 1 and np.count_nonzero(rows) > 2:
            # The range goes first, so that no square overflows.
            z = ((x - low) / np.where(columns, high - low, 1))[np.ix_(rows, columns)]
            hide = (folds == fold)[np.ix_(rows, columns)]
            z = (z - np.nanmean(np.where(hide, np.nan, z), axis=0)) / np.nanstd(z, axis=0)
            shown = np.where(hide, np.nan, z)
            table = open_table(shown, weights=None if weights is None else weights[rows])
            census = take_census(table)
            yield _HiddenCells(table, census, shown, np.where(hide, z, np.nan), FactorModel.of_means(census))
