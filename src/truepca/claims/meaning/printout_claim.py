"""Decide what each table of a printout holds."""

from truepca.advice import option
from truepca.base import InputError, listing
from truepca.claims.claim import SPECTRUM, Mark, PartialClaim, Piece, PieceName
from truepca.claims.layout.number_table import NumberTable
from truepca.claims.layout.printed_tables import find_tables
from truepca.claims.meaning.cutting import cut_into_pieces
from truepca.claims.meaning.program_signatures import is_oblique, recognize_program, stated_scale
from truepca.claims.meaning.variance_tables import recognize_summary
from truepca.claims.meaning.vocabulary import count_footer_rows, is_anonymous, named_components, quantity_of, subject_of

# R adds sums of squares under these loadings too, and they are not the explained variance.
_BEFORE_OTHER_SUMS = ("Loadings", "Standardized loadings (pattern matrix)")


def read_printout(text: str, decimal_mark: str | None) -> PartialClaim:
    """Return the pieces of a printout in the order printed, and say of every table whether it was read."""
    printout, oblique = find_tables(text, decimal_mark), is_oblique(text)
    pieces: list[Piece] = []
    read, unread = [], []
    previous_titles = ["", *(table.title for table in printout.tables)]
    for table, previous_title in zip(printout.tables, previous_titles, strict=False):
        origin = table.title or f"the table of {listing(table.rows or table.columns or ['bare numbers'], most=3)}"
        try:
            found = _read_table(table, origin, previous_title)
        except InputError as error:  # the reason goes to the user, beside what the other tables gave
            unread.append(f"{origin}: {error}")
            continue
        if found is None or not found.pieces:
            unread.append(origin)
        elif oblique and any(Mark.ROTATED in piece.marks for piece in found.pieces):
            unread.append(f"{origin}: the rotation is oblique")
        else:
            pieces += found.pieces
            read.append(f"{origin}: {found.piece_names}")
            if found.unread:
                unread.append(f"{origin}: {listing(found.unread)}")
    unread += printout.unread
    if not pieces:
        raise _nothing_recognized(unread)
    return PartialClaim(pieces, read, unread, recognize_program(text), stated_scale(text))


def _read_table(table: NumberTable, origin: str, previous_title: str) -> PartialClaim | None:
    """Return the pieces of one table, or None if it is not known to hold any."""
    if previous_title in _BEFORE_OTHER_SUMS and "SS loadings" in (table.rows or ()):
        return None
    subject = subject_of(table.title)
    may_be_summary = subject in (None, *SPECTRUM) and not _has_footer(table)
    if may_be_summary and (summary := recognize_summary(table, origin)):
        return summary
    if not table.title and _looks_like_loadings(table):
        subject = PieceName.LOADINGS
    return None if subject is None else cut_into_pieces(table, subject, origin)


def _looks_like_loadings(table: NumberTable) -> bool:
    """Return whether a table has variables by components, and a footer or no entry above 1 to tell it from scores."""
    if not named_components(table.columns) or is_anonymous(table.rows):
        return False
    return _has_footer(table) or not (abs(table.values) > 1).any()


def _has_footer(table: NumberTable) -> bool:
    """Return whether variables stand above the rows of a summary."""
    return bool(table.rows and count_footer_rows(table.rows) and quantity_of(table.rows[0]) is None)


def _nothing_recognized(unread: list[str]) -> InputError:
    problem = "It has no table of numbers"
    if unread:
        problem = f"These tables were not recognized: {listing(unread).rstrip('.')}"
    return InputError(f"{problem}. Paste each table with its title, or give it by name, as in {option('loadings')}.")
