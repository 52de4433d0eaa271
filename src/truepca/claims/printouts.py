"""Decide what each table of a printout holds."""

import re
from dataclasses import replace

from truepca.base import InputError, listing
from truepca.claims import words
from truepca.claims.claim import Claim, Piece
from truepca.claims.pieces import Reading, cut, summary
from truepca.claims.printed.layout import read_printout
from truepca.claims.printed.numbers import NumberTable

# R adds sums of squares under these loadings too, and they are not the explained variance.
_BEFORE_OTHER_SUMS = ("Loadings", "Standardized loadings (pattern matrix)")


def read_printed(text: str, decimal_mark: str | None) -> Claim:
    """A claim whose pieces are all in `repeats`, in the order printed."""
    printout = read_printout(text, decimal_mark)
    oblique = re.search(r"With component correlations|Component Correlation Matrix", text) is not None
    pieces: list[Piece] = []
    read, unread = [], []
    previous = ""
    for table in printout.tables:
        title = table.title or f"the table of {listing(table.rows or table.columns or ['bare numbers'], 3)}"
        try:
            reading = _read(table, title, previous)
        except InputError as error:
            reading, title = None, f"{title}: {error}"
        previous = table.title
        if reading is None or not reading.pieces:
            unread.append(title)
        elif oblique and any("rotated" in piece.marks for piece in reading.pieces):
            unread.append(f"{title}: the rotation is oblique")
        else:
            pieces += reading.pieces
            read.append(f"{title}: {listing(dict.fromkeys(piece.name for piece in reading.pieces))}")
            unread += [f"{title}: {listing(reading.unread)}"] if reading.unread else []
    unread += printout.unread
    if not pieces:
        seen = (
            f"These tables were not recognized: {listing(unread).rstrip('.')}"
            if unread
            else "It has no table of numbers"
        )
        raise InputError(f"{seen}. Paste each table with its title, or give it by name, as in --loadings.")
    claim = Claim(repeats=tuple(pieces), program=words.program(text), scale=words.stated_scale(text))
    return replace(claim, read=tuple(read), unread=tuple(unread))


def _read(table: NumberTable, origin: str, previous_title: str) -> Reading | None:
    subject = words.subject(table.title)
    if previous_title in _BEFORE_OTHER_SUMS and "SS loadings" in (table.rows or ()):
        return None
    if subject in (None, *words.SPECTRUM) and not _has_footer(table) and (reading := summary(table, origin)):
        return reading
    if not table.title and words.named_components(table.columns) and not words.is_anonymous(table.rows):
        # Only loadings can be told from their look, and only unit or correlation loadings.
        subject = "loadings" if _has_footer(table) or not (abs(table.values) > 1).any() else None
    return None if subject is None else cut(table, subject, origin)


def _has_footer(table: NumberTable) -> bool:
    """Whether variables stand above the rows of a summary."""
    return bool(table.rows and words.footer_rows(table.rows) and words.quantity(table.rows[0]) is None)
