"""What an audit is told besides the claim."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from truepca.advice import option
from truepca.base import InputError
from truepca.claims import PieceName, is_typed, read_piece
from truepca.tables import ReadOptions, open_table
from truepca.tables.table import Table


@dataclass(frozen=True)
class AuditOptions:
    """The options of an audit are the data, and what the user says of the analysis that was meant."""

    table: Table | None
    columns_stated: bool  # If they are not, the claim's labels may choose the columns.
    scale: bool | None
    n: int | None


def read_audit_options(
    data: Any, columns: Any, exclude: Any, scale: Any, n: Any, options: ReadOptions | None
) -> AuditOptions:
    """Check the arguments of `truepca.audit` that are not pieces, and open the data."""
    if scale is not None and not isinstance(scale, bool | np.bool_):
        raise InputError(f"scale must be True (correlation PCA), False (covariance PCA) or None; got {scale!r}.")
    if n is not None and not (isinstance(n, Real) and float(n).is_integer() and float(n) >= 2):
        raise InputError(f"n, the number of rows, must be a whole number from 2; got {n!r}.")
    if data is None and (columns is not None or exclude is not None):
        raise InputError(
            "Columns can be chosen only from the data. "
            f"Give the data too, or leave out {option('exclude' if columns is None else 'columns')}."
        )
    if is_typed(data):
        piece = read_piece(PieceName.DATA, data, options)
        data = piece.values if piece.columns is None else dict(zip(piece.columns, piece.values.T, strict=True))
    return AuditOptions(
        table=None if data is None else open_table(data, columns=columns, exclude=exclude, options=options),
        columns_stated=columns is not None,
        scale=None if scale is None else bool(scale),
        n=None if n is None else int(float(n)),
    )
