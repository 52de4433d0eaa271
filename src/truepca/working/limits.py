"""How large a problem may be. Past this, the working would be pages that nobody could check by hand."""

from truepca.base import InputError

MOST_VARIABLES = 8
MOST_ROWS = 50
MOST_BYTES = 1_000_000  # of a data file, so that a large one is refused unread
SMALLEST, LARGEST = 1e-20, 1e20  # magnitudes, other than zero


def too_large(found: str) -> InputError:
    return InputError(
        f"The working is shown for up to {MOST_VARIABLES} variables and {MOST_ROWS} rows, and {found}. "
        "For a larger problem use `truepca run`, or truepca.pca."
    )
