"""Read Stata files."""

from truepca.tables.choices import ColumnChoice
from truepca.tables.files.origin import File
from truepca.tables.files.statistical.clocks import BARE_NUMBER, Clock
from truepca.tables.files.statistical.dataset import Dataset, read_contents

_CLOCKS = {
    "%-?tc.*": Clock("1960-01-01", "ms", "s"),
    "%-?t?d.*": Clock("1960-01-01", "D", "D"),
    "%-?tm.*": Clock("1960-01", "M", "M"),
    "%-?tq.*": Clock("1960-01", "3M", "M"),
    "%-?th.*": Clock("1960-01", "6M", "M"),
    "%-?t[a-z].*": BARE_NUMBER,  # years, weeks (52 to a year), business days and generic periods
}


def open_dta(file: File, request: ColumnChoice) -> Dataset:
    """Return a Stata file as a source."""
    return Dataset(file, request, read_contents("read_dta", file, request), _CLOCKS)
