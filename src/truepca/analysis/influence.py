"""Whether a few rows turn a component: the PCA is solved again without the worst outliers."""

import numpy as np

from truepca.analysis.common import effective_rows, rows_of, weights_of
from truepca.analysis.outliers import outliers
from truepca.analysis.resampling import gather
from truepca.analysis.stability import too_close
from truepca.base import Notice, count, listing
from truepca.model.result import Model
from truepca.model.rows import Piece

FEW = 5
FEWEST_ROWS = 10
TURN = 20  # degrees
LOST = 0.5  # of a component's variance


def influence(model: Model, k: int) -> list[Notice]:
    """A notice for the first of k components that a few outlying rows turn or create."""
    n = model.n_used or 0
    if min(n, effective_rows(model)) < max(FEWEST_ROWS, k + 3):
        return []
    suspects = outliers(model, k).unusual[: min(FEW, n // FEWEST_ROWS)]
    if not suspects:
        return []
    positions = [row.position for row in suspects]
    pieces = rows_of(model, "Finding outliers needs").blocks()
    groups = gather(model, k, pieces, 2, lambda piece: np.isin(piece.positions, positions).astype(np.intp))
    clean = groups.solve(*groups.moments(np.array([[1.0, 0.0]])))
    eigenvalues, overlap = clean.eigenvalues[0], (model.loadings[:, :k].T @ clean.vectors[0]) ** 2

    # Components of nearly equal variance turn into each other for no reason, so only a turn out of them counts.
    own = too_close(eigenvalues, np.full(overlap.shape, 2 / np.sqrt(n))) | np.eye(*overlap.shape, dtype=bool)
    turns = np.degrees(np.arccos(np.sqrt((overlap * own).sum(axis=1).clip(0, 1))))
    remaining = overlap @ eigenvalues / model.eigenvalues[:k]
    for j, name in enumerate(model.components[:k]):
        if turns[j] >= TURN or remaining[j] <= LOST:
            change = (
                f"turns by {turns[j]:.0f}°" if turns[j] >= TURN else f"loses {1 - remaining[j]:.0%} of its variance"
            )
            rows = listing(f"{row.label} (unusual in {row.variables[0]})" for row in suspects)
            message = f"{name} {change} without {count(len(suspects), 'row')}: {rows}. Check those values."
            return [Notice("influential-rows", message)]
    return []


def unseen_influence(model: Model, k: int, sample: Piece) -> list[Notice]:
    """What a random sample can tell: a component with little variance in it is made by the few rows that it missed."""
    seen = np.average((sample.z @ model.loadings[:, :k]) ** 2, axis=0, weights=weights_of(sample))
    faint = np.flatnonzero(seen < LOST**2 * model.eigenvalues[:k])
    if not faint.size:
        return []
    message = (
        f"Most of the variance of {model.components[faint[0]]} comes from a few rows: a random sample of "
        f"{len(sample.z):,} shows little of it. Look at the outliers."
    )
    return [Notice("influential-rows", message)]
