"""Refuse a workbook that is too large to load.

The library holds the whole rectangle around a sheet's values, and ends the process if that does not fit in memory.
"""

import re
import zipfile

from truepca.base import InputError
from truepca.tables.files.origin import File

MOST_BYTES = 2**31  # once unpacked, which is as much as a zip file holds without extensions
MOST_CELLS = 50_000_000  # which take the library 1.6 GB
SHEET_HEAD = 4096  # bytes, within which a sheet declares its range


def check_size(file: File) -> None:
    """Refuse if a workbook unpacks to too many bytes, or a sheet's values span too many cells."""
    if not file.head.startswith(b"PK"):
        return
    with zipfile.ZipFile(file.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
            raise InputError(f"{file.name} unpacks to over {MOST_BYTES >> 30} GB. Save the sheet as CSV.")
        sheets = [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]*\.xml", name)]
        if any(_is_too_large(archive, name) for name in sheets):
            raise InputError(
                f"A sheet of {file.name} spans over {MOST_CELLS:,} cells. "
                "Delete any stray value far from the table, or save the sheet as CSV."
            )


def _is_too_large(archive: zipfile.ZipFile, name: str) -> bool:
    with archive.open(name) as sheet:
        declared = re.findall(rb'dimension ref="[^"]*?([A-Z]+)(\d+)"', sheet.read(SHEET_HEAD))
    if _area(declared) <= MOST_CELLS:
        return False
    # Formatting alone can stretch the declared range, so the cells that hold values decide.
    return _area(re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(name))) > MOST_CELLS


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """Return the size of the rectangle from A1 that holds these cells, each given by its letters and its row."""
    width = max(map(_column_number, {letters for letters, _ in cells}), default=0)
    return width * max((int(row) for _, row in cells), default=0)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
