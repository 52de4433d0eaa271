"""Read a matrix by itself, for an analysis that starts from one. No label needs a meaning, so none is looked up."""

from typing import Any

from truepca.base import InputError
from truepca.claims.arguments import naming_the_input
from truepca.claims.inputs.any_input import read_tables
from truepca.claims.layout.square_matrix import SquareMatrix, complete_matrix
from truepca.tables import ReadOptions


def read_matrix(source: Any, options: ReadOptions | None = None) -> SquareMatrix:
    """Return the covariance or correlation matrix in numbers, a frame, a file or text."""
    with naming_the_input("the matrix", source):
        tables = read_tables(source, options)
        if len(tables) > 1:
            raise InputError(f"It holds {len(tables)} tables. Give just one.")
        return complete_matrix(tables[0])
