"""This package presents any source as named columns of numbers, in blocks of rows."""

from truepca.tables.choices import ReadOptions
from truepca.tables.opening import open_like, open_table
from truepca.tables.schema import Schema
from truepca.tables.table import Block, Table, is_sparse

__all__ = ["Block", "ReadOptions", "Schema", "Table", "is_sparse", "open_like", "open_table"]
