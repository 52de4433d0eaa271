"""An exercise is what was given, as exact numbers whose shapes and names fit together."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from truepca.base import Floats, UnavailableError, count, listing
from truepca.claims import Mark, Piece, PieceName, is_anonymous, is_typed, options_for_pieces, read_piece
from truepca.tables import ReadOptions, is_sparse, open_table
from truepca.working.exact_values import exact_value
from truepca.working.real import Matrix
from truepca.working.size_limits import MOST_ROWS, MOST_VARIABLES, too_large

# These have a column for each variable, and the first that has names lends them to the rest.
_OVER_VARIABLES = (
    PieceName.DATA,
    PieceName.MATRIX,
    PieceName.LOADINGS,
    PieceName.MEAN,
    PieceName.SD,
    PieceName.NEW_DATA,
    PieceName.CENTERED,
)


@dataclass(frozen=True, eq=False)
class Given:
    """A given is one piece in exact numbers, with its variables in the exercise's order."""

    values: Matrix  # the loadings have one row per component
    labels: Sequence[str]  # of the rows
    tolerance: Floats  # of each entry, as its digits show it
    marks: frozenset[Mark]

    @property
    def slack(self) -> float:
        """Return how far rounding may have moved any one entry: 0 for whole numbers, fractions and roots."""
        return 0.0 if Mark.WHOLE in self.marks else float(self.tolerance.max())


@dataclass(frozen=True)
class Exercise:
    """An exercise has its givens, and notes on what was left out of them."""

    variables: Sequence[str]
    scale: bool | None  # None leaves it to what was given
    givens: Mapping[PieceName, Given]
    notes: Sequence[str]


def read_exercise(
    sources: Mapping[PieceName, Any], scale: bool | None, columns: Any, exclude: Any, options: ReadOptions | None
) -> Exercise:
    """Return the exercise that these arguments set. A source may be a piece that has been read already."""
    notes: list[str] = []
    pieces: dict[PieceName, Piece] = {}
    for name, source in sources.items():
        if name is PieceName.DATA and (columns or exclude or not _may_hold_fractions(source)):
            pieces[name], notes = _read_as_table(source, columns, exclude, options)
        elif isinstance(source, Piece):
            pieces[name] = source
        else:
            pieces[name] = read_piece(name, source, options_for_pieces(options, sources.get(PieceName.DATA)))
    if PieceName.LOADINGS in pieces:
        pieces[PieceName.LOADINGS] = _with_components_in_rows(pieces[PieceName.LOADINGS])
    variables = _variable_names(pieces)
    givens = {name: _as_given(piece, variables, typed=is_typed(sources[name])) for name, piece in pieces.items()}
    if PieceName.DATA in pieces and (incomplete := _incomplete_rows(pieces[PieceName.DATA])):
        notes.append(f"Rows with a missing value are left out: {listing(incomplete)}.")
    return Exercise(variables, scale, givens, notes)


def _may_hold_fractions(source: Any) -> bool:
    """Return whether the data may hold fractions and roots, which a table of floats would lose."""
    if isinstance(source, list | tuple):
        return not any(isinstance(row, Mapping) for row in source)
    return is_typed(source) or isinstance(source, Piece)


def _read_as_table(source: Any, columns: Any, exclude: Any, options: ReadOptions | None) -> tuple[Piece, list[str]]:
    """Return the same columns that `truepca.pca` would analyze, and its notices about them."""
    if is_typed(source):
        typed = read_piece(PieceName.DATA, source, options)
        source = dict(zip(typed.columns, typed.values.T, strict=True)) if typed.columns else typed.values
    table = open_table(source, columns=columns, exclude=exclude, options=options)
    blocks = table.fold(lambda block: [_small_array(block.cells)], operator.add)
    labels = table.labels()
    piece = replace(
        read_piece(PieceName.DATA, np.vstack(blocks)),
        rows=None if labels is None else [str(label) for label in labels],
        columns=table.variables if table.schema.named else None,
    )
    return piece, [notice.message for notice in table.notices]


def _small_array(cells: Any) -> Any:
    """Return a block's cells as a dense array, unless there are too many."""
    _check_size(PieceName.DATA, *cells.shape)
    return cells.toarray() if is_sparse(cells) else cells[:, :]


def _check_size(name: PieceName, height: int, width: int) -> None:
    widest = MOST_ROWS if name is PieceName.EIGENVALUES else MOST_VARIABLES
    if width > widest:
        raise too_large(f"there are {width:,} in the {_phrase(name)}")
    if height > MOST_ROWS:
        raise too_large(f"the {_phrase(name)} has more rows than that")


def _with_components_in_rows(loadings: Piece) -> Piece:
    """Return the loadings with a row for each component. They have that already if they are unlabeled and wide."""
    height, width = loadings.values.shape
    return loadings if Mark.ORIENTED not in loadings.marks and height < width else loadings.transposed()


def _variable_names(pieces: Mapping[PieceName, Piece]) -> Sequence[str]:
    """Return the names in the first piece that has any, or x1, x2, ..."""
    candidates = [pieces[name] for name in _OVER_VARIABLES if name in pieces]
    width = candidates[0].values.shape[1] if candidates else 0
    for piece in candidates:
        if piece.columns and not is_anonymous(piece.columns) and len(piece.columns) == width:
            return piece.columns
    return [f"x{j + 1}" for j in range(width)]


def _as_given(piece: Piece, variables: Sequence[str], *, typed: bool) -> Given:
    """Return a piece in exact numbers. Only the data may have incomplete rows, which are left out."""
    _check_size(piece.name, *piece.values.shape)
    if piece.name is not PieceName.DATA and (incomplete := _incomplete_rows(piece)):
        raise UnavailableError(
            f"There are blanks in the {_phrase(piece.name)}, at {listing(incomplete)}. The working needs every number."
        )
    cells = piece.cells or read_piece(PieceName.DATA, piece.values).cells or ()  # a model's piece has no cells
    labels = _row_labels(piece)
    rows = [i for i, blanks in enumerate(piece.blanks) if not blanks.any()]
    columns = _positions(piece, variables) if piece.name in _OVER_VARIABLES else list(range(piece.values.shape[1]))
    if piece.name is PieceName.MATRIX:
        rows = columns
    values = [[exact_value(cell, typed=typed) for j in columns if (cell := cells[i][j])] for i in rows]
    return Given(values, [labels[i] for i in rows], piece.tolerance[rows][:, columns], piece.marks)


def _row_labels(piece: Piece) -> Sequence[str]:
    prefix = "PC" if piece.name is PieceName.LOADINGS else ""
    return piece.rows or [f"{prefix}{i + 1}" for i in range(len(piece.values))]


def _incomplete_rows(piece: Piece) -> list[str]:
    """Return the labels of the rows that have a blank."""
    return [label for label, blanks in zip(_row_labels(piece), piece.blanks, strict=True) if blanks.any()]


def _positions(piece: Piece, variables: Sequence[str]) -> list[int]:
    """Return where each variable stands in this piece: by name if both have names, or else by position."""
    names, width = list(piece.columns or ()), piece.values.shape[1]
    if names != list(variables) and not is_anonymous(names) and not is_anonymous(variables):
        if missing := [name for name in variables if name not in names]:
            raise UnavailableError(
                f"There is no {listing(missing)} in the {_phrase(piece.name)}, only {listing(names)}."
            )
        return [names.index(name) for name in variables]
    if width != len(variables):
        raise UnavailableError(
            f"The problem has {count(len(variables), 'variable')}, but there are {width} in the {_phrase(piece.name)}."
        )
    return list(range(width))


def _phrase(name: PieceName) -> str:
    """Return a piece's name as it reads after 'the'."""
    return "centered rows" if name is PieceName.CENTERED else name.phrase
