"""What an audit is told besides the claim."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from truepca.base import InputError
from truepca.claims import read_piece
from truepca.claims.typed import is_typed
from truepca.tables import ReadOptions, open_table
from truepca.tables.table import Table


@dataclass(frozen=True)
class Request:
    table: Table | None
    columns_stated: bool  # if not, the claim's labels may choose the columns
    scale: bool | None
    n: int | None


def read_request(data: Any, columns: Any, exclude: Any, scale: Any, n: Any, options: ReadOptions | None) -> Request:
    if scale is not None and not isinstance(scale, bool | np.bool_):
        raise InputError(f"scale must be True (correlation PCA), False (covariance PCA) or None; got {scale!r}.")
    if n is not None and not (isinstance(n, Real) and float(n).is_integer() and float(n) >= 2):
        raise InputError(f"n, the number of rows, must be a whole number from 2; got {n!r}.")
    if data is None and (columns is not None or exclude is not None):
        raise InputError("Columns can be chosen only from the data. Give the data too, or leave them out.")
    if is_typed(data):
        piece = read_piece("data", data, options)
        data = piece.values if piece.columns is None else dict(zip(piece.columns, piece.values.T, strict=True))
    table = None if data is None else open_table(data, columns=columns, exclude=exclude, options=options)
    return Request(
        table, columns is not None, None if scale is None else bool(scale), None if n is None else int(float(n))
    )
