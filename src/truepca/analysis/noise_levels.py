"""The eigenvalues that unrelated variables would give: the yardstick of parallel analysis.

The noise has the table's own rows and variances, which makes it as valid for covariance PCA as for correlation.
A small table is permuted. A long one needs only random correlation matrices, whose cost does not depend on n.
With many variables the eigenvalues hardly vary from draw to draw, and random matrix theory gives them directly.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from truepca.analysis.array_math import column_quantiles, divide_or_zero
from truepca.analysis.common import remembered
from truepca.analysis.full_spectrum import count_components
from truepca.analysis.random_draws import in_batches, seeded_generator
from truepca.analysis.random_matrices import usual_spectrum
from truepca.analysis.sample_size import effective_rows
from truepca.analysis.used_rows import row_sample
from truepca.base import Floats
from truepca.model.fitted_rows import PreparedBlock
from truepca.model.result import Model

# The first component decides whether there is any structure at all, so it is held to a stricter level.
FIRST_LEVEL, LATER_LEVEL = 0.99, 0.95
# The same quantiles of the Tracy-Widom laws, as spacings between eigenvalues above each one's usual place.
FIRST_MARGIN, LATER_MARGIN, FAR_MARGIN = 1.6, 1.3, 3.0
ROUNDING = 1e-13  # an excess this small, beside a total of 1, is the solver's
FEWEST_DRAWS, MOST_DRAWS = 100, 1_000
AIM_SECONDS, MOST_SECONDS = 0.008, 0.025  # by the estimate in `_draws`, never by a clock: results must repeat


@dataclass(frozen=True)
class NoiseLevels:
    method: str  # "permutation", "simulation" or "asymptotic"
    draws: int  # 0 for "asymptotic"
    levels: Floats  # what each eigenvalue in turn must exceed
    far: Floats  # levels so high that noise exceeds none of them, at any position


@remembered
def noise_levels(model: Model, seed: int) -> NoiseLevels:
    n, m = effective_rows(model), count_components(model)
    variances = model.variances[model.varying] / model.total_variance
    p, sample = len(variances), row_sample(model)
    if sample is not None and len(sample.z) == model.n_used and (draws := _draws(m, sample.z.size)):
        method, cells = "permutation", sample.z.size
        draw = partial(_permuted, sample.z.T[model.varying], sample.weights)
    elif draws := _draws(m, m * p):
        method, cells, draw = "simulation", m * p, partial(_simulated, p, n - 1)
    else:
        return _asymptotic(model, variances, sample)

    def work(spans: Iterator[slice]) -> Floats:
        batches = (draw(span.stop - span.start, seeded_generator(seed, span.start)) for span in spans)
        return np.concatenate([_eigenvalues(batch, variances) for batch in batches])

    found = np.concatenate(in_batches(work, draws, cells))
    found = np.pad(found, ((0, 0), (0, max(m - found.shape[1], 0))))[:, :m]
    levels = column_quantiles(found, LATER_LEVEL)
    levels[0] = column_quantiles(found[:, 0], FIRST_LEVEL)
    center, spread = found.mean(axis=0), found.std(axis=0)
    far = center + spread * max(1.5 * divide_or_zero(found - center, spread).max(), 5.0)
    return NoiseLevels(
        method, draws, (levels + ROUNDING) * model.total_variance, (far + ROUNDING) * model.total_variance
    )


def _draws(m: int, cells: int) -> int:
    """How many tables of this many cells and m components to draw; 0 if even the fewest would take too long."""
    seconds = 5e-8 * m**2 + cells * (1.5e-9 + 4e-11 * m + 2e-14 * cells)
    if seconds * FEWEST_DRAWS > MOST_SECONDS:
        return 0
    return int(np.clip(AIM_SECONDS / seconds, FEWEST_DRAWS, MOST_DRAWS))


def _permuted(columns: Floats, weights: Floats | None, draws: int, rng: Generator) -> Floats:
    """Centered tables (draws × p × n), with each variable's values in an order of their own.

    A shuffled column rotated by a random amount is again a shuffled column, and rotating is only a copy.
    """
    p, n = columns.shape
    shuffles = -(-draws // min(n, 50))  # a short column has few rotations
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
    """Bartlett's triangular factors (draws × p × m), which have the cross-products of whole normal tables."""
    diagonal = np.arange(min(int(np.ceil(dof)), p))
    factors = np.tril(rng.standard_normal((draws, p, len(diagonal))))
    factors[:, diagonal, diagonal] = np.sqrt(rng.chisquare(np.maximum(dof - diagonal, 0.5), (draws, len(diagonal))))
    return factors


def _eigenvalues(tables: Floats, variances: Floats) -> Floats:
    """Of each table (variables in rows), after giving its variables these variances. Largest first."""
    if tables.shape[1] <= tables.shape[2]:
        products = tables @ tables.mT
        factors = divide_or_zero(np.sqrt(variances), np.sqrt(np.einsum("bii->bi", products)))
        products *= factors[:, :, None] * factors[:, None, :]
    else:
        tables *= divide_or_zero(np.sqrt(variances), np.linalg.norm(tables, axis=2))[..., None]
        products = tables.mT @ tables
    return np.asarray(np.linalg.eigvalsh(products)[:, ::-1], dtype=float)


def _kurtosis(sample: PreparedBlock | None, model: Model) -> float:
    """The variables' excess kurtosis, averaged as their variances count in the noise. Without rows, a normal's 0."""
    if sample is None:
        return 0.0
    squares, variances = sample.z**2 / model.total_variance, model.variances / model.total_variance
    return max(float(np.vdot(squares, squares) / len(squares) / (variances @ variances)) - 3, 0.0)


def _asymptotic(model: Model, variances: Floats, sample: PreparedBlock | None) -> NoiseLevels:
    dof = effective_rows(model) - 1
    places, spacings = usual_spectrum(variances, dof, count_components(model))
    margins = np.where(np.arange(len(places)) == 0, FIRST_MARGIN, LATER_MARGIN)
    # Heavy tails make some rows longer than others, which moves the spectrum out.
    widening = 1.5 * _kurtosis(sample, model) / np.sqrt(dof * (dof + 1 / (variances @ variances)))
    unit = model.total_variance * (1 + widening)
    levels, far = (places + margin * spacings + ROUNDING for margin in (margins, FAR_MARGIN))
    return NoiseLevels("asymptotic", 0, levels * unit, far * unit)
