"""Checking new rows against a model: their T² and Q, those beyond the limits, and the variables at fault."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from truepca.analysis.monitoring_limits import calibration_notices, monitoring_limits
from truepca.analysis.outliers import FarRow, Unusual, explained, with_farther_rows
from truepca.analysis.t2_q_limits import excess, scores_and_residuals, t2_and_q
from truepca.base import Floats, Ints, Notice
from truepca.model import scoring
from truepca.model.model import Model
from truepca.printing import Printable
from truepca.tables import Table


@dataclass(frozen=True, eq=False, repr=False)
class Monitoring(Printable):
    """A monitoring gives the distances of new rows from a model, their limits, and the rows beyond them."""

    n_components: int
    level: float | None  # the share of ordinary rows within each limit; None for the limits in a version 1 model
    t2: Floats  # one for each row of the input, as in `transform`, with NaN for an incomplete one
    q: Floats
    t2_limit: float
    q_limit: float | None  # None when the components leave no variance over, so that Q is 0
    flagged: Ints  # positions in the input
    unusual: tuple[Unusual, ...]  # worst first: the worst of the flagged rows or, if there are none, of all
    variables: tuple[str, ...]
    notices: tuple[Notice, ...]
    contributions: Floats = field(repr=False)  # rows × p squared residuals, which add up to Q
    labels: Sequence[Any] | None = field(repr=False)  # of the rows, if they have any


def monitor(
    model: Model, table: Table, n_components: int | None = None, level: float | None = None, *, by_variable: bool = True
) -> Monitoring:
    """Check a table from `open_new_rows`. Without `by_variable`, the contributions are left empty to save memory."""
    model.preparation.centering()  # A model that cannot score declines before any limit is worked out.
    limits = monitoring_limits(model, n_components, level)
    table.settle()
    k, n_kept = limits.n_components, len(model.variables) if by_variable else 0
    parts = [np.empty((0, 2 + n_kept))]  # The columns are T², Q and the contributions.
    worst: list[FarRow] = []
    for block in scoring.small_blocks(scoring.prepared_rows(model, table), labels=False):
        scoring.score_after_steps(model, block, table)  # This refuses an infinite value by its place.
        z = scoring.standardized(model, block)
        t2, q = t2_and_q(model, z, k)
        worst = with_farther_rows(worst, block.start + np.arange(len(z)), z, excess(t2, q, limits))
        contributions = [scores_and_residuals(model, z, k)[1] ** 2] if by_variable else []
        parts.append(np.column_stack([t2, q, *contributions]))
    values = scoring.in_input_order(model, table, parts)
    t2, q = values[:, 0].copy(), values[:, 1].copy()
    return Monitoring(
        n_components=k,
        level=limits.level,
        t2=t2,
        q=q,
        t2_limit=limits.t2,
        q_limit=limits.q,
        flagged=np.flatnonzero(excess(t2, q, limits) > 1),
        unusual=explained(model, table, worst, limits),
        variables=model.variables,
        notices=(*table.notices, *calibration_notices(model, limits)),
        contributions=values[:, 2:],
        labels=table.labels(),
    )
