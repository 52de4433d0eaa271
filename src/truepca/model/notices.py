"""What the user should know about a fit."""

from collections.abc import Iterator, Sequence

import numpy as np

from truepca.base import Floats, Mask, Notice, count, listing
from truepca.linalg.moments import Moments
from truepca.linalg.problem import Pairs, Problem
from truepca.model.settling import Solved

TIED = 1e-7  # relative: closer eigenvalues leave their loadings to rounding
DOMINANT = 0.8  # of the total variance


def about_solution(names: Sequence[str], problem: Problem, solved: Solved) -> Iterator[Notice]:
    yield from about_columns(names, problem.varying, None if problem.scale else problem.sd**2 * problem.varying)
    yield from _about_spectrum(len(solved.eigenvalues), solved.pairs)


def _about_spectrum(k: int, pairs: Pairs) -> Iterator[Notice]:
    rank = pairs.vectors.shape[1]
    real = pairs.values[: rank + 1]  # a tie with the first component left out matters as much
    tied = real[1:] > real[:-1] * (1 - TIED)
    if np.count_nonzero(tied):
        edges = np.flatnonzero(np.diff(tied, prepend=False, append=False)).reshape(-1, 2)
        groups = listing(_span(first, last) for first, last in edges)
        yield Notice(
            "tied-eigenvalues",
            f"Equal eigenvalues: {groups}. Any rotation of tied components is as right as the one shown, "
            "so read them together, not one by one.",
        )
    if rank < k:
        yield Notice(
            "null-components",
            f"{_span(rank, k - 1)} {'has' if k - rank == 1 else 'have'} no variance: the data has rank {rank:,}, "
            "as some variables or rows are combinations of others, to within rounding.",
        )
    if pairs.digits < 8:
        yield Notice(
            "few-digits",
            "The variables are so nearly dependent that the smallest eigenvalues are good to only about "
            f"{count(pairs.digits, 'digit')}.",
        )


def _span(first: int, last: int) -> str:
    return f"PC{first + 1}" + ("" if last == first else f" {'and' if last == first + 1 else 'to'} PC{last + 1}")


def about_columns(names: Sequence[str], varying: Mask, variances: Floats | None) -> Iterator[Notice]:
    """`variances` is given for covariance PCA."""
    p = int(np.count_nonzero(varying))
    if p < len(varying):
        constant = listing(names[j] for j in np.flatnonzero(~varying).tolist())
        yield Notice("constant-columns", f"Constant, so with zero loadings and no share of the variance: {constant}.")
    if variances is not None and p > 1:
        top = int(variances.argmax())
        share = variances[top] / np.add.reduce(variances)
        # With few variables a fair share is large already.
        if share > DOMINANT or share > max(0.5, 3 / p):
            yield Notice(
                "dominant-variable",
                f"{names[top]} alone holds {share:.1%} of the total variance, so PC1 is mostly {names[top]}. "
                "If the variables are in different units, use correlation PCA.",
            )


def about_duplicates(names: Sequence[str], summary: Moments, problem: Problem, solved: Solved) -> Iterator[Notice]:
    """Columns equal once standardized, up to sign: found by their fingerprints, confirmed by their loadings."""
    size = np.where(problem.varying, np.abs(summary.fingerprint) / problem.sd / summary.divisor**0.5, np.nan)
    alike = min(1e-10, 0.1 / len(size) ** 2 + 1e-14)  # so that chance brings few together
    ranked = np.sort(size)
    if not len(near := np.flatnonzero(ranked[1:] - ranked[:-1] < alike)):
        return
    order = np.flatnonzero(np.isin(size, ranked[np.union1d(near, near + 1)]))
    order = order[np.argsort(size[order], kind="stable")]
    close = np.flatnonzero(np.diff(size[order]) < alike)
    a, b = np.sort([order[close], order[close + 1]], axis=0)
    left, right = (np.abs(solved.pairs.vectors[j, :10]) / (1 if problem.scale else problem.sd[j, None]) for j in (a, b))
    same = np.all(np.abs(left - right) <= 1e-6 * np.max(left, axis=1, keepdims=True), axis=1)
    if same.any():
        twins = listing(f"{names[j]} repeats {names[i]}" for i, j in sorted(zip(a[same], b[same], strict=True)))
        yield Notice(
            "duplicate-columns",
            f"Perfectly correlated columns count twice in the analysis: {twins}. Consider keeping one of each pair.",
        )
