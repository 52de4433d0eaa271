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

from truepca.analysis.common import effective_rows, generator, in_batches, quantile, ratio, remembered, sample_of
from truepca.analysis.spectrum import size
from truepca.base import Floats, Ints
from truepca.model.result import Model
from truepca.model.rows import Piece

# The first component decides whether there is any structure at all, so it is held to a stricter level.
FIRST_LEVEL, LATER_LEVEL = 0.99, 0.95
FIRST_TRACY_WIDOM, LATER_TRACY_WIDOM = 2.02, 0.98  # the same quantiles of the largest eigenvalue's limiting law
FEWEST_DRAWS, MOST_DRAWS = 100, 1_000
AIM_SECONDS, MOST_SECONDS = 0.008, 0.025  # by the estimate in `_draws`, never by a clock: results must repeat


@dataclass(frozen=True)
class Noise:
    method: str  # "permutation", "simulation" or "asymptotic"
    draws: int  # 0 for "asymptotic"
    levels: Floats  # what each eigenvalue in turn must exceed
    far: Floats  # levels so high that noise exceeds none of them, at any position


@remembered
def noise(model: Model, seed: int) -> Noise:
    n, m = effective_rows(model), size(model)
    variances = model.variances[model.varying] / model.total_variance
    p, sample = len(variances), sample_of(model)
    if sample is not None and len(sample.z) == model.n_used and (draws := _draws(m, sample.z.size)):
        method, cells, draw = (
            "permutation",
            sample.z.size,
            partial(_permuted, sample.z.T[model.varying], sample.weights),
        )
    elif draws := _draws(m, m * p):
        method, cells, draw = "simulation", m * p, partial(_simulated, p, n - 1)
    else:
        levels = _asymptotic(variances, n - 1, m, _kurtosis(sample, model)) * model.total_variance
        return Noise("asymptotic", 0, levels, levels)

    def work(spans: Iterator[slice]) -> Floats:
        batches = (draw(span.stop - span.start, generator(seed, span.start)) for span in spans)
        return np.concatenate([_eigenvalues(batch, variances) for batch in batches])

    found = np.concatenate(in_batches(work, draws, cells))
    found = np.pad(found, ((0, 0), (0, max(m - found.shape[1], 0))))[:, :m]
    levels = quantile(found, LATER_LEVEL)
    levels[0] = quantile(found[:, 0], FIRST_LEVEL)
    center, spread = found.mean(axis=0), found.std(axis=0)
    far = center + spread * max(1.5 * ratio(found - center, spread).max(), 5.0)
    rounding = 1e-13  # an excess this small, beside a total of 1, is the solver's
    return Noise(method, draws, (levels + rounding) * model.total_variance, (far + rounding) * model.total_variance)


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
        factors = ratio(np.sqrt(variances), np.sqrt(np.einsum("bii->bi", products)))
        products *= factors[:, :, None] * factors[:, None, :]
    else:
        tables *= ratio(np.sqrt(variances), np.linalg.norm(tables, axis=2))[..., None]
        products = tables.mT @ tables
    return np.asarray(np.linalg.eigvalsh(products)[:, ::-1], dtype=float)


def _kurtosis(sample: Piece | None, model: Model) -> float:
    """The variables' excess kurtosis, averaged as their variances count in the noise. Without rows, a normal's 0."""
    if sample is None:
        return 0.0
    squares, variances = sample.z**2 / model.total_variance, model.variances / model.total_variance
    return max(float(np.vdot(squares, squares) / len(squares) / (variances @ variances)) - 3, 0.0)


def _asymptotic(variances: Floats, dof: float, m: int, kurtosis: float) -> Floats:
    """Levels for m eigenvalues of large noise, from where its spectrum ends and how far that end wanders."""
    equal = np.ptp(variances) == 0
    # By interlacing, the j-th eigenvalue is at most the first of the noise without its j − 1 largest variables.
    removed = np.zeros(1, int) if equal else np.geomspace(1, m, 60).astype(int) - 1
    edge, wander = _edge(variances, dof, removed)
    position = np.searchsorted(removed, np.arange(m), side="right") - 1
    levels = edge[position] * (_marchenko_pastur(len(variances), dof, m) if equal else 1.0)
    levels += wander[position] * np.where(np.arange(m) == 0, FIRST_TRACY_WIDOM, LATER_TRACY_WIDOM)
    # Heavy tails make some rows longer than others, which moves the edge out.
    p = 1 / (variances**2).sum()
    widened: Floats = levels * (1 + kurtosis / np.sqrt(dof * p))
    return widened


def _edge(variances: Floats, dof: float, removed: Ints) -> tuple[Floats, Floats]:
    """The spectrum's upper edge and its Tracy-Widom scale, without each number of the largest variances d.

    The edge is the minimum of u + Σ d·u / (u − d) / dof over u above every d (El Karoui, 2007).
    """
    ordered = np.sort(variances)[::-1].clip(1e-100)
    _, starts, counts = np.unique((-50 * np.log(ordered)).astype(int), return_index=True, return_counts=True)
    d = np.add.reduceat(ordered, starts) / counts  # variances within 2% act as one
    share = np.clip(starts + counts - removed[:, None], 0, counts) / dof
    top = d[np.argmax(share > 0, axis=1)]
    d = np.where(share > 0, d / top[:, None], 0.0)
    low, high = np.ones(len(top)), 1 + np.sqrt(share.sum(axis=1))
    for _ in range(30):
        u = (low + high) / 2
        pull = d / (u[:, None] - d)
        falling = (share * pull**2).sum(axis=1) > 1
        low, high = np.where(falling, u, low), np.where(falling, high, u)
    u *= top
    return u * (1 + (share * pull).sum(axis=1)), u * np.cbrt((1 + (share * pull**3).sum(axis=1)) / dof**2)


def _marchenko_pastur(p: int, dof: float, m: int) -> Floats:
    """The m eigenvalues of white noise as fractions of the first."""
    root = np.sqrt(min(p, dof) / max(p, dof))
    angles = np.linspace(0, np.pi, 2_000, endpoint=False)
    values = 1 + root**2 + 2 * root * np.cos(angles)
    above = np.cumsum(np.sin(angles) ** 2 / values)
    fractions: Floats = np.interp(np.arange(m) / min(p, dof), above / above[-1], values / values[0])
    return fractions
