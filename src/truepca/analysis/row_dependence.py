"""Whether neighboring rows resemble each other, as in a time series or repeated measurements, and what that costs.

Sorting a table also makes neighbors alike, so their correlation proves nothing. But in a sorted table a row is no
nearer to the next row than to one a few rows on, and in a dependent table it is. That is what is tested.
"""

from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from truepca.analysis.array_math import column_quantiles, divide_or_zero, evenly_spaced
from truepca.analysis.autocorrelation import autocorrelations, covariance_inflation, mean_inflation
from truepca.analysis.distributions import student_t_975
from truepca.analysis.sample_size import effective_rows, has_frequencies
from truepca.analysis.used_rows import is_remote, row_sample
from truepca.base import Floats, Ints, Mask
from truepca.model.caching import cached
from truepca.model.fitted_rows import FittedRows
from truepca.model.imputed_matrix import gap_variance
from truepca.model.model import Model

FEWEST_ROWS, MOST_ROWS, MOST_VARIABLES = 20, 2_000, 40  # Fewer rows show nothing, and more of either add only time.
# A row is compared with the next, and with one that lies a small share of the table away, so that few such pairs
# straddle two groups of a sorted table.
LAG_SHARE, SHORTEST_LAG, LONGEST_LAG = 1 / 60, 3, 12
LEAST_EXCESS = 0.1  # The next row must be the nearer one this much more often than not, as at a correlation of 0.3.
WALKING_EXCESS = 0.2  # A random walk has a third or more, and a trend with noise has next to none.
CLEAR = 1.7  # times the 5% point of t, which the edges of ten sorted groups cannot reach, and chance rarely does
FEWEST_FOR_SCORES = 50  # In fewer rows, a handful of like neighbors would pass for dependent scores.
SORTED_BY_SCORE = 0.9  # A first component that follows the order this closely may be what the rows were ranked by.
UNIT_ROOT = 14.0  # A random walk's n·(1 − ρ) is below this in 95% of series (Dickey and Fuller).
TIED = 1e-9  # Steps that differ by less are equal but for rounding.
MOST_REPLICATES, FEWEST_RUNS = 30, 5  # Longer or fewer runs are more like sorted groups.
REPLICATE_CONTRAST = 1.5  # The steps from one set of replicates to the next are this much longer than the others.
BLOCK_MULTIPLE = 4  # A block this many times as long as the dependence leaves its neighbors almost independent.
FEWEST_BLOCKS = 8  # Longer blocks would be too few to resample.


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

    @property
    def wanders(self) -> bool:
        return self.kind is DependenceKind.WANDERING


@cached
def row_dependence(model: Model) -> RowDependence:
    """Return how the rows depend on their order. Absent, remote and counted rows are taken to be independent."""
    if model.rows is None or is_remote(model) or has_frequencies(model):
        return RowDependence()
    columns = evenly_spaced(np.flatnonzero(model.varying), MOST_VARIABLES)
    first, n = _first_rows(model.rows, columns), model.rows.moments.count
    near = _dependence_in(first)
    if not near.found or len(first) == n or (sample := row_sample(model)) is None:
        return near
    # The first rows of a long table show dependence over short distances, and the sample shows it over long ones.
    spread = sample.z[np.ix_(evenly_spaced(np.arange(len(sample.z)), MOST_ROWS), columns)]
    far, spacing = _dependence_in(spread), n / len(spread)
    if not far.found or far.block_length * spacing <= 2 * near.block_length:
        return replace(near, kind=DependenceKind.SERIAL) if near.wanders else near
    return RowDependence(
        kind=DependenceKind.WANDERING if far.wanders else DependenceKind.SERIAL,
        block_length=round(far.block_length * spacing),
        correlation=near.correlation,
        mean_inflation=far.mean_inflation * spacing,
        covariance_inflation=far.covariance_inflation * spacing,
    )


def independent_rows(model: Model) -> float:
    """Return how many complete, independent rows would estimate the covariances as well as the fit's rows do.

    A row with a filled gap says nothing of that variable's covariances.
    """
    gaps = None if model.rows is None else gap_variance(model.rows)
    with_both = 1.0 if gaps is None else float(gaps.observed[model.varying].mean()) ** 2
    return effective_rows(model) * with_both / row_dependence(model).covariance_inflation


def _first_rows(rows: FittedRows, columns: Ints) -> Floats:
    parts = []
    for block in rows.blocks():
        parts.append(block.z[:MOST_ROWS, columns])
        if sum(map(len, parts)) >= MOST_ROWS:
            break
    return np.concatenate(parts)[:MOST_ROWS]


def _dependence_in(z: Floats) -> RowDependence:
    """Return the dependence in some rows. A column that only rises or only falls may be what they were sorted by."""
    steps, z = np.diff(z, axis=0), z - z.mean(axis=0)
    unsorted: Mask = (steps > 0).any(axis=0) & (steps < 0).any(axis=0)
    if len(z) < FEWEST_ROWS or not unsorted.any():
        return RowDependence()
    keys, z = _standardized(z[:, ~unsorted]), _standardized(z[:, unsorted])
    order = _standardized(np.arange(len(z))[:, None] - (len(z) - 1) / 2)
    if keys.any():
        trends = np.hstack([keys, order, keys**2 - 1])
        excess = of_shared = _excess_of_nearer_neighbors(z, trends @ np.linalg.lstsq(trends, z)[0])
    else:
        # Noise in each variable can hide the dependence of what they share.
        shared, excess = _first_scores(z), _excess_of_nearer_neighbors(z)
        is_telling = len(z) >= FEWEST_FOR_SCORES and abs(np.mean(shared * order)) < SORTED_BY_SCORE
        of_shared = _excess_of_nearer_neighbors(shared) if is_telling else 0.0
    return _measure(z, excess > WALKING_EXCESS) if max(excess, of_shared) > LEAST_EXCESS else RowDependence()


def _standardized(centered: Floats) -> Floats:
    return divide_or_zero(centered, centered.std(axis=0))


def _first_scores(z: Floats) -> Floats:
    """Return the standardized scores of the first component, as a column."""
    return _standardized(z @ np.linalg.eigh(z.T @ z)[1][:, -1:])


def _excess_of_nearer_neighbors(z: Floats, trend: Floats | float = 0.0) -> float:
    """Return how much more often than not a row is nearer to the next row than to a later one, in the median column.

    It is 0 unless a sign test over all the columns finds it clear.
    """
    lag = int(np.clip(LAG_SHARE * len(z), SHORTEST_LAG, LONGEST_LAG))
    near, far = (np.abs(steps) for steps in _steps(z, lag))
    tied = np.abs(far - near) < TIED  # Taking off a trend would break the ties of rounded values in one direction.
    # Taking off the median step takes off the trend that sorting by a related column leaves.
    near, far = (np.abs(steps - column_quantiles(steps, 0.5)) for steps in _steps(z - trend, lag))
    signs = np.where(tied, 0.0, np.sign(far - near))
    batches = signs[: len(signs) // lag * lag].reshape(len(signs) // lag, -1).mean(axis=1)
    error = batches.std(ddof=1) / np.sqrt(len(batches))
    if batches.mean() <= CLEAR * student_t_975(np.array(len(batches) - 1.0)) * error:
        return 0.0
    return float(column_quantiles(signs.mean(axis=0), 0.5))


def _steps(z: Floats, lag: int) -> tuple[Floats, Floats]:
    """Return the steps from each row to the next, and to the one `lag` rows on."""
    return z[1 : 1 - lag] - z[:-lag], z[lag:] - z[:-lag]


def _measure(z: Floats, may_wander: bool) -> RowDependence:
    """Return the kind and the reach of the dependence in these standardized rows."""
    of_variables, of_scores = autocorrelations(z), autocorrelations(_first_scores(z))
    of_means, of_covariances = mean_inflation(of_variables), covariance_inflation(of_variables, of_variables)
    squared_steps = np.diff(z, axis=0) ** 2
    steps = squared_steps.mean(axis=1)
    if replicates := _replicate_count(steps):
        within = np.delete(steps, np.s_[replicates - 1 :: replicates])
        alike = max(1 - float(within.mean()) / 2, 0.0)
        of_means = max(of_means, 1 + (replicates - 1) * alike)
        of_covariances = max(of_covariances, 1 + (replicates - 1) * alike**2)
        return RowDependence(DependenceKind.REPLICATES, replicates, alike, of_means, of_covariances)
    reach = max(of_covariances, covariance_inflation(of_scores, of_scores))
    wanders = may_wander and column_quantiles(squared_steps.sum(axis=0) / 2, 0.5) < UNIT_ROOT
    return RowDependence(
        kind=DependenceKind.WANDERING if wanders else DependenceKind.SERIAL,
        block_length=min(round(BLOCK_MULTIPLE * reach), len(z) // FEWEST_BLOCKS),
        correlation=max(1 - float(steps.mean()) / 2, 0.0),
        mean_inflation=of_means,
        covariance_inflation=of_covariances,
    )


def _replicate_count(steps: Floats) -> int | None:
    """Return the length of the runs of rows between which these squared steps are long, if there are such runs."""
    for length in range(2, min(MOST_REPLICATES, len(steps) // FEWEST_RUNS) + 1):
        by_place = steps[: len(steps) // length * length].reshape(-1, length)
        between, within = column_quantiles(by_place[:, -1], 0.25), column_quantiles(by_place[:, :-1], 0.5).max()
        if between > REPLICATE_CONTRAST * within:
            return length
    return None
