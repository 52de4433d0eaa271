"""Lining up the scores, or a prepared table, with the rows that they were made from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from truepca.auditing.bounded import Bounded
from truepca.auditing.layout.aligned import AlignedPiece
from truepca.auditing.layout.aligning import align, components_of, orientations, variables_of
from truepca.auditing.layout.label_matching import LayoutError, row_ordinals
from truepca.auditing.phrasing import row_name
from truepca.auditing.sources.complete_rows import MOST_SMALL_CELLS, CompleteRows
from truepca.auditing.sources.data_reference import DataReference
from truepca.auditing.sources.reference import AuditSource
from truepca.base import Ints, count
from truepca.claims import Claim, Mark, Piece, PieceName
from truepca.tables import open_table

# The search compares a piece whole up to a number of rows that falls, within these limits, as the table widens.
FEWEST_WHOLE_ROWS, MOST_WHOLE_ROWS = 20, 1000
SAMPLED_SHARE = 8  # Of a longer piece it takes the first rows, and evenly spaced ones: each that number over this.


class RowOrigin(NamedTuple):
    """A row origin is a table whose rows a piece may have been made from."""

    rows: CompleteRows
    given_as: Piece | None  # the piece of the claim that holds the table, or None for the data


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """Scored rows are the rows of a table that a piece was made from, paired with the piece's own."""

    piece: Piece
    lines: Ints  # the piece's own rows that hold numbers
    rows: CompleteRows
    ordinals: Ints  # of those lines in `rows`
    columns: Ints  # where each of the piece's columns belongs
    sampled: Ints  # which of `lines` the search compares
    given_as: Piece | None  # the piece of the claim that holds the rows, or None for the data

    @property
    def are_prepared(self) -> bool:
        """Return whether the rows were given already centered, and scaled if need be."""
        return self.given_as is not None and self.given_as.name is not PieceName.NEW_DATA

    @property
    def are_new(self) -> bool:
        """Return whether these are raw rows from outside the data."""
        return self.given_as is not None and self.given_as.name is PieceName.NEW_DATA

    @property
    def sampled_ordinals(self) -> Ints:
        return self.ordinals[self.sampled]

    @cached_property
    def values(self) -> Bounded:
        """Return the sampled rows. Raw values are facts, but prepared ones were rounded."""
        exact = Bounded.of(self.rows.take(self.sampled_ordinals))
        return self.before_rounding(exact) if self.are_prepared else exact

    def before_rounding(self, values: Bounded) -> Bounded:
        """Return the numbers that the sampled rows may have been rounded from."""
        if self.given_as is None or Mark.WHOLE in self.given_as.marks:
            return values
        return Bounded.of(values.value, self.given_as.tolerance_of(self.rows.positions[self.sampled_ordinals]))


PieceReading = tuple[AlignedPiece, ScoredRows | None]


def row_origins(claim: Claim, source: AuditSource) -> dict[PieceName, list[RowOrigin]]:
    """Return the tables that each piece with rows may have been made from, the likeliest first."""
    data = [RowOrigin(source.rows, None)] if isinstance(source, DataReference) else []
    new = [] if claim.new_data is None else [_given_rows(claim.new_data, source)]
    prepared_piece = claim.centered
    if prepared_piece is None and not data and not new:
        prepared_piece = claim.standardized
    if source.mean is None or any(source.standard[scale].divisors is None for scale in source.scales):
        new = []  # There is nothing to prepare them with.
    prepared = [] if new or prepared_piece is None else [_given_rows(prepared_piece, source)]
    return {
        PieceName.STANDARDIZED: data,
        PieceName.CENTERED: new,
        PieceName.SCORES: [*new, *prepared, *data] if source.p else [],
    }


def _given_rows(piece: Piece, source: AuditSource) -> RowOrigin:
    """Return a piece as a table of the source's variables. Further columns, where names tell them, are left aside."""
    if source.p != 1 and piece.values.shape == (source.p, 1):
        piece = piece.transposed()
    if source.named and piece.columns and set(source.variables) <= set(piece.columns):
        order = np.array([piece.columns.index(name) for name in source.variables])
    else:
        places = variables_of(piece, piece.columns, piece.values.shape[1], source)
        if len(places) < source.p:
            raise LayoutError(f"There are {count(source.p, 'variable')}, but only {len(places):,} in the {piece.name}.")
        order = np.argsort(places)
    if not np.array_equal(order, np.arange(piece.values.shape[1])):
        piece = replace(piece, values=piece.values[:, order], precision=piece.tolerance[:, order])
    complete = np.flatnonzero(~np.isnan(piece.values).any(axis=1))
    return RowOrigin(CompleteRows(open_table(piece.values), complete, lambda: piece.rows, f"the {piece.name}"), piece)


def align_rows(
    piece: Piece, source: AuditSource, origins: list[RowOrigin], suspects: Ints | None
) -> list[PieceReading]:
    """Return the readings of a piece against the first of the origins that it fits."""
    if not origins:
        return [(_without_rows(piece, source), None)]
    errors = []
    tables = orientations(piece) if piece.name is PieceName.SCORES else [piece]
    shape_is_ambiguous = Mark.FLAT in piece.marks or len(piece.values) == piece.values.shape[1]
    for origin in origins:
        readings: list[PieceReading] = []
        for table in tables:
            try:
                readings += _with_rows(table, source, origin, suspects)
            except LayoutError as error:
                errors.append(error)
            if readings and not shape_is_ambiguous:
                break
        if readings:
            # A list as long as the table is one component's scores, before it is one row's.
            return sorted(readings, key=lambda reading: len(reading[0].values) != len(origin.rows))
    raise errors[0]


def _without_rows(piece: Piece, source: AuditSource) -> AlignedPiece:
    """Align scores whose rows are not given."""
    if Mark.FLAT in piece.marks:
        piece = piece.transposed()
    columns, names = components_of(piece, source)
    lines = np.arange(len(piece.values))
    return align(piece, piece.values, piece.tolerance, [lines, columns], [_row_names(piece, lines), names])


def _with_rows(piece: Piece, source: AuditSource, origin: RowOrigin, suspects: Ints | None) -> Iterator[PieceReading]:
    """Yield a reading for each way in which the piece's labels pair it with the origin's rows."""
    rows, (size, width) = origin.rows, piece.values.shape
    names: Sequence[str] = source.variables
    if piece.name is PieceName.SCORES:
        columns, names = components_of(piece, source)
    else:
        columns = variables_of(piece, piece.columns, width, source)
    lines = np.arange(size)
    if rows.has_gaps or size * width <= MOST_SMALL_CELLS:
        lines = np.flatnonzero(~np.isnan(piece.values).all(axis=1))
    sampled = _sample(len(lines), rows.width, suspects)
    chosen = lines[sampled]
    values, places = piece.values[chosen].astype(np.float64), [np.arange(len(chosen)), columns]
    aligned = align(piece, values, piece.tolerance_of(chosen), places, [_row_names(piece, chosen), names])
    for ordinals in row_ordinals(piece.name, piece.rows, lines, size, rows):
        reordered = aligned.reordered or bool(np.any(np.diff(ordinals) < 0))
        scored = ScoredRows(piece, lines, rows, ordinals, columns, sampled, origin.given_as)
        yield replace(aligned, reordered=reordered), scored


def _sample(n_lines: int, width: int, suspects: Ints | None) -> Ints:
    """Return which of a piece's lines the search compares."""
    most = max(FEWEST_WHOLE_ROWS, min(MOST_WHOLE_ROWS, MOST_SMALL_CELLS // width))
    if n_lines <= most:
        return np.arange(n_lines)
    size = most // SAMPLED_SHARE
    parts = [np.arange(size), np.linspace(0, n_lines - 1, size).astype(np.intp)]
    if suspects is not None:
        parts.append(suspects)
    return np.unique(np.concatenate(parts))


def _row_names(piece: Piece, lines: Ints) -> list[str]:
    return [row_name(str(i + 1) if piece.rows is None else piece.rows[i]) for i in lines.tolist()]
