"""Opening a table with weights that carry row labels, which can be paired only once the table's own are known."""

from dataclasses import replace
from functools import partial
from typing import Any

from truepca.base import Floats
from truepca.tables.opening import open_table
from truepca.tables.pairing import has_labels, paired
from truepca.tables.table import Block, Table
from truepca.tables.weights import checked


def open_weighted(data: Any, weights: Any, frequencies: Any, **choices: Any) -> Table:
    """Return the table as `open_table` does, with a series or a dict of weights paired with its rows by label."""
    given = frequencies if weights is None else weights
    both = weights is not None and frequencies is not None  # `open_table` refuses that.
    if given is None or both or not has_labels(given):
        return open_table(data, weights=weights, frequencies=frequencies, **choices)
    table, counts = open_table(data, **choices), weights is None
    table.settle()
    values = paired(given, "frequencies" if counts else "weights", table)
    values = checked(values, table.n_rows, table.place, frequencies=counts)
    # The caller's weights take the place of any that the file declares.
    notices = tuple(notice for notice in table.notices if notice.code != "weighted-by-file")
    return table.map(partial(_with_weights, values), replace(table.schema, frequencies=counts, notices=notices))


def _with_weights(weights: Floats, block: Block) -> Block:
    return replace(block, weights=weights[block.start : block.start + block.cells.shape[0]])
