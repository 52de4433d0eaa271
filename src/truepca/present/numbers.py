"""Numbers as people read them. A gap is a dash, and zero has no sign."""

from collections.abc import Sequence
from math import floor, isfinite, log10

GAP = "–"


def fixed(value: float, decimals: int = 3) -> str:
    """For loadings and correlations: '0.536', '-0.040'."""
    return f"{value:z.{decimals}f}" if isfinite(value) else GAP


def significant(value: float, digits: int = 4) -> str:
    """For numbers of any size: '2.480', '7,011', '0.002316', '1.200e+12'."""
    if not isfinite(value):
        return GAP
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}"
    magnitude = floor(log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:,.{max(digits - 1 - magnitude, 0)}f}"


def aligned(values: Sequence[float]) -> list[str]:
    """A column with the same decimals throughout, enough for three digits of its smallest entry."""
    sizes = [abs(value) for value in values if value and isfinite(value)]
    if not sizes or min(sizes) < 1e-4 or max(sizes) >= 1e9:
        return list(map(significant, values))
    decimals = max(3 if max(sizes) < 100 else 1, 2 - floor(log10(min(sizes))))
    return [f"{value:z,.{decimals}f}" if isfinite(value) else GAP for value in values]


def percent(fraction: float, decimals: int = 1) -> str:
    """'62.0%'. A part that is neither nothing nor everything never reads as 0% or 100%."""
    if not isfinite(fraction):
        return GAP
    step = 10.0**-decimals
    if 0 < 100 * fraction < step / 2:
        return f"<{step:.{decimals}f}%"
    if 1e-10 < 100 * (1 - fraction) <= step / 2:
        return f">{100 - step:.{decimals}f}%"
    return f"{fraction:z.{decimals}%}"
