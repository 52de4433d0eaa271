"""Cut a table of numbers into the pieces that its labels name."""

from dataclasses import replace

from truepca.claims.claim import SPECTRUM, Mark, PartialClaim, Piece, PieceName
from truepca.claims.layout.known_headings import is_statistic_heading
from truepca.claims.layout.number_table import NumberTable
from truepca.claims.layout.square_matrix import complete_matrix
from truepca.claims.meaning.piece_shapes import as_one_row, as_piece, marks_of, with_components_in_columns
from truepca.claims.meaning.variance_tables import read_expected_summary, read_variance_list
from truepca.claims.meaning.vocabulary import count_footer_rows, is_anonymous, named_components


def cut_into_pieces(table: NumberTable, name: PieceName, origin: str) -> PartialClaim:
    """Return the pieces of a table that is said to hold `name`, and the labels of the numbers that are in none."""
    if name in SPECTRUM:
        summary = read_expected_summary(table, origin, fewest=2)
        return summary or PartialClaim([read_variance_list(table, name, origin)])
    if name is PieceName.LOADINGS:
        return _cut_loadings(table, origin)
    if name is PieceName.MATRIX:
        return _cut_matrix(table, origin)
    table.refuse_percentages()
    if name in (PieceName.MEAN, PieceName.SD):
        return PartialClaim([as_one_row(table, name, origin)])
    piece = as_piece(table, name, origin)
    if table.flat and piece.values.shape[1] == 1:  # one list is one row
        piece = piece.transposed()
    return with_components_in_columns(piece, table.title) if name is PieceName.SCORES else PartialClaim([piece])


def _cut_matrix(table: NumberTable, origin: str) -> PartialClaim:
    """Return the matrix, and whatever a matrix file gives beside it."""
    matrix = complete_matrix(table)
    piece = Piece(
        PieceName.MATRIX,
        matrix.values,
        precision=matrix.tolerance,
        rows=matrix.names,
        columns=matrix.names,
        marks=marks_of(table),
        origin=origin,
        cells=matrix.cells,
    )
    pieces = [piece]
    for name, values in ((PieceName.MEAN, matrix.mean), (PieceName.SD, matrix.sd)):
        if values is not None:
            row = replace(NumberTable.from_array(values.reshape(-1, 1)), rows=matrix.names)
            pieces.append(as_one_row(row, name, origin))
    return PartialClaim(pieces, n=matrix.n)


def _cut_loadings(table: NumberTable, origin: str) -> PartialClaim:
    """Return the loadings, and any eigenvalues or proportions that a paper prints below them."""
    if statistics := _statistic_columns(table):
        table = table.take_columns([j for j, label in enumerate(table.columns or ()) if label not in statistics])
    footer = None
    if n_footer := count_footer_rows(table.rows):
        table, footer = table.take_rows(slice(-n_footer)), table.take_rows(slice(-n_footer, None))
    table.refuse_percentages()
    loadings = as_piece(table, PieceName.LOADINGS, origin)
    if table.flat and loadings.values.shape[1] > 1:  # one list is one component
        loadings = loadings.transposed()
    upper = with_components_in_columns(loadings, table.title)
    lower = None if footer is None else read_expected_summary(footer, origin, fewest=1)
    if lower is None:
        return PartialClaim(upper.pieces, unread=[*upper.unread, *statistics])
    rotation = upper.pieces[0].marks & {Mark.ROTATED}
    pieces = [*upper.pieces, *(piece.marked(*rotation) for piece in lower.pieces)]
    return PartialClaim(pieces, unread=[*upper.unread, *lower.unread, *statistics])


def _statistic_columns(table: NumberTable) -> list[str]:
    """Return the headings of columns such as communalities, if the rows are variables and the rest are numbered."""
    statistics = [label for label in table.columns or () if is_statistic_heading(label)]
    others = [label for label in table.columns or () if label not in statistics]
    if not statistics or not others or not all(label[-1:].isdigit() for label in others):
        return []
    return [] if is_anonymous(table.rows) or named_components(table.rows) else statistics
