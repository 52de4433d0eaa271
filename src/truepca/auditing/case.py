"""A claim's pieces laid against one source. Where labels leave a doubt, each reading is a case of its own."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from truepca.auditing.bounded import UNKNOWN, Bounded
from truepca.auditing.naming import row_ordinals, variable_places
from truepca.auditing.shown import TWO_DECIMALS, Shown
from truepca.auditing.sources.rows import SMALL, Rows
from truepca.auditing.sources.sample import Sample
from truepca.base import Floats, InputError, Ints, count
from truepca.claims.claim import Claim, Piece
from truepca.claims.pieces import turned
from truepca.tables import open_table

LISTS = ("eigenvalues", "sdev", "proportion", "cumulative")
BLANK = 0.4  # the usual cutoffs for leaving a loading blank go up to this


@dataclass(frozen=True, eq=False)
class Subjects:
    """The rows that a piece speaks of."""

    piece: Piece
    lines: Ints  # the piece's own rows that hold numbers
    rows: Rows
    ordinals: Ints  # of those rows in `rows`
    columns: Ints  # where each of the piece's columns belongs
    sampled: Ints  # which of `lines` the search compares
    given_as: Piece | None  # `new_data` or `centered`; None for the data

    @cached_property
    def raw(self) -> Bounded:
        """The sampled rows. Raw values are facts, but prepared ones were rounded."""
        exact = Bounded.of(self.rows.take(self.ordinals[self.sampled]))
        return self.rounded(exact) if self.prepared else exact

    @property
    def prepared(self) -> bool:
        return self.given_as is not None and self.given_as.name != "new_data"

    def rounded(self, raw: Bounded) -> Bounded:
        if self.given_as is None or "whole" in self.given_as.marks:
            return raw
        positions = self.rows.used[self.ordinals[self.sampled]]
        return Bounded.of(raw.value, self.given_as.tolerance_of(positions))


@dataclass(frozen=True, eq=False)
class Case:
    sample: Sample
    shown: dict[str, Shown]
    subjects: dict[str, Subjects] = field(default_factory=dict)

    @cached_property
    def k(self) -> int:
        """The most components in any piece."""
        return max((piece.k for name, piece in self.shown.items() if name in (*LISTS, "loadings", "scores")), default=0)

    @property
    def textbook(self) -> bool:
        """Whether this is a problem set in whole numbers, to which no program's habits apply."""
        return self.sample.exact or any("whole" in piece.marks for piece in self.shown.values())

    @cached_property
    def k_vectors(self) -> int:
        return max((self.shown[name].k for name in ("loadings", "scores") if name in self.shown), default=0)


def lay_out(claim: Claim, sample: Sample, suspects: Mapping[str, Ints]) -> list[Case]:
    """Every reading of the claim whose shapes fit. `suspects` are rows of large pieces that must be compared."""
    pieces = claim.pieces
    shown: dict[str, Shown] = {name: over_variables(pieces[name], sample) for name in ("mean", "sd") if name in pieces}
    shown |= {name: _over_components(pieces[name], sample) for name in LISTS if name in pieces}
    if claim.matrix is not None:
        shown["matrix"] = square(claim.matrix, sample)
    readings: dict[str, list[tuple[Shown, Subjects | None]]] = {}
    if claim.loadings is not None:
        readings["loadings"] = [(loadings, None) for loadings in read_loadings(claim.loadings, sample)]
    for name, sources in _row_sources(claim, sample).items():
        if name in pieces and (sources or name == "scores"):
            readings[name] = _over_rows(pieces[name], sample, sources, suspects.get(name))
    cases = []
    for choice in product(*readings.values()):
        subjects = {piece.name: rows for piece, rows in choice if rows is not None}
        cases.append(Case(sample, shown | {piece.name: piece for piece, _ in choice}, subjects))
    return cases


def without(claim: Claim, *pieces: str) -> Claim:
    gone: dict[str, Any] = dict.fromkeys(pieces)
    return replace(claim, **gone)


def component_names(k: int) -> list[str]:
    return [f"PC{j + 1}" for j in range(k)]


def _places(piece: Piece, labels: Sequence[str] | None, size: int, sample: Sample) -> Ints:
    others = () if sample.rows is None else sample.rows.table.others
    return variable_places(piece.name, labels, size, sample.variables, sample.named, others)


def _spread(
    piece: Piece,
    values: Floats,
    tolerance: Floats,
    places: Sequence[Ints],
    *labels: Sequence[str],
    blank: Floats | float = UNKNOWN,
) -> Shown:
    """The piece's numbers in their places in a table of these labels."""
    shape, index, filled = tuple(map(len, labels)), np.ix_(*places), ~np.isnan(values)
    if "whole" in piece.marks and not (values[filled] % 1).any():
        tolerance = np.maximum(tolerance, TWO_DECIMALS)  # 0.9998 and 0.0002, rounded, are written 1 and 0
    spread, allowed, given = np.zeros(shape), np.full(shape, UNKNOWN), np.zeros(shape, dtype=bool)
    spread[index], allowed[index] = np.where(filled, values, 0), np.where(filled, tolerance, blank)
    given[index] = filled
    moved = any(np.any(np.diff(axis) < 0) for axis in places)
    return Shown(piece.name, spread, allowed, given, labels[0], labels[1] if labels[1:] else (), piece.marks, moved)


def over_variables(piece: Piece, sample: Sample) -> Shown:
    places = _places(piece, piece.columns, piece.values.size, sample)
    return _spread(piece, piece.values[0], piece.tolerance[0], [places], sample.variables)


def square(piece: Piece, sample: Sample) -> Shown:
    places = [_places(piece, labels, len(piece.values), sample) for labels in (piece.rows, piece.columns)]
    return _spread(piece, piece.values, piece.tolerance, places, sample.variables, sample.variables)


def _components(piece: Piece, sample: Sample) -> tuple[Ints, list[str]]:
    """Each column's component, and the names of all up to the last."""
    places = np.array(piece.components or range(piece.values.shape[1]), dtype=np.intp)
    k = int(places.max()) + 1
    if 0 < sample.p < k:
        raise InputError(
            f"There are {count(k, 'component')} in the {piece.name}, but only {count(sample.p, 'variable')}."
        )
    return places, list(piece.columns) if piece.columns and "rotated" in piece.marks else component_names(k)


def _over_components(piece: Piece, sample: Sample) -> Shown:
    places, names = _components(piece, sample)
    shown = _spread(piece, piece.values[0], piece.tolerance[0], [places], names)
    # Whole numbers of three digits are a program's rounding more often than a textbook's problem.
    marks = shown.marks - {"whole"} if shown.values.max() > 100 else shown.marks
    return replace(shown, marks=marks, reordered=False)


def _orientations(piece: Piece) -> list[Piece]:
    if "oriented" in piece.marks or piece.values.size == 1:
        return [piece]
    return [piece, replace(turned(piece), marks=piece.marks | ({"in-rows"} if "flat" not in piece.marks else set()))]


def read_loadings(piece: Piece, sample: Sample) -> list[Shown]:
    """A square table is read both ways only where there is something to confirm one of them."""
    readings, errors = [], []
    for way in _orientations(piece):
        try:
            rows, (columns, names) = _places(way, way.rows, len(way.values), sample), _components(way, sample)
        except InputError as error:
            errors.append(error)
            continue
        small = max(BLANK, float(np.nanmin(np.abs(way.values) + way.tolerance)))
        blank = np.where(way.blanks.all(axis=0), UNKNOWN, small)
        readings.append(_spread(way, way.values, way.tolerance, [rows, columns], sample.variables, names, blank=blank))
    if not readings:
        raise errors[0]
    return readings if sample.independent else readings[:1]


def _row_sources(claim: Claim, sample: Sample) -> dict[str, list[tuple[Rows, Piece | None]]]:
    """For each piece that has rows, what they may belong to, the likeliest first."""
    data = [] if sample.rows is None else [(sample.rows, None)]
    new = [] if claim.new_data is None else [_given_rows(claim.new_data, sample)]
    prepared = claim.centered or (None if data or new else claim.standardized)
    if sample.mean is None or any(sample.plain[scale].unit is None for scale in sample.scales):
        new = []
    own = [] if new or prepared is None else [_given_rows(prepared, sample)]
    return {"standardized": [*data], "centered": [*new], "scores": [*new, *own, *data] if sample.p else []}


def _given_rows(piece: Piece, sample: Sample) -> tuple[Rows, Piece]:
    """New rows as a table of the source's variables. Further columns, where names tell them, are left aside."""
    if piece.values.shape[1] != sample.p and piece.values.shape[0] == sample.p and piece.values.shape[1] == 1:
        piece = turned(piece)
    if sample.named and piece.columns and set(sample.variables) <= set(piece.columns):
        order = np.array([piece.columns.index(name) for name in sample.variables])
    else:
        places = _places(piece, piece.columns, piece.values.shape[1], sample)
        if len(places) < sample.p:
            raise InputError(f"There are {count(sample.p, 'variable')}, but only {len(places):,} in the {piece.name}.")
        order = np.argsort(places)
    if not np.array_equal(order, np.arange(piece.values.shape[1])):
        piece = replace(piece, values=piece.values[:, order], precision=piece.tolerance[:, order])
    complete = np.flatnonzero(~np.isnan(piece.values).any(axis=1))
    return Rows(open_table(piece.values), complete, lambda: piece.rows, f"the {piece.name}"), piece


def _over_rows(
    piece: Piece, sample: Sample, sources: list[tuple[Rows, Piece | None]], suspects: Ints | None
) -> list[tuple[Shown, Subjects | None]]:
    if not sources:
        return [(_unattached(piece, sample), None)]
    errors = []
    for rows, given_as in sources:
        readings: list[tuple[Shown, Subjects | None]] = []
        for way in _orientations(piece) if piece.name == "scores" else [piece]:
            try:
                readings += _attached(way, sample, rows, given_as, suspects)
            except InputError as error:
                errors.append(error)
            if readings and "flat" not in piece.marks and len(piece.values) != piece.values.shape[1]:
                break
        if readings:
            # A list as long as the table is one component's scores, before it is one row's.
            return sorted(readings, key=lambda reading: len(reading[0].values) != len(rows))
    raise errors[0]


def _unattached(piece: Piece, sample: Sample) -> Shown:
    piece = turned(piece) if "flat" in piece.marks else piece
    columns, names = _components(piece, sample)
    lines = np.arange(len(piece.values))
    return _spread(piece, piece.values, piece.tolerance, [lines, columns], _row_names(piece, lines), names)


def _attached(
    piece: Piece, sample: Sample, rows: Rows, given_as: Piece | None, suspects: Ints | None
) -> Iterator[tuple[Shown, Subjects]]:
    size, width = piece.values.shape
    names: Sequence[str] = sample.variables
    if piece.name == "scores":
        columns, names = _components(piece, sample)
    else:
        columns = _places(piece, piece.columns, width, sample)
    lines = np.arange(size)
    if len(rows) < rows.table.n_rows or size * width <= SMALL:
        lines = np.flatnonzero(~np.isnan(piece.values).all(axis=1))
    sampled = np.arange(len(lines))
    most = max(20, min(1000, SMALL // rows.width))
    if len(lines) > most:
        spaced = np.linspace(0, len(lines) - 1, most // 8).astype(np.intp)
        sampled = np.unique(np.concatenate([sampled[: most // 8], spaced, [] if suspects is None else suspects]))
    chosen = lines[sampled.astype(np.intp)]
    values = piece.values[chosen].astype(np.float64)
    places = [np.arange(len(chosen)), columns]
    shown = _spread(piece, values, piece.tolerance_of(chosen), places, _row_names(piece, chosen), names)
    for ordinals in row_ordinals(piece.name, piece.rows, lines, size, rows):
        moved = shown.reordered or bool(np.any(np.diff(ordinals) < 0))
        subjects = Subjects(piece, lines, rows, ordinals, columns, sampled.astype(np.intp), given_as)
        yield replace(shown, reordered=moved), subjects


def _row_names(piece: Piece, lines: Ints) -> list[str]:
    names = [str(i + 1) if piece.rows is None else piece.rows[i] for i in lines.tolist()]
    return [f"row {name}" if name.isdecimal() else name for name in names]
