"""This name is moving to `Piece.transposed`."""

from truepca.claims.claim import Piece

turned = Piece.transposed
