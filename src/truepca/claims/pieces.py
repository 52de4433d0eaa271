"""Cut a table of numbers into the pieces that its labels name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from truepca.base import InputError, count, listing
from truepca.claims import words
from truepca.claims.claim import Mark, Piece
from truepca.claims.printed.cells import is_aside
from truepca.claims.printed.matrix import as_matrix
from truepca.claims.printed.numbers import NumberTable
from truepca.claims.printed.precision import SINGLE, Cell

# R's summary rounds proportions to 5 decimals before it prints them, with fewer decimals or with more.
_ROUNDED_TWICE = 5e-6


@dataclass
class Reading:
    """The pieces found in a table, and the labels of the numbers that none of them holds."""

    pieces: list[Piece]
    unread: list[str] = field(default_factory=list)


def cut(table: NumberTable, name: str, origin: str) -> Reading:
    """The pieces of a table that is said to hold `name`."""
    if name in words.SPECTRUM:
        return summary(table, origin, least=2) or Reading([_spectrum(table, name, origin)])
    if name == "loadings" and (aside := _aside(table)):
        kept = [j for j, label in enumerate(table.columns or ()) if label not in aside]
        cells, columns = [[row[j] for j in kept] for row in table.cells], [(table.columns or ())[j] for j in kept]
        reading = cut(replace(table, cells=cells, columns=columns), name, origin)
        return Reading(reading.pieces, reading.unread + aside)
    if name == "loadings" and table.rows and table.large is None and (n := words.footer_rows(table.rows)):
        upper = cut(replace(table, cells=table.cells[:-n], rows=table.rows[:-n]), name, origin)
        lower = summary(replace(table, cells=table.cells[-n:], rows=table.rows[-n:]), origin, least=1) or Reading([])
        rotated = upper.pieces[0].marks & {"rotated"}
        return Reading(
            upper.pieces + [replace(p, marks=p.marks | rotated) for p in lower.pieces], upper.unread + lower.unread
        )
    if table.large is None and any(cell and cell.percent for row in table.cells for cell in row):
        raise InputError("It holds percentages. Write each as a plain number: 0.5 for 50%.")
    if name == "matrix":
        matrix = as_matrix(table)
        labels, spelled = (matrix.names, matrix.names), _cells(matrix.table)
        return Reading([Piece(name, matrix.values, matrix.tolerance, *labels, None, _marks(table), origin, spelled)])
    if name in ("mean", "sd"):
        return Reading([_vector(table, name, origin)])
    piece = _whole(table, name, origin)
    if table.flat and (piece.values.shape[1] == 1) != (name == "loadings"):
        piece = turned(piece)
    return _oriented(piece, table.title) if name in ("loadings", "scores") else Reading([piece])


def _aside(table: NumberTable) -> list[str]:
    """The labels of columns such as communalities, where the rows are variables and the other columns are numbered."""
    aside = [label for label in table.columns or () if is_aside(label)]
    numbered = [label[-1:].isdigit() for label in table.columns or () if label not in aside]
    by_variable = not words.is_anonymous(table.rows) and not words.named_components(table.rows)
    return aside if table.large is None and by_variable and numbered and all(numbered) else []


def summary(table: NumberTable, origin: str, *, least: int | None = None) -> Reading | None:
    """The pieces of a table whose rows, or columns, are quantities such as eigenvalue, percent and cumulative.

    Given `least`, it is known to be a summary if it has that many; otherwise its other labels must be components.
    """
    if table.large is not None:
        return None
    piece = _whole(table, "eigenvalues", origin)
    for lines, in_rows in ((piece, True), (turned(piece), False)):
        labels = lines.rows or ()
        names = [words.quantity(label) for label in labels]
        if least:
            found = len(labels) >= least and 2 * names.count(None) <= len(names)
        else:
            # Variables may be called "Percent urban" or "Total", but not nearly all, and not as different quantities.
            varied = len(set(names) - {None}) >= min(2, len(names) or 1) and 4 * names.count(None) <= len(names)
            found = varied and bool(words.is_anonymous(lines.columns) or words.named_components(lines.columns))
        if found:
            return _quantities(_loosened(table, lines) if in_rows else lines, names)
    return None


def _quantities(lines: Piece, names: list[str | None]) -> Reading:
    labels = list(lines.rows or ())
    if "Proportion Var" in labels:  # psych goes on with shares of the kept components, which are not proportions
        names = [
            name if label.endswith((" Var", "loadings")) else None for name, label in zip(names, labels, strict=True)
        ]
    reading = Reading([])
    for i, (name, label) in enumerate(zip(names, labels, strict=True)):
        if name is None or lines.blanks[i].all():
            reading.unread.append(label)
            continue
        cells = (lines.cells or ())[i]
        line = replace(
            lines, name=name, values=lines.values[[i]], precision=lines.tolerance[[i]], rows=None, cells=[cells]
        )
        reading.pieces.append(_labeled(line, label, any(cell and cell.percent for cell in cells)))
    return reading


def _loosened(table: NumberTable, lines: Piece) -> Piece:
    """A row of a summary may have been rounded by itself, whatever the rest of its printed column shows."""
    by_rows = NumberTable(list(zip(*table.cells, strict=True))).tolerance.T
    tolerance = np.maximum(lines.tolerance, by_rows)
    shares = np.array([[words.quantity(label) in ("proportion", "cumulative")] for label in lines.rows or ()])
    five_decimals = np.all(np.round(lines.values, 5) == lines.values, axis=1, keepdims=True)
    twice = np.where(tolerance > 2 * _ROUNDED_TWICE, tolerance + _ROUNDED_TWICE, _ROUNDED_TWICE)
    return replace(lines, precision=np.where(shares & five_decimals, twice, tolerance))


def _spectrum(table: NumberTable, name: str, origin: str) -> Piece:
    """One list of eigenvalues, deviations or proportions."""
    piece = _vector(_diagonal(table) if name == "eigenvalues" else table, name, origin)
    label = " ".join([table.title, *(piece.rows or ())]).strip()
    signs = {cell.percent for row in table.cells for cell in row if cell is not None and cell.value}
    if len(signs) > 1:
        raise InputError("Some of its numbers have a percent sign and some do not. Write them all in one way.")
    if True in signs and name not in ("proportion", "cumulative"):
        raise InputError("It holds percentages. Give those as the proportion.")
    if name == "proportion" and words.quantity(label) == "cumulative":
        piece = replace(piece, name="cumulative")
    if "rsquare" in label and piece.values.size > 1 and piece.values[0, 0] == 0:  # statsmodels starts with no component
        piece = replace(_columns(piece, range(1, piece.values.shape[1])), columns=None)
    return _labeled(replace(piece, rows=None), label, True in signs)


def _diagonal(table: NumberTable) -> NumberTable:
    """Textbooks and MATLAB write the eigenvalues as a diagonal matrix."""
    values = table.values
    if (
        table.large is None
        and len(values) == values.shape[1] > 1
        and np.array_equal(values, np.diag(values.diagonal()))
    ):
        return NumberTable([[row[i] for i, row in enumerate(table.cells)]], single=table.single)
    return table


def _labeled(piece: Piece, label: str, percent: bool) -> Piece:
    """A list over the components, less its trailing blanks, with what its labels say of it."""
    piece = _columns(piece, list(words.named_components(piece.columns)) or range(piece.values.shape[1]))
    filled = np.flatnonzero(~piece.blanks[0])
    if len(filled) == 0 or filled[-1] >= len(filled):
        raise InputError(f"Its {piece.name} have a gap, at number {np.argmax(piece.blanks[0]) + 1}.")
    piece = _columns(piece, range(len(filled)))
    shares = piece.name in ("proportion", "cumulative")
    marks = _flagged(
        percent=shares and (percent or words.is_percent(label)),
        rotated=any(map(words.is_rotated, [label, *(piece.columns or ())])),
    )
    return _numbered(replace(piece, marks=piece.marks - {"flat"} | marks))


def _vector(table: NumberTable, name: str, origin: str) -> Piece:
    piece = _whole(table, name, origin)
    height, width = piece.values.shape
    if height > 1 and width > 1:
        headed = f" ({listing(table.columns)})" if table.columns else ""
        raise InputError(f"It has {count(height, 'row')} and {count(width, 'column')}{headed}, but should be one list.")
    in_column = width == 1 and not (height == 1 and words.named_components(piece.columns))
    return turned(piece) if in_column else piece


def _oriented(piece: Piece, title: str) -> Reading:
    """Loadings or scores, with the components in columns where the labels tell which they are."""
    across = words.named_components(piece.columns)
    down = not across and piece.values.shape[0] < 10_000 and words.named_components(piece.rows)
    if piece.name == "loadings" and not (across or down):
        by_rows, by_columns = words.is_anonymous(piece.rows), words.is_anonymous(piece.columns)
        flat = "flat" in piece.marks
        in_rows = bool(re.search(r"components_(?!\.T)", title)) or (
            by_rows and not by_columns and piece.values.shape[1] > 1
        )
        down, settled = in_rows and not flat, in_rows or (by_columns and not by_rows)
    else:
        settled = bool(across or down)
    if down:
        piece = turned(piece)
    labels = piece.columns or ()
    chosen = list(words.named_components(labels)) or range(piece.values.shape[1])
    unread = list(dict.fromkeys(label for j, label in enumerate(labels) if j not in chosen))
    rotated = any(map(words.is_rotated, [title, *labels]))
    marks = piece.marks | _flagged(oriented=settled, rotated=rotated, **{"in-rows": bool(down)})
    return Reading([_numbered(replace(_columns(piece, chosen), marks=marks))], unread)


def _numbered(piece: Piece) -> Piece:
    """Rotated components have no rank, so their labels name none."""
    numbers = tuple(words.named_components(piece.columns).values())
    if len(set(numbers)) < len(numbers):
        raise InputError(f"It names a component more than once: {listing(piece.columns or ())}.")
    known = len(numbers) == piece.values.shape[1] and "rotated" not in piece.marks
    return replace(piece, components=numbers) if known else piece


def _whole(table: NumberTable, name: str, origin: str) -> Piece:
    precision = table.tolerance if table.large is None else table.rounding
    return Piece(name, table.values, precision, table.rows, table.columns, None, _marks(table), origin, _cells(table))


def _cells(table: NumberTable) -> Sequence[Sequence[Cell]] | None:
    return table.cells if table.large is None else None


def turned(piece: Piece) -> Piece:
    cells = piece.cells and list(zip(*piece.cells, strict=True))
    return replace(
        piece, values=piece.values.T, precision=piece.precision.T, rows=piece.columns, columns=piece.rows, cells=cells
    )


def _columns(piece: Piece, chosen: Sequence[int]) -> Piece:
    if len(chosen) == piece.values.shape[1]:
        return piece
    # A run of columns is a view, which matters for a large piece.
    key = slice(chosen[0], chosen[-1] + 1) if chosen and chosen[-1] - chosen[0] < len(chosen) else list(chosen)
    labels = piece.columns and tuple(piece.columns[j] for j in chosen)
    cells = piece.cells and [[row[j] for j in chosen] for row in piece.cells]
    return replace(piece, values=piece.values[:, key], precision=piece.precision[:, key], columns=labels, cells=cells)


def _marks(table: NumberTable) -> frozenset[Mark]:
    return _flagged(flat=table.flat, whole=table.whole, single=table.rounding.epsilon == SINGLE)


def _flagged(**flags: bool) -> frozenset[Mark]:
    return frozenset(cast(Mark, mark) for mark, on in flags.items() if on)
