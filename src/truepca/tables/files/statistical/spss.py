"""Read SPSS files. pyreadstat does not tell which variable WEIGHT BY named, so that is read from the file here."""

import re
import struct
from typing import IO

from truepca.tables.choices import ColumnChoice
from truepca.tables.files.origin import File
from truepca.tables.files.statistical.clocks import BARE_NUMBER, Clock
from truepca.tables.files.statistical.dataset import Dataset, read_contents

ORIGIN = "1582-10-14"
_CLOCKS = {
    r"[AEJS]?DATE|QYR|MOYR|WKYR": Clock(ORIGIN, "s", "D"),
    r"DATETIME|YMDHMS": Clock(ORIGIN, "s", "s"),
    r"[DM]?TIME|WKDAY|MONTH": BARE_NUMBER,
}

# A system file's header, in bytes: where its layout code and its weight's index stand, and where it ends.
LAYOUT_AT, WEIGHT_AT, HEADER_END = 64, 76, 176
LAYOUT_CODES = (2, 3)  # One of these, read in the right byte order, shows which order that is.
NUMERIC = 0  # as a variable record's type; any other is the width of a string, or continues one

PORTABLE_LINE = 80  # characters
PORTABLE_BASE = 30  # of its numbers, each of which ends with a slash


def open_sav(file: File, request: ColumnChoice) -> Dataset:
    """Return a system file, compressed or not, as a source."""
    contents = read_contents("read_sav", file, request)
    with file.open() as (stream, _):
        rank = _weight_among_numeric(stream)
        weight = None if rank is None else contents.numeric_names[rank]
    return Dataset(file, request, contents, _CLOCKS, weight)


def open_por(file: File, request: ColumnChoice) -> Dataset:
    """Return a portable file as a source."""
    contents = read_contents("read_por", file, request)
    weight = _portable_weight(file.head)
    return Dataset(file, request, contents, _CLOCKS, weight if weight in contents.columns else None)


def _weight_among_numeric(stream: IO[bytes]) -> int | None:
    """Return how many numeric variables come before the weight, or None if the file has no weight.

    The header gives the weight's place among the variable records that follow it, of which a long string has many.
    """
    header = stream.read(HEADER_END)
    order = "<" if struct.unpack_from("<i", header, LAYOUT_AT)[0] in LAYOUT_CODES else ">"
    (index,) = struct.unpack_from(f"{order}i", header, WEIGHT_AT)
    types = [_read_variable_record(stream, order) for _ in range(index)]
    return types[:-1].count(NUMERIC) if types and types[-1] == NUMERIC else None


def _read_variable_record(stream: IO[bytes], order: str) -> int:
    """Read past a variable's record, and return its type."""
    record = struct.Struct(f"{order}4x3i16x")  # The skipped fields are the record's tag, two formats and the name.
    variable_type, has_label, n_missing = record.unpack(stream.read(record.size))
    if has_label:
        (length,) = struct.unpack(f"{order}i", stream.read(4))
        stream.read(length + -length % 4)  # A label is padded to a multiple of four bytes.
    stream.read(8 * abs(n_missing))  # A negative count means that the missing values include a range.
    return int(variable_type)


def _portable_weight(head: bytes) -> str | None:
    """Return the name in record 6, which follows the count of variables in record 4 and their precision in record 5."""
    text = "".join(line.ljust(PORTABLE_LINE) for line in re.split(r"\r?\n", head.decode("latin-1")))
    found = re.search(r"4[0-9A-T]+/(?:5[0-9A-T]+/)?(?:6([0-9A-T]+)/|7[0-9A-T]+/)", text.partition("SPSSPORT")[2])
    if not found or not found[1]:
        return None
    return found.string[found.end() :][: int(found[1], PORTABLE_BASE)].strip()
