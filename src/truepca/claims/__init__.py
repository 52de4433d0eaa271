"""Read a claim from numbers, frames, files, typed text, printouts and fitted models. Nothing is judged here."""

from truepca.claims.gathering import for_pieces, read_claim, read_piece

__all__ = ["for_pieces", "read_claim", "read_piece"]
