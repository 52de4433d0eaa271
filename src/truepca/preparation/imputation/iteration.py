"""Fill the gaps, fit, and fill them again from that fit, until they settle.

A round is one pass over the table. It does not solve the PCA, but improves the last round's components by one step of
subspace iteration. The work is on the standardized table, so that the filled values do not depend on the units.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np

from truepca.base import Floats
from truepca.linalg.constancy import variances_from_sums
from truepca.linalg.nesterov import Momentum
from truepca.linalg.sparse import as_cells
from truepca.linalg.sums import whitening
from truepca.linalg.threads import share
from truepca.linalg.tiles import ALL, cuts
from truepca.preparation.imputation.census import GapCensus
from truepca.preparation.imputation.filling import STRIP, Imputer
from truepca.tables import Block, Table

TOLERANCE = 1e-3  # in deviations of the noise; a smaller change in the filled values means nothing
MOST_ITERATIONS = 200  # with momentum, a table that needs more has gaps that its data does not determine
LEAST_NOISE = 1e-10  # a variance; with none, an exactly dependent table would leave some gaps undetermined
SPARE = 10  # components followed beyond the rank, so that the last one settles as fast as the first
WARMING = 3  # rounds in which random directions may show nothing yet


class Regularization(NamedTuple):
    """A regularization says how much of the table's structure is used for filling."""

    rank: int  # components to fill with
    ridge: float  # the multiple of the noise that is taken off each eigenvalue


@dataclass(frozen=True, eq=False)
class FactorModel:
    """A factor model describes the standardized table's matrix as FFᵀ + level·I."""

    mean: Floats  # p
    unit: Floats  # p
    factors: Floats  # F, p × rank: loadings times √(λ − level)
    level: float
    basis: Floats  # p × m: the leading components so far

    @classmethod
    def of_means(cls, census: GapCensus) -> "FactorModel":
        """Return the model without factors, which fills with the means. Half the range stands in for a deviation."""
        empty = np.zeros((len(census.sums), 0))
        return cls(census.mean, np.where(census.varying, census.high / 2 - census.low / 2, 1.0), empty, 1.0, empty)

    @cached_property
    def imputer(self) -> Imputer:
        """The imputer in which each component keeps the part of its variance that is above the level."""
        excess, turn = np.linalg.eigh(self.factors.T @ self.factors)
        return Imputer(self.mean, self.unit, self.factors @ (turn / np.sqrt(excess.clip(0) + self.level))[:, ::-1])

    def widened(self, rank: int) -> "FactorModel":
        """Return the model with room for this rank, and random directions to fill out its basis."""
        p, m = self.basis.shape
        more = np.random.default_rng(m).standard_normal((p, max(min(rank + SPARE, p) - m, 0)))
        factors = np.hstack([self.factors, np.zeros((p, rank))])[:, :rank]
        return replace(self, factors=factors, basis=np.linalg.qr(np.hstack([self.basis, more]))[0])

    def relative(self, origin: "FactorModel") -> Floats:
        """Return the model as a point without units, p × (2 + rank), that momentum can move freely."""
        return np.column_stack([(self.mean - origin.mean) / origin.unit, np.log(self.unit / origin.unit), self.factors])

    def moved(self, step: Floats) -> "FactorModel":
        """Return the model after a step in the coordinates of `relative`."""
        mean, unit = self.mean + step[:, 0] * self.unit, self.unit * np.exp(step[:, 1])
        return replace(self, mean=mean, unit=unit, factors=self.factors + step[:, 2:])


class IterationResult(NamedTuple):
    """This is where an iteration ended."""

    model: FactorModel
    iterations: int
    converged: bool


def iterate(
    table: Table,
    census: GapCensus,
    start: FactorModel,
    regularization: Regularization,
    tolerance: float = TOLERANCE,
    most: int = MOST_ITERATIONS,
) -> IterationResult:
    """Improve the model until a round moves the filled values by less than `tolerance` deviations of the noise."""
    if not regularization.rank:
        return IterationResult(FactorModel.of_means(census), 0, True)
    before = start.widened(regularization.rank)
    has_random_directions = start.basis.shape[1] < before.basis.shape[1] and before.basis.shape[1] < len(start.mean)
    fewest = WARMING if has_random_directions else 1
    reach = tolerance * np.sqrt(census.varying.sum() * max(census.share, 0.01))
    for iteration in range(1, most + 1):
        after, noise = _round(table, census, before, regularization)
        if iteration >= fewest and _distance(before, after) <= reach * np.sqrt(max(noise, 1e-6)):
            return IterationResult(after, iteration, True)
        if iteration == 1:  # The step from the start says nothing of those to come.
            origin, before, momentum = after, after, Momentum(after.relative(after))
        else:
            reached = after.relative(origin)
            before = after.moved(momentum.ahead(before.relative(origin), reached) - reached)
    return IterationResult(after, most, False)


def _distance(before: FactorModel, after: FactorModel) -> float:
    """Return how differently two models rebuild rows one deviation along each component, which needs no pass."""
    steps = np.vstack([after.factors.T, np.sqrt(after.level) * after.imputer.loadings.T, np.zeros(len(after.unit))])
    probes = after.mean + steps * after.unit
    return float(np.linalg.norm((after.imputer.rebuilt(probes) - before.imputer.rebuilt(probes)) / after.unit))


def _round(
    table: Table, census: GapCensus, before: FactorModel, regularization: Regularization
) -> tuple[FactorModel, float]:
    """Return the model of the table as `before` fills it, and the variance of a cell's noise."""
    offset, variances, cross, _, observations = filled_moments(table, census, before.imputer, before.basis)
    varying = variances > 0
    sd = np.sqrt(np.where(varying, variances, 1.0))
    # Covariances with uncorrelated scores of variance 1 are scaled loadings, up to a turn (Nyström).
    basis, deviations, _ = np.linalg.svd(cross / sd[:, None] @ whitening(before.basis.T @ cross), full_matrices=False)

    rank, p = regularization.rank, int(varying.sum())
    n, values = max(observations, rank + 2), deviations[:rank] ** 2
    # The variance left over, per degree of freedom. Filled cells leave none, and do not count.
    noise = max((p - values.sum()) * (n - 1) / ((n - 1 - rank) * max(p - rank, 1) * (1 - census.share)), LEAST_NOISE)
    level = regularization.ridge * noise * max(1, p / (n - 1))  # A wide table's noise gathers in n − 1 components.
    factors = basis[:, :rank] * varying[:, None] * np.sqrt((values - level).clip(0))
    # A Procrustes rotation toward the last factors makes the two comparable.
    left, _, right = np.linalg.svd(factors.T @ before.factors)
    mean, unit = before.mean + offset * before.unit, before.unit * sd
    return FactorModel(mean, unit, factors @ (left @ right), level, basis), noise


class FilledMoments(NamedTuple):
    """These are the moments of the filled table in an imputer's units, as averages over the rows."""

    mean: Floats  # p
    variances: Floats  # p
    cross: Floats  # p × m: the covariances with the scores on a basis
    weight: float
    observations: float  # what the rows are worth


def filled_moments(table: Table, census: GapCensus, imputer: Imputer, basis: Floats) -> FilledMoments:
    """Return the moments of the table as the imputer fills it, from one pass."""
    total = census.weight.max()  # Weights are summed as shares of this, so that their squares stay in range.
    sums: Floats = table.fold(partial(_sums, imputer, basis, total), add)
    weight, weight_squares = sums[-1, :2]
    averages = sums[:-1] / weight * census.varying[:, None]
    mean, squares, cross = averages[:, 0], averages[:, 1], averages[:, 2:]
    observations = weight * total if table.schema.frequencies else weight**2 / weight_squares
    cross = cross - np.outer(mean, mean @ basis)
    return FilledMoments(mean, variances_from_sums(mean, squares), cross, weight * total, observations)


def _sums(imputer: Imputer, basis: Floats, total: float, block: Block) -> Floats:
    """Return Σw·z, Σw·z² and Σw·z·(z @ basis) side by side, above Σw and Σw², for the filled standardized rows z."""
    cells, (n, p) = as_cells(block.cells), block.cells.shape
    weights = (np.ones(n) if block.weights is None else block.weights) / total

    def work(spans: Iterator[slice]) -> Floats:
        sums = np.zeros((p + 1, 2 + basis.shape[1]))
        for span in spans:
            z, w = imputer.standardized(cells[span, ALL]), weights[span]
            if not (used := (w > 0) & ~np.isnan(z[:, 0])).all():
                z, w = z[used], w[used]
            sums[:-1] += np.column_stack([w @ z, w @ z**2, z.T @ (z @ basis * w[:, None])])
            sums[-1, :2] += w.sum(), w @ w
        return sums

    return reduce(add, share(work, cuts(n, 1 + STRIP // p), n * p))
