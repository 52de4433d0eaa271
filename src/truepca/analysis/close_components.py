"""Which components have eigenvalues so close that sampling could turn them into each other."""

import numpy as np

from truepca.base import Floats, Mask

# The gap between two equal eigenvalues exceeds this many standard errors 5% of the time, by Rayleigh's law.
DISTINCT_GAP = 2.45
SMALLEST_ERROR = 1e-9  # Eigenvalues that differ by less than this share are equal but for rounding.
LARGEST_ERROR = 1.0  # However few the rows, eigenvalues that differ tenfold or so are told apart.
NULL_EIGENVALUE = 1e-300  # This stands in for 0, which has no logarithm.


def too_close(eigenvalues: Floats, errors: Floats, gap: float = DISTINCT_GAP) -> Mask:
    """Return which of m components each of k cannot be told from.

    `errors` (k × m) are the standard errors of the logarithms of their eigenvalues' ratios.
    """
    logs, k = np.log(eigenvalues.clip(NULL_EIGENVALUE)), len(errors)
    close: Mask = np.abs(logs[:k, None] - logs) <= gap * errors.clip(SMALLEST_ERROR, LARGEST_ERROR)
    return close & ~np.eye(k, len(logs), dtype=bool)


def normal_gap_errors(n: float, k: int, m: int) -> Floats:
    """Return the errors that `too_close` needs, as they are for n normal rows."""
    return np.full((k, m), 2 / np.sqrt(n))


def close_names(close: Mask) -> tuple[tuple[str, ...], ...]:
    """Return, for each component, the names of those that are too close to it."""
    return tuple(tuple(f"PC{j + 1}" for j in np.flatnonzero(row)) for row in close)
