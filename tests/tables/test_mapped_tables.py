"""Deriving a table with `map`."""

import pickle
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pandas as pd
import pytest
from inspecting import offer, values  # noqa: F401
from numpy.testing import assert_array_equal

from truepca.tables import open_table

X = np.random.default_rng(0).normal(size=(30, 3)).round(2)
FRAME = pd.DataFrame(X, columns=list("abc")).assign(town=[f"t{i}" for i in range(30)], w=np.arange(30) % 4)


def first_two_doubled(block):
    return replace(block, cells=2 * block.cells[:, :2])


def test_a_step_changes_the_blocks_and_nothing_else(offer):  # noqa: F811
    source = offer.table(FRAME, frequencies="w")
    table = source.map(first_two_doubled, replace(source.schema, variables=("a", "b")))
    assert_array_equal(values(table), 2 * X[:, :2])
    blocks = list(table.blocks(labels=True))
    assert_array_equal(np.concatenate([block.weights for block in blocks]), FRAME.w)
    assert [label for block in blocks for label in block.labels] == list(table.labels()) == list(FRAME.town)
    assert_array_equal(table.column("c"), X[:, 2])
    assert (table.variables, table.n_rows, table.place(29)) == (("a", "b"), 30, source.place(29))
    if table.remote:
        assert_array_equal(table.map_blocks(lambda block: block.cells, 2, whole=True).compute(), 2 * X[:, :2])


def test_a_mapped_table_pickles_and_its_schema_is_frozen():
    table = open_table(X[:, :2], epsilon=1e-7).map(first_two_doubled)
    assert_array_equal(values(pickle.loads(pickle.dumps(table))), 2 * X[:, :2])
    assert_array_equal(table.schema.epsilon, [1e-7, 1e-7])
    with pytest.raises(FrozenInstanceError):
        table.schema.n_rows = 3
