"""The eigenvalues that unrelated variables would give, which are the yardstick of parallel analysis.

The noise has the table's own rows and variances, which makes it valid under any scaling of the columns.
A small table is permuted. A long one needs only random correlation matrices, whose cost does not depend on n.
With many variables the eigenvalues hardly vary from draw to draw, and random matrix theory gives them directly.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from truepca.analysis.applicability import require_classical
from truepca.analysis.array_math import column_quantiles, divide_or_zero
from truepca.analysis.full_spectrum import count_components
from truepca.analysis.random_draws import in_batches, seeded_generator
from truepca.analysis.random_matrices import typical_eigenvalues
from truepca.analysis.sample_size import effective_rows
from truepca.analysis.used_rows import is_whole, row_sample
from truepca.base import Floats
from truepca.linalg import costs
from truepca.model.caching import cached
from truepca.model.fitted_rows import PreparedBlock
from truepca.model.model import Model

# The first component decides whether there is any structure at all, so it is held to a stricter quantile.
FIRST_QUANTILE, LATER_QUANTILE = 0.99, 0.95
# These are the same quantiles of the Tracy-Widom laws, and one far beyond, as spacings above an eigenvalue's place.
FIRST_MARGIN, LATER_MARGIN, FAR_MARGIN = 1.6, 1.3, 3.0
# Among draws, a far level lies half as far again as the most extreme of them, and at least five deviations out.
BEYOND_EXTREME, FAR_DEVIATIONS = 1.5, 5.0
KURTOSIS_EFFECT = 1.5  # This multiple of the first-order effect of heavy tails covers the simulated ones.
ROUNDING = 1e-13  # An excess this small, beside a total of 1, is the solver's.
FEWEST_DRAWS, MOST_DRAWS = 100, 1_000  # The fewest just give a 99th percentile, and more than the most change little.
# These bound the estimated time of all draws. No clock is used, since results must repeat.
USUAL_TIME, LONGEST_TIME = 8 * costs.MILLISECOND, 25 * costs.MILLISECOND
ROTATIONS_PER_SHUFFLE = 50  # Rotations of one shuffle are nearly independent, and far cheaper than new shuffles.
FEWEST_DOF = 0.5  # Weights can leave a fraction of a degree of freedom, and a chi-square needs a positive one.

Draw = Callable[[int, Generator], Floats]  # This returns so many random tables, each with its variables in rows.


class NoiseMethod(StrEnum):
    """A noise method is a way to find the eigenvalues of unrelated variables."""

    PERMUTATION = "permutation"
    SIMULATION = "simulation"
    ASYMPTOTIC = "asymptotic"


@dataclass(frozen=True)
class NoiseLevels:
    """These are the levels that the eigenvalues of noise seldom exceed."""

    method: NoiseMethod
    draws: int  # 0 for the asymptotic method
    levels: Floats  # what each eigenvalue in turn must exceed
    far: Floats  # levels so high that noise exceeds none of them, at any position


@cached
def noise_levels(model: Model, seed: int) -> NoiseLevels:
    """Return the levels for this table's shape and variances, by the most faithful method that is quick."""
    require_classical(model, "Parallel analysis")
    n, m = effective_rows(model), count_components(model)
    shares = model.variances[model.varying] / model.total_variance
    p, sample = len(shares), row_sample(model)
    if sample is not None and is_whole(sample, model) and (draws := _affordable_draws(sample.z.size, m)):
        method, draw = NoiseMethod.PERMUTATION, partial(_permuted, sample.z.T[model.varying], sample.weights)
        levels, far = _levels_of_draws(draw, draws, sample.z.size, shares, m, seed)
    elif draws := _affordable_draws(m * p, m):
        method, draw = NoiseMethod.SIMULATION, partial(_simulated, p, n - 1)
        levels, far = _levels_of_draws(draw, draws, m * p, shares, m, seed)
    else:
        method = NoiseMethod.ASYMPTOTIC
        levels, far = _asymptotic_levels(shares, n - 1, m, _excess_kurtosis(model, sample))
    return NoiseLevels(method, draws, levels * model.total_variance, far * model.total_variance)


def _affordable_draws(cells: int, m: int) -> int:
    """Return how many tables of so many cells and m components to draw, or 0 if even the fewest would take too long."""
    each = costs.one_random_table(cells, m)
    if each * FEWEST_DRAWS > LONGEST_TIME:
        return 0
    return int(np.clip(USUAL_TIME / each, FEWEST_DRAWS, MOST_DRAWS))


def _levels_of_draws(draw: Draw, draws: int, cells: int, shares: Floats, m: int, seed: int) -> tuple[Floats, Floats]:
    """Return the usual and the far levels of m eigenvalues, as shares of the total variance."""

    def work(spans: Iterator[slice]) -> Floats:
        batches = (draw(span.stop - span.start, seeded_generator(seed, span.start)) for span in spans)
        return np.concatenate([_eigenvalues(batch, shares) for batch in batches])

    found = np.concatenate(in_batches(work, draws, cells))
    found = np.pad(found, ((0, 0), (0, max(m - found.shape[1], 0))))[:, :m]
    levels = column_quantiles(found, LATER_QUANTILE)
    levels[0] = column_quantiles(found[:, 0], FIRST_QUANTILE)
    mean, sd = found.mean(axis=0), found.std(axis=0)
    far = mean + sd * max(BEYOND_EXTREME * divide_or_zero(found - mean, sd).max(), FAR_DEVIATIONS)
    return levels + ROUNDING, far + ROUNDING


def _permuted(columns: Floats, weights: Floats | None, draws: int, rng: Generator) -> Floats:
    """Return centered tables (draws × p × n), with each variable's values in an order of their own.

    A shuffled column rotated by a random amount is again a shuffled column, and rotating is only a copy.
    """
    p, n = columns.shape
    shuffles = ceil(draws / min(n, ROTATIONS_PER_SHUFFLE))  # A short column has few rotations.
    shuffled = rng.permuted(np.broadcast_to(columns, (shuffles, p, n)), axis=2)
    rotations = sliding_window_view(np.tile(shuffled, 2), n, axis=2)
    tables: Floats = rotations[np.arange(draws)[:, None] % shuffles, np.arange(p), rng.integers(n, size=(draws, p))]
    if weights is None:
        return tables
    weights = weights / weights.sum()
    tables -= (tables @ weights)[..., None]
    tables *= np.sqrt(weights)
    return tables


def _simulated(p: int, dof: float, draws: int, rng: Generator) -> Floats:
    """Return Bartlett's triangular factors (draws × p × m), which have the cross-products of whole normal tables."""
    diagonal = np.arange(min(ceil(dof), p))
    factors = np.tril(rng.standard_normal((draws, p, len(diagonal))))
    chi_squares = rng.chisquare(np.maximum(dof - diagonal, FEWEST_DOF), (draws, len(diagonal)))
    factors[:, diagonal, diagonal] = np.sqrt(chi_squares)
    return factors


def _eigenvalues(tables: Floats, variances: Floats) -> Floats:
    """Return each table's eigenvalues, largest first, after giving its variables these variances."""
    _, p, n = tables.shape
    if p <= n:
        products = tables @ tables.mT
        factors = divide_or_zero(np.sqrt(variances), np.sqrt(np.einsum("bii->bi", products)))
        products *= factors[:, :, None] * factors[:, None, :]
    else:
        tables *= divide_or_zero(np.sqrt(variances), np.linalg.norm(tables, axis=2))[..., None]
        products = tables.mT @ tables
    return np.asarray(np.linalg.eigvalsh(products)[:, ::-1], dtype=float)


def _excess_kurtosis(model: Model, sample: PreparedBlock | None) -> float:
    """Return the variables' excess kurtosis, averaged as their variances count in the noise. Without rows it is 0."""
    if sample is None:
        return 0.0
    squares, shares = sample.z**2 / model.total_variance, model.variances / model.total_variance
    return max(float(np.vdot(squares, squares) / len(squares) / (shares @ shares)) - 3, 0.0)


def _asymptotic_levels(shares: Floats, dof: float, m: int, kurtosis: float) -> tuple[Floats, Floats]:
    """Return the usual and the far levels by random matrix theory, as shares of the total variance."""
    places, spacings = typical_eigenvalues(shares, dof, m)
    margins = np.where(np.arange(m) == 0, FIRST_MARGIN, LATER_MARGIN)
    # Heavy tails make some rows longer than others, which moves the spectrum out.
    widening = 1 + KURTOSIS_EFFECT * kurtosis / np.sqrt(dof * (dof + 1 / (shares @ shares)))
    levels, far = places + margins * spacings, places + FAR_MARGIN * spacings
    return (levels + ROUNDING) * widening, (far + ROUNDING) * widening
