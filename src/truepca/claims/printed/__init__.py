"""Tables of numbers as programs print and export them, each entry with the precision of its digits."""

from truepca.claims.printed.matrix import read_matrix

__all__ = ["read_matrix"]
