"""Recognizing the two kinds of column that hold no measurement even if they have fractions: an axis and a total."""

from itertools import accumulate

import numpy as np

from truepca.base import Floats

UNEVEN_STEP = 0.5  # the share by which one step of an axis may differ from the mean, as a spectrometer's do
DRIFT = 0.15  # the deviation of all its steps over their mean, which is 1 for sorted measurements
FEWEST_PARTS = 3  # a column that is the sum of two others is as often a quantity in its own right
FEWEST_SUMS = 5  # rows in which a total must be borne out
ROUNDED_PARTS = 0.01  # the share of the lesser parts by which rounding may move their total
STORED_SLACK = 1e-6  # the share by which float32, or a sum printed to seven digits, is off


@np.errstate(all="ignore")
def is_evenly_spaced(values: Floats) -> bool:
    """Return whether values rise or fall in nearly equal steps, as wavelengths and times do."""
    steps = np.diff(values)
    step = steps.mean()
    return bool(np.abs(steps - step).max() < UNEVEN_STEP * abs(step) and steps.std() < DRIFT * abs(step))


def parts_of_total(head: Floats, total: int, columns: list[int]) -> list[int]:
    """Return the columns that add up to column `total`: all the others, a run beside it, or none."""
    at, first_row = columns.index(total), head[0].tolist()
    left, right = columns[:at][::-1], columns[at + 1 :]
    for side in (left + right, left, right):
        # The first row alone shows how long the run could be, and mostly that there is none.
        sums = enumerate(accumulate(map(first_row.__getitem__, side)), 1)
        lengths = [n for n, value in sums if abs(value - first_row[total]) <= ROUNDED_PARTS * value]
        for length in lengths[::-1][:FEWEST_PARTS]:
            if length >= FEWEST_PARTS and _adds_up(head[:, side[:length]], head[:, total]):
                return side[:length]
    return []


@np.errstate(all="ignore")
def _adds_up(parts: Floats, total: Floats) -> bool:
    sums = parts.sum(axis=1)
    # The largest part earns no slack, or any column would be the total of its near twin and some small ones.
    slack = ROUNDED_PARTS * np.abs(sums - parts.max(axis=1)) + STORED_SLACK * np.abs(total)
    misses = np.abs(sums - total)
    return np.count_nonzero((misses <= slack) & (total != 0)) >= FEWEST_SUMS and not (misses > slack).any()
