"""Read Stata files."""

import re

from truepca.tables.choices import ColumnChoice
from truepca.tables.files.origin import File
from truepca.tables.files.statistical.clocks import BARE_NUMBER, Clock
from truepca.tables.files.statistical.dataset import Dataset, read_contents

# These are by the letter after %t. The others are years, weeks (52 to a year), business days and generic periods.
_CLOCKS = {
    "c": Clock("1960-01-01", "ms", "s"),
    "C": Clock("1960-01-01", "ms", "s"),
    "d": Clock("1960-01-01", "D", "D"),
    "m": Clock("1960-01", "M", "M"),
    "q": Clock("1960-01", "3M", "M"),
    "h": Clock("1960-01", "6M", "M"),
}


def open_dta(file: File, request: ColumnChoice) -> Dataset:
    """Return a Stata file as a source."""
    return Dataset(file, request, read_contents("read_dta", file, request), _clock_of)


def _clock_of(display: str) -> Clock | None:
    """Return the clock of a format such as %tm, %-tdCCYY, or the older %d."""
    found = re.match(r"%-?(?:t([A-Za-z])|(d))", display)
    return _CLOCKS.get(found[1] or found[2], BARE_NUMBER) if found else None
