"""Whether a claimed matrix can be one of covariances or correlations, and those that gaps in a table give."""

import numpy as np

from truepca.auditing.shown import Shown
from truepca.base import Floats


def polar(matrix: Floats) -> Floats:
    """The nearest matrix with orthonormal columns."""
    left, _, right = np.linalg.svd(np.where(np.isfinite(matrix), matrix, 0), full_matrices=False)
    return np.asarray(left @ right)


def has_unit_diagonal(shown: Shown) -> bool:
    return bool(np.all(np.abs(shown.values.diagonal() - 1) <= 1e-6, where=shown.values.any(axis=0)))


def defect(shown: Shown, scale: bool | None, *, alone: bool = False) -> str | None:
    """Why no data has this matrix, or None. A matrix given `alone` for correlation PCA may be S, to be scaled."""
    values, names = shown.values, shown.rows
    if not shown.given.all():
        return None
    size = np.sqrt(np.abs(values.diagonal()))
    slack = shown.as_source.slack + (1e-5 if "single" in shown.marks else 1e-12) * np.outer(size, size)
    # One number cannot round to two that are a whole unit apart.
    excess = np.abs(values - values.T) - (slack + slack.T) + 0.02 * np.minimum(slack, slack.T)
    if excess.max() > 0:
        i, j = np.unravel_index(excess.argmax(), excess.shape)
        sides = f"{values[i, j]:.12g} on one side and {values[j, i]:.12g} on the other"
        return f"It is not symmetric: the entry for {names[i]} and {names[j]} is {sides}."
    ones = (np.abs(values.diagonal() - 1) <= slack.diagonal()) | ~values.any(axis=0)  # or a constant column
    if scale and not ones.all() and (not alone or (2 * ones.sum() >= len(ones) and np.abs(values).max() <= 1.25)):
        j = int(np.argmin(ones))
        return f"A correlation matrix has 1 all along its diagonal, but this has {values[j, j]:g} for {names[j]}."
    outer = np.outer(*[np.where(size > 0, size, 1.0)] * 2)
    least, vectors = np.linalg.eigh(values / outer)
    # If vᵀMv < 0 for every matrix within the rounding, none of them is valid.
    if np.any(least < -(np.abs(vectors) * ((slack / outer) @ np.abs(vectors))).sum(axis=0) - 1e-12):
        value = np.linalg.eigvalsh(values)[0]
        return (
            f"It has the eigenvalue {value:.3g}: a negative variance, and further below 0 than its rounding explains."
        )
    return None


def nearest_valid(shown: Shown, scale: bool) -> Floats:
    values, vectors = np.linalg.eigh((shown.values + shown.values.T) / 2)
    matrix: Floats = vectors * np.maximum(values, 0) @ vectors.T
    size = np.sqrt(np.maximum(matrix.diagonal(), 1e-300))
    return matrix / np.outer(size, size) if scale else matrix


def pairwise(raw: Floats) -> tuple[Floats, Floats]:
    """The covariances and correlations of each pair of columns, over the rows that have both."""
    present = (~np.isnan(raw)).astype(float)
    x = np.nan_to_num(raw - np.nanmean(raw, axis=0))
    n, sums = present.T @ present, x.T @ present
    cross, squares = x.T @ x - sums * sums.T / n, (x * x).T @ present - sums**2 / n
    return cross / (n - 1), cross / np.sqrt(squares * squares.T)
