"""Whether neighboring rows resemble each other, as in a time series or repeated measurements, and what that costs.

Sorting a table also makes neighbors alike, so their correlation proves nothing. But in a sorted table a row is no
nearer to the next row than to one a few rows on, and in a dependent table it is. That is what is tested.
"""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from truepca.analysis.array_math import column_quantiles, divide_or_zero, evenly_spaced
from truepca.analysis.sample_size import effective_rows, has_frequencies
from truepca.analysis.used_rows import is_remote, row_sample
from truepca.base import Floats, Ints
from truepca.model.caching import cached
from truepca.model.fitted_rows import FittedRows
from truepca.model.model import Model

FEWEST_ROWS, MOST_ROWS, MOST_VARIABLES = 18, 2_000, 40  # Fewer rows show nothing, and more of either add only time.
# A row is compared with the next, and with one that lies a small share of the table away, so that few such pairs
# straddle two groups of a sorted table.
LAG_SHARE, SHORTEST_LAG, LONGEST_LAG = 1 / 60, 3, 12
LEAST_EXCESS = 0.1  # The next row must be the nearer one this much more often than not, as at a correlation of 0.3.
LEAST_T = 3.3  # The edges of a dozen sorted groups cannot reach this many standard errors, and chance rarely does.
UNIT_ROOT = 14.0  # A random walk's n·(1 − ρ) is below this in 95% of series (Dickey and Fuller).
MOST_REPLICATES = 30
REPLICATE_CONTRAST = 1.5  # The steps from one set of replicates to the next are this much longer than any others.
BLOCK_MULTIPLE = 3  # A block this many times as long as the dependence leaves its neighbors almost independent.


class DependenceKind(Enum):
    """A kind says how rows depend on their order. A table that is merely sorted has none."""

    NONE = "none"
    REPLICATES = "replicates"  # Runs of equal length measure one thing each.
    SERIAL = "serial"  # Neighbors are alike, and the likeness fades with distance.
    WANDERING = "wandering"  # The series have no level to return to, as with random walks.


@dataclass(frozen=True)
class RowDependence:
    """This says how the rows depend on their order. An inflation is the factor by which a sampling variance grows."""

    kind: DependenceKind = DependenceKind.NONE
    block_length: int = 1  # Runs of this many rows are nearly independent of each other.
    correlation: float = 0.0  # of a row with the next, averaged over the variables
    mean_inflation: float = 1.0
    covariance_inflation: float = 1.0

    @property
    def found(self) -> bool:
        return self.kind is not DependenceKind.NONE


@cached
def row_dependence(model: Model) -> RowDependence:
    """Return how the rows depend on their order. Absent, remote and counted rows are taken to be independent."""
    if model.rows is None or is_remote(model) or has_frequencies(model):
        return RowDependence()
    columns = evenly_spaced(np.flatnonzero(model.varying), MOST_VARIABLES)
    first = _unsorted_columns(_first_rows(model.rows, columns))
    if not _neighbors_are_nearer(first):
        return RowDependence()
    near, n = _measure(first), model.rows.moments.count
    if len(first) == n or (sample := row_sample(model)) is None:
        return near
    # The first rows of a long table show dependence over short distances, and the sample shows it over long ones.
    spread = _unsorted_columns(sample.z[np.ix_(evenly_spaced(np.arange(len(sample.z)), MOST_ROWS), columns)])
    if not _neighbors_are_nearer(spread):
        return near if near.kind is not DependenceKind.WANDERING else _stretched(near, DependenceKind.SERIAL, 1.0)
    far = _measure(spread)
    kind = DependenceKind.WANDERING if far.kind is DependenceKind.WANDERING else DependenceKind.SERIAL
    return _stretched(far, kind, n / len(spread))


def independent_rows(model: Model) -> float:
    """Return how many independent rows would estimate the covariances as well as the fit's rows do."""
    return effective_rows(model) / row_dependence(model).covariance_inflation


def _stretched(found: RowDependence, kind: DependenceKind, spacing: float) -> RowDependence:
    """Return the dependence of a whole table, given that of rows which lie so far apart in it."""
    return RowDependence(
        kind,
        round(found.block_length * spacing),
        found.correlation ** (1 / spacing),
        found.mean_inflation * spacing,
        found.covariance_inflation * spacing,
    )


def _first_rows(rows: FittedRows, columns: Ints) -> Floats:
    parts = []
    for block in rows.blocks():
        parts.append(block.z[:MOST_ROWS, columns])
        if sum(map(len, parts)) >= MOST_ROWS:
            break
    return np.concatenate(parts)[:MOST_ROWS]


def _unsorted_columns(z: Floats) -> Floats:
    """Return the columns that both rise and fall, standardized, less their regression on any that only do one."""
    steps, z = np.diff(z, axis=0), z - z.mean(axis=0)
    unsorted = (steps > 0).any(axis=0) & (steps < 0).any(axis=0)
    keys, z = z[:, ~unsorted], z[:, unsorted]
    if keys.any():
        z = z - keys @ np.linalg.lstsq(keys, z)[0]
    return divide_or_zero(z, z.std(axis=0))


def _neighbors_are_nearer(z: Floats) -> bool:
    """Return whether a row is clearly nearer to the next row than to a later one, by a sign test."""
    if len(z) < FEWEST_ROWS or not z.size:
        return False
    lag = int(np.clip(LAG_SHARE * len(z), SHORTEST_LAG, LONGEST_LAG))
    to_next, to_later = z[1 : 1 - lag] - z[:-lag], z[lag:] - z[:-lag]
    # Taking off the median step takes off the trend that sorting by a related column leaves.
    near, far = (np.abs(steps - column_quantiles(steps, 0.5)) for steps in (to_next, to_later))
    signs = np.sign(far - near).mean(axis=1)
    batches = signs[: len(signs) // lag * lag].reshape(-1, lag).mean(axis=1)
    return bool(signs.mean() > max(LEAST_EXCESS, LEAST_T * batches.std(ddof=1) / np.sqrt(len(batches))))


def _measure(z: Floats) -> RowDependence:
    """Return the kind and the reach of the dependence in these standardized rows, by Bartlett's formulas."""
    n = len(z)
    power = (np.abs(np.fft.rfft(z, 2 * n, axis=0)) ** 2).mean(axis=1)
    correlations = np.fft.irfft(power)[1:n] / n
    positive = correlations[: np.argmax(correlations <= 0)]
    of_means, of_covariances = 1 + 2 * float(positive.sum()), 1 + 2 * float(positive @ positive)
    squared_steps = np.diff(z, axis=0) ** 2
    correlation = max(1 - float(squared_steps.mean()) / 2, 0.0)
    if replicates := _replicate_count(squared_steps.mean(axis=1)):
        shared = max(1 - float(np.sort(squared_steps.mean(axis=1))[: n - n // replicates].mean()) / 2, 0.0)
        of_means = max(of_means, 1 + (replicates - 1) * shared)
        of_covariances = max(of_covariances, 1 + (replicates - 1) * shared**2)
        return RowDependence(DependenceKind.REPLICATES, replicates, shared, of_means, of_covariances)
    wanders = column_quantiles(squared_steps.sum(axis=0) / 2, 0.5) < UNIT_ROOT
    kind = DependenceKind.WANDERING if wanders else DependenceKind.SERIAL
    return RowDependence(kind, round(BLOCK_MULTIPLE * of_covariances), correlation, of_means, of_covariances)


def _replicate_count(steps: Floats) -> int | None:
    """Return the length of the runs of rows between which these squared steps are long, if there are such runs."""
    for length in range(2, min(MOST_REPLICATES, len(steps) // 5) + 1):
        by_place = column_quantiles(steps[: len(steps) // length * length].reshape(-1, length), 0.5)
        if by_place[-1] > REPLICATE_CONTRAST * by_place[:-1].max() and by_place[-1] > 1:
            return length
    return None
