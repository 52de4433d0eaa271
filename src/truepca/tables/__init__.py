"""Any source as named columns of numbers, in blocks of rows."""

from truepca.tables.choices import ReadOptions
from truepca.tables.opening import open_like, open_table
from truepca.tables.table import Block, Table

__all__ = ["Block", "ReadOptions", "Table", "open_like", "open_table"]
