"""Arrow's columns as NumPy arrays. They are read from the buffers, since Arrow's own conversion imports pandas."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Mask
from truepca.tables.schema import Kind


@lru_cache(maxsize=256)
def arrow_type(dtype: Any) -> np.dtype[Any] | Kind:
    """Return how a column's numbers are stored, or what it holds instead."""
    from pyarrow import types

    if types.is_floating(dtype):
        return np.dtype(f"f{dtype.bit_width // 8}")
    if types.is_integer(dtype) or types.is_boolean(dtype):
        return np.dtype(str(dtype))
    if str(dtype) in ("string", "large_string", "string_view", "null") or types.is_decimal(dtype):
        return Kind.TEXT
    if types.is_dictionary(dtype):
        return Kind.CATEGORY
    return Kind.DATE if types.is_temporal(dtype) else Kind.OTHER


def saved_index(schema: Any) -> list[int]:
    """Return the columns in which pandas stored its index."""
    names = (schema.pandas_metadata or {}).get("index_columns", [])
    return [j for j, name in enumerate(schema.names) if name in names]


def parts(column: Any) -> Iterator[tuple[slice, Any]]:
    """Yield the contiguous arrays of a column, each with the rows that it holds."""
    start = 0
    for part in getattr(column, "chunks", [column]):
        if len(part):
            yield slice(start, start + len(part)), part
            start += len(part)


def stored(part: Any, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Return the values, with anything at all in the gaps. They are a view, unless they are booleans."""
    if dtype.kind == "b":
        return _bits(part, 1)
    return np.frombuffer(part.buffers()[1], dtype, len(part), part.offset * dtype.itemsize)


def validity(part: Any) -> Mask:
    """Return which cells are not gaps."""
    return _bits(part, 0) if part.null_count else np.ones(len(part), bool)


def _bits(part: Any, buffer: int) -> Mask:
    first, skip = divmod(part.offset, 8)
    packed = np.frombuffer(part.buffers()[buffer] or b"", np.uint8)[first:]
    return np.unpackbits(packed, count=skip + len(part), bitorder="little")[skip:].view(bool)
