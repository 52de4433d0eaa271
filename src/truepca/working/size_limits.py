"""A problem has limits, past which its working would be pages that nobody could check by hand."""

import os
from typing import Any

from truepca.advice import either
from truepca.base import UnavailableError, count

MOST_VARIABLES = 8
MOST_ROWS = 50
_MOST_BYTES = 1_000_000  # of a file, so that a large one is refused unread
_SMALLEST, _LARGEST = 1e-20, 1e20  # magnitudes other than zero, whose products the carried digits can still resolve


def too_large(found: str) -> UnavailableError:
    """Return the refusal of a problem in which this was found."""
    return UnavailableError(
        f"The working is shown for up to {MOST_VARIABLES} variables and {MOST_ROWS} rows, and {found}. "
        f"For a larger problem use {_ordinary_pca()}."
    )


def refuse_large_source(what: str, source: Any) -> None:
    """Refuse a file or an object that is plainly too large, before it is read or SymPy is loaded."""
    # Unlike Path.is_file, this does not raise on typed text that is too long for a name.
    is_file = isinstance(source, str | os.PathLike) and os.path.isfile(source)  # noqa: PTH113
    if is_file and (size := os.path.getsize(source)) > _MOST_BYTES:  # noqa: PTH202
        raise too_large(f"{os.fspath(source)} has {size:,} bytes")
    shape = (len(source),) if isinstance(source, list | tuple) else getattr(source, "shape", None)
    if shape and isinstance(shape[0], int) and shape[0] > MOST_ROWS:
        raise too_large(f"the {what} has {count(shape[0], 'row')}")


def refuse_extreme(value: float) -> None:
    """Refuse a number that is too small or too large to be worked."""
    if value and not _SMALLEST <= abs(value) <= _LARGEST:
        raise UnavailableError(
            f"The working takes numbers from {_SMALLEST:g} to {_LARGEST:g} in size, and not {value:g}. "
            f"Change the units, or use {_ordinary_pca()}."
        )


def _ordinary_pca() -> str:
    """Return the way to run a PCA of any size, spelled for the caller."""
    return either(python="truepca.pca", command_line="`truepca run`")
