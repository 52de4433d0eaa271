"""What filling takes from the variances and covariances, because a filled cell is a prediction without its noise.

For a few variables, the covariances are estimated from the observed cells by EM (Dempster, Laird and Rubin), whatever
filled the gaps. Many variables predict each other so well that only each one's own noise is lost.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import numpy as np

from truepca.base import Floats
from truepca.linalg.sparse import as_cells
from truepca.linalg.sums import whitening
from truepca.linalg.threads import share
from truepca.linalg.tiles import ALL, cuts
from truepca.preparation.imputation.census import GapCensus
from truepca.preparation.imputation.filling import STRIP, Gaps
from truepca.preparation.imputation.iteration import FactorModel, filled_moments
from truepca.tables import Block, Table

MOST_EM_VARIABLES = 100  # The time for a row grows with the cube of its gaps.
TOLERANCE = 0.05  # in standard errors of a correlation; a round that moves them less is the last
MOST_ROUNDS = 50  # Only a column that is nearly empty needs more, and its intervals are far wider than what remains.
LEAST_FREEDOM = 0.5  # A rank is at most half the rows, but weights can make those count for fewer.
LEAST_NOISE = 1e-8  # This share of each variance keeps the matrix invertible when a variable follows from the others.


@dataclass(frozen=True, eq=False)
class LostVariance:
    """This is what the filled table's moments lack, as averages over the rows in the variables' own units."""

    observed: Floats  # p: the share of each column that is not gaps
    variances: Floats  # p
    covariances: Floats | None  # p × p; None where only the variances matter


def lost_variance(table: Table, census: GapCensus, model: FactorModel) -> LostVariance:
    """Return what the table loses when this model fills it."""
    (p, rank), loadings = model.factors.shape, model.imputer.loadings
    is_narrow = p <= MOST_EM_VARIABLES
    filled = filled_moments(table, census, model.imputer, np.eye(p) if is_narrow else loadings)
    n, observed = filled.observations, census.weight / filled.weight
    with_scores = filled.cross @ loadings if is_narrow else filled.cross
    explained = ((with_scores @ whitening(loadings.T @ with_scores)) ** 2).sum(axis=1)
    # The components take up some of the noise, and the filled cells have none.
    freedom = observed * max(1 - rank / max(n - 1, 1), LEAST_FREEDOM) * (1 - rank / p)
    lost = (1 - observed).clip(0) * (filled.variances - explained).clip(0) / freedom
    if not is_narrow or p >= n:
        return LostVariance(observed, lost * model.unit**2, None)

    variances = np.where(filled.variances > 0, filled.variances + lost, 1.0)
    noise = np.maximum(variances - (model.factors**2).sum(axis=1), LEAST_NOISE * variances)
    prior = model.factors @ model.factors.T + np.diag(noise)
    estimate = _em_covariances(table, census, model, filled.cross + np.diag(lost), prior, n)
    units = model.unit * census.varying
    covariances = (estimate - filled.cross) * units * units[:, None]
    return LostVariance(observed, covariances.diagonal(), covariances)


def _em_covariances(
    table: Table, census: GapCensus, model: FactorModel, matrix: Floats, prior: Floats, n: float
) -> Floats:
    """Return the covariances by EM from this first matrix, in the model's units.

    The matrix that predicts the gaps has p rows' worth of the prior mixed in, so that a short table is not overfitted.
    """
    p, mean, deviations = len(matrix), model.mean, np.sqrt(prior.diagonal())
    for _ in range(MOST_ROUNDS):
        precision = np.asarray(np.linalg.inv((n * matrix + p * prior) / (n + p)), dtype=float)
        sums: Floats = table.fold(partial(_expected_sums, mean, model.unit, precision, census.weight.max()), add)
        offset, products = sums[:p, p] / sums[p, p], sums[:p, :p] / sums[p, p]
        before, matrix, mean = matrix, products - np.outer(offset, offset), mean + offset * model.unit
        change = (matrix - before) * np.outer(census.varying / deviations, census.varying / deviations)
        if np.sqrt(n * np.mean(change**2)) < TOLERANCE:
            break
    return (matrix + matrix.T) / 2


def _expected_sums(mean: Floats, unit: Floats, precision: Floats, total: float, block: Block) -> Floats:
    """Return the expectation of Σw·aᵀa given the observed cells, where a is a standardized row followed by a 1."""
    cells, (n, p) = as_cells(block.cells), block.cells.shape
    weights = np.ones(n) if block.weights is None else block.weights / total

    def work(spans: Iterator[slice]) -> Floats:
        sums = np.zeros((p + 1, p + 1))
        for span in spans:
            z, w = np.subtract(cells[span, ALL], mean, order="C") / unit, weights[span]
            used = (w > 0) & ~np.isnan(z).all(axis=1)
            z, w = z[used], w[used]
            gaps = Gaps(z)
            z.reshape(-1)[gaps.at] = 0
            pull = (z @ precision).take(gaps.at)
            for rows, own in gaps.by_count(p):
                columns = gaps.column[own]
                pairs = columns[:, :, None] * p + columns[:, None, :]
                spread = np.linalg.inv(precision.take(pairs))  # the covariances of a row's gaps, given its values
                z.reshape(-1)[gaps.at[own]] = -(spread @ pull[own][:, :, None])[:, :, 0]
                sums[:p, :p] += np.bincount(pairs.ravel(), (spread * w[rows, None, None]).ravel(), p * p).reshape(p, p)
            a = np.column_stack([z, np.ones(len(z))])
            sums += a.T @ (a * w[:, None])
        return sums

    return reduce(add, share(work, cuts(n, 1 + STRIP // p), n * p))
