"""Results for each row, in batches that can be written as they come, so that memory does not grow with the table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from truepca.analysis.t2_q_limits import distances
from truepca.model import scoring
from truepca.model.result import Limits, Model
from truepca.tables import Block, Table
from truepca.tables.writing.formats import Batch

if TYPE_CHECKING:
    from truepca.analysis.rotation import Rotation

BATCH_CELLS = 500_000
ROUNDING = 1e-26  # of a squared distance


def fitted_scores(model: Model, rotation: Rotation | None = None, limits: Limits | None = None) -> Iterator[Batch]:
    """The rows that were used. If some were not, and there are no labels, a column `row` numbers them from 1."""
    table = scoring.fitted_rows(model).table
    for block in _blocks(table):
        scores = scoring.score_block(model, block)
        used = ~np.isnan(scores[:, 0]) & (True if block.weights is None else block.weights > 0)
        scores[:, model.eigenvalues == 0] = 0
        columns = dict(zip(model.components, scores.T, strict=True))
        if rotation:
            rotated = scores @ (model.loadings.T @ rotation.score_weights)
            columns |= zip(rotation.components, rotated.T, strict=True)
        columns |= _distances(model, block, limits)
        if block.labels is None and model.n_used != table.n_rows:
            columns = {"row": block.start + 1 + np.arange(len(used))} | columns
        labels = None if block.labels is None else list(compress(block.labels, used.tolist()))
        yield labeled({name: values[used] for name, values in columns.items()}, labels, table.schema.label_name)


def new_scores(model: Model, table: Table, limits: Limits | None = None) -> Iterator[Batch]:
    """Every row in its place; an incomplete one has gaps."""
    for block in _blocks(table):
        columns = dict(zip(model.components, scoring.score_block(model, block, table).T, strict=True))
        yield labeled(columns | _distances(model, block, limits), block.labels, table.schema.label_name)


def labeled(columns: dict[str, NDArray[Any]], labels: Sequence[str] | None, heading: str | None) -> Batch:
    """The labels, if any, go first, under a heading that no other column has."""
    if labels is None:
        return columns
    heading = heading or "label"
    while heading in columns:
        heading += "_label"
    return {heading: labels, **columns}


def _distances(model: Model, block: Block, limits: Limits | None) -> dict[str, NDArray[Any]]:
    """T², Q, and whether either is beyond its limit. Q has none when the components leave nothing over."""
    if limits is None:
        return {}
    t2, q = distances(model, scoring.prepare(model, scoring.filled(model, block).cells[:, :]), limits.n_components)
    q[q < ROUNDING * model.total_variance * (1 + t2)] = 0
    return {"T2": t2, "Q": q, "flagged": np.ma.array((t2 > limits.t2) | (q > (limits.q or np.inf)), mask=np.isnan(t2))}


def _blocks(table: Table) -> Iterator[Block]:
    """The table's blocks, cut to a modest size."""
    step = max(BATCH_CELLS // len(table.variables), 64)
    for block in table.blocks(labels=True):
        for start in range(0, max(block.cells.shape[0], 1), step):
            span = slice(start, start + step)
            weights = None if block.weights is None else block.weights[span]
            labels = None if block.labels is None else block.labels[span]
            yield Block(block.start + start, block.cells[span, :], weights, labels)
