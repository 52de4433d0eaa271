"""Compare a row of numbers with the rows below it."""

from itertools import pairwise

# A row of n different values is in order by chance 2 times in n!, which is once in 20,000 rows for this many.
SURELY_ORDERED = 8


def is_ordered(values: list[float]) -> bool:
    """Return whether the values rise throughout, or fall throughout."""
    steps = [b - a for a, b in pairwise(values)]
    return bool(steps) and (min(steps) > 0 or max(steps) < 0)


def stands_apart(top: list[float], below: list[list[float]]) -> bool:
    """Return whether the values lie outside those below by more than their range, as wavelengths above spectra do."""
    values = [value for row in below for value in row]
    spread = max(values) - min(values)
    return len(below) > 1 and (min(top) > max(values) + spread or max(top) < min(values) - spread)
