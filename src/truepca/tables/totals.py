"""Recognizing a last row that sums or averages the others."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, Notice

_JUDGED = 200  # columns
_LABEL = (
    r"\W*((grand|sub|overall|column)[ -]?)?((tota(l|ls|le|les|ux|al)|sum|summ[ae]|s[ou]ma|somme|gesamt\w*|insgesamt"
    r"|razem|итого|合計|合计|总计|σ)\b|(all|overall|mean|average|avg|moyenne|mittelwert|promedio)\W*(\(.*)?$)"
)


def column_totals(numbers: NDArray[Any]) -> Floats:
    """Each column's sum and, in a second row, its count, over the values that are present."""
    with np.errstate(invalid="ignore", over="ignore"):
        totals = np.array([numbers.sum(axis=0, dtype=float), np.full(numbers.shape[1], len(numbers))])
        if (gaps := np.isnan(totals[0])).any():
            some = numbers[:, gaps]
            present = ~np.isnan(some)
            totals[:, gaps] = np.where(present, some, 0).sum(axis=0), np.count_nonzero(present, axis=0)
    return totals


def summary_label(cells: Sequence[Any]) -> str | None:
    return next((cell for cell in cells if isinstance(cell, str) and re.match(_LABEL, cell.lower())), None)


def is_summary(row: Floats, sums: Floats, counts: Floats, label: str | None) -> bool:
    """Whether `row` totals the rows above it, which have these sums and counts of values.

    A label alone is not enough, since Total is also a company. Without one, chance must be ruled out:
    in a textbook's (1, 2), (2, 4), (3, 6) the last row is an observation.
    """
    present = np.isfinite(row) & np.isfinite(sums) & (counts > 1)
    row, sums, counts = row[present], sums[present], counts[present]
    # Half a unit in the last decimal shown. Each row above may have been rounded by as much.
    rounding = np.array([0.5 * 10.0 ** -len(f"{value:f}".rstrip("0").partition(".")[2]) for value in row[:_JUDGED]])
    row, sums, counts = row[:_JUDGED], sums[:_JUDGED], counts[:_JUDGED]
    size = np.abs(row)
    slack = np.minimum(2 * rounding * np.sqrt(counts), (0.002 if label is None else 0.02) * size) + 1e-6 * size
    totals = np.abs(row - sums) <= slack
    if label is None:
        telling = totals & (size > 1e-6) & ((row % 1 != 0) | (size > 2 * counts))
        return bool(4 * (~totals).sum() <= len(row) - 1 and telling.sum() > 1 and (counts[telling] - 2).sum() > 2)
    means = np.abs(row - sums / counts) <= np.minimum(rounding, 0.02 * size) + 1e-6 * size
    return bool((totals & (size > 0)).any() or 2 * means.sum() > len(row))


def summary_notice(place: str, label: str | None) -> Notice:
    called = f", {label!r}," if label else ""
    return Notice("total-row", f"Left out: {place}{called} which totals or averages the rows above it.")


def kept_notice(place: str, label: str) -> Notice:
    return Notice(
        "possible-total-row",
        f"Kept {place}, {label!r}, since it does not total the rows above it. If it is a summary, remove it and any "
        "subtotals.",
    )
