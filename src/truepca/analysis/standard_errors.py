"""How far the resamples' components stray from the table's own, once their signs and order are aligned."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from truepca.analysis.array_math import divide_or_zero
from truepca.analysis.full_spectrum import analyzed_matrix, count_components
from truepca.analysis.random_draws import in_batches
from truepca.analysis.resampling import GroupSums, Solutions, dual
from truepca.base import Floats
from truepca.model.result import Model


@dataclass(frozen=True)
class BootstrapErrors:
    """Of the first k of the m components that were solved. A pair of rows is the bias and the standard error."""

    axes: Floats  # p × m: the table's own loadings
    shares: Floats  # m: and its proportions of variance
    loading: Floats  # p × k
    eigenvalue: Floats  # 2 × k, as fractions of the total variance
    proportion: Floats  # 2 × k
    gap: Floats  # m × m: of the logarithm of two eigenvalues' ratio, were they equal


def bootstrap_errors(
    model: Model, k: int, groups: GroupSums, n: int, resamples: int, rng: Generator
) -> BootstrapErrors:
    """Standard errors are root-mean-square distances from the estimate, so they take in the resamples' bias."""
    center, resample = _solver(model, groups, n)
    axes, shares = center.loadings(np.eye(center.frame.shape[2]))[0], center.eigenvalues[0] / center.total[0]
    axes[:, :k] = model.loadings[:, :k]
    # A solution within a basis divides by λ where it should divide by λ − (an eigenvalue outside the basis).
    outside = max(1 - shares.sum(), 0) / max(count_components(model) - len(shares), 1)
    boost = divide_or_zero(np.full(k, outside), np.maximum(shares[:k] - outside, outside))

    g = len(groups.weight)
    copies = rng.multinomial(g, np.full(g, 1 / g), resamples).astype(float)
    values = np.empty((2, resamples, len(shares)))

    def work(spans: Iterator[slice]) -> tuple[Floats, Floats]:
        loading, gap = np.zeros((len(axes), k)), np.zeros((len(shares), len(shares)))
        for span in spans:
            batch = resample(copies[span])
            overlap = batch.overlap(axes)
            alignment = _alignment(overlap[:, :k])
            aligned = batch.loadings(alignment)
            if groups.basis is not None and boost.max() > 1e-9:
                aligned += (aligned - axes @ (overlap @ alignment)) * boost
            aligned -= axes[:, :k]
            loading += np.einsum("bpk,bpk->pk", aligned, aligned)
            gap += _squared_gaps(overlap, batch.eigenvalues, center.eigenvalues[0])
            values[:, span] = batch.eigenvalues / center.total, divide_or_zero(batch.eigenvalues, batch.total[:, None])
        return loading, gap

    loading, gap = (
        np.sum(parts, axis=0) for parts in zip(*in_batches(work, resamples, groups.cross[0].size), strict=True)
    )
    divisor = resamples * (g - 1) / g
    eigenvalue, proportion = (
        np.array([stray.mean(axis=0), np.sqrt((stray**2).sum(axis=0) / divisor)])
        for stray in values[:, :, :k] - shares[:k]
    )
    shares[:k] = model.proportion[:k]
    return BootstrapErrors(axes, shares, np.sqrt(loading / divisor), eigenvalue, proportion, np.sqrt(gap / divisor))


def _solver(model: Model, groups: GroupSums, n: int) -> tuple[Solutions, Callable[[Floats], Solutions]]:
    """The solution of the table itself, and a function from copies of the groups to that of a resample."""
    variances, cross = groups.moments(np.ones((1, len(groups.weight))))
    if n == model.n_used:
        return groups.solve(variances, cross), lambda copies: groups.solve(*groups.moments(copies))

    # A sample shows how moments vary. The whole table's vary less, and around values that the fit knows.
    shrink = np.sqrt(n / (model.n_used or n))
    known = np.asarray(analyzed_matrix(model) if groups.basis is None else dual(groups.basis))

    def resample(copies: Floats) -> Solutions:
        found = groups.moments(copies)
        return groups.solve(model.variances + shrink * (found[0] - variances), known + shrink * (found[1] - cross))

    return groups.solve(model.variances[None], known[None]), resample


def _alignment(overlap: Floats) -> Floats:
    """Signed permutations (b × m × k) that give each component in turn its nearest unclaimed one in each resample."""
    b, k, m = overlap.shape
    each, free, signs = np.arange(b), np.ones((b, m)), np.zeros((b, m, k))
    for j in range(k):
        nearest = np.argmax((np.abs(overlap[:, j]) + 1) * free, axis=1)
        signs[each, nearest, j] = np.copysign(1, overlap[each, j, nearest])
        free[each, nearest] = 0
    return signs


def _squared_gaps(overlap: Floats, resampled: Floats, eigenvalues: Floats) -> Floats:
    """Two equal eigenvalues part through the difference of their scores' variances, and through their covariance."""
    scaled = overlap * np.sqrt(resampled)[:, None, :] * divide_or_zero(np.ones(1), np.sqrt(eigenvalues))[:, None]
    covariances = (scaled @ scaled.mT).clip(-1e50, 1e50)  # rounding can dwarf an eigenvalue of a graded table
    variances = np.einsum("bii->bi", covariances)
    differences = variances[:, :, None] - variances[:, None, :]
    return np.asarray((differences**2 / 2 + 2 * covariances**2).sum(axis=0))
