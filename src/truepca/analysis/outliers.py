"""The rows beyond the limits of T² or Q, and the variables that put them there."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from truepca.analysis.common import remembered
from truepca.analysis.retention import components_to_keep
from truepca.analysis.row_values import labels_of
from truepca.analysis.sparse_rows import SparseRows, sparse_rows
from truepca.analysis.t2_q_limits import limits_for_fitted_rows, t2_and_q
from truepca.analysis.used_rows import require_rows, with_spans
from truepca.base import Floats, Ints, Notice
from truepca.model.fitted_rows import FittedRows
from truepca.model.result import Limits, Model
from truepca.printing import Printable

MOST_EXPLAINED = 20
MOST_VARIABLES = 3
MANY_FLAGGED = 10


@dataclass(frozen=True)
class Unusual:
    position: int  # in the input
    label: str
    t2: float
    q: float
    variables: tuple[str, ...]  # those whose correction would do most to bring the row back, best first
    deviations: tuple[float, ...]  # by how many standard deviations each exceeds what the row's other values suggest


@dataclass(frozen=True, eq=False, repr=False)
class Outliers(Printable):
    n_components: int
    t2: Floats = field(repr=False)  # one for each row used
    q: Floats = field(repr=False)
    t2_limit: float
    q_limit: float | None  # None when the components leave no variance over, so that Q is 0
    flagged: Ints  # positions in the input
    unusual: tuple[Unusual, ...]  # the worst of the flagged rows, worst first
    notices: tuple[Notice, ...]


def outliers(model: Model, n_components: int | None = None) -> Outliers:
    require_rows(model, "Finding outliers needs")
    return _outliers(model, components_to_keep(model, n_components))


@remembered
def _outliers(model: Model, k: int) -> Outliers:
    rows, limits = require_rows(model, "Finding outliers needs"), limits_for_fitted_rows(model, k)
    t2, q = np.zeros(len(rows.used)), np.zeros(len(rows.used))
    worst: list[tuple[float, int, Floats]] = []
    for span, z, within, off in _measured(model, rows, k):
        t2[span], q[span] = within, off if limits.q else 0
        excess = _excess(t2[span], q[span], limits)
        beyond = np.flatnonzero(excess > 1)
        beyond = beyond[np.argsort(-excess[beyond])[:MOST_EXPLAINED]]
        worst += [(-excess[i], span.start + i, z[int(i)].copy()) for i in beyond]
        worst = sorted(worst, key=lambda row: row[:2])[:MOST_EXPLAINED]

    labels = labels_of(rows.table, [rows.used[i] for _, i, _ in worst], locate=True) if worst else ()
    unusual = [
        Unusual(int(rows.used[i]), label, float(t2[i]), float(q[i]), *_culprits(model, z, limits))
        for (_, i, z), label in zip(worst, labels, strict=True)
    ]
    flagged = rows.used[_excess(t2, q, limits) > 1]
    return Outliers(k, t2, q, limits.t2, limits.q, flagged, tuple(unusual), _notices(len(flagged)))


def _measured(model: Model, rows: FittedRows, k: int) -> Iterator[tuple[slice, Floats | SparseRows, Floats, Floats]]:
    """Runs of the used rows: their place, their prepared values, T² and Q."""
    if model.cumulative[k - 1] < 0.999 and (sparse := sparse_rows(model)):  # or Q would be lost in the subtraction
        squares = rows.project(model.loadings[:, :k]) ** 2
        off = sparse.squared_lengths() - squares.sum(axis=1)
        yield slice(0, len(off)), sparse, squares @ (1 / model.eigenvalues[:k]), off.clip(0)
        return
    for span, piece in with_spans(rows.blocks()):
        yield span, piece.z, *t2_and_q(model, piece.z, k)


def _excess(t2: Floats, q: Floats, limits: Limits) -> Floats:
    return np.maximum(t2 / limits.t2, q / (limits.q or 1))


def _culprits(model: Model, z: Floats, limits: Limits) -> tuple[tuple[str, ...], tuple[float, ...]]:
    """Reconstruction-based contributions to zᵀΦz = T²/limit + Q/limit.

    Moving variable j alone can lower that by (Φz)ⱼ² / Φⱼⱼ. Unlike squared residuals, this never blames an innocent
    variable most when only one is at fault.
    """
    loadings = model.loadings[model.varying, : limits.n_components]
    within, off = 1 / (model.eigenvalues[: limits.n_components] * limits.t2), 1 / (limits.q or np.inf)
    z = z[model.varying]
    scores = z @ loadings
    pull = loadings @ (scores * within) + (z - loadings @ scores) * off
    shift = pull / (loadings**2 @ within + (1 - (loadings**2).sum(axis=1)).clip(0) * off)
    gain = pull * shift
    best = np.argsort(-gain)[:MOST_VARIABLES]
    best = best[gain[best] >= gain.max() / 2]
    chosen = np.flatnonzero(model.varying)[best]
    return tuple(model.variables[j] for j in chosen), tuple((shift[best] / np.sqrt(model.variances[chosen])).tolist())


def _notices(flagged: int) -> tuple[Notice, ...]:
    message = (
        f"{flagged:,} rows are beyond the limits. So many usually means skewed variables, "
        "heavy tails or a separate group of rows, and not errors."
    )
    return (Notice("many-outliers", message),) if flagged > MANY_FLAGGED else ()
