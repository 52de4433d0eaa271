"""How large a problem may be. Past this, the working would be pages that nobody could check by hand."""

import os
from typing import Any

from truepca.base import InputError, count
from truepca.claims.printed.matrix import file_name

MOST_VARIABLES = 8
MOST_ROWS = 50
MOST_BYTES = 1_000_000  # of a data file, so that a large one is refused unread
SMALLEST, LARGEST = 1e-20, 1e20  # magnitudes, other than zero


def too_large(found: str) -> InputError:
    return InputError(
        f"The working is shown for up to {MOST_VARIABLES} variables and {MOST_ROWS} rows, and {found}. "
        "For a larger problem use `truepca run`, or truepca.pca."
    )


def refuse_large(name: str, source: Any) -> None:
    """Before anything is read, or SymPy is loaded."""
    path = file_name(source)
    if path and os.path.isfile(path) and (size := os.path.getsize(path)) > MOST_BYTES:  # noqa: PTH113, PTH202
        raise too_large(f"{path} has {size:,} bytes")
    shape = (len(source),) if isinstance(source, list | tuple) else getattr(source, "shape", None) or (0,)
    if isinstance(shape[0], int) and shape[0] > MOST_ROWS:
        raise too_large(f"the {name.replace('_', ' ')} has {count(shape[0], 'row')}")
