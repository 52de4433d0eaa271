"""A solver returns its eigenpairs in any order. Printing all of them as they came claims no ranking."""

from dataclasses import replace

import numpy as np

from truepca.base import Ints
from truepca.claims import Claim, Mark, Piece, PieceName


def unsorted_eigenvalues(claim: Claim) -> Piece | None:
    """Return a printed list of eigenvalues that is out of order, if nothing says that it is a ranking."""
    for piece in claim.shown:
        is_listed = piece.name is PieceName.EIGENVALUES and Mark.UNRANKED in piece.marks
        if is_listed and np.any(np.diff(piece.values[0]) > 0):
            return piece
    return None


def in_falling_order(claim: Claim, eigenvalues: Piece) -> Claim:
    """Return the claim with that list sorted, and with it the first table of each piece that has all its components."""
    order = _falling(eigenvalues)
    moved: dict[PieceName, tuple[Piece, Piece]] = {}
    for piece in (eigenvalues, *claim.shown):
        if Mark.UNRANKED not in piece.marks or piece.name is PieceName.MATRIX or piece.values.shape[1] != len(order):
            continue
        if len(piece.values) > 1 or np.array_equal(_falling(piece), order):
            moved.setdefault(piece.name, (piece, _reordered(piece, order)))
    new = dict(moved.values())
    claim = claim.with_pieces(new.get(piece, piece) for piece in claim.pieces.values())
    return replace(claim, repeats=tuple(new.get(piece, piece) for piece in claim.repeats))


def _falling(row: Piece) -> Ints:
    return np.argsort(-row.values[0], kind="stable")


def _reordered(piece: Piece, order: Ints) -> Piece:
    values, precision = piece.values[:, order], piece.tolerance[:, order]
    return replace(piece, values=values, precision=precision, columns=None, cells=None).marked(Mark.SORTED)
