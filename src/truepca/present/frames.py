"""The old name of `result_tables`, until its users have moved."""

# ruff: noqa
from truepca.present.result_tables import result_table

labeled = result_table
