"""The source of an audit without data: the claim's most upstream piece."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from truepca.auditing import wording
from truepca.auditing.bounded import UNKNOWN, Bounded
from truepca.auditing.case import LISTS, Case, lay_out, over_variables, square
from truepca.auditing.shown import Shown
from truepca.auditing.sources.data import claim_epsilon
from truepca.auditing.sources.matrices import defect, has_unit_diagonal, polar
from truepca.auditing.sources.sample import Sample
from truepca.auditing.sources.spectrum import Spectrum
from truepca.base import InputError, Ints, count
from truepca.claims.claim import Claim, Piece
from truepca.claims.words import is_anonymous
from truepca.tables.names import made_up


@dataclass(frozen=True)
class Source:
    sample: Sample
    name: str  # for people
    pieces: frozenset[str] = frozenset()  # taken as true, so not checked
    scale: bool | None = None  # the analysis that is meant, where that is stated or implied
    columns_stated: bool = False


def given_source(claim: Claim, scale: bool | None, n: int | None) -> Source:
    for piece in (claim.mean, claim.sd):
        if piece is not None and piece.blanks.any():
            raise InputError(f"There is a gap in the {piece.name}, and no data to fill it from. Give every entry.")
    variables, named = _variables(claim)
    blank = Sample(
        variables=variables, named=named, covariance=None, standardized=False, n=n, epsilon=claim_epsilon(claim)
    )
    mean, sd = (None if piece is None else over_variables(piece, blank).as_source for piece in (claim.mean, claim.sd))
    blank = replace(blank, mean=mean, sd=sd)
    if (table := _whole_table(claim, blank)) is not None:
        return _from_table(replace(blank, n=len(table)), table, scale)
    if n is None and claim.scores is not None and claim.new_data is None and claim.centered is None:
        blank = replace(blank, n=len(claim.scores.values) if is_complete(claim.scores) else None)
    if claim.matrix is not None and defect(shown := square(claim.matrix, blank), scale, alone=True) is None:
        return _from_shown_matrix(blank, shown, scale)
    if scale is None and sd is not None and claim.new_data is not None:
        scale = True  # deviations beside a raw row are for scaling it
    case = lay_out(claim, blank, {})[0]
    spectrum, taken = _own_pairs(case, bool(scale))
    sample = replace(blank, scales=(bool(scale),), pairs=spectrum)
    name = f"the {wording.named(taken)}" if taken else "nothing"
    return Source(sample, name, frozenset([*taken, "mean", "sd"]), scale)


def is_complete(scores: Piece) -> bool:
    """Whether these are the scores of every row, as their sum of 0 shows."""
    arithmetic = 1e-9 * np.abs(scores.values).max()
    values = Bounded.of(scores.values, scores.tolerance * ("whole" not in scores.marks) + arithmetic)
    values = values.T if "flat" in scores.marks else values
    return len(values) > max(2, values.value.shape[1]) and bool(values.sum().near(0).all())


def _from_table(blank: Sample, table: Bounded, scale: bool | None) -> Source:
    matrix = table.T @ table / (len(table) - 1)
    sd = _deviations(matrix)
    varying = Bounded(sd.value, 3 * sd.slack)[sd.value > 0]  # its digits may have been cut off, and not rounded
    if unit := len(varying) > 0 and any(varying.near(size).all() for size in (1, blank.c**0.5)):
        matrix = matrix / sd / sd[:, None]
    return _from_matrix(blank, "standardized", matrix, unit, scale)


def _from_shown_matrix(blank: Sample, shown: Shown, scale: bool | None) -> Source:
    if not shown.given.all():
        raise InputError("The matrix has gaps, and there is no data to fill them from. Give every entry.")
    by_hand = "whole" in shown.marks or bool((shown.as_source.slack < shown.tolerance).any())
    blank, unit = replace(blank, exact=by_hand), has_unit_diagonal(shown)
    matrix = (shown.as_source + shown.as_source.T) / 2
    diagonal = shown.values.diagonal()
    varying = diagonal[diagonal > 0]
    if not unit and not blank.exact and len(varying) > 1 and np.ptp(varying) <= 1e-9 * varying[0]:
        # This may be R with other divisors, and then the deviations are not its own.
        source = _from_matrix(blank, "matrix", matrix, unit, None)
        if blank.sd is not None and not blank.sd.near(_deviations(matrix)).all():
            source = replace(source, sample=replace(source.sample, mean=None), pieces=source.pieces | {"sd"})
        return source
    return _from_matrix(blank, "matrix", matrix, unit, scale)


def _deviations(matrix: Bounded) -> Bounded:
    return Bounded(matrix.value.diagonal(), matrix.slack.diagonal()).sqrt()


def _from_matrix(blank: Sample, piece: str, matrix: Bounded, unit: bool, scale: bool | None) -> Source:
    name, taken = "the matrix" if piece == "matrix" else "the standardized table", frozenset([piece, "mean"])
    if unit and (scale is not False or blank.sd is not None):
        np.fill_diagonal(matrix.slack, 0)
        scales = (True,) if blank.sd is None else (True, False)
        sample = replace(blank, covariance=matrix, standardized=True, scales=scales)
        return Source(sample, name, taken | {"sd"}, scale is not False)
    return Source(replace(blank, covariance=matrix, sd=_deviations(matrix)), name, taken, scale)


def _variables(claim: Claim) -> tuple[tuple[str, ...], bool]:
    """Those of the first piece that names them, or else as many as the first piece that counts them has."""
    axes = [(piece.columns, piece.values.shape[1]) for piece in _over_variables(claim)]
    if (loadings := claim.loadings) is not None:
        height, width = loadings.values.shape
        down = "oriented" in loadings.marks or height >= width
        axes.insert(len(axes), (loadings.rows, height) if down else (loadings.columns, width))
    if claim.new_data is not None:
        axes.append((claim.new_data.columns, claim.new_data.values.shape[1]))
    p = axes[0][1] if axes else 0
    for labels, size in axes:
        if labels and size == p and not is_anonymous(labels):
            # A printout may list only the first variables, as FactoMineR's does.
            most = claim.eigenvalues.values.size if claim.eigenvalues is not None and claim.read else 0
            return (*labels, *made_up(most)[p:]), True
    if not p and claim.scores is not None and claim.scores.values.size > 1e7:
        raise InputError(f"Scores of {count(len(claim.scores.values), 'row')} can be checked only beside their data.")
    return tuple(made_up(p)), False


def _over_variables(claim: Claim) -> list[Piece]:
    tables = [
        piece for piece in (claim.standardized, claim.centered) if piece is not None and piece.values.shape[1] > 1
    ]
    return [piece for piece in (claim.matrix, claim.mean, claim.sd, *tables) if piece is not None]


def _whole_table(claim: Claim, blank: Sample) -> Bounded | None:
    """The standardized table, if its columns sum to 0. Otherwise it may be only the first rows."""
    piece = claim.standardized
    if piece is None or len(piece.values) < 2 or piece.values.shape[1] != blank.p or piece.blanks.any():
        return None
    table = Bounded.of(piece.values, 1e-12 * np.abs(piece.values) + (0 if "whole" in piece.marks else piece.tolerance))
    if blank.named and piece.columns and set(piece.columns) == set(blank.variables):
        table = table[:, [piece.columns.index(name) for name in blank.variables]]
    return table if table.sum().near(0).all() and blank.n in (None, len(table)) else None


def _own_pairs(case: Case, scale: bool) -> tuple[Spectrum, list[str]]:
    """The claim's eigenpairs, put in order and made orthonormal where they were not, and the pieces they come from."""
    shown, p = case.shown, case.sample.p
    loadings = shown.get("loadings")
    loadings = None if loadings is None or (not scale and may_be_correlations(loadings)) else loadings
    scaled = loadings is not None and not loadings.loosely.squares().near(1).all()
    first = next((name for name in (*LISTS[:2], *["loadings"] * scaled, *LISTS[2:]) if name in shown), None)
    values = Bounded.of([]) if first is None else _variances(shown[first])
    known = len(values)
    vectors = Bounded.of(np.zeros((p, 0))) if loadings is None else _orthonormal(loadings, scaled)
    noise = 64 * case.sample.epsilon * np.abs(values.value).sum()  # a null eigenvalue may come out below 0
    rotated = first is not None and "rotated" in shown[first].marks
    order = np.arange(known) if rotated else _descending(values)
    values = Bounded(np.maximum(values.value, 0), values.slack + 1e-9 * np.abs(values.value) + noise)[order]
    if loadings is not None and scaled:
        lengths = loadings.as_source.squares()
        values, vectors = values.then(lengths), vectors[:, np.arange(loadings.k) if rotated else _descending(lengths)]
    elif known <= vectors.value.shape[1]:
        vectors = vectors[:, [*order, *range(known, vectors.value.shape[1])]]
    total = (
        Bounded.of(1.0)
        if first in LISTS[2:]
        else Bounded.of(p)
        if scale and known < p and values.value[:known].sum() < p
        else values.sum()
    )
    vectors = vectors.padded(case.k)
    spectrum = Spectrum(values.padded(case.k), vectors.value, total, 0.0, known >= p, vector_slack=vectors.slack)
    # Scaled loadings say what the eigenvalues are, so beside the eigenvalues they are a claim.
    taken = [first, "loadings" if loadings is not None and not scaled else None]
    return spectrum, [name for name in taken if name]


def may_be_correlations(loadings: Shown) -> bool:
    """Under covariance PCA, correlations with the components have no structure that shows without the deviations."""
    loose = loadings.loosely
    crossed = (loose.T @ loose).near(0) | np.eye(loadings.k, dtype=bool)
    rows = loose.T.squares()
    within_one = np.all(rows.value - rows.slack <= 1.15)
    return bool(
        within_one and not crossed.all() and not loose.squares().near(1).all() and "rotated" not in loadings.marks
    )


def _descending(values: Bounded) -> Ints:
    """The order that sorts them, unless they are sorted as far as their rounding can tell."""
    known = values[values.slack < UNKNOWN]
    if np.all(np.diff(known.value) <= known.slack[1:] + known.slack[:-1] - 1e-6 * known.slack[1:]):
        return np.arange(len(values))
    return np.argsort(-np.where(values.slack < UNKNOWN, values.value, np.inf), kind="stable")


def _variances(shown: Shown) -> Bounded:
    values = replace(shown, tolerance=shown.as_source.slack).variances
    least = (values.value - values.slack).sum()
    return values / max(100, least) if shown.name in LISTS[2:] and ("percent" in shown.marks or least > 1) else values


def _orthonormal(loadings: Shown, scaled: bool) -> Bounded:
    """The loadings at unit length, with their rounding. If they are not at right angles, the nearest that are."""
    given = Bounded(loadings.values, loadings.as_source.slack + (loadings.loosely.slack - loadings.leeway).clip(1e-12))
    unit = given.normalized() if scaled or not given.squares().near(1).all() else given
    loose = loadings.loosely.normalized() if scaled else loadings.loosely
    square = (loose.T @ loose).near(Bounded.of(np.eye(loadings.k))) | np.eye(loadings.k, dtype=bool)
    return unit if square.all() else Bounded.of(polar(unit.value))
