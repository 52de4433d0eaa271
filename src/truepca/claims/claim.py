"""What someone says their PCA gave: numbers, their precision and their labels, before any judgment."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truepca.base import Floats, Mask
from truepca.claims.printed.precision import Cell, Rounding


class PieceName(StrEnum):
    """A piece's name says which quantity of a PCA it holds. The values are the arguments of `audit` and `steps`."""

    DATA = "data"  # the rows that were analyzed, which are read like a piece but are no part of a claim
    MEAN = "mean"
    SD = "sd"
    STANDARDIZED = "standardized"
    MATRIX = "matrix"
    EIGENVALUES = "eigenvalues"
    SDEV = "sdev"
    PROPORTION = "proportion"
    CUMULATIVE = "cumulative"
    LOADINGS = "loadings"
    SCORES = "scores"
    NEW_DATA = "new_data"
    CENTERED = "centered"

    @property
    def phrase(self) -> str:
        """Return the name as it is written in a sentence, such as 'new data'."""
        return self.replace("_", " ")


CLAIM_PIECES = tuple(name for name in PieceName if name is not PieceName.DATA)
PIECES = CLAIM_PIECES
SHARES = (PieceName.PROPORTION, PieceName.CUMULATIVE)
SPECTRUM = (PieceName.EIGENVALUES, PieceName.SDEV, *SHARES)  # the pieces with one number for each component


class Mark(StrEnum):
    """A mark records something that the way a piece was written says about it."""

    PERCENT = "percent"  # It has % signs or such a heading. The values stay as written: 94.3, not 0.943.
    ROTATED = "rotated"  # It is headed as rotated: RC1, Rotated Component Matrix, Rotation Sums of Squared Loadings.
    ORIENTED = "oriented"  # The labels, or the model, settle that the columns are the components.
    IN_ROWS = "in-rows"  # It was written with the components in rows, and has been transposed. It is also ORIENTED.
    FLAT = "flat"  # It was one list, so its orientation is a guess: p × 1 for loadings, and 1 × m for any other piece.
    WHOLE = "whole"  # It has only whole numbers and exact expressions, so as the source of a problem it is exact.
    FLOAT32 = "single"  # It was computed in float32, whose arithmetic errs by about 1e-7 of the largest entry.


class Program(StrEnum):
    """A program is a library or an application whose output can be recognized."""

    PRCOMP = "prcomp"
    PRINCOMP = "princomp"
    PSYCH = "psych"
    FACTOMINER = "FactoMineR"
    ADE4 = "ade4"
    VEGAN = "vegan"
    SCIKIT_LEARN = "scikit-learn"
    PRINCE = "prince"
    STATSMODELS = "statsmodels"
    SPSS = "SPSS"
    STATA = "Stata"
    SAS = "SAS"


@dataclass(frozen=True, eq=False)
class Piece:
    """One table of a claim. `mean`, `sd`, `eigenvalues`, `sdev`, `proportion` and `cumulative` are 1 × m."""

    name: Any
    values: NDArray[Any]  # 2-D, NaN for a blank; float64, but a large piece is the caller's own array in its dtype
    precision: Floats | Rounding  # a tolerance per entry, or for a large piece the rule that gives it
    rows: Sequence[str] | None = None  # labels as written, 0, 1, 2, ... included
    columns: Sequence[str] | None = None
    components: tuple[int, ...] | None = None  # the component that each column's label names, counted from 0
    marks: frozenset[Any] = frozenset()
    origin: str = ""  # for messages: a file's name, a printed table's title, a model's attribute
    cells: Sequence[Sequence[Cell]] | None = None  # each entry as it was spelled, where it was read from text

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", PieceName(self.name))
        object.__setattr__(self, "marks", frozenset(map(Mark, self.marks)))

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

    def transposed(self) -> "Piece":
        """Return the piece with its rows as columns. The marks stay as they are."""
        cells = None if self.cells is None else list(zip(*self.cells, strict=True))
        return replace(
            self, values=self.values.T, precision=self.precision.T, rows=self.columns, columns=self.rows, cells=cells
        )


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
    program: Any = None
    scale: bool | None = None  # what a model or printout says: True for correlation PCA, False for covariance PCA
    n: int | None = None  # the number of rows, where a model or printout says
    read: tuple[str, ...] = ()  # the tables of a printout or model that were read, each with the pieces it gave
    unread: tuple[str, ...] = ()  # the tables, rows and columns of numbers that were not

    @property
    def pieces(self) -> dict[Any, Piece]:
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
