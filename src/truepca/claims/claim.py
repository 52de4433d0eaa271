"""What someone says their PCA gave: numbers, their precision and their labels, before any judgment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, Mask
from truepca.claims.printed.precision import Cell, Rounding

Mark = Literal[
    "percent",  # written with % or headed so; the values are as written: 94.3, not 0.943
    "cumulative",  # headed as a running total; such a piece is always filed under `cumulative`
    "rotated",  # headed as rotated: RC1, Rotated Component Matrix, Rotation Sums of Squared Loadings
    "oriented",  # loadings or scores whose labels, or model, settle that the columns are the components
    "in-rows",  # written with components in rows, and already turned; comes with "oriented"
    "flat",  # given as one list, so its orientation is a guess: loadings p × 1, any other piece 1 × m
    "whole",  # only whole numbers and exact expressions: as the source of a problem, it is exact
    "single",  # computed in float32, so its arithmetic erred by about 1e-7 of the largest entry
]

PIECES = (
    *("mean", "sd", "standardized", "matrix", "eigenvalues", "sdev", "proportion", "cumulative"),
    *("loadings", "scores", "new_data", "centered"),
)


@dataclass(frozen=True, eq=False)
class Piece:
    """One table of a claim. `mean`, `sd`, `eigenvalues`, `sdev`, `proportion` and `cumulative` are 1 × m."""

    name: str  # one of PIECES
    values: NDArray[Any]  # 2-D, NaN for a blank; float64, but a large piece is the caller's own array in its dtype
    precision: Floats | Rounding  # a tolerance per entry, or for a large piece the rule that gives it
    rows: Sequence[str] | None = None  # labels as written, 0, 1, 2, ... included
    columns: Sequence[str] | None = None
    components: tuple[int, ...] | None = None  # the component that each column's label names, counted from 0
    marks: frozenset[Mark] = frozenset()
    origin: str = ""  # for messages: a file's name, a printed table's title, a model's attribute
    cells: Sequence[Sequence[Cell]] | None = None  # each entry as it was spelled, where it was read from text

    def tolerance_of(self, rows: slice | NDArray[np.intp]) -> Floats:
        """How far each entry of these rows may be from the number it stands for. Use this for a large piece."""
        precision = self.precision[rows, :]
        return precision.of(self.values[rows]) if isinstance(precision, Rounding) else precision

    @cached_property
    def tolerance(self) -> Floats:
        return self.tolerance_of(slice(None))

    @cached_property
    def blanks(self) -> Mask:
        blanks: Mask = np.isnan(self.values)
        return blanks


@dataclass(frozen=True, eq=False)
class Claim:
    """Every piece that was given, whether by name, inside another's file, in a printout or in a model."""

    mean: Piece | None = None
    sd: Piece | None = None
    standardized: Piece | None = None
    matrix: Piece | None = None  # square, but not checked for symmetry
    eigenvalues: Piece | None = None
    sdev: Piece | None = None
    proportion: Piece | None = None
    cumulative: Piece | None = None
    loadings: Piece | None = None
    scores: Piece | None = None
    new_data: Piece | None = None
    centered: Piece | None = None
    repeats: tuple[Piece, ...] = ()  # further showings of a piece above, such as rotated beside unrotated
    program: str | None = None  # prcomp, princomp, psych, FactoMineR, ade4, vegan, SPSS, scikit-learn, prince, ...
    scale: bool | None = None  # what a model or printout says: True for correlation PCA, False for covariance PCA
    n: int | None = None  # the number of rows, where a model or printout says
    read: tuple[str, ...] = ()  # the tables of a printout or model that were read, each with the pieces it gave
    unread: tuple[str, ...] = ()  # the tables, rows and columns of numbers that were not

    @property
    def pieces(self) -> dict[str, Piece]:
        return {name: piece for name in PIECES if (piece := getattr(self, name)) is not None}

    def restatements(self) -> Iterator["Claim"]:
        """This claim with its repeats in place of the first showings. Each must hold too."""
        seen: Counter[tuple[str, bool]] = Counter()
        groups: dict[tuple[bool, int], dict[str, Any]] = {}
        for piece in self.repeats:
            rotated = "rotated" in piece.marks
            seen[piece.name, rotated] += 1
            groups.setdefault((rotated, seen[piece.name, rotated]), {})[piece.name] = piece
        return (replace(self, repeats=(), **group) for group in groups.values())
