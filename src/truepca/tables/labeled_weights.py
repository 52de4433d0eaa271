"""Weights that can be given to a table only once it is open: those with row labels, and those in its metadata."""

from dataclasses import replace
from functools import partial
from typing import Any

from truepca.tables.pairing import paired
from truepca.tables.table import Block, Table
from truepca.tables.weights import checked


def reweighted(table: Table, given: Any, frequencies: bool) -> Table:
    """Return the table with these weights. A series or a dict of them is paired with the rows by label."""
    table.settle()
    values = paired(given, "frequencies" if frequencies else "weights", table)
    values = checked(values, table.n_rows, table.place, frequencies=frequencies)
    # The caller's weights take the place of any that the file declares.
    notices = tuple(notice for notice in table.notices if notice.code != "weighted-by-file")
    schema = replace(table.schema, frequencies=frequencies, notices=notices)
    return table.map(partial(Block.weighted, all_weights=values), schema)
