"""The rows beyond the limits of T² or Q, and the variables that put them there."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from truepca.analysis.retention import components_to_keep
from truepca.analysis.row_values import labels_of
from truepca.analysis.sample_size import has_frequencies, observations_per_row
from truepca.analysis.sparse_rows import SparseRows, sparse_rows
from truepca.analysis.t2_q_limits import limits_for_fitted_rows, t2_and_q
from truepca.analysis.used_rows import require_rows, with_spans
from truepca.base import Floats, Ints, Notice, count
from truepca.model.caching import cached
from truepca.model.fitted_rows import FittedRows
from truepca.model.model import Limits, Model
from truepca.printing import Printable

MOST_EXPLAINED = 20  # So many rows fill a screen.
MOST_BLAMED, BLAMED_SHARE = 3, 0.5  # A variable is named if correcting it gains this share of the best one's gain.
MANY_FLAGGED = 10  # More than this are a pattern, and no longer a list of rows to look at one by one.
MOST_FOR_SUBTRACTION = 0.999  # If the components hold more of the variance, Q cannot be found as a difference.


@dataclass(frozen=True)
class Unusual:
    """An unusual row is one beyond a limit, with the variables that put it there."""

    position: int  # in the input
    label: str
    t2: float
    q: float
    variables: tuple[str, ...]  # those whose correction would do most to bring the row back, best first
    deviations: tuple[float, ...]  # by how many standard deviations each exceeds what the row's other values suggest


@dataclass(frozen=True, eq=False, repr=False)
class Outliers(Printable):
    """These are every used row's distances, their limits, and the rows beyond them."""

    n_components: int
    t2: Floats  # one for each used row of the table, whatever its frequency
    q: Floats
    t2_limit: float
    q_limit: float | None  # None when the components leave no variance over, so that Q is 0
    flagged: Ints  # positions in the input
    unusual: tuple[Unusual, ...]  # the worst of the flagged rows, worst first
    notices: tuple[Notice, ...]


class _FlaggedRow(NamedTuple):
    """A flagged row is kept with its values until it is known to be among the worst."""

    excess: float
    row: int  # among the used rows
    z: Floats


def outliers(model: Model, n_components: int | None = None) -> Outliers:
    """Return the outliers for this many components, or else for those that are kept by default."""
    require_rows(model, "Finding outliers needs")
    return _find_outliers(model, components_to_keep(model, n_components))


@cached
def _find_outliers(model: Model, k: int) -> Outliers:
    rows, limits = require_rows(model, "Finding outliers needs"), limits_for_fitted_rows(model, k)
    t2, q = np.zeros(len(rows.used)), np.zeros(len(rows.used))
    worst: list[_FlaggedRow] = []
    for span, z, block_t2, block_q in _measured_blocks(model, rows, k):
        t2[span] = block_t2
        if limits.q is not None:
            q[span] = block_q
        excess = _excess(t2[span], q[span], limits)
        beyond = np.flatnonzero(excess > 1)
        beyond = beyond[np.argsort(-excess[beyond])[:MOST_EXPLAINED]]
        worst += [_FlaggedRow(excess[i], span.start + i, z[i].copy()) for i in beyond.tolist()]
        worst = sorted(worst, key=lambda found: (-found.excess, found.row))[:MOST_EXPLAINED]

    labels = labels_of(rows.table, [rows.used[found.row] for found in worst], locate=True) if worst else ()
    unusual = tuple(
        Unusual(
            int(rows.input_positions[row]), label, float(t2[row]), float(q[row]), *_blamed_variables(model, z, limits)
        )
        for (_, row, z), label in zip(worst, labels, strict=True)
    )
    flagged = _excess(t2, q, limits) > 1
    notices = _notices(
        int(observations_per_row(model)[flagged].sum()), "observation" if has_frequencies(model) else "row"
    )
    return Outliers(k, t2, q, limits.t2, limits.q, rows.input_positions[flagged], unusual, notices)


def _measured_blocks(
    model: Model, rows: FittedRows, k: int
) -> Iterator[tuple[slice, Floats | SparseRows, Floats, Floats]]:
    """Yield each block's span among the used rows, its prepared values, and its T² and Q."""
    if model.cumulative[k - 1] < MOST_FOR_SUBTRACTION and (sparse := sparse_rows(model)):
        squares = rows.project(model.loadings[:, :k]) ** 2
        q = sparse.squared_lengths() - squares.sum(axis=1)
        yield slice(0, len(q)), sparse, squares @ (1 / model.eigenvalues[:k]), q.clip(0)
        return
    for span, block in with_spans(rows.blocks()):
        yield span, block.z, *t2_and_q(model, block.z, k)


def _excess(t2: Floats, q: Floats, limits: Limits) -> Floats:
    """Return the larger of each row's two distances, as a multiple of its limit."""
    return np.maximum(t2 / limits.t2, q / (limits.q or np.inf))


def _blamed_variables(model: Model, z: Floats, limits: Limits) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """Return the variables with the largest reconstruction-based contributions, and how far off each one is.

    The row's distance is zᵀΦz = T²/limit + Q/limit, and moving variable j alone can lower it by (Φz)ⱼ² / Φⱼⱼ. Unlike
    squared residuals, this never blames an innocent variable most when only one is at fault.
    """
    loadings, z = model.loadings[model.varying, : limits.n_components], z[model.varying]
    t2_weights, q_weight = 1 / (model.eigenvalues[: limits.n_components] * limits.t2), 1 / (limits.q or np.inf)
    scores = z @ loadings
    phi_z = loadings @ (scores * t2_weights) + (z - loadings @ scores) * q_weight
    phi_diagonal = loadings**2 @ t2_weights + (1 - (loadings**2).sum(axis=1)).clip(0) * q_weight
    corrections = phi_z / phi_diagonal
    gains = phi_z * corrections
    best = np.argsort(-gains)[:MOST_BLAMED]
    best = best[gains[best] >= BLAMED_SHARE * gains.max()]
    blamed = np.flatnonzero(model.varying)[best]
    deviations = corrections[best] / np.sqrt(model.variances[blamed])
    return tuple(model.variables[j] for j in blamed), tuple(deviations.tolist())


def _notices(flagged: int, noun: str) -> tuple[Notice, ...]:
    if flagged <= MANY_FLAGGED:
        return ()
    message = (
        f"{count(flagged, noun)} are beyond the limits. Check them for a shared error, such as another unit or a "
        "code for missing values. Skewed variables, heavy tails or a separate group can also put so many there."
    )
    return (Notice("many-outliers", message),)
