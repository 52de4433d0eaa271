"""Numbers as people read them. A gap is a dash, and zero has no sign."""

from collections.abc import Sequence
from math import floor, isfinite, log10

DASH = "–"  # stands for a number that is missing or undefined

# Outside this range, a number's zeros are harder to count than its exponent is to read.
SMALLEST_PLAIN, LARGEST_PLAIN = 1e-4, 1e9
# A sum of proportions that falls short of 100% by fewer percentage points than this does so only by rounding.
ROUNDING_POINTS = 1e-10


def fixed(value: float, decimals: int = 3) -> str:
    """Return a number with a fixed count of decimals, as suits loadings and correlations: '0.536', '-0.040'."""
    return f"{value:z.{decimals}f}" if isfinite(value) else DASH


def significant(value: float, digits: int = 4) -> str:
    """Return a number of any size to so many significant digits: '2.480', '7,011', '0.002316', '1.200e+12'."""
    if not isfinite(value):
        return DASH
    if value == 0:
        return "0"
    if not SMALLEST_PLAIN <= abs(value) < LARGEST_PLAIN:
        return f"{value:.{digits - 1}e}"
    rounded = float(f"{value:.{digits}g}")  # Rounding may add a digit, as from 9.99996 to 10.00.
    decimals = max(digits - 1 - floor(log10(abs(rounded))), 0)
    return f"{value:,.{decimals}f}"


def aligned(values: Sequence[float]) -> list[str]:
    """Return a column with the same decimals throughout, enough for three digits of its smallest entry."""
    sizes = [abs(value) for value in values if value != 0 and isfinite(value)]
    if not sizes or min(sizes) < SMALLEST_PLAIN or max(sizes) >= LARGEST_PLAIN:
        return [significant(value) for value in values]
    fewest = 3 if max(sizes) < 100 else 1
    decimals = max(fewest, 2 - floor(log10(min(sizes))))
    return [f"{value:z,.{decimals}f}" if isfinite(value) else DASH for value in values]


def percent(fraction: float, decimals: int = 1) -> str:
    """Return a fraction as in '62.0%'. A part that is neither nothing nor everything never reads as 0% or 100%."""
    if not isfinite(fraction):
        return DASH
    step = 10.0**-decimals
    if 0 < 100 * fraction < step / 2:
        return f"<{step:.{decimals}f}%"
    if ROUNDING_POINTS < 100 * (1 - fraction) <= step / 2:
        return f">{100 - step:.{decimals}f}%"
    return f"{fraction:z.{decimals}%}"
