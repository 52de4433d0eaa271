"""Finding the oblique rotation that gives a claimed pattern matrix, and naming its method."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from truepca.analysis.rotation_criteria import kaiser_normalized, oblimin, promax
from truepca.auditing.bounded import TINY, Bounded
from truepca.auditing.conventions.rotation_fitting import (
    AGREEING_ROUNDINGS,
    TRIED_SLIPS,
    FittedRotation,
    in_claimed_order,
)
from truepca.auditing.engine.matching import FIT_ERROR
from truepca.auditing.layout.aligned import FLOAT64_ARITHMETIC, LAST_DIGIT_SLIP, AlignedPiece
from truepca.auditing.orthogonal import finite, least_squares
from truepca.base import Floats, Mask
from truepca.claims import Mark

# Programs stop iterating early. Their loadings are within this share of the largest from the method's own,
NEAR_METHOD = 0.015
STOPPING_ERROR = 0.003  # and their rotation is within this of it wherever the shown entries do not settle it.
WEAKLY_SETTLED = 0.05  # A direction of the fit with this share of the largest singular value is left to the method.
MOST_NAMED_COMPONENTS = 20  # With more, replaying every method takes seconds.

_METHODS: dict[str, Callable[[Floats], Floats]] = {
    "oblimin without Kaiser normalization, as in psych and GPArotation": oblimin,
    "oblimin with Kaiser normalization, as in SPSS": lambda loadings: oblimin(kaiser_normalized(loadings)),
    "promax without Kaiser normalization of its target, as in R's promax": promax,
    "promax with Kaiser normalization, as in SPSS": partial(promax, normalize=True),
    "promax of power 3 with Kaiser normalization, as in SAS": partial(promax, power=3, normalize=True),
    "promax of power 3 without Kaiser normalization of its target": partial(promax, power=3),
    "promax with Kaiser normalization throughout, as in psych's kaiser": lambda x: promax(kaiser_normalized(x)),
}


def fit_oblique(unrotated: Floats, piece: AlignedPiece, *, thorough: bool) -> tuple[FittedRotation, str | None] | None:
    """Return the rotation that gives the piece but for one slip, with the name of its method if that is known.

    Blanks may leave too little to fit. Only if `thorough` are the methods then replayed, which takes far longer.
    """
    is_stated = Mark.ROTATED in piece.marks
    if not is_stated and not _is_in_span(finite(unrotated), piece):
        return None
    free = _fit_freely(finite(unrotated), piece)
    if free is None and (piece.given.all() or not is_stated or not thorough):
        return None
    replayed = sorted(_methods(unrotated, piece), key=lambda found: found[0])
    near = NEAR_METHOD * np.abs(piece.values).max() + piece.tolerance
    if replayed and not piece.given.all():
        # A fit to the few entries between blanks may stray, where a method itself gives them all, or all but a slip.
        misfits = [(piece.misfit(Bounded.of(unrotated @ start)), name, start) for _, name, start in replayed]
        misfit, name, start = min(misfits, key=lambda found: found[0].n_off)
        if not misfit.n_off or (misfit.n_off == 1 and misfit.error[misfit.off] > near[misfit.off]):
            return FittedRotation(start, np.full(piece.k, STOPPING_ERROR)), name
    for _, name, start in replayed[:1]:
        used = piece.given & (np.abs(piece.values - unrotated @ start) <= near)
        if piece.n_given - used.sum() <= 1 and (fitted := _despite_a_slip(unrotated, piece, used, start)) is not None:
            return fitted, name
    return None if free is None else (free, None)


def _is_in_span(unrotated: Floats, piece: AlignedPiece) -> bool:
    """Return whether all the columns but one are mixtures of the unrotated ones, and those are not the whole space."""
    if len(unrotated) <= piece.k or not piece.given.all():
        return False
    errors = np.abs(piece.values - unrotated @ least_squares(unrotated, piece.values)).max(axis=0)
    return int(np.count_nonzero(errors > AGREEING_ROUNDINGS * _rounding(piece))) <= 1


def _fit_freely(unrotated: Floats, piece: AlignedPiece) -> FittedRotation | None:
    """Fit each column by least squares, which takes more entries in each than there are components."""
    if piece.given.sum(axis=0).min() <= piece.k:
        return None
    fitted = _despite_a_slip(unrotated, piece, piece.given, None)
    if fitted is None:
        return None
    beyond_reordering = unrotated @ (fitted.matrix - np.round(fitted.matrix))
    return fitted if np.abs(beyond_reordering).max() > LAST_DIGIT_SLIP * _rounding(piece) else None


def _methods(unrotated: Floats, piece: AlignedPiece) -> Iterator[tuple[float, str, Floats]]:
    """Yield each method's distance from the piece, its name, and its matrix in the piece's order and signs."""
    if piece.k > MOST_NAMED_COMPONENTS or not unrotated.any(axis=0).all():  # LAPACK would print errors on a null one.
        return
    for name, method in _METHODS.items():
        try:
            matrix = in_claimed_order(unrotated, method(unrotated / np.abs(unrotated).max()), piece.values, piece.given)
        except np.linalg.LinAlgError:
            continue
        if matrix is not None:
            errors = np.sort(np.abs(piece.values - unrotated @ matrix)[piece.given])
            yield float(np.linalg.norm(errors[:-1])), name, matrix


def _rounding(piece: AlignedPiece) -> float:
    return float(piece.tolerance[piece.given].max() + FLOAT64_ARITHMETIC * np.abs(piece.values).max())


def _despite_a_slip(unrotated: Floats, piece: AlignedPiece, used: Mask, start: Floats | None) -> FittedRotation | None:
    """Return the fit to the used entries, or to all but one of them, if those agree with it."""

    def fit(entries: Mask) -> tuple[FittedRotation, Floats]:
        fitted = _least_squares(unrotated, piece, entries, start)
        return fitted, np.abs(piece.values - unrotated @ fitted.matrix) * entries

    allowed = AGREEING_ROUNDINGS * _rounding(piece)
    fitted, errors = fit(used)
    if errors.max() <= allowed:
        return fitted
    for entry in np.argsort(-errors, axis=None)[:TRIED_SLIPS]:
        others = used.copy()
        others.flat[entry] = False
        fitted, errors = fit(others)
        if errors.max() <= allowed:
            return fitted
    return None


def _least_squares(unrotated: Floats, piece: AlignedPiece, used: Mask, start: Floats | None) -> FittedRotation:
    """Return the matrix nearest to `start` that gives the used entries, scaled to give components of variance 1."""
    k = piece.k
    matrix, doubt = np.zeros((k, k)) if start is None else start.copy(), np.zeros(k)
    for j, rows in enumerate(used.T):
        cutoff = WEAKLY_SETTLED if start is not None and not rows.all() else FLOAT64_ARITHMETIC
        inverse = np.linalg.pinv(unrotated[rows], cutoff)
        matrix[:, j] += inverse @ (piece.values[rows, j] - unrotated[rows] @ matrix[:, j])
        unsettled = np.linalg.norm(np.eye(k) - inverse @ unrotated[rows], axis=1)
        from_rounding = FIT_ERROR * _rounding(piece) * np.linalg.norm(inverse, axis=1)
        doubt = np.maximum(doubt, from_rounding + STOPPING_ERROR * unsettled)
    return FittedRotation(matrix * np.maximum(np.linalg.norm(np.linalg.pinv(finite(matrix)), axis=1), TINY), doubt)
