"""Whether a few rows turn a component: the PCA is solved again without the worst outliers."""

from collections.abc import Iterator

import numpy as np

from truepca.analysis.array_math import column_quantiles, divide_or_zero
from truepca.analysis.outliers import outliers
from truepca.analysis.resampling import GroupSums, sum_by_group
from truepca.analysis.row_values import labels_of
from truepca.analysis.sample_size import effective_rows
from truepca.analysis.stability import too_close
from truepca.analysis.used_rows import require_rows, row_sample, weights_of
from truepca.base import Notice, count, listing
from truepca.model.fitted_rows import PreparedBlock
from truepca.model.result import Model

FEW = 5
FEWEST_ROWS = 10  # for each row set aside
FAR = 6  # standard deviations of the other rows' scores
UNLIKE = 3  # times the whole table's variance, or a third of it, in a sample
TURN = 20  # degrees
OF_COMPONENT, OF_VARIABLE = 0.5, 0.9  # parts of a variance that so few rows should not hold


def influence(model: Model, k: int) -> list[Notice]:
    """A notice if a few outlying rows turn or create one of the first k components, or swamp a variable."""
    rows, n = require_rows(model, "Finding outliers needs"), model.n_used or 0
    if effective_rows(model) < max(FEWEST_ROWS, k + 3):
        return []
    few = min(FEW, n // FEWEST_ROWS)
    flagged = outliers(model, k).unusual
    suspects = list(dict.fromkeys([*(row.position for row in flagged), *_masked(model, k, few)]))[:few]
    if not suspects:
        return []
    groups = sum_by_group(model, k, 2, lambda positions: np.isin(positions, suspects).astype(np.intp))
    if (change := next(_changes(model, k, groups), None)) is None:
        return []
    where = f" Check {listing(flagged[0].variables)} in {flagged[0].label} first." if flagged else ""
    names = listing(labels_of(rows.table, suspects, locate=True))
    return [Notice("influential-rows", f"Without {count(len(suspects), 'row')} ({names}), {change}.{where}")]


def sampled_influence(model: Model, k: int, sample: PreparedBlock) -> list[Notice]:
    """What a random sample can tell. If a few rows make a component, it has missed them or they swamp it."""
    seen = np.average((sample.z @ model.loadings[:, :k]) ** 2, axis=0, weights=weights_of(sample))
    odd = (seen < model.eigenvalues[:k] / UNLIKE) | (seen > model.eigenvalues[:k] * UNLIKE)
    if not odd.any():
        return []
    message = (
        f"Most of the variance of {model.components[odd.argmax()]} comes from a few rows, to judge by a random "
        f"sample of {len(sample.z):,}. Look at the outliers."
    )
    return [Notice("influential-rows", message)]


def _masked(model: Model, k: int, few: int) -> list[int]:
    """In a small table, outliers that resemble each other share a component and keep each other's T² low."""
    sample = row_sample(model)
    if sample is None or len(sample.z) != model.n_used:
        return []
    scores = sample.z @ model.loadings[:, :k]
    distances = np.abs(scores - column_quantiles(scores, 0.5))
    spread = np.sqrt(np.mean(np.sort(distances, axis=0)[:-few] ** 2, axis=0))
    return [int(i) for i in sample.positions[(distances > FAR * spread).any(axis=1)]]


def _changes(model: Model, k: int, groups: GroupSums) -> Iterator[str]:
    """What is notably different in the first group alone."""
    variances, cross = groups.moments(np.array([[1.0, 0.0]]))
    clean = groups.solve(variances, cross)
    eigenvalues, overlap = clean.eigenvalues[0], clean.overlap(model.loadings[:, :k])[0] ** 2
    # Components of nearly equal variance turn into each other for no reason, so only a turn out of them counts.
    error = np.full(overlap.shape, 2 / np.sqrt(effective_rows(model)))
    own = too_close(eigenvalues, error) | np.eye(k, len(eigenvalues), dtype=bool)
    turns = np.degrees(np.arccos(np.sqrt((overlap * own).sum(axis=1).clip(0, 1))))
    lost = 1 - overlap @ eigenvalues / model.eigenvalues[:k]
    for name, turn, part in zip(model.components, turns, lost, strict=False):
        if turn >= TURN:
            yield f"{name} turns by {turn:.0f}°"
        if part >= OF_COMPONENT:
            yield f"{name} loses {part:.0%} of its variance"
    lost = 1 - divide_or_zero(variances[0], model.variances) - ~model.varying
    sample = row_sample(model)
    for j in np.flatnonzero(lost >= OF_VARIABLE):
        # A rare 0/1 column is no cause for alarm. Beside a wild enough value, any column looks as constant.
        if variances[0, j] > 0 or (sample is not None and len(set(sample.z[:, j])) > 2):
            yield f"{model.variables[j]} loses {lost[j]:.0%} of its variance"
