"""Read eigenvalues, standard deviations and proportions, as one list or as a summary that holds several."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from truepca.base import Floats, InputError
from truepca.claims.claim import SHARES, Mark, PartialClaim, Piece, PieceName
from truepca.claims.layout.number_table import NumberTable
from truepca.claims.meaning.piece_shapes import as_one_row, as_piece, with_component_numbers
from truepca.claims.meaning.vocabulary import is_anonymous, named_components, quantity_of, says_percent, says_rotated

# R's summary rounds proportions to 5 decimals before it prints them, with fewer decimals or with more.
_R_DECIMALS = 5
_R_ROUNDING = 5e-6

_Quantities = Sequence[PieceName | None]


def read_expected_summary(table: NumberTable, origin: str, *, fewest: int) -> PartialClaim | None:
    """Return the pieces of a table that is said to be about the variances, if it has this many labeled lines."""

    def is_summary(lines: Piece, names: _Quantities) -> bool:
        return len(names) >= fewest and names.count(None) <= len(names) / 2

    return _read_summary(table, origin, is_summary)


def recognize_summary(table: NumberTable, origin: str) -> PartialClaim | None:
    """Return the pieces of a table if its labels alone show that it has quantities one way and components the other."""

    def is_summary(lines: Piece, names: _Quantities) -> bool:
        # Variables may be called "Percent urban" or "Total", but not nearly all, and not as different quantities.
        different = len(set(names) - {None})
        if different == 0 or (different == 1 and len(names) > 1) or names.count(None) > len(names) / 4:
            return False
        return is_anonymous(lines.columns) or bool(named_components(lines.columns))

    return _read_summary(table, origin, is_summary)


def _read_summary(
    table: NumberTable, origin: str, is_summary: Callable[[Piece, _Quantities], bool]
) -> PartialClaim | None:
    """Return a piece for each row, or else for each column, if their labels pass the test."""
    if table.large is not None:
        return None
    as_written = as_piece(table, PieceName.EIGENVALUES, origin)
    for lines in (as_written, as_written.transposed()):
        names = [quantity_of(label) for label in lines.rows or ()]
        if is_summary(lines, names):
            if lines is as_written:
                lines = replace(lines, precision=_tolerance_by_rows(table, names))
            return _split_rows(lines, names)
    return None


def _tolerance_by_rows(table: NumberTable, names: _Quantities) -> Floats:
    """Return the tolerances of a summary whose rows may each have been rounded before its columns were printed."""
    by_rows = NumberTable(list(zip(*table.cells, strict=True))).tolerance.T
    tolerance = np.maximum(table.tolerance, by_rows)
    for name, values, row in zip(names, table.values, tolerance, strict=True):
        if name in SHARES and np.array_equal(values.round(_R_DECIMALS), values):
            printed_with_fewer = row > 2 * _R_ROUNDING
            row[:] = np.where(printed_with_fewer, row + _R_ROUNDING, _R_ROUNDING)
    return tolerance


def _split_rows(lines: Piece, names: _Quantities) -> PartialClaim:
    """Return a piece for each row that names a quantity, and the labels of the other rows."""
    labels = lines.rows or ()
    from_psych = "Proportion Var" in labels
    pieces, unread = [], []
    for i, (name, label, cells) in enumerate(zip(names, labels, lines.cells or (), strict=True)):
        # psych goes on with shares of the kept components, which are not proportions of the total.
        share_of_kept = from_psych and not label.endswith((" Var", "loadings"))
        if name is None or share_of_kept or lines.blanks[i].all():
            unread.append(label)
            continue
        values, tolerance = lines.values[[i]], lines.tolerance[[i]]
        row = replace(lines, name=name, values=values, precision=tolerance, rows=None, cells=[cells])
        pieces.append(_over_components(row, label, any(cell.percent for cell in cells if cell is not None)))
    return PartialClaim(pieces, unread=unread)


def read_variance_list(table: NumberTable, name: PieceName, origin: str) -> Piece:
    """Return one list of eigenvalues, standard deviations or proportions. Its label may say that it is cumulative."""
    piece = as_one_row(_diagonal_as_list(table) if name is PieceName.EIGENVALUES else table, name, origin)
    label = " ".join([table.title, *(piece.rows or ())]).strip()
    percent_signs = [cell.percent for row in table.cells for cell in row if cell is not None and cell.value]
    if any(percent_signs) and not all(percent_signs):
        raise InputError("Some of its numbers have a percent sign and some do not. Write them all in one way.")
    if any(percent_signs) and name not in SHARES:
        raise InputError("It holds percentages. Give those as the proportion.")
    if name is PieceName.PROPORTION and quantity_of(label) is PieceName.CUMULATIVE:
        piece = replace(piece, name=PieceName.CUMULATIVE)
    if "rsquare" in label and piece.values.size > 1 and piece.values[0, 0] == 0:  # statsmodels starts with no component
        piece = replace(piece.take_columns(range(1, piece.values.size)), columns=None)
    return _over_components(replace(piece, rows=None), label, any(percent_signs))


def _diagonal_as_list(table: NumberTable) -> NumberTable:
    """Return the diagonal of a diagonal matrix, as textbooks and MATLAB write eigenvalues, or else the table."""
    values = table.values
    height, width = values.shape
    if table.large is None and 1 < height == width and np.array_equal(values, np.diag(values.diagonal())):
        return NumberTable([[row[i] for i, row in enumerate(table.cells)]], float32=table.float32)
    return table


def _over_components(row: Piece, label: str, has_percent_signs: bool) -> Piece:
    """Return a row with just its components' entries, without trailing blanks, and marked as its labels say."""
    if components := named_components(row.columns):
        row = row.take_columns(list(components))
    blanks = row.blanks[0]
    filled = np.count_nonzero(~blanks)
    if filled == 0 or blanks[:filled].any():
        raise InputError(f"Its {row.name} have a gap, at number {np.argmax(blanks) + 1}.")
    row = replace(row.take_columns(range(filled)), marks=row.marks - {Mark.FLAT})
    if row.name in SHARES and (has_percent_signs or says_percent(label)):
        row = row.marked(Mark.PERCENT)
    if any(map(says_rotated, [label, *(row.columns or ())])):
        row = row.marked(Mark.ROTATED)
    return with_component_numbers(row)
