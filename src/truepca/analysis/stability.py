"""95% intervals for loadings, eigenvalues and proportions, by resampling rows or random groups of rows.

Each interval is the estimate, give or take Student's t times the resamples' root-mean-square distance from it.
That distance includes their bias, and unlike their percentiles it does not shrink a loading near ±1 toward 0.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.random import Generator, default_rng

from truepca.analysis.common import component_count, ratio, remembered, rows_of
from truepca.analysis.resampling import Groups, Solutions, gather, width
from truepca.analysis.spectrum import analyzed_matrix
from truepca.base import Floats, InputError, Ints, Mask
from truepca.model.result import Model
from truepca.model.rows import Piece

RESAMPLES = 200
FEWEST_ROWS = 4
FEWEST_GROUPS, MOST_GROUPS = 30, 200
USUAL_CELLS, MOST_CELLS = 10_000_000, 120_000_000  # of the groups' sums
BATCH_CELLS = 200_000
APART = 2.45  # standard errors that the gap between two equal eigenvalues exceeds 5% of the time (Rayleigh's law)
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Stability:
    variables: tuple[str, ...]
    components: tuple[str, ...]
    loadings: Floats  # p × k
    lower: Floats
    upper: Floats
    eigenvalues: Floats  # k
    eigenvalue_lower: Floats
    eigenvalue_upper: Floats
    proportion: Floats  # k
    proportion_lower: Floats
    proportion_upper: Floats
    close_to: tuple[tuple[str, ...], ...]  # for each component, those that it cannot be told apart from
    resamples: int
    groups: int  # how many units were resampled: the rows themselves, or random groups of them


def stability(model: Model, n_components: int | None = None, *, resamples: int = RESAMPLES, seed: int = 0) -> Stability:
    k = len(model.eigenvalues) if n_components is None else component_count(model, n_components)
    if not isinstance(resamples, Integral) or resamples < 20:
        raise InputError(f"resamples is {resamples!r}, but must be a whole number, at least 20.")
    return _of_all_rows(model, k, resamples, seed)


@remembered
def _of_all_rows(model: Model, k: int, resamples: int, seed: int) -> Stability:
    rows = rows_of(model, "Intervals come from resampling")
    return intervals(model, k, rows.blocks(), model.n_used or 0, resamples, seed)


def intervals(
    model: Model, k: int, pieces: Iterable[Piece], n: int, resamples: int = RESAMPLES, seed: int = 0
) -> Stability:
    """For the first k components, from n rows: all of the model's, or a random sample that stands in for them."""
    rng, g = default_rng(seed), group_count(model, k, n)
    dealt = iter(range(n))

    def assign(piece: Piece) -> Ints:
        return np.fromiter(dealt, np.intp, len(piece.z)) if g == n else rng.integers(g, size=len(piece.z))

    groups = gather(model, k, pieces, g, assign)
    solutions = _solutions(model, groups, n, resamples, rng)
    center = next(solutions)
    axes = center.vectors[0].copy()
    axes[:, :k] = model.loadings[:, :k]
    sums = (0.0, 0.0, 0.0, 0.0)
    for batch in solutions:
        sums = tuple(map(np.add, sums, _squared_errors(batch, center, axes, k)))
    loading, eigenvalue, proportion, gap = (np.sqrt(total / resamples * g / (g - 1)) for total in sums)

    shares = center.eigenvalues[0] / center.total[0]
    shares[:k] = model.proportion[:k]
    close = too_close(shares, gap)
    t = student(_dof(groups, axes[:, :k]))
    values = _positive_interval(shares[:k], t * eigenvalue / center.total[0], shares, close)
    lower, upper = _loading_interval(axes, student(np.array(g - 1.0)) * loading, close) * model.varying[:, None]
    return Stability(
        model.variables,
        model.components[:k],
        model.loadings[:, :k],
        lower,
        upper,
        model.eigenvalues[:k],
        *(values * model.total_variance),
        model.proportion[:k],
        *_share_interval(shares[:k], t * proportion, shares, close),
        close_names(close),
        resamples,
        g,
    )


def group_count(model: Model, k: int, n: int) -> int:
    """As many groups as help and fit in memory, or a refusal."""
    if n < FEWEST_ROWS:
        raise InputError(f"Intervals need at least {FEWEST_ROWS} complete rows to resample, and there are {n}.")
    cells = len(model.variables) * width(model, k)
    g = min(n, int(np.clip(USUAL_CELLS // cells, FEWEST_GROUPS, MOST_GROUPS)))
    if g * cells > MOST_CELLS:
        raise InputError(
            f"Intervals for {k:,} components of {len(model.variables):,} variables would take "
            f"{8e-9 * g * cells:.1f} GB. Ask for fewer with n_components (-k on the command line)."
        )
    return g


def too_close(eigenvalues: Floats, error: Floats) -> Mask:
    """Which of m components each of k cannot be told from, given the standard errors (k × m) of their log ratios."""
    logs = np.log(eigenvalues.clip(1e-300))
    k = len(error)
    close: Mask = np.abs(logs[:k, None] - logs) <= APART * error.clip(ROUNDING, 1)
    return close & ~np.eye(k, len(logs), dtype=bool)


def close_names(close: Mask) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(f"PC{j + 1}" for j in np.flatnonzero(row)) for row in close)


def student(dof: Floats) -> Floats:
    """Student's 97.5% point by its Cornish-Fisher series: within 1% from 2 degrees of freedom up."""
    point: Floats = np.polyval([1.5895, 2.5558, 2.8225, 2.3723, 1.959964], 1 / dof)
    return point


def _solutions(model: Model, groups: Groups, n: int, resamples: int, rng: Generator) -> Iterator[Solutions]:
    """The table itself, and then its resamples in batches."""
    g, step = len(groups.weight), max(BATCH_CELLS // groups.cross[0].size, 4)
    own = center = groups.moments(np.ones((1, g)))
    shrink = np.sqrt(n / (model.n_used or n))
    if shrink < 1:
        # A sample shows how moments vary. The whole table's vary less, and around values that the fit knows.
        cross = analyzed_matrix(model) if groups.basis is None else groups.basis / (groups.basis**2).sum(axis=0)
        center = model.variances[None], np.asarray(cross)[None]
    yield groups.solve(*center)
    copies = rng.multinomial(g, np.full(g, 1 / g), resamples).astype(float)
    for start in range(0, resamples, step):
        found = groups.moments(copies[start : start + step])
        if shrink < 1:
            found = center[0] + shrink * (found[0] - own[0]), center[1] + shrink * (found[1] - own[1])
        yield groups.solve(*found)


def _squared_errors(batch: Solutions, center: Solutions, axes: Floats, k: int) -> tuple[Floats, ...]:
    """Summed over the batch: of loadings (p × k), eigenvalues, proportions, and log ratios of eigenvalues (k × m)."""
    eigenvalues = center.eigenvalues[0]
    overlap = axes.T @ batch.vectors
    loading = ((batch.vectors @ _alignment(overlap[:, :k]) - axes[:, :k]) ** 2).sum(axis=0)
    eigenvalue = ((batch.eigenvalues - eigenvalues) ** 2).sum(axis=0)
    proportion = ((ratio(batch.eigenvalues, batch.total[:, None]) - eigenvalues / center.total) ** 2).sum(axis=0)

    # Two equal eigenvalues part through the difference of their scores' variances, and through their covariance.
    scaled = ratio(overlap * np.sqrt(batch.eigenvalues)[:, None, :], np.sqrt(eigenvalues.clip(0))[:, None])
    variance = np.einsum("bij,bij->bi", scaled, scaled)
    difference = ((variance[:, :k, None] - variance[:, None, :]) ** 2).sum(axis=0)
    covariance = ((scaled[:, :k] @ scaled.mT) ** 2).sum(axis=0)
    return loading, eigenvalue[:k], proportion[:k], (difference + 4 * covariance) / 2


def _alignment(overlap: Floats) -> Floats:
    """Signed permutations (b × m × k) that give each component in turn its nearest unclaimed one in each resample."""
    b, k, m = overlap.shape
    each, free, signs = np.arange(b), np.ones((b, m)), np.zeros((b, m, k))
    for j in range(k):
        nearest = np.argmax((np.abs(overlap[:, j]) + 1) * free, axis=1)
        signs[each, nearest, j] = np.copysign(1, overlap[each, j, nearest])
        free[each, nearest] = 0
    return signs


def _dof(groups: Groups, loadings: Floats) -> Floats:
    """Satterthwaite's degrees of freedom for each eigenvalue: few when heavy tails let a few groups decide it."""
    squares = groups.along(loadings)
    parts = (ratio(squares, squares.sum(axis=0)) - (groups.weight / groups.weight.sum())[:, None]) ** 2
    g = len(parts)
    return ratio(2 * parts.mean(axis=0) ** 2 * g, parts.var(axis=0)).clip(2, g - 1)


def _loading_interval(axes: Floats, reach: Floats, close: Mask) -> Floats:
    """Widened to hold any turn toward a component that is too close: resamples, being aligned, understate that."""
    own, rivals = axes[:, : len(close)], axes**2 @ close.T
    size = np.abs(own)
    inner = np.where(close.any(axis=1), -np.sqrt(rivals), size)
    outward, inward = np.maximum(size + reach, np.sqrt(own**2 + rivals)), np.minimum(size - reach, inner)
    ends = np.sort([outward + ROUNDING, inward - ROUNDING] * np.copysign(1, own), axis=0)
    return ends.clip(-1, 1)


def _factor(error: Floats) -> Floats:
    """About exp(error), which makes an interval symmetric in logarithms, without exploding when the error is huge."""
    return 1 + ROUNDING + error + error**2 / 2


def _positive_interval(value: Floats, reach: Floats, everyone: Floats, close: Mask) -> Floats:
    factor = _factor(ratio(reach, value))
    return _holding_ties(value / factor, value * factor, everyone, close)


def _share_interval(share: Floats, reach: Floats, everyone: Floats, close: Mask) -> Floats:
    """Symmetric in the log odds, so that it stays between 0 and 1."""
    rest = (1 - share).clip(0)
    factor = _factor(ratio(reach, share * rest))
    return _holding_ties(share / (share + rest * factor), share / (share + rest / factor), everyone, close)


def _holding_ties(lower: Floats, upper: Floats, everyone: Floats, close: Mask) -> Floats:
    """Sampling pushes equal eigenvalues apart, so an interval must reach the average of those that may be equal."""
    average = (everyone[: len(close)] + close @ everyone) / (1 + close.sum(axis=1))
    return np.array([np.minimum(lower, average), np.maximum(upper, average)])
