"""The statistical packages store a date as a number, and only its display format says what the number counts."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from truepca.base import Floats

MOST_UNITS = 2**53  # Beyond this a count is no date, and would overflow NumPy's.


class Clock(NamedTuple):
    """A clock counts from an origin in one of NumPy's units of time. Without a unit, the number is shown as it is."""

    origin: str = ""
    unit: str = ""  # such as "D" for days, or "3M" for quarters
    shown: str = ""  # the finest unit to show

    def spelled(self, counts: Floats) -> list[str | None]:
        """Return each count as a date in ISO form, or None for a gap."""
        present = np.abs(counts) < MOST_UNITS
        elapsed = np.where(present, counts, 0).astype(np.int64).astype(f"timedelta64[{self.unit}]")
        dates = (np.datetime64(self.origin) + elapsed).astype(f"datetime64[{self.shown}]").astype(str)
        return [str(date) if is_present else None for date, is_present in zip(dates, present, strict=True)]


BARE_NUMBER = Clock()  # for a time of day, a duration, a weekday or a calendar that NumPy lacks
Clocks = Mapping[str, Clock]  # by the pattern of their display formats


def clock_of(display: str, clocks: Clocks) -> Clock | None:
    """Return the first clock that matches a display format, or None if the format is not that of a date or a time."""
    return next((clock for name, clock in clocks.items() if re.fullmatch(rf"(?i)({name})[\d.]*", display)), None)
