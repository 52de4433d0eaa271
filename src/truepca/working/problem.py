"""What was given, as exact numbers whose shapes and names fit together."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from truepca.base import InputError, count, listing
from truepca.claims import for_pieces, read_piece
from truepca.claims.claim import Piece
from truepca.claims.pieces import turned
from truepca.claims.typed import Form, Number, is_typed
from truepca.claims.words import is_anonymous
from truepca.tables import ReadOptions, open_table
from truepca.working import limits
from truepca.working.real import Matrix, Real

_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_OVER_VARIABLES = ("data", "matrix", "loadings", "mean", "sd", "new_data", "centered")


@dataclass(frozen=True)
class Given:
    values: Matrix  # the loadings have one row per component
    labels: Sequence[str]  # of the rows
    slack: float  # how far rounding may have moved any one entry; 0 for whole numbers, fractions and roots


@dataclass
class Problem:
    variables: Sequence[str]
    scale: bool | None
    pieces: dict[str, Given]
    notes: list[str] = field(default_factory=list)


def read_problem(
    sources: Mapping[str, Any], scale: bool | None, columns: Any, exclude: Any, options: ReadOptions | None
) -> Problem:
    notes: list[str] = []
    pieces = {}
    for name, source in sources.items():
        if name == "data" and (columns or exclude or not _is_spelled(source)):
            pieces[name] = _from_table(source, columns, exclude, options, notes)
        elif isinstance(source, Piece):
            pieces[name] = source
        else:
            pieces[name] = read_piece(name, source, for_pieces(options, sources.get("data")))
    if (loadings := pieces.get("loadings")) is not None:
        # From here on each component is a row. More components than variables means that it was one already.
        in_rows = "oriented" not in loadings.marks and len(loadings.values) < loadings.values.shape[1]
        pieces["loadings"] = loadings if in_rows else turned(loadings)
    variables = _variables(pieces)
    given = {name: _exact(piece, variables, is_typed(sources[name]), notes) for name, piece in pieces.items()}
    return Problem(variables, scale, given, notes)


def _is_spelled(source: Any) -> bool:
    """Whether the data may hold fractions and roots, which a table of floats would lose."""
    if isinstance(source, list | tuple):
        return not any(isinstance(row, Mapping) for row in source)
    return is_typed(source) or isinstance(source, Piece)


def _from_table(source: Any, columns: Any, exclude: Any, options: ReadOptions | None, notes: list[str]) -> Piece:
    """The same columns that `run` would analyze."""
    if is_typed(source):
        typed = read_piece("data", source, options)
        source = dict(zip(typed.columns, typed.values.T, strict=True)) if typed.columns else typed.values
    table = open_table(source, columns=columns, exclude=exclude, options=options)
    blocks = table.fold(lambda block: [_small(block.cells)], operator.add)
    notes += [notice.message for notice in table.notices]
    labels = table.labels()
    piece = read_piece("data", np.vstack(blocks))
    rows = None if labels is None else [str(label) for label in labels]
    return replace(piece, rows=rows, columns=table.variables if table.named else None)


def _small(cells: Any) -> Any:
    _check_size("data", *cells.shape)
    values = cells[:, :]
    return values.toarray() if hasattr(values, "toarray") else values


def _check_size(name: str, height: int, width: int) -> None:
    if width > (limits.MOST_ROWS if name == "eigenvalues" else limits.MOST_VARIABLES):
        raise limits.too_large(f"there are {width:,} in the {_words(name)}")
    if height > limits.MOST_ROWS:
        raise limits.too_large(f"the {_words(name)} has more rows than that")


def _variables(pieces: Mapping[str, Piece]) -> Sequence[str]:
    """The names in the most upstream piece that has any, or x1, x2, ..."""
    over = [pieces[name] for name in _OVER_VARIABLES if name in pieces]
    width = over[0].values.shape[1] if over else 0
    named = (piece.columns for piece in over if not is_anonymous(piece.columns) and piece.values.shape[1] == width)
    return next(named, None) or [f"x{j + 1}" for j in range(width)]


def _exact(piece: Piece, variables: Sequence[str], typed: bool, notes: list[str]) -> Given:
    name, (height, width) = piece.name, piece.values.shape
    _check_size(name, height, width)
    if piece.cells is None:
        piece = replace(piece, cells=read_piece("data", piece.values).cells)
    labels = piece.rows or [f"PC{i + 1}" if name == "loadings" else str(i + 1) for i in range(height)]
    complete = [i for i in range(height) if not piece.blanks[i].any()]
    if len(complete) < height:
        gaps = listing(label for i, label in enumerate(labels) if i not in complete)
        if name != "data":
            raise InputError(f"There are blanks in the {_words(name)}, at {gaps}. The working needs every number.")
        notes.append(f"Rows with a missing value are left out: {gaps}.")
    values: Matrix = [[_real(cell, typed) for cell in (piece.cells or ())[i] if cell] for i in complete]
    if name in _OVER_VARIABLES:
        order = _order(piece, variables)
        values = [[row[j] for j in order] for row in values]
        values = [values[i] for i in order] if name == "matrix" else values
    slack = 0.0 if "whole" in piece.marks else float(piece.tolerance.max())
    return Given(values, [labels[i] for i in complete], slack)


def _order(piece: Piece, variables: Sequence[str]) -> Sequence[int]:
    """Where each variable stands in this piece: by name if it has names, or else by position."""
    names, width = list(piece.columns or ()), piece.values.shape[1]
    if names and names != list(variables) and not is_anonymous(names) and not is_anonymous(variables):
        if missing := [name for name in variables if name not in names]:
            raise InputError(f"There is no {listing(missing)} in the {_words(piece.name)}, only {listing(names)}.")
        return [names.index(name) for name in variables]
    if width != len(variables):
        raise InputError(
            f"The problem has {count(len(variables), 'variable')}, but there are {width} in the {_words(piece.name)}."
        )
    return range(width)


def _real(number: Number, typed: bool) -> Real:
    """A decimal is the fraction that it spells, but a computed float may stand for 2/3 or 1/√2."""
    size = abs(number.value)
    if size and not limits.SMALLEST <= size <= limits.LARGEST:
        raise InputError(
            f"The working takes numbers from {limits.SMALLEST:g} to {limits.LARGEST:g} in size, and not "
            f"{number.value:g}. Change the units, or use `truepca run`."
        )
    if not typed and number.digits >= 15 and size < 100:
        square = (Fraction(size) ** 2).limit_denominator(10_000)
        for simple in (Real.of(Fraction(size).limit_denominator(1000)), Real.of(square).sqrt()):
            if abs(float(simple) - size) <= 4e-16 * size:
                return simple if number.value > 0 else -simple
    return _evaluated(number.form)


def _evaluated(form: Form) -> Real:
    if isinstance(form, str):
        return Real.of(Fraction(form))
    sign, first = form[0], _evaluated(form[1])
    if len(form) == 2:
        if sign == "√" and first.decimal < 0:
            raise InputError("One number is the root of a negative number.")
        return first.sqrt() if sign == "√" else -first
    second = _evaluated(form[2])
    if sign == "/" and not second:
        raise InputError("One number divides by zero.")
    result: Real = _OPERATORS[sign](first, second)
    return result


def _words(name: str) -> str:
    return name.replace("_", " ") + " rows" * (name == "centered")
