"""Read a claim from numbers, frames, files, typed text, printouts and fitted models. Nothing is judged here."""

from truepca.claims.claim import CLAIM_PIECES, SHARES, SPECTRUM, Claim, Mark, Piece, PieceName, Program
from truepca.claims.gathering import for_pieces, options_for_pieces, read_claim, read_piece
from truepca.claims.printed.matrix import file_name, read_matrix
from truepca.claims.printed.precision import FLOAT32_EPSILON, FLOAT64_EPSILON, Rounding
from truepca.claims.typed import is_typed, parse_rows
from truepca.claims.words import is_anonymous

__all__ = [
    "CLAIM_PIECES",
    "FLOAT32_EPSILON",
    "FLOAT64_EPSILON",
    "SHARES",
    "SPECTRUM",
    "Claim",
    "Mark",
    "Piece",
    "PieceName",
    "Program",
    "Rounding",
    "file_name",
    "for_pieces",
    "is_anonymous",
    "is_typed",
    "options_for_pieces",
    "parse_rows",
    "read_claim",
    "read_matrix",
    "read_piece",
]
