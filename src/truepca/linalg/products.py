"""Sums of zᵀz over strips of a table: the arithmetic that a direct route spends its time on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats
from truepca.linalg.tiles import TILE, cuts

PANEL = 512
WIDE = 1500  # from here on a matrix per worker costs too much memory, and BLAS's own threads do as well


def strips(length: int, width: int) -> list[slice]:
    """Strips long enough to repay adding up a width × width product, and a small part of the table."""
    if width < 64:
        return cuts(length, min(TILE // width, TILE // 4))
    return cuts(length, max(256, min(2048, length // (12 if width >= WIDE else 32))))


def threaded_cells(length: int, width: int) -> int:
    """The size to give `share` for this product."""
    return 0 if width >= WIDE else length * width * max(1, width // 64)


class CrossSum:
    """Accumulates zᵀz in float64. With `single`, each product is formed in float32, at twice the rate."""

    def __init__(self, width: int, single: bool) -> None:
        self.total, self.single = np.zeros((width, width)), single
        self.panels = cuts(width, PANEL) if width >= WIDE else []

    def add(self, strip: Floats) -> None:
        z: NDArray[Any] = strip.astype(np.float32) if self.single else strip
        if not self.panels:
            self.total += z.T @ z
        # By panels of the upper triangle, so that no second matrix of full size is needed.
        for panel in self.panels:
            part = z[:, panel]
            self.total[panel, panel] += part.T @ part
            self.total[panel, panel.stop :] += part.T @ z[:, panel.stop :]

    def result(self) -> Floats:
        for panel in self.panels:
            self.total[panel.stop :, panel] = self.total[panel, panel.stop :].T
        return self.total


def add_outer(matrix: Floats, left: Floats, right: Floats) -> None:
    """matrix += left·rightᵀ, without a temporary of the matrix's size."""
    for rows in cuts(len(left), max(1, TILE // len(right))):
        matrix[rows] += left[rows, None] * right


def total(parts: list[Floats]) -> Floats:
    """The workers' sums, added into the first."""
    for part in parts[1:]:
        parts[0] += part
    return parts[0]
